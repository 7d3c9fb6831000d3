"""What the jobs that take files share: a view of them, and a record of what is written."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image

from fewface.collection.copies import Changes, Output, check_output, encoded, place
from fewface.collection.files import Allowed, any_file, list_files
from fewface.collection.looking import FileLooker
from fewface.collection.naming import Naming
from fewface.collection.viewing import Shown, View, recall
from fewface.errors import InputError
from fewface.gallery.reviewing import Reviewing
from fewface.images.formats import is_video
from fewface.matching.fusion import check_rate
from fewface.names import Identity
from fewface.progress import Track
from fewface.recognition.photos import Looker
from fewface.recognition.sources import NO_PHOTOS, Paths, listed_paths
from fewface.storage.pictures import digest_of
from fewface.storage.store import ReadOnlyError

Whom = Iterable[Identity | None]

ABSENT = "It was scanned, but is not there now."


@dataclass(frozen=True)
class Looking:
    """How to look at files that were not scanned, and at which rate to name."""

    cropped: bool
    min_face: int | None
    false_accept: float | None
    track: Track
    allowed: Allowed = any_file


class Viewing(Reviewing):
    def _view(
        self,
        paths: Paths,
        how: Looking,
        out: Path | None = None,
        *,
        regroup: bool = False,
        opens_files: bool = True,
        no_videos: str | None = None,
    ) -> View:
        """With no `paths`, every scanned file. Only a job that `opens_files` needs them there.

        With `no_videos`, those are skipped unread, for that reason.
        """
        check_rate(how.false_accept)
        naming, given, is_ours = self._naming(how.track), listed_paths(paths), self._own_files()
        scanned = [] if given else [file for file in naming.index.files.values() if file.width]
        if not (given or scanned):
            raise InputError("Nothing was scanned, and no photos were given.", "not-scanned")
        roots = given or self.scanned_roots()
        if out is not None:
            check_output(out, roots)
        absent = {
            file.path: file
            for file in scanned
            if not (Path(file.path).is_file() and how.allowed(file.path))
        }
        listed = list_files(given or (own.path for own in scanned if own.path not in absent), out)
        files = [file for file in listed if how.allowed(file.path) and not is_ours(file.path)]
        if not (files or absent):
            raise InputError(NO_PHOTOS)
        videos = {file.name: no_videos for file in files if no_videos and is_video(file.path)}
        files = [file for file in files if file.name not in videos]
        with self._store.read() as stored:
            decisions = stored.decisions.rejections(), stored.decisions.ignored()
        enrolled = {photo.digest: photo.picture for photo in naming.known.photos}

        def looker() -> FileLooker:
            return FileLooker(Looker(self._recogniser(), how.cropped, how.min_face))

        shown, skipped, glance = recall(
            naming.index, files, looker, enrolled.get, regroup, how.track
        )
        skipped |= videos
        if opens_files:
            skipped |= dict.fromkeys(absent, ABSENT)
        else:
            shown += (Shown(path, path, file) for path, file in absent.items())
        if not shown:
            file, reason = next(iter(skipped.items()))
            raise InputError(f"None of these files can be used. {file}: {reason}")
        if glance.files or how.false_accept:
            known = replace(naming.known, rate=how.false_accept or naming.known.rate)
            with self._lock:
                naming = Naming(glance.joined(naming.index, regroup), known, *decisions)
        folders = sorted({Path(os.path.realpath(root)) for root in roots if Path(root).is_dir()})
        return View(naming, shown, skipped, glance.jpegs, folders)

    @contextmanager
    def _output(self, folder: Path, job: str) -> Iterator[Output]:
        def save(changes: Changes) -> None:
            with suppress(ReadOnlyError), self._store.write() as stored:
                stored.outputs.set_copies(changes)

        with self._store.read() as stored:
            earlier = stored.outputs.copies()
        output = Output(folder, job, earlier, save)
        try:
            yield output
        finally:
            output.save()

    def _save_picture(self, picture: Image.Image, wanted: Path, people: Whom) -> Path:
        """It is deleted with any of the `people`. None stands for a face that may be anyone's."""
        contents = encoded(picture, wanted)
        path = place(contents, wanted)
        self._note_output(path, digest_of(contents), people)
        return path

    def _note_output(self, path: Path, digest: bytes | None, people: Whom) -> None:
        self._note_outputs([(path, digest, people)])

    def _note_outputs(self, outputs: Iterable[tuple[Path, bytes | None, Whom]]) -> None:
        with suppress(ReadOnlyError), self._store.write() as stored:
            for path, digest, people in outputs:
                numbers = {who and stored.people.find_exactly(who.name, who.id) for who in people}
                stored.outputs.add(os.path.realpath(path), digest, numbers)
