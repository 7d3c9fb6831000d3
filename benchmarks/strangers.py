"""How many strangers random galleries let in, and how many people they find, when 1% is asked.

    python -m benchmarks.strangers DATA LFW_SAMPLE [--cache DIR] [--repeats 1]

Galleries set their thresholds by the product's own code. People who were used for tuning are left
out wherever a set has enough others.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.face_sets import (
    DISGUISES,
    LOOK_ALIKES,
    SETS,
    UNTOUCHED,
    Draw,
    FaceSet,
    draw,
    parse_with_sets,
)
from benchmarks.peers import TOLERANCE
from fewface.gallery.answers import DEFAULT_RATE
from fewface.gallery.calibration import from_surveys
from fewface.gallery.recognisers import NearestEmbedding

# Galleries of so many people, for each set and number of photos.
GALLERIES = {1: 10, 2: 7, 5: 4, 20: 2, 50: 1, 100: 1, 600: 1}
# The other kinds have 50 people with enough photos.
GALLERIES_OF_KINDS = {1: 10, 2: 5, 5: 2, 20: 1, 40: 1}
PHOTOS = (1, 2, 3, 4, 5)
MOST_PHOTOS_OF_600 = 3
FEWEST_FOR_HINDSIGHT = 50
PEER_GALLERIES = 4
SAMPLE_PEOPLE, SAMPLE_PHOTOS, SAMPLE_STRANGERS = 60, 5, 300
SYSTEMS = ("no weights", "weights", "dlib")


class Outcome(NamedTuple):
    """Percentages. `hindsight` is those found by the threshold that lets in just 1%."""

    accepted: float
    found: float
    hindsight: float
    rank_1: float


def outcome(scores: np.ndarray, columns: np.ndarray, threshold: float) -> Outcome:
    """The first rows of `scores` are of the people in `columns`; the rest are strangers'."""
    known, strangers = np.split(scores.max(axis=1), [len(columns)])
    right = (scores[: len(columns)].argmax(axis=1) == columns) & np.isfinite(known)
    best = np.quantile(strangers, 1 - DEFAULT_RATE, method="higher")
    shares = strangers > threshold, right & (known > threshold), right & (known > best), right
    return Outcome(*(100 * share.mean() for share in shares))


def run(faces: FaceSet, drawn: Draw, probes: FaceSet | None = None) -> np.ndarray:
    """An Outcome for each of SYSTEMS. The draw's other rows are of `probes`, if given."""
    probes = probes or faces
    matcher, surveys = faces.enrol(drawn.enrolled)
    fused = from_surveys(matcher, surveys)
    local = replace(fused, parts=fused.parts[:1])
    rows = np.concatenate([drawn.known, drawn.strangers])
    scores = probes.scores(matcher, rows)
    columns = np.searchsorted(matcher.identities, probes.people[drawn.known])
    peer = NearestEmbedding({}, {})
    # A face that dlib did not find is far from every other.
    peer.add(np.nan_to_num(faces.peer[drawn.enrolled], nan=1), faces.people[drawn.enrolled])
    distances = np.nan_to_num(peer.scores(probes.peer[rows]), nan=-np.inf, neginf=-np.inf)
    return np.array(
        [
            outcome(local.final(scores[:1]), columns, local.tail.threshold(DEFAULT_RATE)),
            outcome(fused.final(scores), columns, fused.tail.threshold(DEFAULT_RATE)),
            outcome(distances, columns, -TOLERANCE),
        ]
    )


def draws(faces: FaceSet, people: int, photos: int, count: int) -> Iterator[Draw]:
    rng = np.random.default_rng([people, photos])
    for _ in range(count):
        drawn = draw(faces, ~faces.development, people, photos, rng)
        if drawn := drawn or draw(faces, faces.people >= 0, people, photos, rng):
            known, strangers = min(15 + 4 * people, 400), min(300 + 8 * people, 800)
            yield Draw(drawn.enrolled, drawn.known[:known], drawn.strangers[:strangers])


def mean(results: Iterable[np.ndarray]) -> list[Outcome]:
    return [Outcome(*row) for row in np.mean(list(results), axis=0)]


