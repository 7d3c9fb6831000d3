"""Photos of ORL's people, from the demo's extra."""

import io

from PIL import Image

from fewface.gallery.demo import orl_cast

# Subjects 1 to 4 are enrolled, each with photos 1 to 3. These never are.
ENROLLED = 4
STRANGER, OTHER_STRANGER, NEWCOMER = 5, 6, 7


class Photos:
    """Subjects and their photos count from 1. Subjects 1 to 10 have ten photos each."""

    def __init__(self):
        cast = orl_cast()
        people = [cast.enrolled[name] + cast.probes[name] for name in cast.enrolled]
        self._people = sorted(people, key=len, reverse=True)

    def crop(self, subject, photo):
        return Image.open(self._people[subject - 1][photo - 1])

    def image(self, *faces):
        """A scene with each (subject, photo) in it, left to right."""
        scene = Image.new("L", (40 + 160 * len(faces), 200), 50)
        for place, face in enumerate(faces):
            scene.paste(self.crop(*face), (54 + 160 * place, 44))
        return scene

    def scene(self, *faces, kind="PNG"):
        return encoded(self.image(*faces), kind)

    def __call__(self, subject, photo, kind="PNG"):
        return self.scene((subject, photo), kind=kind)

    def behind(self, front, back):
        """`front` fills the left of it, and `back` stands small at the right."""
        scene = self.image(front).resize((400, 400)).crop((0, 0, 600, 400))
        scene.paste(self.image(back), (400, 100))
        return encoded(scene)

    def crowd(self):
        """Subject 1, with three small faces close behind, as in a news photo."""
        scene = Image.new("L", (250, 250), 50)
        for subject, corner in {2: (30, 62), 3: (76, 0), 4: (160, 8)}.items():
            scene.paste(self.crop(subject, 4).resize((46, 56)), corner)
        scene.paste(self.crop(1, 4).resize((110, 134)), (76, 56))
        return encoded(scene)

    def blank(self):
        return self.scene()


def encoded(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def write_files(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder


def event_files(photos):
    """Nobody is in a photo twice, so the two rows leave four and one faces as suggestions."""
    return {
        "day 1/pair.png": photos.scene((1, 4), (2, 4)),
        "day 1/trio.png": photos.scene((1, 5), (3, 4), (STRANGER, 1)),
        "day 1/row of 1.png": photos.scene(*((1, photo) for photo in range(6, 11))),
        "day 2/row of 2.png": photos.scene((2, 5), (2, 6)),
        "day 2/guests.png": photos.scene((STRANGER, 2), (OTHER_STRANGER, 1)),
        "day 2/guest.png": photos(STRANGER, 3),
        "day 2/wall.png": photos.blank(),
    }


def counts(gallery):
    return {person.name: person.photos for person in gallery.people()}
