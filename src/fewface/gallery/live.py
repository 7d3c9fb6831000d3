"""Keeps the fit in memory in step with the file, for many threads and beside other processes."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewface.errors import FewFaceError, GalleryError
from fewface.gallery import fit as fits
from fewface.gallery.calibration import Calibration, calibrate
from fewface.gallery.fit import Fit
from fewface.gallery.matcher import Matcher, Samples
from fewface.gallery.roster import Roster
from fewface.gallery.store import Store
from fewface.gallery.tables import Tables
from fewface.methods.registry import DEFAULT_METHOD
from fewface.progress import Track, silent

# Past this many photos, a change does not leave the fit to be stored at closing.
MOST_UNSAVED = 200


@dataclass(frozen=True)
class View:
    """The gallery at one revision. `names` are in the order of the score columns."""

    revision: str
    fit: Fit
    calibration: Calibration
    names: list[str]
    false_accept: float
    weights: dict[str, Any] | None

    def scores(self, samples: Samples) -> np.ndarray:
        return self.calibration.final(self.fit.matcher.scores(samples))

    def threshold(self, rate: float | None = None) -> float:
        return self.calibration.tail.threshold(self.false_accept if rate is None else rate)


class Live:
    """Its lock is always taken before a transaction, so the two cannot deadlock."""

    def __init__(self, store: Store, device: str) -> None:
        self.store = store
        self.device = device
        self._lock = threading.RLock()
        self._fit: Fit | None = None
        self._view: View | None = None
        self._changed = False

    def view(self, track: Track = silent) -> View:
        if view := self._view:
            with self.store.read() as tables:
                if tables.get("revision") == view.revision:
                    return view
        with self.reading(track) as (_, view):
            return view

    @contextmanager
    def reading(self, track: Track = silent) -> Iterator[tuple[Tables, View]]:
        """The tables with the view that matches them. Writers wait meanwhile."""
        with self._lock, self.store.read() as tables:
            yield tables, self._refresh(tables, track)

    @contextmanager
    def writing(self) -> Iterator[Tables]:
        with self._lock, self.store.write() as tables:
            yield tables
            self._changed = True

    def _refresh(self, tables: Tables, track: Track) -> View:
        revision, last = tables.get("revision"), self._view
        if last and last.revision == revision:
            return last
        if not tables.count_people():
            raise GalleryError(f"Nobody is enrolled in {self.store.path}. Enrol someone first.")
        fit = self._fit = fits.current_fit(tables, self._fit, self.device, track)
        calibration = fits.read_calibration(tables, fit.roster)
        if calibration is None and last and last.fit.roster == fit.roster:
            calibration = last.calibration
        names = tables.names()
        self._view = View(
            revision,
            fit,
            calibration or calibrate(tables, fit.roster, fit.matcher),
            [names[key] for key in fit.matcher.identities.tolist()],
            tables.get("false_accept"),
            tables.get("weights"),
        )
        return self._view

    def save(self, tables: Tables, track: Track = silent) -> None:
        """Store the fit and the threshold, so that a fresh process need make neither."""
        if tables.count_people():
            view = self._refresh(tables, track)
            fits.save_fit(tables, view.fit)
            if fits.read_calibration(tables, view.fit.roster) is None:
                fits.write_calibration(tables, view.fit.roster, view.calibration)

    def settle(self, track: Track = silent, *, closing: bool = False) -> None:
        """Save after changes. Failing to only costs the next process time, so it is no error."""
        with self._lock, suppress(FewFaceError):
            if not self._changed:
                return
            with self.store.read() as tables:
                due = closing or len(fits.unsaved(tables, Roster.read(tables))) > MOST_UNSAVED
            if due:
                self.view(track)  # Fitted before the write begins, so that readers go on.
                with self.store.write() as tables:
                    self.save(tables)
                self._changed = False

    def forget(self) -> None:
        with self._lock:
            self._fit = self._view = None

    def regroup(self, tables: Tables, owners: Mapping[int, int | None]) -> None:
        """Give photos, by id, to other people, deleting those given to None.

        The stored fit changes in the same transaction, so it never outlives a photo.
        """
        before = Roster.read(tables)
        rest = self._fit_without(tables, before, set(owners))
        behind = fits.people_behind(tables, before)
        for photo, person in owners.items():
            tables.move_photo(photo, person) if person else tables.delete_photo(photo)
        tables.drop_people_without_photos()
        if None in owners.values():
            tables.start_scrub()
        self.forget()
        after = Roster.read(tables)
        if rest is None or not after.enrolled:
            fits.discard_fit(tables)
            return
        if moved := [entry for entry in after.enrolled if entry.id in owners]:
            rest.add(*after.load(tables, moved))
        touched = {e.person for e in before.entries + moved if e.id in owners}
        self._fit = Fit(after, rest)
        fits.write_fit(tables, self._fit, touched | behind)
        fits.write_calibration(tables, after, None)

    def _fit_without(self, tables: Tables, roster: Roster, photos: set[int]) -> Matcher | None:
        """The matcher less some photos; None where fitting anew is as quick, or is safer."""
        leaving = [entry for entry in roster.enrolled if entry.id in photos]
        staying = len(roster.enrolled) - len(leaving)
        if roster.method != DEFAULT_METHOD or staying < max(
            fits.FEWEST_WORTH_STORING, len(leaving)
        ):
            return None
        # A damaged photo or fit must not stop a removal.
        with suppress(GalleryError):
            matcher = fits.current_fit(tables, self._fit, self.device).matcher.copy()
            # Another machine may round a crop's features otherwise; subtracting them here would
            # then leave a trace of the face.
            for person in {entry.person for entry in leaving}:
                if not matcher.holds_exactly(*roster.load(tables, roster.by_person[person or 0])):
                    return None
            if leaving:
                matcher.remove(*roster.load(tables, leaving))
            return matcher
        return None