def table(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n" + "|---" * len(titles) + "|")


def line(*cells: object) -> None:
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def by_photos(faces: FaceSet, people: int, count: int) -> Outcome | None:
    """Figures of shape (weights or not, photos a person), if the set has enough people."""
    results = [
        [run(faces, drawn)[:2] for drawn in draws(faces, people, photos, count)]
        for photos in PHOTOS[: MOST_PHOTOS_OF_600 if people == max(GALLERIES) else None]
    ]
    return Outcome(*np.mean(results, axis=1).T) if all(results) else None


def pair(figures: Iterable[float], digits: int = 1) -> str:
    """Without weights, and with them."""
    return " / ".join(f"{figure:.{digits}f}" for figure in figures)


def by_size(
    load: Callable[[str], FaceSet], names: Iterable[str], galleries: Mapping[int, int], repeats: int
) -> None:
    """Strangers accepted, with the highest for any size and number of photos; then people found."""
    table("accepted", *map(str, galleries), "highest")
    found = {}
    for name in names:
        faces = load(name)
        sizes = {size: by_photos(faces, size, count * repeats) for size, count in galleries.items()}
        found[name] = [_found(own, size) if own else "" for size, own in sizes.items()]
        accepted = (pair(np.mean(own.accepted, axis=1)) if own else "" for own in sizes.values())
        highest = np.hstack([own.accepted for own in sizes.values() if own]).max(axis=1)
        line(name, *accepted, pair(highest))
    table("found", *map(str, galleries))
    for name, cells in found.items():
        line(name, *cells)


def _found(outcomes: Outcome, people: int) -> str:
    found, hindsight = (pair(np.mean(own, axis=1), 0) for own in outcomes[1:3])
    return f"{found} ({hindsight})" if people >= FEWEST_FOR_HINDSIGHT else found


def beside_dlib(load: Callable[[str], FaceSet], repeats: int) -> None:
    table("gallery", "system", "rank-1", "found at 1%", "own threshold: found", "accepted")
    count = PEER_GALLERIES * repeats

    def report(title: str, results: Iterable[np.ndarray], systems: int = 3) -> None:
        for system, own in zip(SYSTEMS[:systems], mean(results), strict=False):
            line(title, system, own.rank_1, own.hindsight, own.found, own.accepted)

    orl = load("ORL")
    for people in (1, 2, 5):
        results = (run(orl, drawn) for drawn in draws(orl, people, 3, 3 * count))
        report(f"ORL, {people} x 3", results, systems=1)

    clean = load("AR")
    for disguise in DISGUISES:
        probes, results = load(disguise), []
        for drawn in draws(clean, 50, 2, count):
            known = np.isin(probes.people, clean.people[drawn.enrolled])
            disguised = Draw(drawn.enrolled, np.flatnonzero(known), np.flatnonzero(~known))
            results.append(run(clean, disguised, probes))
        report(f"AR, 50 x 2, {disguise}", results)

    lfw = load("LFW")
    report("LFW, 50 x 2", (run(lfw, drawn) for drawn in draws(lfw, 50, 2, count)))
    sample = load("lfw-sample")
    report("lfw-sample, 60 x 3", (run(sample, d) for d in draws(sample, SAMPLE_PEOPLE, 3, count)))
    photos = SAMPLE_PEOPLE * SAMPLE_PHOTOS + SAMPLE_STRANGERS
    print(f"\nThe central face was found in {len(sample.people)} of lfw-sample's {photos} photos.")


def with_faults(load: Callable[[str], FaceSet], repeats: int) -> None:
    """The same galleries, but that the first person's photos are partly under another name."""
    table("gallery", "fault", *(f"{s}: {f}" for s in SYSTEMS[:2] for f in ("found", "accepted")))
    faces = load("LFW")
    for people in (5, 20, 100):
        results = defaultdict(list)
        for drawn in draws(faces, people, 4, GALLERIES[people] * repeats):
            first, last = faces.people[drawn.enrolled[[0, -1]]]
            others = ~np.isin(faces.people[drawn.known], [first, last])
            for fault, count, key in ("none", 0, 0), ("two names", 2, -1), ("wrong label", 1, last):
                labels = faces.people.copy()
                labels[drawn.enrolled[:count]] = key
                faulty = replace(faces, people=labels)
                results[fault].append(run(faulty, drawn._replace(known=drawn.known[others])))
        for fault, own in results.items():
            cells = (share for each in mean(own)[:2] for share in (each.found, each.accepted))
            line(f"LFW, {people} x 4", fault, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="times as many galleries")
    args, load = parse_with_sets(parser)
    beside_dlib(load, args.repeats)
    with_faults(load, args.repeats)
    by_size(load, SETS, GALLERIES, args.repeats)
    by_size(load, (*UNTOUCHED, *DISGUISES, LOOK_ALIKES), GALLERIES_OF_KINDS, args.repeats)


if __name__ == "__main__":
    main()
