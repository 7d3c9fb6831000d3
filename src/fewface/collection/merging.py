"""Joining what a new look at a file found to what was known of it, losing no decision."""

from collections.abc import Sequence

import numpy as np

from fewface.collection.looking import SAME_PLACE, Looked, look_alike
from fewface.images.pixels import overlap
from fewface.matching.descriptors import Vectors, best_pairs, compare
from fewface.matching.fusion import Fusion
from fewface.recognition.recogniser import descriptor_size
from fewface.storage.collection import FaceRow, FileRow
from fewface.storage.store import Transaction

# Two cuts of one face in one photo score far above two photos of one person.
SAME_FACE = 7.5
# Below this, a face in another's place is not theirs: one studio's portraits all look alike.
OTHER_FACE = 4.5


def replace_faces(
    stored: Transaction, old: FileRow | None, file: FileRow, looked: Looked, fusion: Fusion
) -> int:
    """Returns how many faces are new. One that is found again keeps its number."""
    found, before = list(looked.rows(file.id)), stored.faces.in_file(file.id) if old else []
    in_place = old is not None and _shows_the_same(old, file)
    others: set[int] = set()
    if in_place:
        pairs = best_pairs(
            np.array([[_overlap(new, own) for own in before] for new in found]) - SAME_PLACE
        )
        if old and old.digest != file.digest:
            others = _of_others(stored, before, pairs, looked, fusion)
            pairs = {new: own for new, own in pairs.items() if own not in others}
    else:
        pairs = _by_likeness(stored, before, np.array(looked.seen.descriptors), fusion)
    for number, (row, face, span) in enumerate(
        zip(found, looked.seen.faces, looked.seen.spans, strict=True)
    ):
        earlier = before[pairs[number]] if number in pairs else None
        if earlier and _is_settled(stored, earlier):
            stored.faces.save(earlier if in_place else earlier._replace(box=row.box))
            continue
        descriptor = looked.seen.descriptors[number]
        picture = stored.pictures.add(face.jpeg, descriptor)
        frames = [stored.pictures.add(own.jpeg, descriptor) for own in span.frames] if span else []
        if earlier:
            row = row._replace(id=earlier.id, cluster=earlier.cluster)
        stored.faces.save(row._replace(picture=picture), frames)
    missed = ((place, own) for place, own in enumerate(before) if place not in pairs.values())
    if lost := [
        own.id
        for place, own in missed
        if place in others or not (in_place and _is_settled(stored, own))
    ]:
        stored.faces.delete(lost)
        stored.faces.keep_confirmations(stored.faces.unseen_confirmations())
    return len(found) - len(pairs)


def is_decided(stored: Transaction, picture: int) -> bool:
    decisions = stored.decisions
    return bool(
        stored.photos.with_picture(picture)
        or decisions.is_ignored(picture)
        or decisions.rejected(picture)
    )


def _is_settled(stored: Transaction, face: FaceRow) -> bool:
    return face.picture is None or face.drawn or is_decided(stored, face.picture)


def _shows_the_same(old: FileRow, new: FileRow) -> bool:
    same_size = (old.width, old.height) == (new.width, new.height)
    return old.digest == new.digest or (same_size and look_alike(old.sketch, new.sketch))


def _overlap(first: FaceRow, second: FaceRow) -> float:
    """Tracks are told apart by time as well, and their boxes are of different frames."""
    if first.time is not None:
        return first.meets(second) * (overlap(first.box, second.box) + SAME_PLACE)
    return overlap(first.box, second.box)


def _of_others(
    stored: Transaction,
    before: Sequence[FaceRow],
    pairs: dict[int, int],
    looked: Looked,
    fusion: Fusion,
) -> set[int]:
    """The earlier faces whose places now show someone else."""

    def score(new: int, picture: int) -> float:
        held = stored.pictures.descriptors([picture], descriptor_size(fusion))
        return compare(Vectors.of(looked.seen.descriptors[new][None]), Vectors.of(held)).item()

    held = ((new, own, before[own].picture) for new, own in pairs.items())
    return {own for new, own, picture in held if picture and score(new, picture) < OTHER_FACE}


def _by_likeness(
    stored: Transaction, before: Sequence[FaceRow], descriptors: np.ndarray, fusion: Fusion
) -> dict[int, int]:
    """For a photo that was cropped, turned or resized."""
    places = [place for place, face in enumerate(before) if face.picture]
    if not (places and len(descriptors)):
        return {}
    held = stored.pictures.descriptors(
        [before[place].picture or 0 for place in places], descriptor_size(fusion)
    )
    pairs = best_pairs(compare(Vectors.of(descriptors), Vectors.of(held)) - SAME_FACE)
    return {new: places[own] for new, own in pairs.items()}
