"""The one class that the command line, the web page and applications call."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

from fewface.errors import InputError
from fewface.gallery import auditing, explaining, grouping
from fewface.gallery.answers import DEFAULT_RATE, answer, check_rate
from fewface.gallery.enrolling import Enroller, Request, requests_from_folders
from fewface.gallery.explaining import Explanation
from fewface.gallery.fit import discard_fit
from fewface.gallery.grouping import Group
from fewface.gallery.live import Live, View
from fewface.gallery.names import clean_name
from fewface.gallery.results import (
    Audit,
    Enrolment,
    Finding,
    Identified,
    Info,
    Match,
    Person,
    Photo,
    Tradeoff,
)
from fewface.gallery.roster import method_in_use
from fewface.gallery.scanning import Photos, Scanner, label_all
from fewface.gallery.store import Store
from fewface.gallery.weights import Choice, as_record, weights_for_existing, weights_for_new
from fewface.images import Face, Source, embed_faces
from fewface.methods.registry import DEFAULT_METHOD, method_class
from fewface.models.weights import Weights
from fewface.progress import Track, silent
from fewface.runtime.devices import namespace

RATES = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)


class Gallery:
    """People and their faces, in one SQLite file that the first enrolment creates.

    Any number of threads may share one, and other processes may change its file meanwhile.
    Every change is saved when its call returns. A photo is a path, a file's bytes, a PIL image,
    an RGB or grey array, or a `Face` from an earlier answer.

    Parameters
    ----------
    path : path
    weights : path or bool, optional
        A folder of pretrained weights, True for the installed ones, or False for none.
        By default a gallery keeps to what made it, and a new one takes any that are installed.
    device : {"cpu", "cuda"}
    """

    def __init__(
        self, path: str | PathLike[str], *, weights: Choice = None, device: str = "cpu"
    ) -> None:
        namespace(device)
        self.path = Path(path).expanduser().absolute()
        self._choice = weights
        self._store = Store(self.path)
        self._live = Live(self._store, device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        """Store the fit, so that the next process starts at once, and free its memory."""
        self._live.settle(closing=True)
        self._live.forget()

    def exists(self) -> bool:
        return self._store.exists()

    def create(self) -> None:
        """Start an empty gallery, unless there is one."""
        if not self.exists():
            weights = as_record(weights_for_new(self._choice))
            self._store.create(
                {"method": DEFAULT_METHOD, "false_accept": DEFAULT_RATE, "weights": weights}
            )

    def enrol(
        self,
        name: str,
        photos: Photos,
        *,
        cropped: bool = False,
        face: int | None = None,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Add one person's photos, and say what became of each.

        `photos` is a photo, a folder, a list of either, or a mapping from file name to photo.
        `face` picks one of a photo's faces, counting from 1 at the left.
        """
        name = clean_name(name)
        requests = [Request(name, photo) for photo in label_all(photos)]
        if face is not None and len(requests) > 1:
            raise InputError("A face can be picked by its number in only one photo at a time.")
        return self._enrol(requests, cropped, min_face, track, face)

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
        return self._enrol(requests, cropped, min_face, track)

    def add_strangers(
        self,
        photos: Photos,
        *,
        cropped: bool = False,
        min_face: int | None = None,
        track: Track = silent,
    ) -> list[Enrolment]:
        """Keep every face of photos in which nobody is enrolled, to set the threshold on."""
        self.info()
        requests = [Request(None, photo) for photo in label_all(photos)]
        return self._enrol(requests, cropped, min_face, track)

    def _enrol(
        self,
        requests: Sequence[Request],
        cropped: bool,
        min_face: int | None,
        track: Track,
        face: int | None = None,
    ) -> list[Enrolment]:
        scanner = Scanner(self._weights(), cropped, min_face, with_origin=True)
        results = Enroller(self._live, scanner, self.create).run(requests, face, track)
        self._live.settle(track)
        return results

    def _weights(self) -> Weights | None:
        if not self.exists():
            return weights_for_new(self._choice)
        with self._store.read() as tables:
            record = tables.get("weights")
        return weights_for_existing(self._choice, record)

    def _scanner(self, view: View, cropped: bool, min_face: int | None) -> Scanner:
        return Scanner(weights_for_existing(self._choice, view.weights), cropped, min_face)

    def faces(
        self, photo: Source, *, cropped: bool = False, min_face: int | None = None
    ) -> list[Face]:
        """A photo's faces, left to right, as `enrol` and `identify` find them."""
        return Scanner(self._weights(), cropped, min_face).one(photo).faces

    def identify(
        self,
        photo: Source | Face,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
    ) -> list[Match]:
        """Name each face of a photo, left to right; PhotoError if there is none.

        `false_accept` is the share of strangers to let in; by default, the gallery's own.
        """
        check_rate(false_accept)
        view = self._live.view()
        scan = self._scanner(view, cropped, min_face).one(photo)
        return list(next(answer(view, [scan], false_accept)).matches)

    def identify_all(
        self,
        photos: Photos,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
        scheduler: str | None = None,
        track: Track = silent,
    ) -> Iterator[Identified]:
        """Identify files and folders as a stream, on every core or on a Dask `scheduler`."""
        check_rate(false_accept)
        view = self._live.view(track)
        labelled = label_all(photos)
        scans = self._scanner(view, cropped, min_face).many(labelled, scheduler)
        results = (result for batch in scans for result in answer(view, batch, false_accept))
        return iter(track(results, "Identifying", len(labelled)))

    def group_unknown(
        self, identified: Iterable[Identified], *, track: Track = silent
    ) -> list[Group]:
        """Gather the unknown faces that recur among `identify_all`'s results, largest first."""
        return grouping.group_unknown(identified, self._weights(), self._live.device, track)

    def explain(
        self,
        photo: Source | Face,
        *,
        cropped: bool = False,
        false_accept: float | None = None,
        min_face: int | None = None,
    ) -> list[Explanation]:
        """As `identify`, with the best two candidates' photos and the regions behind each."""
        check_rate(false_accept)
        scored = self._live.view()
        scan = self._scanner(scored, cropped, min_face).one(photo)
        # Scored before reading, which keeps writers waiting, and again only after a change.
        matches = next(answer(scored, [scan], false_accept)).matches
        with self._live.reading() as (tables, view):
            if view is not scored:
                matches = next(answer(view, [scan], false_accept)).matches
            return [explaining.explain(tables, view, match) for match in matches]

    def info(self) -> Info:
        with self._store.read() as tables:
            people, method, weights = tables.count_people(), *map(tables.get, ("method", "weights"))
            return Info(
                people,
                *tables.count_photos(),
                method,
                method_in_use(method, people),
                weights and weights["folder"],
                tables.get("false_accept"),
            )

    def people(
        self, search: str = "", *, offset: int = 0, limit: int | None = None
    ) -> list[Person]:
        """Those whose names hold `search`, whatever its case and accents, in order of name."""
        with self._store.read() as tables:
            return tables.people(search, offset, limit)

    def count_people(self, search: str = "") -> int:
        with self._store.read() as tables:
            return tables.count_people(search)

    def person(self, name: str) -> Person:
        with self._store.read() as tables:
            person = tables.person_id(name)
            return Person(tables.name(person) or name, tuple(tables.photo_ids(person)))

    def photo(self, photo_id: int) -> Photo:
        with self._store.read() as tables:
            return tables.photo(photo_id)

    def owner(self, photo_id: int) -> str | None:
        """Whose photo this is; None for a stranger's."""
        with self._store.read() as tables:
            return tables.name(tables.owner(photo_id))

    def rename(self, name: str, new_name: str, *, merge: bool = False) -> None:
        """Rename a person. Only with `merge` may the new name be someone else's."""
        new_name = clean_name(new_name)
        with self._live.writing() as tables:
            person, other = tables.person_id(name), tables.find_person(new_name)
            if other in (None, person):
                tables.rename_person(person, new_name)
            elif merge:
                self._live.regroup(tables, dict.fromkeys(tables.photo_ids(person), other))
            else:
                raise InputError(
                    f"{tables.name(other)} is already enrolled. If the two are one person, merge "
                    "them (--merge).",
                    "name-taken",
                )

    def move_photo(self, photo_id: int, name: str) -> None:
        """Give a photo to another person, who may be new. Someone left with none is removed."""
        name = clean_name(name)
        with self._live.writing() as tables:
            tables.owner(photo_id)
            self._live.regroup(tables, {photo_id: tables.find_or_add_person(name)})

    def remove(self, name: str) -> None:
        """Erase a person, their photos and all that was derived from them."""
        with self._live.writing() as tables:
            self._live.regroup(tables, dict.fromkeys(tables.photo_ids(tables.person_id(name))))

    def remove_photo(self, photo_id: int) -> None:
        """Erase one photo, and its person if it was their last."""
        with self._live.writing() as tables:
            tables.owner(photo_id)
            self._live.regroup(tables, {photo_id: None})

    def remove_strangers(self) -> None:
        with self._live.writing() as tables:
            self._live.regroup(tables, dict.fromkeys(tables.photo_ids(None)))

    def set_false_accept(self, rate: float) -> None:
        """Store the rate that `identify` uses unless given another."""
        check_rate(rate)
        with self._live.writing() as tables:
            tables.set(false_accept=float(rate))

    def threshold(self, false_accept: float | None = None) -> Tradeoff:
        """The threshold for a rate, and the evidence behind it; `tradeoffs` adds its cost."""
        check_rate(false_accept)
        return auditing.tradeoff(self._live.view(), false_accept)

    def tradeoffs(self, rates: Sequence[float] = RATES) -> list[Tradeoff]:
        """What each false-accept rate costs in enrolled people missed."""
        for rate in rates:
            check_rate(rate)
        return auditing.tradeoffs(self._live, rates)

    def audit(self, *, track: Track = silent) -> Audit:
        """Find doubtful photos and people, and estimate this gallery's accuracy."""
        return auditing.audit(self._live, track)

    def fix(self, finding: Finding) -> None:
        """Make the change that an audit's finding proposes."""
        if finding.fix == "merge":
            self.person(finding.names[1])
            self.rename(*finding.names, merge=True)
        elif finding.fix == "move":
            self.move_photo(finding.photo_ids[0], finding.names[-1])
        else:
            self.remove_photo(finding.photo_ids[0])

    def rebuild(
        self, method: str | None = None, *, weights: Choice = None, track: Track = silent
    ) -> None:
        """Derive everything anew from the stored faces, with another method or weights if given."""
        self.info()
        if method is not None:
            method_class(method)
        chosen = self._weights() if weights is None else weights_for_new(weights)
        with self._live.writing() as tables:
            tables.set(method=(method or tables.get("method")).lower(), weights=as_record(chosen))
            tables.clear_embeddings()
            if chosen:
                entries = tables.entries()
                for entry in track(entries, "Embedding", len(entries)):
                    (embedding,) = embed_faces([tables.photo(entry.id).face], chosen)
                    tables.set_embedding(entry.id, embedding)
            discard_fit(tables)
            self._live.forget()
            try:
                self._live.save(tables, track)
            finally:
                # The view bears the old revision, which would stay current after a rollback.
                self._live.forget()
        self._choice = None
