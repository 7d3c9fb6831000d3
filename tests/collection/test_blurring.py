"""Copies in which some people cannot be recognised."""

import pytest
from PIL import ExifTags, Image

from fewface import Gallery
from fewface.errors import InputError
from fewface.images import Region, read_photo, with_tags
from tests.gallery.helpers import (
    SLOT,
    by_place,
    crop,
    encoded,
    group_photo,
    save,
    tree,
    write_group,
    write_video,
)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "public"


def visible(copy):
    """The slots whose faces still have any detail."""
    pixels = read_photo(copy)
    slots = range(pixels.shape[1] // SLOT)
    return [n for n in slots if pixels[90:170, SLOT * n + 60 : SLOT * n + 125].std() > 3]


@pytest.mark.parametrize(
    ("whom", "left"),
    [
        ({}, [0, 1]),
        ({"only": ["P0"]}, [1]),
        ({"only": "P9"}, [0, 1]),
        ({"except_for": ["P1", "P2"]}, [1]),
        ({"except_for": []}, []),
    ],
)
def test_the_right_faces_are_covered_and_the_originals_untouched(club, party, out, whom, left):
    originals = tree(party)
    done = club.blur(party, out=out, **whom)
    # The stranger is in doubt whenever there is someone to hide.
    assert [slot for slot in visible(out / "a.jpg") if slot < 2 or "only" not in whom] == left
    assert (tree(party), len(done.copies), done.others) == (originals, 5, [])
    assert Image.open(done.sheets[0]).width > 1000


def test_covered_people_rank_first_no_more_often_than_by_chance(club, tmp_path, out):
    photo = write_group(tmp_path / "all.png", *range(10))

    def ranked_first(file):
        pixels = read_photo(file)[40:186]
        crops = [pixels[:, SLOT * n + 33 : SLOT * n + 153] for n in range(10)]
        found = enumerate(club.identify_all(crops, cropped=True))
        return sum(own.matches[0].candidates[0].name == f"P{n}" for n, own in found)

    club.blur(photo, out=out, only=[f"P{person}" for person in range(10)])
    assert ranked_first(photo) == 10
    assert ranked_first(out / "all.png") <= 3


def test_copies_carry_no_thumbnail_second_frame_tag_or_location(club, tmp_path, out):
    exif, picture = Image.Exif(), Image.fromarray(group_photo(0, 15)).convert("RGB")
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "Secret"
    extras = {"exif": exif, "comment": b"Secret", "save_all": True, "append_images": [picture]}
    for kind in ("MPO", "PNG", "WEBP", "TIFF"):
        save(tmp_path / f"in/{kind}.{kind.replace('MPO', 'jpg')}", encoded(picture, kind, **extras))
    plain = save(tmp_path / "in/tagged.jpg", encoded(picture) + encoded(crop(15)))
    save(plain, with_tags(plain, [Region("Secret", (250, 70, 90, 110))]))
    save(f"{plain}.xmp", b"<Secret/>")
    done = club.blur(tmp_path / "in", out=out)
    assert len(tree(out)) == len(done.copies) + 1 == 6
    for copy in done.copies.values():
        image, contents = Image.open(copy), copy.read_bytes()
        assert (getattr(image, "n_frames", 1), dict(image.getexif()), visible(copy)) == (1, {}, [0])
        assert b"Secret" not in contents
        assert contents.count(b"\xff\xd8\xff") <= 1


def test_the_review_is_honoured(scanned, party, out):
    faces = by_place(scanned)
    scanned.reject(faces["a:0"].id)
    scanned.confirm(faces["a:2"].id, "Dee")
    scanned.add_face(party / "c.jpg", (0, 0, 40, 40))
    done = scanned.blur(out=out)
    assert visible(out / "a.jpg") == [1, 2]
    assert (0, 0, 40, 40) in done.covered[str(party / "c.jpg")]


def test_someone_who_was_removed_is_always_covered(scanned, out):
    sheets = scanned.blur(out=out).sheets
    removal = scanned.remove("P0")
    assert (list(removal.deleted), removal.copies) == (sheets, (out,))
    scanned.blur(out=out, only=["P9"])
    assert visible(out / "a.jpg")[0] == 1


def test_another_run_replaces_its_copies_and_warns_of_the_rest(scanned, party, out):
    scanned.blur(out=out)
    done = scanned.blur(party / "a.jpg", out=out, except_for=["P1"])
    assert visible(out / "a.jpg") == [1]
    assert [own.name for own in done.others] == ["b.jpg", "c.jpg", "d.jpg", "wall.jpg"]


def test_a_video_or_an_unreadable_file_is_never_copied(club, party, out):
    clip = write_video(party / "clip.mp4", [(group_photo(15), 1)])
    save(party / "a.jpg", (party / "a.jpg").read_bytes()[:3000])
    with pytest.raises(InputError, match="for photos"):
        club.blur(clip, out=out)
    assert set(club.blur(party, out=out).skipped) == {str(clip), str(party / "a.jpg")}
    club.scan(party)
    assert "for photos" in club.blur(out=out).skipped[str(clip)]
    assert set(tree(out)) == {"b.jpg", "c.jpg", "later/d.jpg", "wall.jpg", "contact-sheet-1.jpg"}


def test_a_mistyped_name_writes_nothing(scanned, out):
    with pytest.raises(LookupError, match="Nobody named"):
        scanned.blur(out=out, only=["P0", "Pl"])
    with pytest.raises(InputError, match="not both"):
        scanned.blur(out=out, only=["P0"], except_for=["P1"])
    assert not out.exists()


def test_with_weights_strangers_stay_when_one_person_is_covered(path, party, out, weights):
    (gallery := Gallery(path, weights=weights)).enrol("Ada", crop(0, 0))
    gallery.blur(party / "a.jpg", out=out, only=["Ada"])
    assert visible(out / "a.jpg") == [1, 2]


def test_an_empty_list_to_cover_is_not_taken_for_the_default(club, party, out):
    with pytest.raises(InputError, match="empty"):
        club.blur(party, out=out, only=[])
    assert not out.exists()
