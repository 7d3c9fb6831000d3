"""Which photo is whose, and which face of a photo is meant."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from fewface.errors import GalleryError, InputError
from fewface.gallery.answers import DEFAULT_RATE, answer
from fewface.gallery.folders import name_files
from fewface.gallery.live import Live
from fewface.gallery.matcher import BATCH
from fewface.gallery.names import clean_name, name_key, printable
from fewface.gallery.results import Enrolment, Match
from fewface.gallery.scanning import NO_PHOTOS, Labelled, Scan, Scanner, label
from fewface.gallery.tables import Tables
from fewface.images import walk_files
from fewface.progress import Track
from fewface.runtime.batching import batches

# A face dominates when its area is this many times that of any other.
DOMINANCE = 2.0


class Request(NamedTuple):
    """A photo to enrol; `name` is None for a stranger's. A `fault` rules it out unread."""

    name: str | None
    photo: Labelled
    fault: str = ""


class _Ready(NamedTuple):
    """A request whose face is settled: by the user (`chosen`), or for a stated `reason`."""

    number: int
    name: str | None
    scan: Scan
    reason: str = ""
    chosen: bool = False


def requests_from_folders(
    paths: Sequence[str | PathLike[str]], by_file_name: bool
) -> list[Request]:
    """Name each photo after the folder of its person, or after its own file."""
    files = {Path(root): walk_files([root]) for root in paths}
    names = (
        {file: file.stem for own in files.values() for file in own}
        if by_file_name
        else name_files(files)
    )
    requests = [_request(name, label(file)) for file, name in names.items()]
    if not requests:
        raise InputError(NO_PHOTOS)
    if not any(request.name for request in requests):
        raise InputError(
            "Nothing says who is in these photos. Give a folder that holds a folder a person, "
            "or use --name NAME for one person's photos, or --by-file-name."
        )
    return requests


def _request(name: str | None, photo: Labelled) -> Request:
    if name is None:
        return Request(None, photo, "It is not inside a person's folder.")
    try:
        return Request(clean_name(name), photo)
    except InputError as error:
        return Request(None, photo, str(error))


