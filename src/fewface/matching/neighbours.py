"""Exact nearest neighbours. A pair's product is taken once, and offered to both of its rows."""

import numpy as np

from fewface.runtime.batching import slices
from fewface.runtime.threads import side_by_side, thread_count

TILE = 1024


def highest_products(values: np.ndarray, n_asking: int) -> np.ndarray:
    """For each of the first `n_asking` rows, the other row with which its product is highest.

    Of equals, the first is taken, so the number of threads changes nothing.
    """
    asking = slices(n_asking, TILE)
    others = [
        slice(n_asking + few.start, n_asking + few.stop)
        for few in slices(len(values) - n_asking, TILE)
    ]

    def search(strips: range) -> tuple[np.ndarray, np.ndarray]:
        best, nearest = np.full(n_asking, -np.inf, np.float32), np.zeros(n_asking, int)

        def offer(rows: slice, columns: slice, scores: np.ndarray) -> None:
            highest = scores.max(axis=1)
            # After the first tiles, few rows find better, so few are searched for where.
            better = np.flatnonzero(highest > best[rows])
            best[rows][better] = highest[better]
            nearest[rows][better] = columns.start + scores[better].argmax(axis=1)

        for strip in strips:
            rows = asking[strip]
            for columns in asking[strip:] + others:
                scores = values[rows] @ values[columns].T
                if columns == rows:
                    np.fill_diagonal(scores, -np.inf)
                elif columns.start < n_asking:
                    offer(columns, rows, scores.T)
                offer(rows, columns, scores)
        return best, nearest

    # Strips shorten, so they are dealt out in turn.
    n_threads = min(thread_count(), len(asking))
    dealt = [range(first, len(asking), n_threads) for first in range(n_threads)]
    best, nearest = map(np.array, zip(*side_by_side(search, dealt), strict=True))
    return np.where(best == best.max(axis=0), nearest, len(values)).min(axis=0)
