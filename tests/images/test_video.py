import struct
import subprocess
import sys
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest

from fewface.errors import InputError, PhotoError
from fewface.images import Video, is_photo, is_video, read_photo, taken_at
from tests.images.pictures import PICTURE, difference, encoded, needs, output, turned

pytestmark = needs("ffmpeg")

N_FRAMES, RATE = 30, 10
# The picture, with a square whose brightness gives the frame's number.
FRAMES = np.repeat(PICTURE[None], N_FRAMES, axis=0)
FRAMES[:, :16, :16] = 8 * np.arange(N_FRAMES)[:, None, None, None]
H264 = "-c:v libx264 -crf 10 -g 5 -pix_fmt yuv420p"
HEVC = "-c:v libx265 -crf 10 -x265-params log-level=none:pools=1 -tag:v hvc1"
VP9 = "-c:v libvpx-vp9 -crf 10 -b:v 0 -g 5 -pix_fmt yuv420p"
LONGER_SOUND = "-f lavfi -i sine=duration=5"
FORMS = {
    "h264.mp4": f"{H264} -movflags faststart",
    "hevc.mov": f"{HEVC} -pix_fmt yuv420p -movflags faststart",
    "10-bit.mov": f"{HEVC} -pix_fmt yuv420p10le -movflags faststart",
    "fragments.mp4": f"{H264} -movflags frag_keyframe+empty_moov",
    "vp9.webm": VP9,
    "live.webm": f"{VP9} -live 1",
    "h264.mkv": H264,
    "sound.mp4": f"{LONGER_SOUND} {H264} -movflags faststart",
    "sound.webm": f"{LONGER_SOUND} {VP9}",
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    (folder / "frames").write_bytes(FRAMES.tobytes())
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s 64x48 -r {RATE} -i".split()

    def clip(name, options=None):
        if not (path := folder / name).exists():
            output("ffmpeg", *source, folder / "frames", *(options or FORMS[name]).split(), path)
        return path

    return clip


def changed(tmp_path, content):
    (path := tmp_path / "Zoë %03d 李").write_bytes(content)
    return path


def seen(path, skim=False):
    """Each frame's number and time, and whether the video proved damaged."""
    with Video(path, skim=skim) as video:
        frames = [(round(frame.pixels()[4:12, 4:12].mean() / 8), frame.time) for frame in video]
    return [number for number, _ in frames], [time for _, time in frames], video.damaged


@pytest.mark.parametrize("form", FORMS)
def test_every_frame_comes_with_its_time_and_colours(clip, tmp_path, form):
    path = changed(tmp_path, clip(form).read_bytes())
    assert is_video(path)
    assert not is_photo(path)
    numbers, times, damaged = seen(path)
    assert numbers == list(range(N_FRAMES))
    assert times == pytest.approx(np.arange(N_FRAMES) / RATE, abs=0.002)
    assert not damaged
    with Video(path) as video:
        assert video.size == (64, 48)
        assert difference(next(iter(video)).pixels(), FRAMES[0]) < 4
        expected = {"live.webm": None, "sound.webm": 5}.get(form, N_FRAMES / RATE)
        assert video.duration == pytest.approx(expected, abs=0.25)


@pytest.mark.parametrize(("name", "codec"), [("uneven.mp4", H264), ("uneven.webm", VP9)])
def test_a_variable_frame_rate_keeps_its_times(clip, name, codec):
    kept = [0, 1, 2, 3, 11, 12, 20, 29]
    choice = "+".join(rf"eq(n\,{number})" for number in kept)
    numbers, times, damaged = seen(clip(name, f"-vf select={choice} -fps_mode vfr {codec}"))
    assert (numbers, damaged) == (kept, False)
    assert times == pytest.approx(np.array(kept) / RATE, abs=0.002)


def test_a_trimmed_video_is_not_damaged(clip, tmp_path):
    path = tmp_path / "trimmed.mp4"
    output("ffmpeg", "-v", "error", "-ss", "1.3", "-i", clip("h264.mp4"), "-c", "copy", path)
    numbers, times, damaged = seen(path)
    assert (numbers, times[0], damaged) == (list(range(13, N_FRAMES)), 0, False)


@pytest.mark.parametrize(
    ("orientation", "matrix"),
    {
        2: (-1, 0, 0, 1),
        3: (-1, 0, 0, -1),
        4: (1, 0, 0, -1),
        5: (0, 1, 1, 0),
        6: (0, 1, -1, 0),
        7: (0, -1, -1, 0),
        8: (0, -1, 1, 0),
    }.items(),
)
def test_frames_are_turned_upright(clip, tmp_path, orientation, matrix):
    data = bytearray(clip("hevc.mov").read_bytes())
    a, b, c, d = (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    upright = turned(FRAMES[0], orientation)
    grey = cv2.cvtColor(upright, cv2.COLOR_RGB2GRAY)
    with Video(changed(tmp_path, data)) as video:
        frame = next(iter(video))
        assert video.size == upright.shape[1::-1]
        assert difference(frame.grey(2), cv2.resize(grey, None, fx=0.5, fy=0.5)) < 3
        assert difference(frame.pixels(), upright) < 4


def test_pixels_that_are_not_square_are_made_so(clip):
    with Video(clip("narrow.mp4", f"-vf scale=32:48,setsar=2 {H264}")) as video:
        assert difference(next(iter(video)).pixels(), FRAMES[0]) < 5


def test_a_frame_lasts_until_the_next_but_its_pixels_for_good(clip):
    with Video(clip("h264.mp4")) as video:
        first = next(iter(video))
        pixels = first.pixels()
        last = next(frame for frame in video if frame.time > 2)
        assert difference(last.pixels(), FRAMES[21]) < 4
        with pytest.raises(InputError, match="until the next"):
            first.pixels()
    assert difference(pixels, FRAMES[0]) < 4
    assert list(video) == []
    with pytest.raises(InputError, match="until the next"):
        last.grey()


@pytest.mark.parametrize("form", ["h264.mp4", "fragments.mp4", "vp9.webm", "live.webm"])
@pytest.mark.parametrize("padded", [False, True], ids=["cut", "zeros"])
def test_a_damaged_end_gives_what_can_be_read(clip, tmp_path, form, padded):
    data = clip(form).read_bytes()
    cut = data[: len(data) * 3 // 4]
    numbers, _, damaged = seen(changed(tmp_path, cut.ljust(len(data), b"\0") if padded else cut))
    assert damaged
    assert numbers[:10] == list(range(10))
    assert len(numbers) < N_FRAMES


QUICK = f"-vf setpts=PTS/3 -r {3 * RATE} {H264} -x264-params b-adapt=0 -movflags faststart"


def test_skimming_leaves_out_some_frames_of_a_quick_video_and_none_of_a_slow_one(clip):
    numbers, times, damaged = seen(clip("quick.mp4", QUICK), skim=True)
    assert N_FRAMES / 4 < len(numbers) < N_FRAMES
    assert times == pytest.approx(np.array(numbers) / (3 * RATE), abs=0.002)
    assert not damaged
    assert seen(clip("quick.mp4", QUICK))[0] == list(range(N_FRAMES))
    assert seen(clip("h264.mp4"), skim=True)[0] == list(range(N_FRAMES))


def test_skimming_tells_a_damaged_end_from_a_long_last_frame(clip, tmp_path):
    data = clip("quick.mp4", QUICK).read_bytes()
    assert seen(changed(tmp_path, data[: len(data) * 2 // 3].ljust(len(data), b"\0")), True)[2]
    held = bytearray(data)
    struct.pack_into(">I", held, data.index(b"tkhd") + 24, 2000)
    with Video(held, skim=True) as video:
        times = [frame.time for frame in video]
    assert len(times) < N_FRAMES
    assert video.duration > times[-1] + 0.4
    assert not video.damaged


def test_frames_after_a_hole_are_read(clip, tmp_path):
    data = bytearray(clip("h264.mp4").read_bytes())
    start = len(data) * 3 // 5
    data[start : start + len(data) // 8] = bytes(len(data) // 8)
    numbers, _, damaged = seen(changed(tmp_path, data))
    assert damaged
    assert numbers[-1] == N_FRAMES - 1


@pytest.mark.parametrize("form", ["h264.mp4", "vp9.webm"])
def test_a_trailer_is_no_damage(clip, tmp_path, form):
    assert not seen(changed(tmp_path, clip(form).read_bytes() + b"a phone's own notes"))[2]


def test_an_unreadable_video_says_why(clip, tmp_path):
    index_last = clip("index-last.mp4", H264).read_bytes()
    for content, reason in [
        (index_last[:2000], "lost its index"),
        (index_last[:-20], "lost its index"),
        (index_last.replace(b"avc1", b"xyz1"), "codec, 'xyz1', is not supported"),
        (clip("vp9.webm").read_bytes().replace(b"V_VP9", b"V_XYZ"), "codec, 'V_XYZ'"),
        (clip("vp9.webm").read_bytes()[:100], "damaged"),
        (clip("only-sound.mp4", f"{LONGER_SOUND} -map 1").read_bytes(), "no pictures"),
        (clip("old.avi", "-c:v mjpeg").read_bytes(), "AVI video, is not supported"),
        (clip("camera.m2ts", H264).read_bytes(), "AVCHD video, is not supported"),
        (encoded(PICTURE, "HEIF"), r"A photo \(HEIC\)"),
        (b"#EXTM3U\n#EXTINF:3,\nclip.mp4\n", "Not a video"),
        (b"", "empty"),
    ]:
        with pytest.raises(PhotoError, match=reason):
            Video(changed(tmp_path, content))
    with pytest.raises(PhotoError, match="No such file"):
        Video(tmp_path / "absent.mp4")
    with pytest.raises(PhotoError, match=r"A video \(MP4 or MOV\), not a photo"):
        read_photo(index_last)


def test_nothing_is_printed_and_no_setting_is_left_changed(clip, tmp_path):
    data = clip("h264.mp4").read_bytes()
    (tmp_path / "cut").write_bytes(data[: len(data) * 3 // 4])
    (tmp_path / "odd").write_bytes(data.replace(b"avc1", b"xyz1"))
    script = """
import contextlib, os, cv2
from fewface.images import Video
before = dict(os.environ), cv2.utils.logging.getLogLevel()
for name in ("odd", "cut"):
    with contextlib.suppress(ValueError), Video(name) as video:
        assert [frame.grey() for frame in video]
assert before == (dict(os.environ), cv2.utils.logging.getLogLevel())
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")


def test_the_time_taken_is_local(clip):
    utc = "-metadata creation_time=2021-06-14T22:30:05Z"
    local = datetime(2021, 6, 14, 22, 30, 5, tzinfo=UTC).astimezone().replace(tzinfo=None)
    assert taken_at(clip("dated.mp4", f"{H264} {utc}")) == local
    assert taken_at(clip("dated.webm", f"{VP9} {utc}")) == local
    apple = "-metadata com.apple.quicktime.creationdate=2021-06-15T07:30:05+0900"
    phone = clip("phone.mov", f"{H264} {utc} {apple} -movflags use_metadata_tags")
    assert taken_at(phone) == datetime(2021, 6, 15, 7, 30, 5)
    assert taken_at(clip("h264.mp4")) is taken_at(clip("vp9.webm")) is None