class Enroller:
    """One run of enrolment. Each batch is committed as it is read, so a kill loses little."""

    def __init__(self, live: Live, scanner: Scanner, start: Callable[[], None]) -> None:
        self._live = live
        self._scanner = scanner
        self._start = start
        self._results: dict[int, Enrolment] = {}
        # Photos of several faces wait here until the person's other photos are in.
        self._crowded: dict[int, tuple[str, Scan]] = {}

    def run(self, requests: Sequence[Request], face: int | None, track: Track) -> list[Enrolment]:
        for index, (name, photo, fault) in enumerate(requests):
            if fault:
                self._results[index] = Enrolment(photo.file, name, "skipped", fault)
        for _ in track(self._read(requests, face), "Enrolling", len(requests) - len(self._results)):
            pass
        while self._settle_crowded(by_size=False) or self._settle_crowded(by_size=True):
            pass
        for index, (name, scan) in self._crowded.items():
            reason = (
                f"It shows {len(scan.faces)} faces and none is clearly {name}'s. Enrol it alone "
                f"with --name and --face 1 to {len(scan.faces)}, counting from the left."
            )
            self._results[index] = Enrolment(
                scan.file, name, "skipped", reason, faces=tuple(scan.faces), cause="several-faces"
            )
        return [self._results[index] for index in range(len(requests))]

    def _read(self, requests: Sequence[Request], face: int | None) -> Iterator[Scan]:
        indices = [index for index, request in enumerate(requests) if not request.fault]
        waiting = iter(indices)
        for scans in self._scanner.many([requests[index].photo for index in indices]):
            ready = []
            for scan in scans:
                index = next(waiting)
                name = requests[index].name
                if face is not None:
                    scan = _choose(scan, face)
                if scan.error is not None:
                    self._results[index] = Enrolment(
                        scan.file, name, "skipped", scan.error, cause=scan.cause
                    )
                elif name is not None and len(scan.faces) > 1:
                    self._crowded[index] = (name, scan)
                else:
                    ready.append(_Ready(index, name, scan, chosen=face is not None))
            self._store(ready)
            yield from scans

    def _settle_crowded(self, *, by_size: bool) -> bool:
        """Enrol the faces that match their person or, `by_size`, dominate. True if any did."""
        ready = []
        for (index, (name, scan)), matches in zip(self._crowded.items(), self._seen(), strict=True):
            named = [match.name and name_key(match.name) for match in matches]
            areas = [face.box[2] * face.box[3] for face in scan.faces]
            largest = areas.index(max(areas))
            if name_key(name) in named:
                chosen, why = named.index(name_key(name)), "matches their other photos"
            elif by_size and max(areas) >= DOMINANCE * sorted(areas)[-2]:
                if named and named[largest]:
                    continue  # Someone else who is enrolled stands in front.
                chosen, why = largest, "is much the largest"
            else:
                continue
            reason = f"Took face {chosen + 1} of {len(areas)} from the left, which {why}."
            ready.append(_Ready(index, name, _choose(scan, chosen + 1), reason))
        self._store(ready)
        for index, *_ in ready:
            del self._crowded[index]
        return bool(ready)

    def _seen(self) -> list[tuple[Match, ...]]:
        """Who the gallery takes the waiting photos' faces for."""
        scans = [scan for _, scan in self._crowded.values()]
        if scans and self._live.store.exists():
            with self._live.store.read() as tables:
                anyone = tables.count_people()
            if anyone:
                view = self._live.view()
                return [
                    photo.matches
                    for batch in batches(scans, BATCH)
                    for photo in answer(view, batch, DEFAULT_RATE)
                ]
        return [()] * len(scans)

    def _store(self, ready: Sequence[_Ready]) -> None:
        if not ready:
            return
        self._start()
        with self._live.writing() as tables:
            stored, used = tables.get("weights"), self._scanner.weights
            if (stored and stored["fingerprint"]) != (used and used.fingerprint):
                raise GalleryError("The gallery's weights were changed meanwhile. Enrol again.")
            for index, name, scan, reason, chosen in ready:
                for position in range(len(scan.faces)):
                    result = _add(tables, name, _choose(scan, position + 1), chosen)
                    if result.status == "added":
                        self._results[index] = replace(result, reason=reason)
                    self._results.setdefault(index, result)


def _choose(scan: Scan, number: int) -> Scan:
    if scan.error is None and not 1 <= number <= len(scan.faces):
        return Scan(scan.file, error=f"It has no face {number}: it shows {len(scan.faces)}.")
    keep = slice(number - 1, number)
    return replace(scan, faces=scan.faces[keep], embeddings=scan.embeddings[keep])


def _add(tables: Tables, name: str | None, scan: Scan, chosen: bool) -> Enrolment:
    """Store a scan's one face. Unless the user has `chosen` it, a photo gives a person one."""
    (face,) = scan.faces
    person = tables.find_person(name) if name else None
    held = tables.find_face(face)
    if held is None and scan.origin and not chosen:
        held = tables.find_origin(person, scan.origin)
    if held is not None:
        holder = tables.name(tables.owner(held))
        if (holder and name_key(holder)) == (name and name_key(name)):
            return Enrolment(scan.file, holder, "already", photo_id=held)
        reason = f"This face is already photo number {held}, of {holder or 'a stranger'}."
        if name:
            reason += " If that is wrong, move it ('fewface move')."
        return Enrolment(scan.file, name, "skipped", reason, held, cause="enrolled-as-other")
    person = tables.find_or_add_person(name) if name else None
    photo = tables.add_photo(person, face, scan.origin, printable(Path(scan.file).name))
    for embedding in scan.embeddings:
        tables.set_embedding(photo, embedding)
    return Enrolment(scan.file, tables.name(person), "added", photo_id=photo)
