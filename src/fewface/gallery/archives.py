"""A gallery's people as plain folders and a manifest, and back again."""

import base64
import json
import os
import shutil
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from fewface.collection.copies import folder_names, new_draft
from fewface.errors import InputError
from fewface.gallery.manifests import FORMAT, MANIFEST, Archive, Held, Member, read_archive
from fewface.gallery.people import identity_of
from fewface.gallery.results import Imported
from fewface.gallery.snapshot import stored_face
from fewface.gallery.viewing import Viewing
from fewface.matching.descriptors import Vectors
from fewface.names import name_key
from fewface.progress import Track, silent
from fewface.recognition.recogniser import Recogniser, descriptor_size, model_id
from fewface.runtime.threads import side_by_side
from fewface.storage.people import PhotoRow
from fewface.storage.store import Store, Transaction

STRANGERS = "(strangers)"
MOST_CLASHES_SHOWN = 10


class Archiving(Viewing):
    def export(
        self, folder: str | PathLike[str], *, person: str | None = None, track: Track = silent
    ) -> int:
        """Write everyone, or all that is held of one `person`, into a new folder.

        Returns how many faces. `import_from` reads it back.
        """
        self.info()  # If the gallery is missing, that is the fault to name.
        folder = Path(folder)
        if folder.suffix.lower() == ".zip":
            raise InputError(f"An export is a folder, not a ZIP file: {folder} cannot be its name.")
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is there already. Name a new folder for the export.")
        sightings = [face.as_dict() for face in self.scanned_faces(person=person)] if person else []
        folder.parent.mkdir(parents=True, exist_ok=True)
        with self._reading(track) as (stored, snapshot):
            number = stored.people.number(person) if person is not None else None
            archive = _archive(
                stored, [row for row in snapshot.rows if number in (None, row.person)]
            )
        # It takes its place only when whole.
        (draft := new_draft(folder.parent)).mkdir(0o700)
        try:
            manifest = _written(archive, draft, track)
            if person:
                # Other people's names are not this person's data.
                keys = ("file", "box", "time", "state")
                manifest["people"][0]["seen_in"] = [
                    {key: own[key] for key in keys} for own in sightings
                ]
            (draft / MANIFEST).write_text(
                json.dumps(manifest, indent=1, ensure_ascii=False), "utf-8", "backslashreplace"
            )
            if folder.is_dir():
                folder.rmdir()
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._note_output(folder, None, (own.person for own in archive.members if own.person))
        return sum(len(member.photos) for member in archive.members)

    def import_from(
        self, source: str | PathLike[str], *, join: bool = False, track: Track = silent
    ) -> Imported:
        """Add the people of an export, as a folder or a ZIP file, or of another gallery.

        Any clash of names or IDs is reported, and then nothing changes. People with one name and
        no ID are one person only if they share a photo, or if told to `join`.
        """
        archive, is_new = _read(Path(source)), not self.exists()
        # So that a new gallery answers as the exported one did.
        is_plain = is_new and self._choice is None and archive.model == model_id(False)
        recogniser = Recogniser(False) if is_plain else self._recogniser(track)
        size, photos = (
            descriptor_size(recogniser.fusion),
            [own for one in archive.members for own in one.photos],
        )

        def described(photo: Held) -> np.ndarray:
            if archive.model == recogniser.model and len(photo.descriptor) == size:
                given = np.frombuffer(photo.descriptor, np.int8)
                if _is_sound(given):
                    return given
            return recogniser.describe([photo.face], mirror=True)[0]

        descriptors = iter(side_by_side(described, photos))
        if is_new:
            self._create(recogniser)
        with self._store.write() as stored:
            stored.settings.require_model(recogniser.model, "Import")
            if clashes := [
                clash for member in archive.members for clash in _clashes(stored, member, join)
            ]:
                more = f" And {len(clashes) - MOST_CLASHES_SHOWN} more." * (
                    len(clashes) > MOST_CLASHES_SHOWN
                )
                raise InputError(
                    f"Nothing was imported. {' '.join(clashes[:MOST_CLASHES_SHOWN])}{more}", "clash"
                )
            before, added = stored.people.count(), []
            if is_new:
                stored.settings.set(**archive.settings)
            for identity, own in archive.members:
                person = identity and (
                    stored.people.find_exactly(*identity[:2]) or stored.people.add(identity)
                )
                if identity and identity.metadata and person:
                    held = identity_of(stored, person)
                    stored.people.change(
                        person, held._replace(metadata=held.metadata | identity.metadata)
                    )
                for photo, descriptor in zip(own, descriptors, strict=False):
                    picture = stored.pictures.add(photo.face.jpeg, descriptor)
                    if not stored.photos.with_picture(picture):
                        stored.photos.add(person, picture, photo.face.box, photo.file, photo.origin)
                        added.append(person)
            people, strangers = stored.people.count() - before, added.count(None)
        return Imported(people, len(added) - strangers, strangers, len(photos) - len(added))


