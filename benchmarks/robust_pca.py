"""Robust PCA of each person's photos in AR's first sitting, beside pyrpca."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pyrpca import rpca_pcp_ialm
from threadpoolctl import threadpool_limits

from benchmarks.lasso import ar_sittings
from benchmarks.timing import Row, best_time
from fewface.methods.representation import unit_rows
from fewface.solvers import robust_pca

TOLERANCE = 1e-7


def rows(data: Path) -> Iterator[Row]:
    first, _ = ar_sittings(data)
    photos, names = unit_rows(first.pixels), first.names
    people = [names == name for name in np.unique(names)]
    sparsity = photos.shape[1] ** -0.5

    def ours() -> tuple[np.ndarray, np.ndarray]:
        return robust_pca(photos, sparsity, groups=names, tol=TOLERANCE)

    def peer() -> list[tuple[np.ndarray, np.ndarray]]:
        # A photo a column, which is the faster way round for the peer's SVD.
        return [
            rpca_pcp_ialm(photos[own].T, sparsity, tol=TOLERANCE, verbose=False) for own in people
        ]

    def objective(parts: list[tuple[np.ndarray, np.ndarray]]) -> float:
        return sum(
            np.linalg.norm(low, "nuc") + sparsity * np.abs(rest).sum() for low, rest in parts
        )

    low_rank, sparse = ours()
    reached = objective([(low_rank[own], sparse[own]) for own in people])
    # Its matrices are so small that BLAS's threads only slow it, by tens of times.
    with threadpool_limits(1):
        peer_seconds, peer_reached = best_time(peer, repeats=2), objective(peer())
    yield Row(
        f"Robust PCA, {len(people)} people x {len(photos) // len(people)}",
        best_time(ours),
        "pyrpca",
        peer_seconds,
        note=f"objective {reached / peer_reached:.4f} times the peer's; peer on one thread",
    )
