"""The lasso beside SPAMS: AR's second sitting coded over dictionaries of its first, at 44x40."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import spams

from benchmarks.timing import Row, best_time
from fewface.evaluation import Dataset, load_dataset
from fewface.evaluation.protocols import AR_CLEAN_FIRST, AR_CLEAN_SECOND
from fewface.methods import LRSESC, SRC
from fewface.methods.representation import unit_rows
from fewface.runtime.threads import thread_count
from fewface.solvers import lasso

ALPHAS = (1e-3, 1e-2)
REPEATS = 6
# Each side's threads spin for a while before they sleep, on the cores that the other needs.
SETTLING_SECONDS = 1


def ar_sittings(data: Path) -> tuple[Dataset, Dataset]:
    ar = load_dataset(data / "AR").resized((44, 40))
    numbers = ar.columns["number"]
    return ar.take(np.isin(numbers, AR_CLEAN_FIRST)), ar.take(np.isin(numbers, AR_CLEAN_SECOND))


def worst_gap(atoms: np.ndarray, probes: np.ndarray, codes: np.ndarray, alpha: float) -> float:
    """The largest relative duality gap, from the codes alone."""
    residuals = probes - codes @ atoms
    primal = (residuals**2).sum(axis=1) / 2 + alpha * np.abs(codes).sum(axis=1)
    duals = residuals / np.maximum(np.abs(residuals @ atoms.T).max(axis=1) / alpha, 1)[:, None]
    dual = (duals * (probes - duals / 2)).sum(axis=1)
    return ((primal - dual) / primal).max()


def settled_time(job: Callable[[], object]) -> float:
    time.sleep(SETTLING_SECONDS)
    return best_time(job, REPEATS)


def rows(data: Path) -> Iterator[Row]:
    first, second = ar_sittings(data)
    probes = unit_rows(second.pixels)
    cases = []
    for name, method in (("SRC", SRC()), ("LRSE+SC", LRSESC())):
        atoms = method.fit(first.pixels, first.names).atoms_
        for alpha in ALPHAS:
            ours = partial(lasso, atoms, probes, alpha)
            peer = partial(spams.lasso, probes.T, atoms.T, lambda1=alpha, numThreads=thread_count())
            gaps = [worst_gap(atoms, probes, c, alpha) for c in (ours(), peer().toarray().T)]
            cases.append(
                Row(
                    f"Lasso, {len(probes)} probes, {name} ({len(atoms):,} atoms), alpha {alpha:g}",
                    settled_time(ours),
                    "SPAMS",
                    settled_time(peer),
                    note=f"worst relative duality gap {gaps[0]:.0e}; the peer's {gaps[1]:.0e}",
                )
            )
            yield cases[-1]
    yield Row(
        f"Lasso, geometric mean of the {len(cases)} cases",
        geometric_mean(case.seconds for case in cases),
        "SPAMS",
        geometric_mean(case.peer_seconds for case in cases),
    )
