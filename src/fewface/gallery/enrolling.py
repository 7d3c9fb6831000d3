"""The ways to add people and strangers."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from fewface.collection.looking import at_region, cut_regions, named_regions
from fewface.errors import InputError
from fewface.faces.face import Face
from fewface.gallery.enroller import Enroller
from fewface.gallery.people import People, clean_identity, find_person
from fewface.gallery.planning import Request, requests_from_folders
from fewface.gallery.results import Enrolment
from fewface.images.decoding import open_photo
from fewface.progress import Track, silent
from fewface.recognition.photos import Looker, in_batches
from fewface.recognition.sources import Labelled, Paths, Photos, label, label_all, listed_paths


class Enrolling(People):
    def enrol(
        self,
        name: str,
        photos: Photos,
        *,
        person_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        cropped: bool = False,
        face: int | None = None,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Add one person's photos, and say what became of each.

        `photos` is a photo, a folder, a list of either, or a mapping from file name to photo.
        `face` picks one of a photo's faces, counting from 1 at the left. People with different
        `person_id`s may share a name; `metadata` is anything that JSON can hold.
        """
        person = clean_identity(name, person_id, metadata)
        requests = [Request(person, photo) for photo in label_all(photos)]
        if face is not None and len(requests) > 1:
            raise InputError("A face can be picked by its number in only one photo at a time.")
        return self._enroller(requests, cropped, min_face, track).run(requests, track, face=face)

    enroll = enrol

    def enrol_folder(
        self,
        *folders: str | PathLike[str],
        by_file_name: bool = False,
        cropped: bool = False,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Add a folder that holds a folder a person or, `by_file_name`, a photo a person."""
        requests = requests_from_folders(folders, by_file_name)
        enroller = self._enroller(requests, cropped, min_face, track)
        return enroller.run(requests, track, join_numbered=by_file_name)

    def enrol_named(
        self,
        photos: Sequence[tuple[str, str, Any]],
        *,
        by_file_name: bool = False,
        choose_faces: bool = True,
        cropped: bool = False,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Carry out a `plan_enrolment`, from triples of a person's name, a file's and its photo.

        To do so in parts, give each part without `choose_faces`, which skips the photos that show
        several, and then give those again together.
        """
        requests = [
            Request(clean_identity(name), Labelled(file, label(photo).source))
            for name, file, photo in photos
        ]
        enroller = self._enroller(requests, cropped, min_face, track)
        return enroller.run(requests, track, join_numbered=by_file_name, choose_faces=choose_faces)

    def enrol_roster(
        self,
        roster: str | PathLike[str],
        *,
        cropped: bool = False,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Add a CSV list of photos, names and IDs. Its other columns become metadata."""
        from fewface.lists.entries import read_list

        requests = []
        for entry in read_list(roster):
            try:
                person = clean_identity(
                    entry.name, entry.id, {key: own for key, own in entry.fields.items() if own}
                )
            except InputError as error:
                raise InputError(f"{roster}, line {entry.line}: {error}") from error
            requests.append(Request(person, label(entry.photo)))
        return self._enroller(requests, cropped, min_face, track).run(requests, track)

    def enrol_tags(
        self, paths: Paths, *, min_face: int | None = None, track: Track = silent
    ) -> list[Enrolment]:
        """Add every face that is tagged with a name in some photos. Others are passed over."""
        looker, files = (
            Looker(self._recogniser(track), False, min_face),
            label_all(listed_paths(paths)),
        )
        found = (
            own for batch in in_batches(lambda file: _tagged(looker, file), files) for own in batch
        )
        requests = [request for own in track(found, "Reading tags", len(files)) for request in own]
        if not requests:
            raise InputError("None of these photos has a named face tag.")
        return self._enroller(requests, False, min_face, track).run(requests, track)

    def add_strangers(
        self,
        photos: Photos,
        *,
        cropped: bool = False,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Keep the faces of people who are not enrolled, to check the threshold on."""
        self._snapshot(track).threshold()
        requests = [Request(None, photo) for photo in label_all(photos)]
        return self._enroller(requests, cropped, min_face, track).run(requests, track)

    def _enroller(
        self, requests: Sequence[Request], cropped: bool, min_face: int | None, track: Track
    ) -> Enroller:
        looker = Looker(self._recogniser(track), cropped, min_face, to_keep=True)
        if self.exists():
            # A name that is two people's, or an ID that is another's, must stop all of it.
            with self._store.read() as stored:
                for person in {
                    own.person[:2]: own.person for own in requests if own.person
                }.values():
                    find_person(stored, person)
        return Enroller(self._store, looker, self.create, self._snapshot)


def _tagged(looker: Looker, file: Labelled) -> list[Request]:
    path = str(file.source)
    regions, fault = named_regions(path, ours=True)
    requests = [Request(None, file, f"Some face tags were not read. {fault}")] if fault else []
    try:
        found = looker.find(open_photo(path)) if regions else []
        for name, box in regions:
            place = at_region([face.box for face in found], box)
            face: Face = (
                cut_regions(looker, path, [box]).faces[0] if place is None else found[place]
            )
            requests.append(Request(clean_identity(name or ""), Labelled(file.file, face)))
    except InputError as error:
        requests.append(Request(None, file, str(error)))
    return requests
