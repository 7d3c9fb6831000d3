"""Photos as users bring them: any form, several faces, folders with strays."""

import socket
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

from fewface import Gallery
from fewface.errors import InputError, PhotoError
from tests.gallery.helpers import crop, encoded, face, scene, write


@pytest.fixture
def photo():
    return Image.fromarray((crop(0)[..., None] * [1, 0.8, 0.6]).astype(np.uint8))


def test_path_bytes_image_and_rgb_array_are_one_photo(club, photo, tmp_path):
    file = tmp_path / "снимок 写真.PNG"
    photo.save(file)
    forms = [file, str(file), file.read_bytes(), photo, np.array(photo), photo.convert("RGBA")]
    assert len({club.identify(form, cropped=True)[0].score for form in forms}) == 1
    statuses = [club.enrol("Ada", form, cropped=True)[0].status for form in forms]
    assert statuses == ["added"] + ["already"] * 5


def test_grey_palette_16_bit_and_float_photos_are_taken(path, photo):
    grey = np.array(photo.convert("L"))
    forms = [grey, photo.convert("P"), grey.astype(np.uint16) * 257, grey / 255]
    assert all(each.status != "skipped" for each in Gallery(path).enrol("Ada", forms, cropped=True))


def test_a_wrong_array_is_described(club):
    with pytest.raises(PhotoError, match=r"\(2, 3, 4, 5\)"):
        club.identify(np.zeros((2, 3, 4, 5)))


def test_a_sideways_phone_photo_is_read_upright(club, photo):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = encoded(photo.rotate(90, expand=True), "PNG", exif=exif)
    assert club.identify(sideways, cropped=True) == club.identify(photo, cropped=True)


def test_no_face_names_the_file_and_its_cause(club, tmp_path):
    Image.new("L", (90, 90), 99).save(tmp_path / "wall.png")
    with pytest.raises(PhotoError, match=r"wall\.png: No face") as caught:
        club.identify(tmp_path / "wall.png")
    assert caught.value.cause == "no-face"


def test_a_folder_is_enrolled_to_the_end_with_a_reason_for_each_skip(path, photo, tmp_path):
    files = {
        "Zoë/2019/phone.jpg": encoded(photo, "MPO", save_all=True, append_images=[photo]),
        "Zoë/broken.jpg": encoded(photo, "JPEG")[:300],
        "Zoë/huge.pgm": b"P5 90000 90000 255\n",
        "Bob/no-extension": face(1, 0).jpeg,
        "Bob/notes.txt": b"hello",
        "loose.jpg": face(2, 0).jpeg,
    }
    for name, contents in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(contents)
    gallery = Gallery(path)
    done = gallery.enrol_folder(tmp_path / "in", cropped=True)
    skipped = {
        each.file.rpartition("/")[2]: each.reason for each in done if each.status == "skipped"
    }
    assert set(skipped) == {"broken.jpg", "huge.pgm", "notes.txt", "loose.jpg"}
    assert all(skipped.values())
    assert "pixels" in skipped["huge.pgm"]
    assert [(each.name, each.photos) for each in gallery.people()] == [("Bob", 1), ("Zoë", 1)]


def test_a_flat_folder_is_not_taken_for_one_person(path, tmp_path):
    for person, name in enumerate(["in/Ada", "in/Bob", "Cy/1"]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.jpg").write_bytes(face(person, 0).jpeg)
    gallery = Gallery(path)
    with pytest.raises(InputError, match="Nothing says who"):
        gallery.enrol_folder(tmp_path / "in", cropped=True)
    gallery.enrol_folder(tmp_path / "in", by_file_name=True, cropped=True)
    assert [person.name for person in gallery.people()] == ["Ada", "Bob"]
    several = gallery.enrol_folder(tmp_path / "in", tmp_path / "Cy", cropped=True)
    assert several[-1].name == "Cy"


def test_enrolling_and_identifying_need_no_network(path, photo, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    with Gallery(path) as gallery:
        gallery.enrol("Ada", photo, cropped=True)
        assert gallery.identify(crop(0, 1), cropped=True)[0].name == "Ada"


def test_of_two_like_faces_neither_is_guessed_but_either_can_be_chosen(path):
    gallery, pair = Gallery(path), scene((crop(0, 0), 1.6), (crop(4, 0), 1.6))
    (refused,) = gallery.enrol("Ada", pair)
    assert (refused.status, len(refused.faces)) == ("skipped", 2)
    assert refused.cause == "several-faces"
    assert "no face 3" in gallery.enrol("Ada", pair, face=3)[0].reason
    (chosen,) = gallery.enrol("Ada", pair, face=2)
    assert gallery.photo(chosen.photo_id).face == refused.faces[1] == gallery.faces(pair)[1]
    assert gallery.enrol("Ada", pair)[0].status == "already"


def test_a_face_that_dominates_or_matches_is_taken_and_that_is_said(path):
    gallery = Gallery(path)
    (large,) = gallery.enrol("Ada", scene((crop(4, 0), 1.2), (crop(0, 0), 2.2)))
    assert "face 2 of 2" in large.reason
    assert "largest" in large.reason
    (alike,) = gallery.enrol("Ada", scene((crop(0, 1), 2.2), (crop(12, 0), 2.2)))
    assert "face 1 of 2" in alike.reason
    assert "matches" in alike.reason
    (behind,) = gallery.enrol("Bob", scene((crop(0, 2), 2.2), (crop(20, 0), 1.2)))
    assert behind.status == "skipped"


def test_every_face_is_reported_and_no_name_is_given_twice(path):
    gallery = Gallery(path)
    gallery.enrol("Ada", scene((crop(0, 0), 1.6)))
    matches = gallery.identify(scene((crop(0, 1), 1.6), (crop(4, 0), 1.6), (crop(0, 2), 1.6)))
    assert [match.score > match.threshold for match in matches] == [True, False, True]
    assert [match.name for match in matches].count("Ada") == 1
    assert [match.box[0] // 330 for match in matches] == [0, 1, 2]


def test_many_photos_get_the_answers_of_one_at_a_time(club):
    photos = [face(person) for person in range(12)] + [b"junk"]
    *streamed, junk = club.identify_all(photos)
    assert junk.error
    for photo, result in zip(photos, streamed, strict=False):
        (alone,) = club.identify(photo)
        assert result.matches[0].name == alone.name
        assert result.matches[0].score == pytest.approx(alone.score, rel=1e-3)


def test_a_cluster_gives_the_same_answers(club, tmp_path, scheduler):
    for person in range(3):
        (tmp_path / f"{person}.jpg").write_bytes(face(person).jpeg)
    files = [*sorted(tmp_path.glob("*.jpg")), club.path]

    def identified(**options):
        photos = club.identify_all(files, cropped=True, **options)
        return [(p.file, p.error, [(m.face, m.name) for m in p.matches]) for p in photos]

    assert identified(scheduler=scheduler) == identified()


def test_a_large_batch_follows_the_working_folder_and_takes_open_files(club, tmp_path, monkeypatch):
    for person in range(2):
        files = [write(tmp_path / f"{person}/{number}.jpg", person) for number in range(70)]
        monkeypatch.chdir(files[0].parent)
        photos = club.identify_all(".", cropped=True)
        monkeypatch.chdir(tmp_path)
        assert {photo.matches[0].name for photo in photos} == {f"P{person}"}
    with ExitStack() as stack:
        photos = club.identify_all([stack.enter_context(one.open("rb")) for one in files])
        assert [photo.matches[0].name for photo in photos] == ["P1"] * 70
