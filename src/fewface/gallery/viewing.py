"""What the jobs that take files share: a view of them, and a record of what is written."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from fewface.collection.copies import Output, check_output, encoded, place
from fewface.collection.files import list_files
from fewface.collection.looking import FileLooker
from fewface.collection.naming import Naming
from fewface.collection.viewing import View, recall
from fewface.errors import InputError
from fewface.gallery.reviewing import Reviewing
from fewface.matching.fusion import check_rate
from fewface.names import Identity
from fewface.progress import Track
from fewface.recognition.photos import Looker
from fewface.recognition.sources import NO_PHOTOS, Paths, listed_paths
from fewface.storage.pictures import digest_of
from fewface.storage.store import ReadOnlyError


@dataclass(frozen=True)
class Looking:
    """How to look at files that were not scanned, and at which rate to name."""

    cropped: bool
    min_face: int | None
    false_accept: float | None
    track: Track


class Viewing(Reviewing):
    def _view(
        self, paths: Paths, how: Looking, out: Path | None = None, *, regroup: bool = False
    ) -> View:
        """With no `paths`, every scanned file that is still there."""
        check_rate(how.false_accept)
        naming, given = self._naming(how.track), listed_paths(paths)
        if out is not None:
            check_output(out, given)
        if not (given or naming.index.files):
            raise InputError("Nothing was scanned, and no photos were given.", "not-scanned")
        scanned = (
            file.path
            for file in naming.index.files.values()
            if file.width and Path(file.path).is_file()
        )
        if not (files := list_files(given or scanned, out)):
            raise InputError(NO_PHOTOS)
        with self._store.read() as stored:
            decisions = stored.decisions.rejections(), stored.decisions.ignored()
        enrolled = {photo.digest: photo.picture for photo in naming.known.photos}

        def looker() -> FileLooker:
            return FileLooker(Looker(self._recogniser(), how.cropped, how.min_face))

        shown, skipped, glance = recall(
            naming.index, files, looker, enrolled.get, regroup, how.track
        )
        if glance.files or how.false_accept:
            known = replace(naming.known, rate=how.false_accept or naming.known.rate)
            with self._lock:
                naming = Naming(glance.joined(naming.index, regroup), known, *decisions)
        return View(naming, shown, skipped, glance.jpegs)

    @contextmanager
    def _output(self, folder: Path, job: str) -> Iterator[Output]:
        with self._store.read() as stored:
            output = Output(folder, job, stored.outputs.copies())
        try:
            yield output
        finally:
            with suppress(ReadOnlyError), self._store.write() as stored:
                stored.outputs.set_copies(output.changes)

    def _save_picture(
        self, picture: Image.Image, wanted: Path, people: Iterable[Identity | None]
    ) -> Path:
        """It is deleted with any of the `people`. None stands for a face that may be anyone's."""
        contents = encoded(picture, wanted)
        path = place(contents, wanted)
        self._note_output(path, digest_of(contents), people)
        return path

    def _note_output(
        self, path: Path, digest: bytes | None, people: Iterable[Identity | None]
    ) -> None:
        with suppress(ReadOnlyError), self._store.write() as stored:
            numbers = {who and stored.people.find_exactly(who.name, who.id) for who in people}
            stored.outputs.add(os.path.realpath(path), digest, numbers)
