"""How many faces are found, and how many `blur` covers, beside the peer.

python -m benchmarks.detection DATA [--development]

DATA holds wider, wider-boxes.txt and lfw-sample.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.face_sets import PEER, WITH, WITHOUT, central
from benchmarks.peers import WEIGHTS, OpenCV
from benchmarks.trials import table
from fewface import Gallery
from fewface.errors import PhotoError
from fewface.images import Box, find_faces, read_photo
from fewface.images.pixels import overlap

# The photos were squeezed into squares, and are given back their shape at this share of their size.
SHARE = 0.6
DEVELOPMENT_EVENTS = 3
# A box finds a face that it overlaps by this much, and is false if it overlaps none by that much.
HIT, STRAY = 0.3, 0.2
TURNS = (0, 45, 90, 180)
TURNED_PHOTOS = 100

Labels = dict[Path, np.ndarray]


def events(data: Path, folder: Path, development: bool) -> Labels:
    """Saves the photos in `folder`, and returns their labelled boxes."""
    labels = {}
    for entry in (data / "wider-boxes.txt").read_text().split("# ")[1:]:
        heading, *lines = entry.splitlines()
        path, *size = heading.split()
        source = data / "wider" / Path(path).name
        if source.exists() and development == (int(path.split("-")[0]) < DEVELOPMENT_EVENTS):
            photo = Image.open(source).resize([round(SHARE * int(side)) for side in size])
            photo.save(copy := folder / f"{source.stem}.png", compress_level=0)
            edges = SHARE * np.array([line.split()[:4] for line in lines], float).reshape(-1, 4)
            labels[copy] = np.hstack([edges[:, :2], edges[:, 2:] - edges[:, :2]])
    return labels


def finder(system: str) -> Callable[[np.ndarray], Sequence[Box]]:
    peer = OpenCV()

    def find(photo: np.ndarray) -> Sequence[Box]:
        if system == PEER:
            return peer.detect(np.ascontiguousarray(photo[..., ::-1]))[:, :4].tolist()
        with suppress(PhotoError):
            return [face.box for face in find_faces(photo, weights=system == WITH and WEIGHTS)]
        return []

    return find


def judged(labels: Labels, found: dict[Path, Sequence[Box]], least: int) -> list[object]:
    """The percentage found of faces that are `least` pixels wide or more, and the false boxes."""
    hits, false = [], 0
    for photo, faces in labels.items():
        overlaps = np.reshape(
            [overlap(face, box) for face in faces for box in found[photo]],
            (len(faces), len(found[photo])),
        )
        hits += list(overlaps.max(axis=1, initial=0)[faces[:, 2] >= least] >= HIT)
        false += int(np.sum(overlaps.max(axis=0, initial=0) < STRAY))
    return [100 * np.mean(hits), false]


def covered(labels: Labels, folder: Path, system: str) -> dict[Path, Sequence[Box]]:
    with Gallery(":memory:", weights=system == WITH and WEIGHTS) as gallery:
        gallery.create()
        boxes = gallery.blur(list(labels), out=folder / system).covered
    return {photo: boxes[str(photo)] for photo in labels}


def turned(sample: Path) -> Iterator[list[object]]:
    photos = [Image.open(photo) for photo in sorted(sample.rglob("*.jpg"))[-TURNED_PHOTOS:]]
    for system in WITHOUT, WITH, PEER:
        find, shares = finder(system), []
        for angle in TURNS:
            views = (
                photo.rotate(angle * (-1) ** number, Image.Resampling.BILINEAR)
                for number, photo in enumerate(photos)
            )
            hits = [central(find(np.array(view)), view.size) is not None for view in views]
            shares.append(round(100 * np.mean(hits)))
        yield [system, *shares]


def after_blur(sample: Path, folder: Path) -> list[object]:
    """Each covered face is cut where it was found before, and ranked among 60 people."""
    people = [sorted(own.iterdir()) for own in sorted((sample / "known").iterdir())]
    with Gallery(":memory:", weights=WEIGHTS) as gallery:
        for photos in people:
            gallery.enrol(photos[0].parent.name, photos[:2])
        probes = [photo for photos in people for photo in photos[2:]]
        names = [photos[0].parent.name for photos in people]
        copies = gallery.blur(probes, out=folder, only=names).copies

        def ranked_first(probe: Path, photo: Path) -> bool:
            (match,) = gallery.identify(read_photo(photo)[45:205, 55:195], cropped=True)
            return match.candidates[0].name == probe.parent.name

        before = [ranked_first(probe, probe) for probe in probes]
        after = [ranked_first(probe, copies[str(probe)]) for probe in probes]
    return [100 * np.mean(before), 100 * np.mean(after), 100 / len(people)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true", help="use events 0 to 2")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        (photos := Path(scratch, "photos")).mkdir()
        labels, rows = events(args.data, photos, args.development), []
        for system in WITHOUT, WITH, PEER:
            find = finder(system)
            found = {photo: find(read_photo(photo)) for photo in labels}
            blurred = found if system == PEER else covered(labels, Path(scratch), system)
            rows.append([system, *judged(labels, found, 40), *judged(labels, blurred, 24)])
        headings = ["", "found, from 40 pixels", "false", "covered by blur, from 24", "false"]
        table(f"{len(labels)} event photos", headings, rows)
        sample = args.data / "lfw-sample"
        table("Found when turned", ["degrees", *TURNS], turned(sample))
        ranks = after_blur(sample, Path(scratch, "blurred"))
        table("Ranked first", ["before blur", "after", "by chance"], [ranks])


if __name__ == "__main__":
    main()
