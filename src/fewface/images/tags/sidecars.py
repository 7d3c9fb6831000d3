"""Which sidecars are a photo's, and how one is read and saved.

`photo.jpg.xmp`, the long name, is one photo's. `photo.xmp`, the short one, could be that of any
file with the stem: most often the raw half of a raw and JPEG pair.
"""

import os
import shutil
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from os import PathLike
from pathlib import Path

from fewface.images.containers.data import MOST_XMP_BYTES, TagError
from fewface.images.tags import xmp
from fewface.images.tags.xmp import Xmp

# Those for which Lightroom reads a sidecar. It reads none for DNG.
RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".erf", ".fff", ".iiq", ".kdc", ".mef"),
    *(".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2"),
    *(".srf", ".srw", ".x3f"),
}
OTHER_SUFFIXES = {
    *(".avif", ".bmp", ".dng", ".gif", ".heic", ".heif", ".hif", ".jpeg", ".jpg", ".png"),
    *(".tif", ".tiff", ".webp"),
}
SPELLINGS = [".{}{}{}".format(*letters) for letters in product("xX", "mM", "pP")]
# Lightroom's note of the file that a short sidecar is for.
OWNER = "photoshop:SidecarForExtension"


def sidecars(path: str | PathLike[str]) -> list[Path]:
    """Those of `photo.jpg.xmp` and `photo.xmp` that exist, with the extensions in any case.

    Names are tried, so the cost does not grow with the folder.
    """
    stem, suffix = os.path.splitext(os.fspath(path))  # noqa: PTH122
    found: list[Path] = []
    for start in dict.fromkeys([stem + suffix, stem + suffix.lower(), stem + suffix.upper(), stem]):
        for name in (start + spelling for spelling in SPELLINGS):
            # Most are missing, and `access` says so without the cost of an exception.
            if os.access(name, os.F_OK) and (sidecar := Path(name)).is_file():
                twins = (other for other in found if other.name.lower() == sidecar.name.lower())
                # Where the file system ignores case, every spelling finds the same file.
                if not any(map(sidecar.samefile, twins)):
                    found.append(sidecar)
    return found


def sidecar_path(path: str | PathLike[str]) -> Path:
    """The sidecar that tags are written to, which need not exist."""
    photo = Path(path)
    return next(iter(own_sidecars(photo)), None) or _new_name(photo)


def own_sidecars(photo: Path) -> list[Path]:
    """Those that exist and that may be changed on this photo's behalf."""
    return [one for one in sidecars(photo) if not _is_short(one, photo) or _owns(photo, one)]


def is_for_another(packet: Xmp, sidecar: Path, photo: Path) -> bool:
    if not _is_short(sidecar, photo):
        return False
    owner = xmp.text(packet.root, OWNER).lower()
    # The short name of `photo.cr2.jpg` is the long one of `photo.cr2`.
    return owner not in ("", photo.suffix[1:].lower()) or sidecar.with_suffix("").is_file()


def _is_short(sidecar: Path, photo: Path) -> bool:
    return bool(photo.suffix) and sidecar.stem == photo.stem


def _owns(photo: Path, short: Path) -> bool:
    # One that cannot be read may still be this photo's, whose tags must then not go elsewhere.
    with suppress(TagError):
        if is_for_another(packet := load(short), short, photo):
            return False
        if xmp.text(packet.root, OWNER):
            return True
    is_raw = photo.suffix.lower() in RAW_SUFFIXES
    return not _has_namesake(photo, RAW_SUFFIXES if is_raw else RAW_SUFFIXES | OTHER_SUFFIXES)


def _has_namesake(photo: Path, suffixes: Iterable[str]) -> bool:
    others = set(suffixes) - {photo.suffix.lower()}
    return any(photo.with_suffix(one).exists() for low in others for one in (low, low.upper()))


def _new_name(photo: Path) -> Path:
    if photo.suffix.lower() in RAW_SUFFIXES and not sidecars(photo):
        return photo.with_suffix(".xmp")
    return photo.with_name(f"{photo.name}.xmp")


def load(sidecar: Path) -> Xmp:
    try:
        with sidecar.open("rb") as file:
            return Xmp(file.read(MOST_XMP_BYTES + 1), f"The sidecar {sidecar.name}")
    except OSError as error:
        raise TagError(f"The sidecar {sidecar.name} cannot be read: {error.strerror}.") from error


def blank(sidecar: Path, photo: Path) -> Xmp:
    packet = Xmp()
    if _is_short(sidecar, photo):
        xmp.add_text(packet.root, OWNER, photo.suffix[1:].upper())
    return packet


def save(sidecar: Path, content: bytes) -> None:
    """All or nothing, through any link, and keeping the permissions of the old file."""
    target = Path(os.path.realpath(sidecar))
    if target.exists() and not os.access(target, os.W_OK):
        raise TagError(f"The sidecar {sidecar.name} is read-only.")
    # The same name each time, so that the next run clears away what a killed one left.
    draft = target.with_name(f".fewface-{zlib.crc32(os.fsencode(target.name)):08x}.part")
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            # Memory cards have no permissions to copy.
            with suppress(OSError):
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise TagError(f"The sidecar {sidecar.name} cannot be saved: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
