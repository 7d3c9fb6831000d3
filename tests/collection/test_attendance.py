"""Who was there, in photos and videos."""

from pathlib import Path

import pytest
from PIL import ExifTags, Image

from fewface.errors import InputError
from tests.gallery.helpers import by_place, group_photo, save, write_group, write_video


def statuses(report):
    return {own.person.name: own.status for own in report.people if own.status != "absent"}


def test_each_person_is_present_with_a_face_or_absent(club, party):
    report = club.attendance(party)
    assert statuses(report) == dict.fromkeys(["P0", "P1", "P2"], "present")
    assert (len(report.people), report.unknown) == (10, 4)
    assert (report.people[0].files, Path(report.people[2].face.file).name) == (2, "b.jpg")
    assert statuses(club.attendance(party / "later")) == {}


def test_a_suggestion_is_never_present(scanned, monkeypatch):
    score = by_place(scanned)["b:1"].candidates[0].score
    monkeypatch.setattr(
        "fewface.matching.matcher.Matcher.threshold",
        lambda _, rate: score + (0.01 if rate <= 0.01 else -1),
    )
    scanned.close()
    report = scanned.attendance()
    assert statuses(report)["P2"] == "suggested"
    assert [row[2] for row in report.table(by_day=True) if row[0] == "P2"] == ["suggested"]
    scanned.confirm(by_place(scanned)["b:1"].id)
    assert statuses(scanned.attendance())["P2"] == "present"


def test_days_are_those_on_which_the_photos_were_taken(club, tmp_path):
    for day, people in {"02": (0, 1), "01": (0,)}.items():
        exif = Image.Exif()
        taken = {ExifTags.Base.DateTimeOriginal: f"2024:05:{day} 23:59:00"}
        exif.get_ifd(ExifTags.IFD.Exif).update(taken)
        write_group(tmp_path / f"in/{day}.jpg", *people, exif=exif)
    write_group(tmp_path / "in/scan.jpg", 2)
    assert club.attendance(tmp_path / "in").table(by_day=True)[:4] == [
        ["name", "person_id", "2024-05-01", "2024-05-02", "undated"],
        ["P0", None, "present", "present", "absent"],
        ["P1", None, "absent", "present", "absent"],
        ["P2", None, "absent", "absent", "present"],
    ]


def test_nobody_is_called_absent_when_no_file_could_be_read(club, tmp_path):
    with pytest.raises(InputError, match="None of these files"):
        club.attendance(save(tmp_path / "notes.txt", b"hello"))


@pytest.fixture
def clip(tmp_path):
    """Each cut puts another person in the same place."""
    shots = [(group_photo(0, 15), 2), (group_photo(1, 15), 1.5), (group_photo(17, 2), 1.5)]
    return write_video(tmp_path / "clip.mp4", shots)


def test_a_video_says_who_appears_from_when_to_when(club, clip):
    tracks = club.identify(clip)
    named = {own.name: (own.start, own.end) for own in tracks if own.name}
    expected = {"P0": (0, 2), "P1": (2, 3.5), "P2": (3.5, 5)}
    assert named == {name: pytest.approx(own, abs=0.3) for name, own in expected.items()}
    assert len(tracks) == 5
    assert [own.name for own in club.identify(clip.read_bytes())] == [own.name for own in tracks]


def test_a_track_is_one_item_to_review_and_counts_as_present(club, clip):
    assert club.scan(clip).faces == 5
    stranger = club.scanned_faces(state="unknown")[0]
    assert stranger.start <= stranger.time <= stranger.end
    assert len(club.face_pictures(stranger.id)) > 1
    club.confirm(stranger.id, "Dee")
    club.scan(clip, min_face=40)
    assert (club.scanned_face(stranger.id).name, club.count_faces()) == ("Dee", 5)
    assert set(statuses(club.attendance())) == {"Dee", "P0", "P1", "P2"}
    with pytest.raises(InputError, match="not videos"):
        club.tag()


def test_a_video_that_cannot_be_read_costs_only_itself(club, clip, party):
    save(party / "cut.mp4", clip.read_bytes()[:2000])
    done = club.scan(party)
    assert (list(done.failed), done.faces) == ([str(party / "cut.mp4")], 9)