def _is_sound(descriptor: np.ndarray) -> bool:
    """Scores divide by these, so one edited descriptor could spoil them all."""
    own = Vectors.of(descriptor[None])
    return bool(own.values.any() and own.bias >= 0 and own.weight > 0 and own.norm > 0)


def _read(source: Path) -> Archive:
    if source.name == MANIFEST:
        source = source.parent
    if source.is_dir() or source.suffix.lower() == ".zip" or not source.exists():
        return read_archive(source)
    with Store(source, untouched=True).read() as stored:
        return _archive(stored, stored.photos.rows())


def _archive(stored: Transaction, rows: list[PhotoRow]) -> Archive:
    get = stored.settings.get
    members: dict[int | None, list[Held]] = {}
    for row in rows:
        descriptor = stored.pictures.descriptor_bytes(row.picture)
        file, _, origin = stored.photos.source(row.id)
        members.setdefault(row.person, []).append(
            Held(stored_face(stored, row), file, origin, descriptor)
        )
    people = [Member(stored.people.identity(person), own) for person, own in members.items()]
    return Archive(
        get("model"), {"method": get("method"), "false_accept": get("false_accept")}, people
    )


def _written(archive: Archive, folder: Path, track: Track) -> dict[str, Any]:
    manifest: dict[str, Any] = {"format": FORMAT, "model": archive.model, **archive.settings}
    manifest |= {"people": [], "strangers": []}
    labels = [own.person.label for own in archive.members if own.person]
    folders = folder_names(labels, (MANIFEST, STRANGERS))
    for person, photos in track(archive.members, "Exporting", len(archive.members)):
        name = folders[person.label] if person else STRANGERS
        # "Ada (7)" may be one person's name, and another's label.
        (folder / name).mkdir(exist_ok=True)
        entries = []
        for number, photo in enumerate(photos, len(list((folder / name).iterdir())) + 1):
            (folder / name / f"{number}.jpg").write_bytes(photo.face.jpeg)
            entries.append(
                {
                    "picture": f"{name}/{number}.jpg",
                    "file": photo.file,
                    "box": list(photo.face.box),
                    "origin": photo.origin and photo.origin.hex(),
                    "descriptor": base64.b64encode(photo.descriptor).decode(),
                }
            )
        if person:
            entry = {"name": person.name, "person_id": person.id, "metadata": person.metadata}
            manifest["people"].append(entry | {"photos": entries})
        else:
            manifest["strangers"] = entries
    return manifest


def _clashes(stored: Transaction, member: Member, join: bool) -> list[str]:
    who = member.person
    held = stored.people.find_exactly(*who[:2]) if who else None
    photos = filter(
        None,
        (stored.photos.with_picture(stored.pictures.find(own.face.jpeg)) for own in member.photos),
    )
    owners = {stored.photos.row(photo).person for photo in photos}
    label = who.label if who else "a stranger"
    clashes = [
        f"A photo of {label} is enrolled here as "
        f"{identity_of(stored, own).label if own else 'a stranger'}."
        for own in owners
        if own != held or (who and not own)
    ]
    if who and held:
        ours = identity_of(stored, held)
        if name_key(ours.name) != name_key(who.name):
            clashes.append(f"The ID {who.id} is {ours.name}'s here, and {who.name}'s there.")
        elif who.id is None and held not in owners and not join:
            clashes.append(f"Both have someone called {who.name}, who may be two people.")
        elif keys := [
            key for key, own in who.metadata.items() if ours.metadata.get(key, own) != own
        ]:
            clashes.append(f"{who.label} has another {keys[0]!r} here than there.")
    elif who:
        ids = [identity_of(stored, own).id for own in stored.people.namesakes(who.name)]
        if ids and None in (who.id, *ids):
            clashes.append(f"Both have someone called {who.name}, with an ID in only one.")
    return clashes
