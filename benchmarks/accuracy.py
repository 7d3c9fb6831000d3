"""The default method's accuracy on public sets, beside any other methods on the same splits.

    python -m benchmarks.accuracy DATA [--method NAME]... [--splits 20] [--only TEXT]...

DATA holds AR, lfw-a, FERET_32x32.mat, CroppedYale and orl. A NAME is any of fewface's methods,
which then runs on the default method's texture, or opencv-eigen, opencv-fisher or opencv-lbph.
Those need `uv run --with opencv-contrib-python-headless`.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from fewface.evaluation import (
    Dataset,
    Matches,
    Selection,
    Split,
    first_shots,
    load_dataset,
    random_shots,
    with_strangers,
)
from fewface.evaluation.protocols import (
    AR_CLEAN,
    AR_CLEAN_FIRST,
    AR_CLEAN_SECOND,
    AR_DISGUISES,
    people_of,
)
from fewface.methods.default.bank import FilterBank
from fewface.methods.default.texture import describe
from fewface.methods.registry import DEFAULT_METHOD, make_method

OPENCV = {
    "opencv-eigen": "EigenFaceRecognizer",
    "opencv-fisher": "FisherFaceRecognizer",
    "opencv-lbph": "LBPHFaceRecognizer",
}
STRANGER_SPLITS = 5


@dataclass(frozen=True)
class Protocol:
    name: str
    splits: list[Split]


def protocols(folder: Path, n_splits: int) -> Iterator[tuple[Dataset, list[Protocol]]]:
    def at_random(name: str, data: Dataset, counts: tuple[int, ...]) -> list[Protocol]:
        return [
            Protocol(f"{name}, {shots}", random_shots(data.names, shots, n_splits, seed=0))
            for shots in counts
        ]

    ar = load_dataset(folder / "AR")
    number = ar.columns["number"]
    clean = ar.take(np.isin(number, AR_CLEAN))
    yield clean, at_random("AR", clean, (1, 2, 3))
    fixed = {
        "sunglasses": ([1], AR_DISGUISES["sunglasses"]),
        "scarf": ([1], AR_DISGUISES["scarf"]),
        "second sitting": (AR_CLEAN_FIRST, AR_CLEAN_SECOND),
    }
    yield (
        ar,
        [
            Protocol(f"AR, {name}", [Split.of(np.isin(number, a), np.isin(number, b))])
            for name, (a, b) in fixed.items()
        ],
    )
    lfw = load_dataset(folder / "lfw-a", Selection(min_photos=11, n_people=100, n_photos=5))
    yield lfw, at_random("LFW-a", lfw, (2, 3))
    lfw = load_dataset(folder / "lfw-a", Selection(min_photos=11))
    yield lfw, [Protocol("LFW-a, first 10", first_shots(lfw.names, 10))]
    for name, path, counts in (
        ("FERET", "FERET_32x32.mat", (2, 3)),
        ("ORL", "orl", (1, 2, 3)),
        ("Yale B", "CroppedYale", (1, 2, 3)),
    ):
        data = load_dataset(folder / path)
        yield data, at_random(name, data, counts)


def scorer(method: str, data: Dataset) -> Callable[[Split], np.ndarray]:
    """A split's score matrix, its columns in order of name. Each crop is described once."""
    keys = np.unique(data.names, return_inverse=True)[1]
    if method in OPENCV:
        crops = data.resized((80, 64)).images.astype(np.uint8)
        recogniser = getattr(cv2.face, OPENCV[method])
        return lambda split: _opencv_scores(recogniser.create(), crops, keys, split)
    cells = np.concatenate([describe(crop[None]) for crop in data.images])

    def default(split: Split) -> np.ndarray:
        bank = FilterBank(cells[split.gallery], keys[split.gallery])
        return bank.score_cells(cells[split.probes])

    def other(split: Split) -> np.ndarray:
        rows = cells.reshape(len(cells), -1)
        model = make_method(method).fit(rows[split.gallery], keys[split.gallery])
        return model.identity_scores(rows[split.probes])

    return default if method == DEFAULT_METHOD else other


def _opencv_scores(model, crops: np.ndarray, keys: np.ndarray, split: Split) -> np.ndarray:
    """OpenCV gives only the nearest person, which is all that rank-1 and a threshold need."""
    enrolled, columns = np.unique(keys[split.gallery], return_inverse=True)
    model.train(list(crops[split.gallery]), columns)
    scores = np.full((len(split.probes), len(enrolled)), -np.inf)
    for row, crop in enumerate(crops[split.probes]):
        column, distance = model.predict(crop)
        scores[row, column] = -distance
    return scores


def report(method: str, data: Dataset, chosen: list[Protocol], n_splits: int) -> None:
    score = scorer(method, data)

    def matches(split: Split) -> Matches:
        enrolled = np.unique(data.names[split.gallery])
        return Matches.from_scores(score(split), enrolled, data.names[split.probes])

    even = people_of(data.names) % 2 == 1
    for protocol in chosen:
        closed = [matches(split) for split in protocol.splits]
        right = [100 * one.accuracy for one in closed]
        on_even = [
            100 * np.mean(one.rank[even[split.probes]] == 1)
            for one, split in zip(closed, protocol.splits, strict=True)
        ]
        again = list(islice(cycle(protocol.splits), min(n_splits, STRANGER_SPLITS)))
        missed = [100 * matches(s).miss_rate(0.01) for s in with_strangers(data.names, again)]
        print(
            f"| {protocol.name} | {method} | {np.mean(right):.2f} ± {np.std(right):.1f} "
            f"| {np.mean(on_even):.2f} | {np.mean(missed):.1f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--method", action="append")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--only", action="append", help="protocols whose name holds this text")
    args = parser.parse_args()
    print("| protocol | method | rank-1 | even-numbered people | missed at 1% |")
    print("|---" * 5 + "|")
    for data, offered in protocols(args.data, args.splits):
        if chosen := [p for p in offered if any(text in p.name for text in args.only or [""])]:
            for method in args.method or [DEFAULT_METHOD]:
                report(method, data, chosen, args.splits)


if __name__ == "__main__":
    main()
