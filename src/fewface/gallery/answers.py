"""From scores to names."""

from collections.abc import Iterator, Sequence

import numpy as np

from fewface.errors import InputError
from fewface.gallery.live import View
from fewface.gallery.results import Candidate, Identified, Match
from fewface.gallery.scanning import Scan, samples_of
from fewface.gallery.tables import face_digest
from fewface.images import Face

DEFAULT_RATE = 0.01
RATE_LIMITS = (1e-6, 0.5)
CANDIDATES = 5
ENROLLED_MARGIN = 0.01


def check_rate(rate: float | None) -> None:
    lowest, highest = RATE_LIMITS
    if rate is not None and not lowest <= rate <= highest:
        raise InputError(
            f"A false-accept rate is a share from {lowest:f} to {highest}, "
            f"as in 0.01 for 1%; {rate} is not."
        )


def answer(view: View, scans: Sequence[Scan], rate: float | None) -> Iterator[Identified]:
    rows = iter(view.scores(samples_of(scans)) if any(scan.faces for scan in scans) else ())
    threshold = view.threshold(rate)
    for scan in scans:
        scores = [_vouched(view, face, next(rows), threshold) for face in scan.faces]
        yield Identified(scan.file, _match(scan.faces, scores, view.names, threshold), scan.error)


def _vouched(view: View, face: Face, scores: np.ndarray, threshold: float) -> np.ndarray:
    """An enrolled face is its person's, however unlike their other photos it is."""
    if (owner := view.fit.roster.owners.get(face_digest(face.jpeg))) is not None:
        column = np.searchsorted(view.fit.matcher.identities, owner)
        to_beat = np.delete(scores, column).max(initial=threshold)
        scores[column] = max(scores[column], to_beat + ENROLLED_MARGIN)
    return scores


def _match(
    faces: Sequence[Face], scores: Sequence[np.ndarray], names: Sequence[str], threshold: float
) -> tuple[Match, ...]:
    """Name the faces of one photo. Of two that claim a name, the weaker is unknown."""
    matches: dict[int, Match] = {}
    taken = set()
    for index in sorted(range(len(faces)), key=lambda index: -scores[index].max()):
        face, row = faces[index], scores[index]
        ranked = np.argsort(-row, kind="stable")[:CANDIDATES]
        candidates = tuple(Candidate(names[column], float(row[column])) for column in ranked)
        best = candidates[0]
        name = best.name if best.score > threshold and best.name not in taken else None
        taken.add(name)
        matches[index] = Match(face.box, name, best.score, threshold, candidates, face)
    return tuple(matches[index] for index in range(len(faces)))
