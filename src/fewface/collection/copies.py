"""Copies and pictures for the user to keep. No file of theirs is ever changed."""

import hashlib
import io
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from PIL import Image

from fewface.collection.files import Listed, within
from fewface.errors import InputError
from fewface.storage.pictures import DIGEST_BYTES, digest_of
from fewface.storage.store import OWNER_ONLY

# What any common file system refuses, or would read as a path or a device.
_UNSAFE = re.compile(r'[\\/:*?"<>|]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
LONGEST_STEM_BYTES = 200
LONGEST_NAME_BYTES = 255
_DRAFT = re.compile(r"\.fewface-(\d+)-\w+\.part")
COPIES_A_SAVE = 64

# A file's bytes, or a file to copy: a video may not fit in memory.
Contents = bytes | Path
# As in `Outputs.set_copies`.
Changes = dict[bytes, tuple[bytes, bytes] | None]


def shortened(text: str) -> str:
    return text.encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore")


def folder_name(name: str, *, is_shared: bool = False) -> str:
    """A person's name as one folder's. A name that had to change gains a tag to keep it apart."""
    safe = shortened(_UNSAFE.sub("_", name))
    tag = hashlib.sha256(name.encode()).hexdigest()[:6]
    return safe if safe == name and not is_shared else f"{safe} {tag}"


def folder_names(names: Collection[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """IDs may differ by letter case alone, which a disk's folders need not."""
    counts = Counter(name.casefold() for name in (*names, *reserved))
    return {name: folder_name(name, is_shared=counts[name.casefold()] > 1) for name in names}


def check_output(folder: Path, paths: Iterable[str]) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a folder for the output.")
    if any(map(within([os.path.realpath(folder)]), map(os.path.realpath, paths))):
        raise InputError(f"The output folder {folder} holds the photos. Name another.")


def place(contents: Contents, wanted: Path, like: os.stat_result | None = None) -> Path:
    """Write a file as `wanted`, or under a numbered name if another file has that one.

    A new file takes the dates and permissions of `like`; without it, it is its owner's alone.
    """
    stem, numbers = shortened(wanted.stem), count(2)
    path = wanted if len(os.fsencode(wanted.name)) <= LONGEST_NAME_BYTES else wanted.with_stem(stem)
    # Renamed only when whole, so that an interrupted run leaves no half of a photo.
    draft = new_draft(path.parent)
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
        while not _holds(path, contents):
            if os.path.lexists(path):
                path = wanted.with_name(f"{stem}-{next(numbers)}{wanted.suffix}")
            else:
                _write(draft, contents, like)
                if _claim(draft, path):
                    break
        return path
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _holds(path: Path, contents: Contents) -> bool:
    size = contents.stat().st_size if isinstance(contents, Path) else len(contents)
    return path.is_file() and path.stat().st_size == size and _digest(path) == _digest(contents)


def _digest(contents: Contents) -> bytes:
    if not isinstance(contents, Path):
        return digest_of(contents)
    with contents.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:DIGEST_BYTES]


def _write(draft: Path, contents: Contents, like: os.stat_result | None) -> None:
    draft.touch(OWNER_ONLY)
    if isinstance(contents, Path):
        shutil.copyfile(contents, draft)
    else:
        draft.write_bytes(contents)
    if like:
        # A memory card keeps no permissions, and may refuse both.
        with suppress(OSError):
            os.utime(draft, ns=(like.st_atime_ns, like.st_mtime_ns))
        with suppress(OSError):
            draft.chmod(like.st_mode & 0o666)


def _claim(draft: Path, path: Path) -> bool:
    """Unlike a rename, a link fails if another run has taken the name meanwhile."""
    try:
        os.link(draft, path)
    except OSError:
        if os.path.lexists(path):
            return False
        draft.replace(path)  # The file system has no links.
    return True


def new_draft(folder: Path) -> Path:
    """A name for a file or folder that is not yet whole. Those of killed runs are deleted."""
    _clear_once(folder.absolute())
    return folder / f".fewface-{os.getpid()}-{secrets.token_hex(4)}.part"


@cache
def _clear_once(folder: Path) -> None:
    with suppress(OSError):
        _clear_drafts(folder.glob(".fewface-*.part"))


def _clear_drafts(paths: Iterable[Path]) -> None:
    for draft in paths:
        if named := _DRAFT.fullmatch(draft.name):
            import psutil

            if psutil.pid_exists(int(named[1])):
                continue
            if draft.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
            else:
                draft.unlink(missing_ok=True)


def encoded(picture: Image.Image, wanted: Path) -> bytes:
    """In the format that the name's extension gives."""
    kind = Image.registered_extensions().get(wanted.suffix.lower())
    if kind not in ("PNG", "JPEG", "WEBP"):
        raise InputError(f"Cannot save {wanted}: end its name in .png, .jpg or .webp.")
    buffer = io.BytesIO()
    picture.save(buffer, kind, quality=92)
    return buffer.getvalue()


def is_unchanged(path: str | Path, digest: bytes) -> bool:
    with suppress(OSError):
        return not Path(path).is_symlink() and _digest(Path(path)) == digest
    return False


def delete_pictures(
    outputs: Iterable[tuple[str, bytes | None]],
) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """Of paths with digests, delete the files that still match. Returns those, and what is left."""
    deleted, left = [], []
    for name, digest in outputs:
        left.append(path := Path(name))
        if digest and is_unchanged(path, digest):
            with suppress(OSError):
                path.unlink()
                deleted.append(path)
    return tuple(deleted), tuple(filter(os.path.lexists, dict.fromkeys(left)))


def without_copies(
    files: list[Listed], places: Container[bytes], scanned: Container[str]
) -> list[Listed]:
    """Less our own copies of the others, unless they were scanned before.

    `places` are as in `Outputs.copies`. A copy has its original's date until either is edited.
    """
    ours = {own for own in files if own.path not in scanned and _place_key(own.path) in places}
    dates = {own.modified for own in files if own not in ours} if ours else set()
    return [own for own in files if own not in ours or own.modified not in dates]


def _place_key(path: str | Path) -> bytes:
    return digest_of(os.fsencode(path))


class Output:
    """A folder that a job fills again and again, replacing what it wrote there before.

    `earlier` is as in `Outputs.copies`. Paths name people, so only their digests are kept.
    """

    def __init__(
        self,
        folder: Path,
        job: str,
        earlier: Mapping[bytes, tuple[bytes, bytes]],
        save: Callable[[Changes], None],
    ) -> None:
        self.folder, self._job, self._save = folder, job, save
        self._real = Path(os.path.realpath(folder))
        self._changes: Changes = {}
        self._old: dict[bytes, list[tuple[Path, bytes]]] = {}
        held = sorted(folder.rglob("*")) if folder.is_dir() else []
        _clear_drafts(held)
        for path in held:
            if copy := earlier.get(self._key(path)):
                self._old.setdefault(copy[1], []).append((path, copy[0]))

    def put(
        self, source: str, files: Mapping[str, Contents], like: os.stat_result | None = None
    ) -> list[Path]:
        """Make these, by their names in the folder, our only files that come from `source`."""
        key = digest_of(os.fsencode(f"{self._job} {source}"))
        digests = {own: _digest(own) for own in set(files.values())}
        wanted = {((self.folder / name).parent, digests[own]) for name, own in files.items()}
        for path, digest in self._old.pop(key, []):
            if (path.parent, digest) not in wanted:
                self._withdraw(path, digest)
        placed = []
        for name, contents in files.items():
            before = self.folder / name
            was_there = os.path.lexists(before)
            placed.append(path := place(contents, before, like))
            # An equal file that the user put there stays theirs.
            if not (was_there and path == before):
                self._changes[self._key(path)] = digests[contents], key
        if len(self._changes) >= COPIES_A_SAVE:
            self.save()
        return placed

    def save(self) -> None:
        """A copy that a kill leaves unrecorded passes for the user's, and is never taken out."""
        if self._changes:
            self._save(self._changes)
            self._changes = {}

    def _withdraw(self, path: Path, digest: bytes) -> None:
        self._changes[self._key(path)] = None
        if is_unchanged(path, digest):
            path.unlink()
            with suppress(OSError):
                for inner in path.relative_to(self.folder).parents[:-1]:
                    (self.folder / inner).rmdir()

    def _key(self, path: Path) -> bytes:
        return _place_key(self._real / path.relative_to(self.folder))
