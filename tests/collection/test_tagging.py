"""Face tags: taken in as confirmations, and handed on."""

import json

import numpy as np
import pytest
from PIL import Image

from fewface import Gallery
from fewface.errors import InputError
from fewface.images import read_photo, read_regions
from tests.gallery.helpers import (
    by_place,
    encoded,
    group_photo,
    name_of,
    save,
    states,
    tree,
    write_group,
    write_video,
)
from tests.images.pictures import exif_for, needs, output, turned

# The face in the last of three slots.
SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:MP="http://ns.microsoft.com/photo/1.2/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Keeper"
 xmlns:MPRI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"
 xmlns:MPReg="http://ns.microsoft.com/photo/1.2/t/Region#">
<MP:RegionInfo rdf:parseType="Resource"><MPRI:Regions><rdf:Bag>
<rdf:li MPReg:PersonDisplayName="{}" MPReg:Rectangle="0.74, 0.3, 0.17, 0.46"/>
</rdf:Bag></MPRI:Regions></MP:RegionInfo></rdf:Description></rdf:RDF></x:xmpmeta>"""


def tag(photo, name):
    return save(f"{photo}.xmp", SIDECAR.format(name).encode())


def names(photo):
    return [region.name for region in sorted(read_regions(photo), key=lambda own: own.box)]


def test_enrolling_from_tags_takes_the_tagged_faces_alone(path, party):
    with pytest.raises(InputError, match="None of these"):
        Gallery(path).enrol_tags(party)
    tag(party / "a.jpg", "Dee")
    (gallery := Gallery(path)).enrol_tags(party)
    assert [(own.name, own.photos) for own in gallery.people()] == [("Dee", 1)]
    assert name_of(gallery, 15) == "Dee"
    assert (gallery.scan(party).tags, gallery.person("Dee").photos) == (0, 1)


def test_a_scan_reads_a_sidecar_that_came_later_but_overrules_no_decision(scanned, party):
    scanned.ignore(by_place(scanned)["b:2"].id)
    for photo in "ab":
        tag(party / f"{photo}.jpg", "Dee")
    assert scanned.scan(party).tags == 1
    assert [states(scanned)[place] for place in ("a:2", "b:2", "d:0")] == [
        ("confirmed", "Dee"),
        ("ignored", None),
        ("named", "Dee"),
    ]


def test_a_tagged_face_that_the_detector_missed_is_taken_too(path, party):
    tag(party / "a.jpg", "Dee")
    (gallery := Gallery(path)).scan(party / "a.jpg", min_face=230)
    assert (states(gallery), name_of(gallery, 15)) == ({"a:2": ("confirmed", "Dee")}, "Dee")


def test_a_removed_persons_tags_do_not_bring_them_back(club, party):
    tag(party / "a.jpg", "Dee")
    club.scan(party)
    assert party / "a.jpg.xmp" in club.remove("Dee").sidecars
    tag(party / "a.jpg", "Dee ")
    club.scan(party)
    assert club.count_people("Dee") == 0


def test_sidecars_follow_the_names_and_keep_all_else(scanned, party):
    sidecar = tag(party / "a.jpg", "Dee")
    originals = tree(party)
    scanned.reject(by_place(scanned)["b:1"].id)
    scanned.tag()
    assert [names(party / f"{stem}.jpg") for stem in "abc"] == [["P0", "P1", "Dee"], ["P0"], ["P1"]]
    tagged = tree(party)
    assert tagged.keys() - originals.keys() == {"b.jpg.xmp", "c.jpg.xmp"}
    scanned.tag()
    assert tree(party) == tagged
    scanned.rename("P0", "Ada")
    scanned.remove("P1")
    scanned.tag()
    assert (names(party / "a.jpg"), names(party / "c.jpg")) == (["Ada", "Dee"], [])
    assert (b"Keeper" in sidecar.read_bytes(), b"P1" in sidecar.read_bytes()) == (True, False)
    assert all(tree(party)[name] == own for name, own in originals.items() if name.endswith("jpg"))


def test_a_gallery_never_takes_its_own_guesses_for_confirmations(scanned, party):
    scanned.tag()
    assert scanned.scan(party).tags == scanned.count_faces(state="confirmed") == 0


@pytest.mark.parametrize("job", ["scan", "enrol_tags"])
def test_tagged_copies_carry_the_names_to_another_gallery(scanned, party, tmp_path, job):
    originals, out = tree(party), tmp_path / "tagged"
    scanned.tag(out=out)
    assert (tree(party), len(tree(out))) == (originals, 5)
    assert np.array_equal(read_photo(out / "a.jpg"), read_photo(party / "a.jpg"))
    getattr(other := Gallery(tmp_path / "other.db"), job)(out)
    assert {own.name: own.photos for own in other.people()} == {"P0": 2, "P1": 2, "P2": 1}


def test_malformed_xmp_costs_no_photo_and_is_never_overwritten(club, party, tmp_path):
    broken = save(party / "a.jpg.xmp", b"<x:xmpmeta")
    done = club.scan(party)
    assert (list(done.warnings), done.faces) == ([str(party / "a.jpg")], 9)
    assert list(club.tag().failed) == [str(party / "a.jpg")]
    assert (broken.read_bytes(), names(party / "b.jpg")) == (b"<x:xmpmeta", ["P0", "P2"])
    club.tag(out=tmp_path / "tagged")
    assert tree(tmp_path / "tagged")["a.jpg.xmp"] == b"<x:xmpmeta"
    (tmp_path / "tagged/a.jpg.xmp").unlink()
    assert names(tmp_path / "tagged/a.jpg") == ["P0", "P1"]


@needs("exiftool")
def test_a_malformed_sidecar_fails_a_copy_only_if_names_have_no_other_place(club, tmp_path):
    for name, person in {"known": 0, "stranger": 15}.items():
        save(tmp_path / f"in/{name}.bmp", encoded(group_photo(person), "BMP"))
        save(tmp_path / f"in/{name}.bmp.xmp", b"<x:xmpmeta")
    done = club.tag(tmp_path / "in", out=tmp_path / "out")
    assert list(done.failed) == [str(tmp_path / "in/known.bmp")]
    assert set(tree(tmp_path / "out")) == {"stranger.bmp", "stranger.bmp.xmp"}


def test_another_program_finds_the_faces_where_they_are_stored(club, tmp_path):
    upright, inverse = group_photo(3, 15), {6: 8, 8: 6}
    for way in range(1, 9):
        stored = Image.fromarray(turned(upright, inverse.get(way, way)))
        save(tmp_path / f"in/{way}.jpg", encoded(stored, exif=exif_for(way)))
    club.tag(tmp_path / "in", out=tmp_path / "out")
    files = json.loads(output("exiftool", "-q", "-j", "-struct", tmp_path / "out"))
    assert len(files) == 8
    for read in files:
        (region,), way = read["RegionInfo"]["RegionList"], int(read["FileName"][0])
        marks = np.zeros((read["ImageHeight"], read["ImageWidth"]), np.uint8)
        marks[
            tuple((np.multiply([region["Area"][at] for at in "YX"], marks.shape)).astype(int))
        ] = 1
        assert np.argwhere(turned(marks, way))[0] == pytest.approx((125, 93), abs=15)
        assert (region["Name"], read["PersonInImage"], read["Subject"]) == ("P3", ["P3"], ["P3"])


def test_copies_keep_their_subfolders_and_videos_are_passed_over(club, tmp_path):
    for year in ("2019", "2020"):
        write_group(tmp_path / year / "May/1.jpg", 0)
    write_video(tmp_path / "2019/1.mp4", [(group_photo(0), 1)])
    done = club.tag([tmp_path / "2019", tmp_path / "2020"], out=tmp_path / "out")
    assert (set(tree(tmp_path / "out")), done.failed) == ({"2019/May/1.jpg", "2020/May/1.jpg"}, {})
