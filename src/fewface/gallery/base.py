"""What every job of a gallery needs: its file, its weights, and what is kept of it in memory."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from fewface.collection.index import Index, group_new_faces
from fewface.collection.naming import Naming
from fewface.errors import InputError, UnavailableError, WeightsWarning
from fewface.faces.face import Face
from fewface.gallery.results import Info
from fewface.gallery.snapshot import Snapshot, method_in_use, stored_face
from fewface.matching.fusion import DEFAULT_RATE, check_rate
from fewface.methods.registry import DEFAULT_METHOD, method_class
from fewface.models.weights import Choice, are_installed
from fewface.progress import Track, silent
from fewface.recognition.recogniser import Recogniser, descriptor_size, fusion_of, model_id
from fewface.runtime.batching import batches
from fewface.runtime.devices import namespace
from fewface.runtime.threads import side_by_side
from fewface.storage.store import Store, Transaction

FACES_AT_ONCE = 64
RETIRED = (
    "This gallery was made with dlib's weights, which are retired. It answers without weights "
    "until the current ones are installed, and then takes them by itself."
)


class GalleryBase:
    def __init__(
        self, path: str | PathLike[str], *, weights: Choice = None, device: str = "cpu"
    ) -> None:
        namespace(device)
        self._store = Store(path)
        self.path = self._store.path
        self._choice, self._device = weights, device
        # Always taken before a transaction, so that the two cannot deadlock.
        self._lock = threading.RLock()
        self._held: Snapshot | None = None
        self._index: tuple[object, Index] | None = None
        self._named: tuple[str, Naming] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free its memory. Nothing waits to be saved."""
        self._held = self._index = self._named = None

    def exists(self) -> bool:
        return self._store.exists()

    def create(self) -> None:
        """Start an empty gallery, unless there is one."""
        if not self.exists():
            self._create(Recogniser(self._choice))

    def would_lack_weights(self) -> bool:
        """Whether it is about to be made without weights, only because none are installed."""
        return self._choice is None and not are_installed() and not self.exists()

    def weights_in_use(self) -> Path | None:
        """The folder of the weights that it answers with, or would be made with."""
        return self._recogniser().weights

    def revision(self) -> str | None:
        """Changes whenever anything in the gallery does."""
        if not self.exists():
            return None
        with self._store.read() as stored:
            return stored.settings.get("revision")

    def info(self) -> Info:
        with self._store.read() as stored:
            get, people = stored.settings.get, stored.people.count()
            return Info(
                *(
                    people,
                    *stored.photos.count(),
                    get("method"),
                    method_in_use(get("method"), people),
                ),
                *(get("weights"), get("false_accept"), stored.files.count(), stored.faces.count()),
                bool(get("awaits_weights")),
            )

    def set_false_accept(self, rate: float) -> None:
        """Store the rate that is used unless another is given."""
        check_rate(rate)
        with self._store.write() as stored:
            stored.settings.set(false_accept=float(rate))

    def rebuild(
        self, method: str | None = None, *, weights: Choice = None, track: Track = silent
    ) -> None:
        """Describe the stored faces anew, for another method or other weights if given."""
        info = self.info()
        if method is not None:
            method_class(method)
        waits = info.awaits_weights and weights is None
        recogniser = (
            Recogniser(self._choice if waits else weights)
            if waits or weights is not None
            else self._recorded(info.weights)
        )
        with self._lock, self._store.write() as stored:
            stored.settings.set(method=(method or info.method).lower())
            stored.settings.set(awaits_weights=waits and not recogniser.weights)
            _describe_anew(stored, recogniser, track)
            # A method that cannot be fitted must fail while the change can still be undone.
            Snapshot.read(stored, None, self._device)
        group_new_faces(self._store)
        self._choice = None
        self.close()

    def _create(self, recogniser: Recogniser) -> None:
        settings = {"method": DEFAULT_METHOD, "false_accept": DEFAULT_RATE}
        self._store.create(settings | _record(recogniser))

    def _recogniser(self, track: Track = silent) -> Recogniser:
        if not self.exists():
            return Recogniser(self._choice)
        self._bring_up_to_date(track)
        with self._store.read() as stored:
            folder = stored.settings.get("weights")
        return self._recorded(folder)

    def _recorded(self, folder: str | None) -> Recogniser:
        """With the weights that made the gallery, wherever they now are."""
        if folder is None:
            if self._choice:
                raise InputError("This gallery was made without weights.", "weights-differ")
            return Recogniser(False)
        if self._choice is False:
            raise InputError("This gallery was made with weights.", "weights-differ")
        try:
            return Recogniser(self._choice or folder)
        except UnavailableError as error:
            if self._choice is None and are_installed():
                return Recogniser(True)
            raise UnavailableError(
                f"This gallery was made with pretrained weights. {error}", error.cause
            ) from error

    def _bring_up_to_date(self, track: Track) -> None:
        """After an upgrade, the descriptors are made anew from the stored faces."""
        with self._store.read() as stored:
            model, folder, waits = map(stored.settings.get, ("model", "weights", "awaits_weights"))
        recogniser = Recogniser(self._choice) if waits else None
        if recogniser and not recogniser.weights:
            recogniser = None
            if self._choice is None:
                warnings.warn(WeightsWarning(RETIRED), stacklevel=1)
        if recogniser is None and model == model_id(folder is not None):
            return
        recogniser = recogniser or self._recorded(folder)
        with self._lock, self._store.write(derived=True) as stored:
            if stored.settings.get("model") != recogniser.model:
                stored.settings.set(awaits_weights=waits and not recogniser.weights)
                _describe_anew(stored, recogniser, track)
        group_new_faces(self._store)

    def _snapshot(self, track: Track = silent) -> Snapshot:
        if held := self._held:
            with self._store.read() as stored:
                get = stored.settings.get
                if get("revision") == held.revision and not get("awaits_weights"):
                    return held
        with self._reading(track) as (_, snapshot):
            return snapshot

    @contextmanager
    def _reading(self, track: Track = silent) -> Iterator[tuple[Transaction, Snapshot]]:
        """The file, with the snapshot that matches it. Writers wait meanwhile."""
        self._bring_up_to_date(track)
        with self._lock, self._store.read() as stored:
            held = self._held
            if held is None or held.revision != stored.settings.get("revision"):
                held = self._held = Snapshot.read(stored, held, self._device)
            yield stored, held

    def _naming(self, track: Track = silent) -> Naming:
        """The collection's faces with their names. Only what a change touched is done again."""
        with self._lock:
            with self._reading(track) as (stored, snapshot):
                if self._named and self._named[0] == snapshot.revision:
                    return self._named[1]
                version, index = stored.settings.get("collection"), self._index
                if index is None or index[0] != version:
                    index = self._index = self._named = None
                    index = self._index = version, Index.read(stored, fusion_of(snapshot.model))
                decisions = stored.decisions.rejections(), stored.decisions.ignored()
            self._named = (
                snapshot.revision,
                (naming := Naming(index[1], snapshot.known, *decisions)),
            )
            return naming


