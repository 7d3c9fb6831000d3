"""Copies and pictures for the user to keep. No file of theirs is ever changed."""

import hashlib
import io
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from PIL import Image

from fewface.collection.files import is_under
from fewface.errors import InputError
from fewface.storage.pictures import digest_of
from fewface.storage.store import OWNER_ONLY

# What any common file system refuses, or would read as a path or a device.
_UNSAFE = re.compile(r'[\\/:*?"<>|]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
LONGEST_STEM_BYTES = 200
LONGEST_NAME_BYTES = 255
_DRAFT = re.compile(r"\.fewface-(\d+)-\w+\.part")


def shortened(text: str) -> str:
    return text.encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore")


def folder_name(name: str) -> str:
    """A person's name as one folder's. A name that had to change gains a tag to keep it apart."""
    safe = shortened(_UNSAFE.sub("_", name))
    return safe if safe == name else f"{safe} {hashlib.sha256(name.encode()).hexdigest()[:6]}"


def check_output(folder: Path, paths: Iterable[str]) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a folder for the output.")
    if any(is_under(os.path.realpath(path), [os.path.realpath(folder)]) for path in paths):
        raise InputError(f"The output folder {folder} holds the photos. Name another.")


def place(contents: bytes, wanted: Path, like: os.stat_result | None = None) -> Path:
    """Write a file as `wanted`, or under a numbered name if another file has that one.

    A new file takes the dates and permissions of `like`; without it, it is its owner's alone.
    """
    stem, numbers = shortened(wanted.stem), count(2)
    path = wanted if len(os.fsencode(wanted.name)) <= LONGEST_NAME_BYTES else wanted.with_stem(stem)
    # Renamed only when whole, so that an interrupted run leaves no half of a photo.
    draft = path.with_name(f".fewface-{os.getpid()}-{secrets.token_hex(4)}.part")
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
        while not (
            path.is_file()
            and path.stat().st_size == len(contents)
            and path.read_bytes() == contents
        ):
            if os.path.lexists(path):
                path = wanted.with_name(f"{stem}-{next(numbers)}{wanted.suffix}")
            else:
                _write(draft, contents, like)
                _claim(draft, path)
        return path
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _write(draft: Path, contents: bytes, like: os.stat_result | None) -> None:
    draft.touch(OWNER_ONLY)
    draft.write_bytes(contents)
    if like:
        # A memory card keeps no permissions, and may refuse both.
        with suppress(OSError):
            os.utime(draft, ns=(like.st_atime_ns, like.st_mtime_ns))
        with suppress(OSError):
            draft.chmod(like.st_mode & 0o666)


def _claim(draft: Path, path: Path) -> None:
    """Unlike a rename, a link fails if another run has taken the name meanwhile."""
    try:
        os.link(draft, path)
    except OSError:
        if not os.path.lexists(path):  # The file system has no links.
            draft.replace(path)


def clear_drafts(folder: Path) -> None:
    """Delete what a killed run left under a folder."""
    for draft in folder.rglob(".fewface-*.part"):
        import psutil

        if (named := _DRAFT.fullmatch(draft.name)) and not psutil.pid_exists(int(named[1])):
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
        return not Path(path).is_symlink() and digest_of(Path(path).read_bytes()) == digest
    return False


class Output:
    """A folder that a job fills again and again, replacing what it wrote there before.

    `earlier` and `changes` are as in `Outputs.copies`. Paths name people, so only digests are kept.
    """

    def __init__(
        self, folder: Path, job: str, earlier: Mapping[bytes, tuple[bytes, bytes]]
    ) -> None:
        self.folder, self._job = folder, job
        self._real = Path(os.path.realpath(folder))
        self.changes: dict[bytes, tuple[bytes, bytes] | None] = {}
        self._old: dict[bytes, list[tuple[Path, bytes]]] = {}
        if folder.is_dir():
            clear_drafts(folder)
            for path in sorted(folder.rglob("*")):
                if copy := earlier.get(self._key(path)):
                    self._old.setdefault(copy[1], []).append((path, copy[0]))

    def put(
        self, source: str, files: Mapping[str, bytes], like: os.stat_result | None = None
    ) -> list[Path]:
        """Make these, by their names in the folder, our only files that come from `source`."""
        key = digest_of(os.fsencode(f"{self._job} {source}"))
        wanted = {((self.folder / name).parent, digest_of(own)) for name, own in files.items()}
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
                self.changes[self._key(path)] = digest_of(contents), key
        return placed

    def _withdraw(self, path: Path, digest: bytes) -> None:
        self.changes[self._key(path)] = None
        if is_unchanged(path, digest):
            path.unlink()
            if path.parent != self.folder:
                with suppress(OSError):
                    path.parent.rmdir()

    def _key(self, path: Path) -> bytes:
        return digest_of(os.fsencode(self._real / path.relative_to(self.folder)))
