"""One run of enrolment: which face of each photo is meant, and storing it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fewface.gallery.identifying import answer
from fewface.gallery.people import find_or_add, find_person, identity_of
from fewface.gallery.planning import Request, series_key, without_counter
from fewface.gallery.results import Enrolment
from fewface.gallery.snapshot import Snapshot
from fewface.matching.descriptors import Vectors, compare
from fewface.matching.fusion import DEFAULT_RATE
from fewface.names import Identity, name_key, printable
from fewface.progress import Track
from fewface.recognition.photos import Looker, Seen
from fewface.recognition.results import Match
from fewface.storage.store import Store, Transaction

# A face dominates when its area is this many times that of any other.
DOMINANCE = 2.0
# A would-be stranger who passes the threshold for this rate is taken for the enrolled person.
STRANGER_RATE = 0.003
# The share of different people whose numbered files may be taken for one person's.
JOINING_RATE = 0.003
# More numbered files than this are plainly a series of different people.
FEW_NUMBERED = 5


class _Ready(NamedTuple):
    """A request whose face is settled: by the user (`chosen`), or for a stated `reason`."""

    number: int
    person: Identity | None
    seen: Seen
    reason: str = ""
    chosen: bool = False


class Enroller:
    """Each batch is committed as it is read, so a kill loses little."""

    def __init__(
        self,
        store: Store,
        looker: Looker,
        start: Callable[[], None],
        snapshot: Callable[[], Snapshot],
    ) -> None:
        self._store, self._looker, self._start, self._snapshot = store, looker, start, snapshot
        self._results: dict[int, Enrolment] = {}
        # Photos of several faces wait here until the person's other photos are in.
        self._crowded: dict[int, tuple[Identity, Seen]] = {}
        # And these until all files whose names differ only by a number have been seen.
        self._numbered: dict[str, list[_Ready]] = {}

    def run(
        self,
        requests: Sequence[Request],
        track: Track,
        *,
        face: int | None = None,
        join_numbered: bool = False,
        choose_faces: bool = True,
    ) -> list[Enrolment]:
        for index, (person, photo, fault) in enumerate(requests):
            if fault:
                self._skip(index, person, Seen(photo.file, error=fault))
        readable = len(requests) - len(self._results)
        for _ in track(self._read(requests, face, join_numbered), "Enrolling", readable):
            pass
        self._save([one for alike in self._numbered.values() for one in self._joined(alike)])
        while choose_faces and (
            self._settle_crowded(by_size=False) or self._settle_crowded(by_size=True)
        ):
            pass
        for index, (person, seen) in self._crowded.items():
            reason = f"It shows {len(seen.faces)} faces and none is clearly {person.name}'s."
            self._skip(index, person, replace(seen, error=reason, cause="several-faces"))
        return [self._results[index] for index in range(len(requests))]

    def _skip(self, index: int, person: Identity | None, seen: Seen) -> None:
        name, own_id = person[:2] if person else (None, None)
        self._results[index] = Enrolment(
            seen.file,
            name,
            "skipped",
            seen.error or "",
            None,
            tuple(seen.faces),
            seen.cause,
            own_id,
        )

    def _read(
        self, requests: Sequence[Request], face: int | None, join_numbered: bool
    ) -> Iterator[Seen]:
        indices = [index for index, request in enumerate(requests) if not request.fault]
        waiting = iter(indices)
        for batch in self._looker.many([requests[index].photo for index in indices]):
            ready = []
            for seen in batch:
                index = next(waiting)
                person = requests[index].person
                seen = seen if face is None else _choose(seen, face)
                if person is None and seen.error is None:
                    seen = self._only_strangers(seen)
                if seen.error is not None:
                    self._skip(index, person, seen)
                elif person and len(seen.faces) > 1:
                    self._crowded[index] = person, seen
                elif person and join_numbered:
                    stem = series_key(person.name)
                    self._numbered.setdefault(stem, []).append(_Ready(index, person, seen))
                else:
                    ready.append(_Ready(index, person, seen, chosen=face is not None))
            self._save(ready)
            yield from batch

    def _only_strangers(self, seen: Seen) -> Seen:
        """An enrolled person among the strangers would raise the threshold, and outlast removal."""
        snapshot = self._snapshot()
        scores = snapshot.matcher.scores(np.array(seen.descriptors))
        kept = np.flatnonzero(scores.max(axis=1) <= snapshot.threshold(STRANGER_RATE)).tolist()
        if not kept:
            who = snapshot.known.identities[scores[0].argmax()]
            reason = f"It seems to show {who.label}, who is enrolled."
            return Seen(seen.file, error=reason)
        return seen.only(*kept)

    def _joined(self, alike: Sequence[_Ready]) -> Iterator[_Ready]:
        """ada-1.jpg and ada-2.jpg are one person if the faces match, and two if not."""
        names = [one.person.name if one.person else "" for one in alike]
        faces = Vectors.of(np.array([one.seen.descriptors[0] for one in alike]))
        bar = self._looker.recogniser.fusion.threshold(
            JOINING_RATE, len(alike) * (len(alike) - 1) / 2
        )
        first = np.arange(len(alike))
        for a, b in zip(*np.nonzero(np.triu(compare(faces, faces) > bar, 1)), strict=True):
            first[first == max(first[a], first[b])] = min(first[a], first[b])
        stem = without_counter(names[0])
        for one, leader in zip(alike, first.tolist(), strict=True):
            if np.sum(first == leader) > 1:
                name = names[leader] if first.any() else stem
                reason = f"Enrolled as {name}: other files of nearly that name show the same face."
                yield one._replace(person=Identity(name, None, {}), reason=reason)
            elif 1 < len(alike) <= FEW_NUMBERED:
                yield one._replace(
                    reason=f"Enrolled as a person apart: it does not match the other {stem} files."
                )
            else:
                yield one

    def _settle_crowded(self, *, by_size: bool) -> bool:
        """Enrol the faces that match their person or, `by_size`, dominate. True if any did."""
        ready: list[_Ready] = []
        for (index, (person, seen)), matches in zip(
            self._crowded.items(), self._named(), strict=True
        ):
            theirs = [number for number, match in enumerate(matches) if _is(match, person)]
            areas = [face.box[2] * face.box[3] for face in seen.faces]
            largest = areas.index(max(areas))
            if theirs:
                chosen, why = theirs[0], "matches their other photos"
            elif by_size and max(areas) >= DOMINANCE * sorted(areas)[-2]:
                if matches and matches[largest].name:
                    continue  # Someone else who is enrolled stands in front.
                if any(one.person == person for one in ready):
                    continue  # The face just taken may show who is meant here.
                chosen, why = largest, "is much the largest"
            else:
                continue
            reason = f"Took face {chosen + 1} of {len(areas)} from the left, which {why}."
            ready.append(_Ready(index, person, seen.only(chosen), reason))
        self._save(ready)
        for index, *_ in ready:
            del self._crowded[index]
        return bool(ready)

    def _named(self) -> list[tuple[Match, ...]]:
        """Who the gallery takes the waiting photos' faces for."""
        waiting = [seen for _, seen in self._crowded.values()]
        if waiting and self._store.exists() and (snapshot := self._snapshot()).known.matcher:
            return [next(answer(snapshot, [seen], DEFAULT_RATE)).matches for seen in waiting]
        return [()] * len(waiting)

    def _save(self, ready: Sequence[_Ready]) -> None:
        if not ready:
            return
        self._start()
        with self._store.write() as stored:
            stored.settings.require_model(self._looker.recogniser.model, "Enrol")
            for index, person, seen, reason, chosen in ready:
                for position in range(len(seen.faces)):
                    result = _add(stored, person, seen.only(position), chosen)
                    if result.status == "added":
                        self._results[index] = replace(result, reason=reason)
                    self._results.setdefault(index, result)


