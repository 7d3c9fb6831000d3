"""Video: who is found in clips composed from LFW and in a real one, and how fast, beside the peer.

    python -m benchmarks.video DATA [--shots N]

DATA holds lfw, clip.mp4 and clip-person.png. Needs ffmpeg. A composed face is a still photo that
sways, zooms and drifts with the camera: it neither turns nor talks, as those of the real clip do.
"""

import argparse
import subprocess
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.peers import WEIGHTS, OpenCV
from benchmarks.timing import Row
from fewface import Gallery
from fewface.models.registry import load_models
from fewface.recognition.results import Match
from scripts.development import LAST_INITIAL

ENROLLED = 50
# The cosine above which OpenCV's sample says that two faces are one person's.
PEER_THRESHOLD = 0.363
PLACES = 3
# The part of an LFW photo that shows only the named person, and that face's middle and width.
HEAD, HEAD_MIDDLE, HEAD_WIDTH = np.s_[35:215, 55:195], 70 + 92j, 95
# So many seconds are composed and given to the peer; played over, they make the minute.
TIMED_SECONDS, TIMED_SHOTS = 12, 2


class Format(NamedTuple):
    width: int
    height: int
    rate: int


FULL_HD, SMALL = Format(1920, 1080, 30), Format(640, 360, 15)


class Actor(NamedTuple):
    """`name` is None for a stranger."""

    name: str | None
    photo: Path


class Shot(NamedTuple):
    """One that `stays` keeps the last one's backdrop and places: only the faces show the cut."""

    start: float
    end: float
    actors: Sequence[Actor]
    stays: bool = False


class Cast:
    """LFW's people on whom nothing was tuned: some to enrol from one photo, and strangers."""

    def __init__(self, lfw: Path, *, development: bool = False) -> None:
        self._rng = np.random.default_rng(0)
        folders = [f for f in sorted(lfw.iterdir()) if (f.name[0] <= LAST_INITIAL) == development]
        people = [sorted(folders[n].glob("*.jpg")) for n in self._rng.permutation(len(folders))]
        self.known = {own[0].parent.name: own for own in [p for p in people if p[3:]][:ENROLLED]}
        self._strangers = (own[0] for own in people if own[0].parent.name not in self.known)

    def actors(self, n_known: int) -> list[Actor]:
        names = self._rng.choice(list(self.known), n_known, replace=False).tolist()
        actors = [Actor(name, self._rng.choice(self.known[name][1:])) for name in names]
        actors += [Actor(None, next(self._strangers)) for _ in range(PLACES - n_known)]
        return [actors[n] for n in self._rng.permutation(PLACES)]

    def enrol(self, gallery: Gallery) -> Gallery:
        for name, photos in self.known.items():
            gallery.enrol(name, cv2.imread(photos[0], cv2.IMREAD_COLOR_RGB)[HEAD], cropped=True)
        return gallery


class Peer:
    def __init__(self, portraits: dict[str, np.ndarray]) -> None:
        self._opencv, self._names = OpenCV(), list(portraits)
        self._enrolled = np.array([self._main_face(photo) for photo in portraits.values()])

    def _main_face(self, photo: np.ndarray) -> np.ndarray:
        faces, middle = self._opencv.detect(photo), np.array(photo.shape[1::-1]) / 2
        offsets = np.hypot(*(faces[:, :2] + faces[:, 2:4] / 2 - middle).T)
        return self._opencv.embed(photo, faces[offsets.argmin()])

    def names(self, clip: Path, every: int = 1) -> Iterator[tuple[float, float, str]]:
        """The time, place across the frame and name of each face that it names."""
        capture = cv2.VideoCapture(clip)
        for number in count():
            is_read, frame = capture.read()
            if not is_read:
                return
            if number % every:
                continue
            min_face = load_models(WEIGHTS).detector.usual_min_face(*frame.shape[1::-1])
            for face in self._opencv.detect(frame, min_face):
                scores = self._enrolled @ self._opencv.embed(frame, face)
                if scores.max() > PEER_THRESHOLD:
                    at, across = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, face[0] + face[2] / 2
                    yield at, across / frame.shape[1], self._names[scores.argmax()]


