"""Copies and pictures for the user to keep. No existing file is ever changed."""

import hashlib
import io
import os
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from PIL import Image

from fewface import images
from fewface.errors import InputError
from fewface.gallery.results import Identified
from fewface.gallery.scanning import label_all
from fewface.gallery.store import OWNER_ONLY

# What any common file system refuses, or would read as a path or a device.
_UNSAFE = re.compile(r'[\\/:*?"<>|]|^[. ]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
LONGEST_STEM_BYTES = 200
LONGEST_NAME_BYTES = 255


def _shortened(text: str) -> str:
    return text.encode(errors="replace")[:LONGEST_STEM_BYTES].decode(errors="ignore")


def folder_name(name: str) -> str:
    """A person's name as one folder's. A name that had to change gains a tag to keep it apart."""
    safe = _shortened(_UNSAFE.sub("_", name))
    return safe if safe == name else f"{safe} {hashlib.sha256(name.encode()).hexdigest()[:6]}"


def files_outside(paths: Sequence[str], folder: Path | None) -> list[str]:
    """The files under `paths`, less what earlier runs put into the output `folder`."""
    files = [photo.file for photo in label_all(paths)]
    if folder is None:
        return files
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the output.")
    inside = folder.resolve()
    if any(Path(os.path.realpath(path)).is_relative_to(inside) for path in paths):
        raise InputError(f"The output folder {folder} holds the photos. Name another.")
    return [file for file in files if not Path(os.path.realpath(file)).is_relative_to(inside)]


def place(contents: bytes, wanted: Path, like: os.stat_result | None = None) -> Path:
    """Write a file as `wanted`, or under a numbered name if another file has that one.

    A new file takes the dates and permissions of `like`; without it, it is its owner's alone.
    """
    wanted.parent.mkdir(parents=True, exist_ok=True)
    stem = _shortened(wanted.stem)
    fits = len(os.fsencode(wanted.name)) <= LONGEST_NAME_BYTES
    path = wanted if fits else wanted.with_stem(stem)
    numbers = count(2)
    # Renamed only when whole, so that an interrupted run leaves no half of a photo.
    draft = path.with_name(f".fewface-{secrets.token_hex(8)}.part")
    try:
        while not (path.is_file() and path.read_bytes() == contents):
            if not os.path.lexists(path):
                draft.touch(OWNER_ONLY)
                draft.write_bytes(contents)
                # Claimed first, since another run may have taken the name meanwhile.
                with suppress(FileExistsError):
                    path.touch(OWNER_ONLY, exist_ok=False)
                    if like:
                        os.utime(draft, ns=(like.st_atime_ns, like.st_mtime_ns))
                        draft.chmod(like.st_mode & 0o666)
                    return draft.replace(path)
            else:
                path = wanted.with_name(f"{stem}-{next(numbers)}{wanted.suffix}")
        return path
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def place_picture(picture: Image.Image, wanted: Path) -> Path:
    """As `place`, in the format that the name's extension gives."""
    kind = Image.registered_extensions().get(wanted.suffix.lower())
    if kind not in ("PNG", "JPEG", "WEBP"):
        raise InputError(f"Cannot save {wanted}: end its name in .png, .jpg or .webp.")
    buffer = io.BytesIO()
    picture.save(buffer, kind, quality=90)
    return place(buffer.getvalue(), wanted)


def save_with_names(photo: Identified, folder: Path) -> Path:
    """Save the photo with a box and a name on each face."""
    picture = images.draw_names(photo.file, [(match.box, match.name) for match in photo.matches])
    return place_picture(picture, folder / f"{_shortened(Path(photo.file).stem)}.jpg")


def copy_photo(file: str, folder: Path) -> Path:
    """Copy a photo into `folder` with its dates and permissions, unless it is there already."""
    original = Path(file)
    return place(original.read_bytes(), folder / original.name, original.stat())


def sort_photo(photo: Identified, folder: Path) -> list[str]:
    """Copy a photo into the folder of each person named in it, and return their names."""
    names = [match.name for match in photo.matches if match.name]
    for name in names:
        copy_photo(photo.file, folder / folder_name(name))
    return names
