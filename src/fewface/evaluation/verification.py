"""Compare methods on pairs of photos: are these two the same person?"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils import get_tags

from fewface.errors import InputError
from fewface.evaluation.grid import PIXELS, make_transformer, several
from fewface.evaluation.groups import Groups
from fewface.evaluation.loaders.pairs import read_crops
from fewface.evaluation.pairs import Pairs
from fewface.evaluation.recogniser import GALLERY, PHOTOS, Weights, open_recogniser
from fewface.evaluation.reports.page import Page
from fewface.evaluation.reports.reportable import Reportable
from fewface.evaluation.results import PairResult
from fewface.evaluation.roc import PairScores
from fewface.evaluation.sharing import SharedFeatures
from fewface.progress import Track, silent
from fewface.runtime.batching import slices
from fewface.runtime.checks import require_choice
from fewface.runtime.devices import namespace

COSINE = "cosine"
PAIRS_PER_BATCH = 256
# An area under the ROC this far below chance is no accident.
BACKWARDS = 0.4


@dataclass(frozen=True, eq=False)
class PairComparison(Reportable):
    pairs: Pairs = field(repr=False)
    results: list[PairResult]
    notes: list[str]

    def summary(self) -> list[dict[str, Any]]:
        return [result.summary() for result in self.results]

    @cached_property
    def page(self) -> Page:
        from fewface.evaluation.reports.verification import verification_page

        return verification_page(self.pairs, self.results, self.notes)


def compare_pairs(
    pairs: Pairs,
    methods: Iterable[str] = (GALLERY,),
    *,
    features: Iterable[str] = (),
    groups: str | None = None,
    device: str = "cpu",
    weights: Weights = None,
    recogniser: Any = None,
    track: Track = silent,
) -> PairComparison:
    """Score every pair, and judge each fold at a threshold chosen on the others.

    Parameters
    ----------
    methods : iterable of {"gallery", "cosine"}
    features : iterable of str
        Each is compared by cosine, whatever `methods` says. "cosine" alone compares pixels.
    groups : str, optional
        The heading of a column of groups, to report the errors of each.
    weights : path or False, optional
        For "gallery" and the features "embedding"; by default, those that are installed.
    recogniser : optional
        What "gallery" runs, in place of a `Recogniser` with those weights.
    """
    namespace(device)
    chosen = {str(method).lower() for method in several(methods)}
    for method in chosen:
        require_choice((GALLERY, COSINE), **{"method for pairs": method})
    names = list(dict.fromkeys(name.lower() for name in several(features)))
    names = names or [PIXELS] * (COSINE in chosen)
    if not (chosen or names):
        raise InputError("A comparison needs at least one method or kind of features.")
    grouped = None if groups is None else Groups.from_column(pairs.fields, groups)
    for name in names:
        if get_tags(make_transformer(name, None, device, weights)).requires_fit:
            raise InputError(f"{name} learns from named photos, and pairs offer none.")

    scores, notes = {}, list(pairs.notes)
    if GALLERY in chosen:
        recogniser = open_recogniser(weights) if recogniser is None else recogniser
        described = recogniser.describe_main_faces(pairs.photos, cropped=False, track=track)
        first, second = described[pairs.first], described[pairs.second]
        scores[GALLERY, PHOTOS] = recogniser.pair_scores(first, second)
    if names:
        crops = read_crops(pairs, track)
        notes += crops.notes
        for name in names:
            transformer = make_transformer(name, crops.image_shape, device, weights)
            scores[COSINE, name] = _cosines(SharedFeatures(crops, transformer).rows, pairs)
    results = [
        PairResult(*key, PairScores(np.asarray(own, float), pairs.same, pairs.folds), grouped)
        for key, own in scores.items()
    ]
    if all(result.scores.auc < BACKWARDS for result in results):
        notes.append("Different pairs score higher than same pairs: are the labels reversed?")
    return PairComparison(pairs, results, notes)


def _cosines(rows: np.ndarray, pairs: Pairs) -> np.ndarray:
    cosines = np.empty(len(pairs))
    for batch in slices(len(pairs), PAIRS_PER_BATCH):
        first, second = (rows[side[batch]].astype(float) for side in (pairs.first, pairs.second))
        cosines[batch] = np.vecdot(normalize(first), normalize(second))
    return cosines