def compose(path: Path, shots: Sequence[Shot], form: Format) -> Path:
    """H.264 with a camera's grain, at about a phone's bit rate."""
    width, height, rate = form
    options = (
        f"-v error -f rawvideo -pix_fmt bgr24 -s {width}x{height} -r {rate} -i - -pix_fmt yuv420p "
        f"-vf noise=alls=3:allf=t -c:v libx264 -preset superfast -b:v {width * height * rate // 8}"
    )
    with subprocess.Popen(["ffmpeg", *options.split(), path], stdin=subprocess.PIPE) as encoder:
        scene = 0
        for number, shot in enumerate(shots):
            scene = scene if shot.stays else number
            for frame in _frames(shot, form, np.random.default_rng(scene)):
                encoder.stdin.write(frame.data)
    return path


def _frames(shot: Shot, form: Format, rng: np.random.Generator) -> Iterator[np.ndarray]:
    width, height, rate = form
    # As in nature, each size of detail has contrast in proportion.
    layers = (rng.normal(0, 45 / n**0.6, (2 * n, 3 * n, 3)) for n in (2, 8, 32, 128))
    size = (width * 6 // 5, height * 6 // 5)
    backdrop = sum(cv2.resize(layer.astype(np.float32), size) for layer in layers)
    backdrop = (backdrop + rng.uniform(60, 160)).clip(0, 255).astype(np.uint8)
    heads = [cv2.imread(actor.photo)[HEAD] for actor in shot.actors]
    widths = height * rng.uniform(0.14, 0.26, PLACES)
    speeds, phases = rng.uniform(0.8, 3, (PLACES + 1, 4)), rng.uniform(0, 7, (PLACES + 1, 4))
    for number in range(round(shot.start * rate), round(shot.end * rate)):
        *sways, (pan, tilt, _, _) = np.sin(speeds * number / rate + phases)
        left, top = round(width * (0.1 + 0.03 * pan)), round(height * (0.1 + 0.02 * tilt))
        frame = backdrop[top : top + height, left : left + width].copy()
        for place, (x, y, zoom, roll) in enumerate(sways):
            across = (place + 0.5) / PLACES + 0.025 * x - 0.03 * pan
            step = widths[place] / HEAD_WIDTH * np.exp(complex(0.1 * zoom, 0.2 * roll))
            origin = complex(width * across, height * (0.5 + 0.1 * y)) - step * HEAD_MIDDLE
            warp = [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
            cv2.warpAffine(heads[place], np.array(warp), form[:2], frame, 1, cv2.BORDER_TRANSPARENT)
        yield frame


def _part(shots: Sequence[Shot], at: float, across: float) -> tuple[int, int]:
    """The shot and the place of a face."""
    return sum(shot.end <= at + 1e-3 for shot in shots), min(int(across * PLACES), PLACES - 1)


def _naming(shots: Sequence[Shot], named: set[tuple[tuple[int, int], str]]) -> str:
    truth = {(n, p): own.name for n, shot in enumerate(shots) for p, own in enumerate(shot.actors)}
    strangers = sum(name is None for name in truth.values())
    right = sum(truth[part] == name for part, name in named)
    mistaken = {part for part, name in named if truth[part] not in (name, None)}
    accepted = {part for part, _ in named if truth[part] is None}
    known = len(truth) - strangers
    return f"{right} of {known} | {len(mistaken)} | {len(accepted)} of {strangers}"


def _following(shots: Sequence[Shot], tracks: Sequence[Match], parts: list[tuple[int, int]]) -> str:
    errors = np.array(
        [
            (shots[shot].start - track.start, track.end - shots[shot].end)
            for track, (shot, _) in zip(tracks, parts, strict=True)
        ]
    )
    whole = sum(n == 1 for n in Counter(parts).values())
    joined = np.count_nonzero(errors.max(axis=1) > 1)
    return f"{whole} of {PLACES * len(shots)} | {joined} | {abs(errors).mean():.2f} s"


def composed_table(cast: Cast, n_shots: int, scratch: Path) -> Iterator[str]:
    """One enrolled person and two strangers a shot. Every third cut changes only the faces."""
    edges = np.append(0, np.random.default_rng(0).integers(22, 60, n_shots)).cumsum() / SMALL.rate
    shots = [Shot(edges[n], edges[n + 1], cast.actors(1), n % 3 == 2) for n in range(n_shots)]
    clip = compose(scratch / "shots.mp4", shots, SMALL)
    yield "| system | named | misnamed | strangers named | in one track | joined | error of ends |"
    yield "|---" * 7 + "|"
    for system, weights in ("weights", WEIGHTS), ("no weights", False):
        with Gallery(":memory:", weights=weights) as gallery:
            tracks = cast.enrol(gallery).identify(clip)
        parts = [_part(shots, t.time, (t.box[0] + t.box[2] / 2) / SMALL.width) for t in tracks]
        named = {(part, t.name) for part, t in zip(parts, tracks, strict=True) if t.name}
        yield f"| {system} | {_naming(shots, named)} | {_following(shots, tracks, parts)} |"
    sightings = _peer(cast).names(clip, SMALL.rate)
    named = {(_part(shots, at, across), name) for at, across, name in sightings}
    yield f"| peer, a frame a second | {_naming(shots, named)} | | | |"


def _peer(cast: Cast, **others: np.ndarray) -> Peer:
    return Peer({name: cv2.imread(photos[0]) for name, photos in cast.known.items()} | others)


def real_clip(data: Path, cast: Cast) -> Iterator[str]:
    """Its one enrolled person is in two of its four shots: to 0.6 s, and from 2.7 to 7.0 s."""
    clip, portrait = data / "clip.mp4", data / "clip-person.png"
    for system, weights in ("weights", WEIGHTS), ("no weights", False):
        with Gallery(":memory:", weights=weights) as gallery:
            cast.enrol(gallery).enrol("him", portrait)
            gallery.identify(portrait)
            start = time.perf_counter()
            tracks = gallery.identify(clip)
        named = ", ".join(f"{t.name} {t.start:.1f}-{t.end:.1f} s" for t in tracks if t.name)
        seconds = time.perf_counter() - start
        yield f"clip.mp4, {system}: {seconds:.2f} s; {len(tracks)} tracks; named: {named or 'none'}"
    peer = _peer(cast, him=cv2.imread(portrait))
    start = time.perf_counter()
    frames = Counter(name for _, _, name in peer.names(clip))
    yield f"clip.mp4, peer: {time.perf_counter() - start:.2f} s; frames by name: {dict(frames)}"


def rows(data: Path) -> Iterator[Row]:
    cast, length, repeats = Cast(data / "lfw"), TIMED_SECONDS / TIMED_SHOTS, 60 // TIMED_SECONDS
    shots = [Shot(n * length, (n + 1) * length, cast.actors(PLACES)) for n in range(TIMED_SHOTS)]
    with TemporaryDirectory() as scratch, Gallery(":memory:", weights=WEIGHTS) as gallery:
        part, minute = compose(Path(scratch, "part.mp4"), shots, FULL_HD), Path(scratch, "all.mp4")
        looped = ["ffmpeg", "-v", "error", "-stream_loop", str(repeats - 1), "-i", part]
        subprocess.run([*looped, "-c", "copy", minute], check=True)
        cast.enrol(gallery).identify(shots[0].actors[0].photo)
        peer = _peer(cast)
        start = time.perf_counter()
        ours = {track.name for track in gallery.identify(minute)}
        between = time.perf_counter()
        theirs = {name for _, _, name in peer.names(part)}
        peer_seconds = repeats * (time.perf_counter() - between)
    present = {actor.name for shot in shots for actor in shot.actors}
    note = "; ".join(
        f"{who} names {len(named & present)} of {len(present)} and {len(named - present)} others"
        for who, named in (("fewface", ours - {None}), ("the peer", theirs))
    )
    yield Row(
        "A minute of 1080p video with three people",
        between - start,
        f"OpenCV on every frame ({repeats} x {TIMED_SECONDS} s)",
        peer_seconds,
        note=note,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--shots", type=int, default=60)
    parser.add_argument("--development", action="store_true", help="use the people free to tune on")
    args = parser.parse_args()
    cast = Cast(args.data / "lfw", development=args.development)
    with TemporaryDirectory() as scratch:
        print(*composed_table(cast, args.shots, Path(scratch)), "", sep="\n", flush=True)
    print(*real_clip(args.data, cast), sep="\n")


if __name__ == "__main__":
    main()
