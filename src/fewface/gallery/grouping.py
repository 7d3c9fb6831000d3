"""Faces without a name that recur, gathered so that they can be named at once."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from fewface.collection.copies import delete_pictures
from fewface.collection.index import Index
from fewface.collection.looking import Looked
from fewface.collection.naming import Naming, group_id
from fewface.collection.results import Group, Sighting
from fewface.collection.viewing import Glance
from fewface.errors import InputError
from fewface.faces.face import Face
from fewface.gallery.enrolling import Enrolling
from fewface.gallery.people import check_page, clean_identity
from fewface.gallery.sheets import draw_group
from fewface.gallery.viewing import Looking, Viewing
from fewface.names import clean_name
from fewface.progress import Track, silent
from fewface.recognition.photos import Seen
from fewface.recognition.results import Candidate, Identified
from fewface.recognition.sources import Paths, listed_paths
from fewface.storage.collection import FileRow
from fewface.storage.pictures import digest_of

MOST_ON_A_SHEET = 200


class Grouping(Viewing, Enrolling):
    def groups(
        self,
        paths: Paths = (),
        *,
        offset: int = 0,
        limit: int | None = None,
        most_shown: int | None = None,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Group]:
        """The groups with faces under `paths`, or in all that was scanned. Largest first.

        Each comes with its whole size, but with no more than `most_shown` of its faces.
        """
        check_page(offset, limit)
        if not listed_paths(paths):
            naming = self._naming(track)
            return self._groups(naming, list(naming.groups)[offset:][:limit], {}, {}, most_shown)
        view = self._view(paths, Looking(cropped, min_face, false_accept, track), regroup=True)
        naming, names = view.naming, {shown.file.id: shown.name for shown in view.shown}
        is_shown = np.isin(naming.index.file_ids, list(names))
        labels = [label for label, rows in naming.groups.items() if is_shown[rows].any()]
        return self._groups(naming, labels[offset:][:limit], names, view.jpegs, most_shown)

    def group_unknown(
        self, identified: Iterable[Identified], *, track: Track = silent
    ) -> list[Group]:
        """Gather the unknown faces that recur among `identify_all`'s results, largest first."""
        recogniser, glance = self._recogniser(), Glance()
        for photo in identified:
            if faces := [match.face for match in photo.matches if match.name is None]:
                seen = Seen(photo.file, faces, recogniser.describe(faces), [None] * len(faces))
                file = FileRow(0, photo.file, "", "", b"", "", None, 1, 1, None, None)
                glance.add(file, Looked(seen, [None] * len(faces)), keep_jpegs=True)
        if not glance.faces:
            return []
        nothing = Index(recogniser.fusion, [], [], np.array(glance.descriptors[:1])[:0])
        naming = Naming(
            glance.joined(nothing, regroup=True), self._snapshot().known, [], [], may_name=False
        )
        return self._groups(naming, list(naming.groups), {}, glance.jpegs, None)

    def name_groups(self, groups: Iterable[Group], names: Mapping[str, str]) -> dict[str, int]:
        """Name some of the `groups`, by id. Returns how many faces of each took the name."""
        by_id = {group.id: group for group in groups}
        names = {key: clean_name(name) for key, name in names.items()}
        if gone := names.keys() - by_id.keys():
            raise InputError(
                f"There is no group {', '.join(sorted(gone))}. Groups change with the gallery and "
                "the photos: list them again.",
                "stale",
            )
        counts = dict.fromkeys(names, 0)
        for key, name in names.items():
            sightings = by_id[key].sightings
            if scanned := [seen.id for seen in sightings if seen.id]:
                counts[key] = self._confirm(scanned, (), clean_identity(name))
            if others := [(name, seen.file, seen.face) for seen in sightings if not seen.id]:
                counts[key] += sum(own.status != "skipped" for own in self.enrol_named(others))
        return counts

    def save_group(self, group: Group, folder: str | PathLike[str]) -> Path:
        """Save a sheet of a group's faces. Any removal deletes it, since they may be anyone's."""
        shown = replace(
            group, sightings=group.sightings[:: len(group.sightings) // MOST_ON_A_SHEET + 1]
        )
        wanted = Path(folder, f"{group.id}.jpg")
        with self._store.read() as stored:
            earlier = stored.outputs.pictures().get(os.path.realpath(wanted))
        delete_pictures([(str(wanted), earlier)])
        return self._save_picture(draw_group(shown), wanted, [None])

    def _groups(
        self,
        naming: Naming,
        labels: Sequence[int],
        names: Mapping[int, str],
        jpegs: Mapping[int, bytes],
        most_shown: int | None,
    ) -> list[Group]:
        index, groups = naming.index, []
        for label in labels:
            rows = sorted(
                naming.groups[label].tolist(),
                key=lambda row: index.files[index.faces[row].file].path,
            )
            faces, likely = [index.faces[row] for row in rows[:most_shown]], naming.likely(label)
            with self._store.read() as stored:
                pictures = [
                    jpegs.get(own) or stored.pictures.jpeg(own)
                    for own in (face.picture or 0 for face in faces)
                ]
            sightings = tuple(
                Sighting(
                    names.get(face.file) or index.files[face.file].path,
                    Face(jpeg, face.box),
                    max(face.id, 0) or None,
                )
                for face, jpeg in zip(faces, pictures, strict=True)
                if jpeg
            )
            unkept = sorted(
                jpegs[own] for own in set(index.pictures[rows].tolist()) if own in jpegs
            )
            key = digest_of(b"".join(unkept)).hex()[:6] if unkept else group_id(label)
            person = likely and Candidate.of(naming.known.identities[likely[0]], likely[1])
            groups.append(Group(key, sightings, person, len(rows)))
        return groups
