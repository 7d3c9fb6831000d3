"""What each ingredient of the default method is worth, on development data alone.

    python -m benchmarks.ingredients DATA

DATA is as for benchmarks.accuracy. Each row is the method with one thing taken out.
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import scorer
from fewface.evaluation import Dataset, Matches, Selection, Split, load_dataset, random_shots
from fewface.evaluation.protocols import AR_CLEAN, AR_DISGUISES, people_of
from fewface.methods.default import filters, windows
from fewface.methods.default.windows import TIERS
from fewface.methods.registry import DEFAULT_METHOD

SPLITS = 3


def development(folder: Path) -> Iterator[tuple[str, Dataset, list[Split]]]:
    def odd(data: Dataset) -> Dataset:
        return data.take(people_of(data.names) % 2 == 0)

    ar = odd(load_dataset(folder / "AR"))
    number = ar.columns["number"]
    disguised = np.isin(number, [*AR_DISGUISES["sunglasses"], *AR_DISGUISES["scarf"]])
    yield "AR, disguised", ar, [Split.of(number == first, disguised) for first in (1, 14)]
    lfw = load_dataset(folder / "lfw-a", Selection(min_photos=6, n_photos=11))
    few = np.bincount(people_of(lfw.names))[people_of(lfw.names)] < 11
    yale = load_dataset(folder / "CroppedYale")
    for name, data, shots in (
        ("AR, 1", ar.take(np.isin(number, AR_CLEAN)), 1),
        ("FERET, 2", odd(load_dataset(folder / "FERET_32x32.mat")), 2),
        ("ORL, 1", load_dataset(folder / "orl"), 1),
        ("Yale B, 1", yale.take(np.arange(0, len(yale.names), 3)), 1),
        ("LFW-a, 1 to 3", lfw.take(few), (1, 3)),
    ):
        yield name, data, random_shots(data.names, shots, SPLITS, seed=0)


def tiers_with(**changes: object) -> AbstractContextManager:
    return patch.dict(TIERS, {name: replace(tier, **changes) for name, tier in TIERS.items()})


def removals() -> Iterator[tuple[str, AbstractContextManager]]:
    yield "nothing", nullcontext()
    for gone in list(TIERS):
        rest = {name: tier for name, tier in TIERS.items() if name != gone}
        yield f"the {gone} tier", patch.dict(TIERS, rest, clear=True)
    yield "sideways shifts", tiers_with(shifts=(0,))
    yield "matching the other half", tiers_with(either_half=False)
    yield "the discount on odd probes", tiers_with(probe_discount=0)
    yield "the discount on odd people", tiers_with(person_discount=0)
    yield "the gain for a lone photo", tiers_with(lone_photo_gain=1)
    yield "extra weight on own variation", patch.object(filters, "OWN_VARIATION", 1)
    yield "the scatter (plain correlation)", patch.object(filters, "RIDGE", 1e3)
    with patch.object(windows, "TILT", 1):
        yield "more weight on the upper face", tiers_with()


def main(folder: Path) -> None:
    sets = [(n, d.names, scorer(DEFAULT_METHOD, d), splits) for n, d, splits in development(folder)]
    print("| Without | " + " | ".join(name for name, *_ in sets) + " |")
    print("|---" + "|--:" * len(sets) + "|")
    for removed, change in removals():
        with change:
            right = [
                np.mean(
                    [
                        Matches.from_scores(score(s), np.unique(names), names[s.probes]).accuracy
                        for s in splits
                    ]
                )
                for _, names, score, splits in sets
            ]
        print(f"| {removed} | " + " | ".join(f"{100 * r:.1f}" for r in right) + " |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
