"""Accuracy on LFW's ten folds of pairs, with weights, beside the peer.

python -m benchmarks.pairs DATA

DATA holds lfw and lfw-pairs.txt.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.face_sets import PEER, describer
from benchmarks.peers import WEIGHTS
from benchmarks.trials import table
from fewface.evaluation import PairScores, compare_pairs, load_pairs
from fewface.images import read_photo
from fewface.runtime.threads import side_by_side
from scripts.development import LAST_INITIAL


def main(data: Path) -> None:
    pairs, theirs = load_pairs(data / "lfw-pairs.txt", data / "lfw"), describer(PEER, False)
    rows = np.array(side_by_side(lambda photo: theirs(read_photo(photo))[0], pairs.photos))
    (ours,) = compare_pairs(pairs, weights=WEIGHTS).results
    scores = ours.scores.scores, np.vecdot(rows[pairs.first], rows[pairs.second])
    is_unseen = np.array([Path(photo).name[0] > LAST_INITIAL for photo in pairs.photos])
    subsets = {
        "all": np.ones(len(pairs), bool),
        "without development people": is_unseen[pairs.first] & is_unseen[pairs.second],
    }

    def accuracy(own: np.ndarray, kept: np.ndarray) -> str:
        judged = PairScores(own[kept], pairs.same[kept], pairs.folds[kept])
        return f"{100 * judged.accuracies.mean():.2f}"

    found = (
        [f"{name}, {kept.sum():,}", *(accuracy(own, kept) for own in scores)]
        for name, kept in subsets.items()
    )
    table("LFW pairs", ["pairs", "weights", "peer"], found)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
