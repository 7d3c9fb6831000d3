"""Why a face got its answer."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from fewface.gallery.live import View
from fewface.gallery.matcher import correlations
from fewface.gallery.results import Candidate, Match, Photo
from fewface.gallery.tables import Tables

GLOW = (255, 190, 0)
STRONGEST_GLOW = 0.6


@dataclass(frozen=True)
class Evidence:
    """A candidate, their photo most like the probe, and the probe's regions that spoke for them.

    `regions` is a coarse map over the face's portrait, from 0 to 1 on one scale for both.
    """

    candidate: Candidate
    photo: Photo
    regions: np.ndarray = field(repr=False)


@dataclass(frozen=True)
class Explanation:
    """`evidence` is for the best candidate and, if there is one, the runner-up."""

    match: Match
    evidence: tuple[Evidence, ...]

    def overlay(self, rank: int = 0) -> Image.Image:
        """The probe in grey, glowing where it spoke for the candidate of this rank."""
        probe = Image.fromarray(self.match.face.portrait).convert("L").convert("RGB")
        strength = (255 * STRONGEST_GLOW * self.evidence[rank].regions).astype(np.uint8)
        mask = Image.fromarray(strength).resize(probe.size, Image.Resampling.BICUBIC)
        return Image.composite(Image.new("RGB", probe.size, GLOW), probe, mask)


def explain(tables: Tables, view: View, match: Match) -> Explanation:
    crop, candidates = match.face.crop, match.candidates[:2]
    keys = [tables.person_id(candidate.name) for candidate in candidates]
    maps = np.array([view.fit.matcher.local.regions(crop, key) for key in keys]).clip(0)
    maps = maps / (maps.max() or 1)
    evidence = []
    for candidate, key, own in zip(candidates, keys, maps, strict=True):
        photos = [tables.photo(photo) for photo in tables.photo_ids(key)]
        likeness = correlations(crop[None], np.array([photo.face.crop for photo in photos]))
        evidence.append(Evidence(candidate, photos[likeness.argmax()], own))
    return Explanation(match, tuple(evidence))
