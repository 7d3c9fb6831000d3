"""Work on a GPU beside the same work on that machine's CPU cores, copies included."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.blends import SHAPE, enrolment
from benchmarks.timing import Row, best_time
from fewface import KUOOTF, UOOTF, FewFace
from fewface.features import Gabor
from fewface.methods.representation import unit_rows
from fewface.runtime.devices import namespace
from fewface.runtime.threads import thread_count
from fewface.solvers import lasso

PEOPLE = 10_000
FEWER_PEOPLE = 2000
ATOMS = 900


def compared(job: str, work: Callable[[str], np.ndarray]) -> Row:
    results = {}

    def seconds(device: str, repeats: int) -> float:
        return best_time(lambda: results.update({device: work(device)}), repeats)

    # The first run on a GPU compiles its kernels.
    on_gpu, on_cpu = seconds("cuda", 2), seconds("cpu", 1)
    error = np.abs(results["cuda"] - results["cpu"]).max() / np.abs(results["cpu"]).max()
    note = f"largest difference {error:.0e} of the largest value"
    return Row(job, on_gpu, f"{thread_count()} CPU cores", on_cpu, note)


def rows(data: Path) -> Iterator[Row]:
    namespace("cuda")
    X, names, probes = enrolment(data, PEOPLE, PEOPLE)
    yield compared(
        f"Default method: features, fit and scores, {PEOPLE:,} people x 3 and as many probes",
        lambda device: FewFace(SHAPE, device=device).fit(X, names).identity_scores(probes),
    )
    yield compared(
        f"Gabor 5 x 8, {PEOPLE:,} crops",
        lambda device: Gabor(SHAPE, device=device).transform(probes),
    )
    few = slice(3 * FEWER_PEOPLE)
    for method in UOOTF, KUOOTF:
        yield compared(
            f"{method.__name__}: fit and scores, {FEWER_PEOPLE:,} people x 3",
            lambda device, method=method: (
                method(device=device).fit(X[few], names[few]).identity_scores(probes[:FEWER_PEOPLE])
            ),
        )
    atoms, coded = unit_rows(X[:ATOMS]), unit_rows(probes)
    lasso(atoms[:9], coded[:9], 1e-4)
    yield compared(
        f"Lasso, {PEOPLE:,} probes over {ATOMS} atoms, alpha 1e-4 (the fitted probes compared)",
        lambda device: lasso(atoms, coded, 1e-4, device=device) @ atoms,
    )
