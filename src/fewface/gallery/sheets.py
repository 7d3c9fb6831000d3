"""Pictures of explanations and of groups."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from fewface.collection.results import Group
from fewface.faces.face import Face
from fewface.gallery.results import Explanation
from fewface.images.sheets import Tile, draw_sheet

FACES_A_ROW = 10


def portrait(face: Face) -> Image.Image:
    return Image.fromarray(face.portrait)


def draw_explanations(explanations: Iterable[Explanation]) -> Image.Image:
    """A row a face: the probe, then each candidate and the regions that spoke for them."""
    rows = []
    for explanation in explanations:
        match = explanation.match
        row = [
            Tile(portrait(match.face), match.name or "unknown", f"threshold {match.threshold:.3g}")
        ]
        for rank, evidence in enumerate(explanation.evidence):
            name, score = evidence.candidate.name, evidence.candidate.score
            role = ("best", "runner-up")[rank]
            row.append(Tile(portrait(evidence.photo.face), name, f"{role} {score:.3g}"))
            row.append(Tile(explanation.overlay(rank), "regions for", name))
        rows.append(row)
    return draw_sheet(rows)


def draw_group(group: Group) -> Image.Image:
    """The faces of the group, so that a wrong one is seen before the group is named."""
    tiles = [
        Tile(portrait(seen.face), Path(seen.file).name, f"face {seen.id}" if seen.id else "")
        for seen in group.sightings
    ]
    return draw_sheet([tiles[i : i + FACES_A_ROW] for i in range(0, len(tiles), FACES_A_ROW)])