def _record(recogniser: Recogniser) -> dict[str, object]:
    return {"model": recogniser.model, "weights": recogniser.weights and str(recogniser.weights)}


def _describe_anew(stored: Transaction, recogniser: Recogniser, track: Track) -> None:
    photos, pictures = {row.picture: row for row in stored.photos.rows()}, stored.pictures.numbers()
    blank = np.zeros(descriptor_size(recogniser.fusion), np.int8)

    def read(picture: int) -> tuple[Face | None, bool]:
        if photo := photos.get(picture):
            return stored_face(stored, photo), not photo.confirmed
        # A scanned face that is damaged only matches nobody.
        return (
            Face(jpeg, (0, 0, 0, 0)) if (jpeg := stored.pictures.jpeg(picture)) else None
        ), False

    def describe(given: tuple[Face | None, bool]) -> np.ndarray:
        return recogniser.describe([given[0]], mirror=given[1])[0] if given[0] else blank

    stored.pictures.clear_descriptors()
    rows = (
        row
        for few in batches(pictures, FACES_AT_ONCE)
        for row in side_by_side(describe, list(map(read, few)))
    )
    for descriptor, picture in zip(track(rows, "Describing", len(pictures)), pictures, strict=True):
        stored.pictures.add_descriptor(picture, descriptor)
    if stored.settings.get("model") != recogniser.model:
        stored.faces.set_clusters((None, face.id) for face in stored.faces.all())
    stored.settings.set(**_record(recogniser))
    stored.mark("collection")
