import tracemalloc

import cv2
import numpy as np
import pytest

from fewface import Gallery
from fewface.images import Video
from fewface.recognition.recogniser import Recogniser
from fewface.recognition.tracks import BEST_FRAMES, follow_faces
from tests.models.scenes import paste, people, scenery

SIZE, RATE = (320, 192), 8
LEFT, RIGHT = 85 + 90j, 235 + 90j


def frame(scene, *faces):
    """`faces` are the arguments of `paste`."""
    canvas = cv2.resize(scenery()[scene], SIZE, interpolation=cv2.INTER_AREA)
    for face in faces:
        paste(canvas, *face)
    return canvas


def shot(seconds, scene, *actors):
    """Each actor is a crop and a place, about which it sways."""
    for time in np.arange(round(seconds * RATE)) / RATE:
        sway, turn = 12 * np.exp(2j * time), np.exp(0.2j * np.sin(3 * time))
        yield frame(scene, *((crop, place + sway, 76, turn) for crop, place in actors))


def photo(person, number=3):
    """The first three of each person are for enrolling."""
    return people()[person][number]


@pytest.fixture
def film(tmp_path):
    def film(*shots, name="clip.mkv", size=SIZE):
        writer = cv2.VideoWriter(tmp_path / name, cv2.VideoWriter.fourcc(*"mp4v"), RATE, size)
        for frames in shots:
            for pixels in frames:
                writer.write(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
        writer.release()
        return tmp_path / name

    return film


@pytest.fixture(scope="module", params=["built-in", "pretrained"])
def recogniser(request):
    return Recogniser(request.param == "pretrained" and request.getfixturevalue("weights"))


@pytest.fixture(scope="module")
def gallery():
    with Gallery(":memory:", weights=False) as gallery:
        for person in range(6):
            gallery.enrol(f"P{person}", people()[person][:3], cropped=True)
        yield gallery


def tracks_of(clip, recogniser=None):
    with Video(clip) as video:
        tracks = follow_faces(video, recogniser or Recogniser(False), None)
        return sorted(tracks, key=lambda track: (track.span.start, track.face.box))


def times(tracks):
    return np.array([(track.span.start, track.span.end) for track in tracks])


def about(*spans, within=0.15):
    return pytest.approx(np.array(spans), abs=within)


def test_each_face_is_one_track_for_its_shot_and_no_longer(film, recogniser):
    first = shot(3.25, 0, (photo(0), LEFT), (photo(1), RIGHT))
    tracks = tracks_of(film(first, shot(1.5, 1, (photo(0, 4), LEFT))), recogniser)
    assert times(tracks) == about((0, 3.25), (0, 3.25), (3.25, 4.7))
    assert all(track.span.start <= track.span.time < track.span.end for track in tracks)


def test_a_cut_that_changes_only_the_face_joins_no_two_people(film, recogniser):
    stills = ([frame(0, (photo(person), LEFT))] * 10 for person in range(6))
    tracks = tracks_of(film(*stills), recogniser)
    assert times(tracks) == about(*((1.25 * n, 1.25 * (n + 1)) for n in range(6)))


def test_a_dissolve_joins_no_two_people(film, recogniser):
    first, second = (frame(0, (photo(person), LEFT)) for person in (0, 3))
    shares = np.interp(np.arange(7 * RATE) / RATE, (2.5, 4), (0, 1))
    clip = film(cv2.addWeighted(first, 1 - share, second, share, 0) for share in shares)
    starts, ends = times(tracks_of(clip, recogniser)).T
    assert (starts.min(), ends.max()) == pytest.approx((0, 7), abs=0.15)
    assert not any((starts < 2) & (ends > 4.5))


def test_a_face_that_changes_its_look_stays_one_track(film, recogniser):
    looks = (shot(0.75, 0, (crop, LEFT)) for crop in people()[1][:5])
    assert times(tracks_of(film(*looks), recogniser)) == about((0, 3.7))


def test_people_who_cross_keep_their_names(film, gallery):
    steps = np.linspace(-20, 170, 4 * RATE)
    clip = film(frame(0, (photo(0), LEFT + step), (photo(1), RIGHT - step)) for step in steps)
    matches = gallery.identify(clip)
    # While half hidden, one of them may also pass for a stranger.
    lasting = [match for match in matches if match.name or match.end - match.start > 1.5]
    assert sorted(str(match.name) for match in lasting) == ["P0", "P1"]
    assert all(match.start < 0.2 and match.end > 3.7 for match in lasting)


def test_a_track_says_when_a_face_came_and_went(film):
    stays, visits = (photo(0), LEFT), (photo(1), RIGHT)
    alone, both = frame(0, stays), frame(0, stays, visits)
    clip = film([alone] * 14, [both] * 17, [alone] * 48, [both] * 12)
    assert times(tracks_of(clip)) == about((0, 11.3), (1.75, 3.9), (9.9, 11.3))


def test_a_small_face_in_a_large_frame_is_found_and_kept(film):
    empty = np.full((1000, 1000, 3), 90, np.uint8)
    present = paste(empty.copy(), photo(0), 500 + 500j, 44)
    (track,) = tracks_of(film([empty] * 4, [present] * 44, size=(1000, 1000)))
    assert track.span.start < 3.5
    assert track.span.end > 5.8


def test_a_flash_is_no_cut(film):
    frames = list(shot(3, 0, (photo(0), LEFT)))
    frames[11] = cv2.convertScaleAbs(frames[11], alpha=1.2, beta=20)
    assert times(tracks_of(film(frames))) == about((0, 2.9))


def test_a_cut_is_seen_between_black_bars(film):
    frames = [*shot(1.5, 0, (photo(0), 160 + 90j)), *shot(1.5, 1, (photo(0, 4), 160 + 90j))]
    for pixels in frames:
        pixels[:, :85] = pixels[:, -85:] = 0
    assert times(tracks_of(film(frames))) == about((0, 1.5), (1.5, 2.9))


def test_a_track_is_judged_by_its_best_frames(film):
    frames = list(shot(8, 0, (photo(0), LEFT)))
    smeared = [cv2.GaussianBlur(pixels, (0, 0), 2.5) for pixels in frames]
    (track,) = tracks_of(film(smeared[:20], frames[20:48], smeared[48:]))
    assert 2.5 <= track.span.time < 6
    assert len(track.span.frames) == BEST_FRAMES - 1


def test_enrolled_people_are_named_and_strangers_are_not(film, gallery):
    shots = (shot(1.5, n % 2, (photo(n), LEFT), (photo(10 + n), RIGHT)) for n in range(6))
    matches = gallery.identify(film(*shots))
    assert [match.name for match in matches] == [n for p in range(6) for n in (f"P{p}", None)]


def test_memory_does_not_grow_with_length(film):
    def peak(seconds):
        clip = film([frame(0, (photo(0), LEFT))] * seconds * RATE)
        tracemalloc.start()
        (_,) = tracks_of(clip)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    # Python's free lists grow a little. One glance kept from each search would be four times this.
    assert peak(20) < peak(6) + 200_000


def test_a_damaged_end_gives_the_tracks_before_it_and_a_warning(film, gallery):
    clip = film(shot(2, 0, (photo(0), LEFT)), shot(4, 1, (photo(1), LEFT)))
    (whole,) = gallery.identify_all(clip)
    clip.write_bytes(clip.read_bytes()[: -clip.stat().st_size // 5])
    (part,) = gallery.identify_all(clip)
    assert whole.warning is None
    assert "damaged" in part.warning
    assert [match.name for match in part.matches] == ["P0", "P1"]
    assert part.matches[1].end < whole.matches[1].end - 0.5


@pytest.mark.parametrize("frames", [list(shot(2, 0)), [np.zeros((192, 320, 3), np.uint8)] * 9])
def test_a_video_without_faces_says_so(film, gallery, frames):
    (result,) = gallery.identify_all(film(frames))
    assert result.cause == "no-face"


def test_a_single_frame_is_a_track(film):
    assert times(tracks_of(film([frame(0, (photo(0), LEFT))]))) == about((0, 0))
