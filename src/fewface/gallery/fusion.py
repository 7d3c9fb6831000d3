"""One score from the local method's and the embedding's."""

from collections.abc import Sequence

import numpy as np

from fewface.gallery.thresholds import Tail

# Of the local method, then the embedding.
SHARES = (0.2, 0.8)
# Strangers' fused scores: the shares split the false accepts between the two recognisers.
FUSED_TAIL = Tail(0.0, 1.0)


def fuse(scores: Sequence[np.ndarray], tails: Sequence[Tail]) -> np.ndarray:
    """Fuse the two (n_probes, n_identities) matrices, given strangers' tails in each.

    Each score becomes a measure of how rarely a stranger reaches it, and a soft maximum follows
    whichever is rarer: a scarf that defeats the embedding leaves the local method's verdict.
    """
    local, embedded = (
        (matrix - tail.location) / tail.scale + np.log(share)
        for matrix, tail, share in zip(scores, tails, SHARES, strict=True)
    )
    return np.logaddexp(local, embedded)