def _is(match: Match, person: Identity) -> bool:
    if person.id is not None or match.name is None:
        return match.name is not None and match.person_id == person.id
    return name_key(match.name) == name_key(person.name) or match.person_id == person.name


def _choose(seen: Seen, number: int) -> Seen:
    if seen.error is None and not 1 <= number <= len(seen.faces):
        return Seen(seen.file, error=f"It has no face {number}: it shows {len(seen.faces)}.")
    return seen if seen.error else seen.only(number - 1)


def _add(stored: Transaction, identity: Identity | None, seen: Seen, chosen: bool) -> Enrolment:
    """Store one face. Unless the user has `chosen` it, a photo gives a person one."""
    (face,), person = seen.faces, identity and find_person(stored, identity)
    held = stored.photos.with_picture(stored.pictures.find(face.jpeg))
    if held is None and seen.origin and not chosen:
        held = stored.photos.with_origin(person, seen.origin)
    if held is not None:
        owner = stored.photos.row(held).person
        if owner != person or bool(owner) != bool(identity):
            holder = identity_of(stored, owner).label if owner else "a stranger"
            reason = f"This face is already photo number {held}, of {holder}."
            name, own_id = identity[:2] if identity else (None, None)
            return Enrolment(
                seen.file, name, "skipped", reason, held, (), "enrolled-as-other", own_id
            )
        stored.faces.keep_confirmations([held])
    person = identity and find_or_add(stored, identity)
    photo = held or stored.photos.add(
        person,
        stored.pictures.add(face.jpeg, seen.descriptors[0]),
        face.box,
        printable(Path(seen.file).name),
        seen.origin,
    )
    name, own_id = identity_of(stored, person)[:2] if person else (None, None)
    return Enrolment(
        seen.file, name, "already" if held else "added", photo_id=photo, person_id=own_id
    )
