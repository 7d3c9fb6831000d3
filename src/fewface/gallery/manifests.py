"""Reading an export. It may come from anyone, so nothing is unpacked and all of it is checked."""

import base64
import json
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from fewface.errors import InputError
from fewface.faces.face import PICTURE, Face
from fewface.gallery.people import clean_identity
from fewface.images.decoding import open_photo
from fewface.images.formats import open_file
from fewface.matching.fusion import check_rate
from fewface.methods.registry import CLASS_NAMES
from fewface.names import Identity, name_key, printable

MANIFEST = "manifest.json"
FORMAT = "fewface-export-1"
MOST_MANIFEST_BYTES, MOST_PICTURE_BYTES = 2**30, 2**18


class Held(NamedTuple):
    face: Face
    file: str
    origin: bytes | None
    descriptor: bytes


class Member(NamedTuple):
    """`person` is None for the strangers."""

    person: Identity | None
    photos: list[Held]


class Archive(NamedTuple):
    model: str | None
    settings: dict[str, Any]
    members: list[Member]


def read_archive(source: Path) -> Archive:
    with ExitStack() as stack:
        try:
            return _parsed(_opener(source, stack))
        except (InputError, OSError) as error:
            is_named = isinstance(error, OSError) and error.filename
            reason = f"{error.filename}: {error.strerror}." if is_named else error  # type: ignore[union-attr]
            raise InputError(printable(f"{source} cannot be imported. {reason}")) from error
        except KeyError as error:
            raise InputError(
                f"{source} cannot be imported: {error.args[0]!r} is missing."
            ) from error
        except (
            TypeError,
            ValueError,
            AttributeError,
            RuntimeError,
            OverflowError,
            EOFError,
            lzma.LZMAError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise InputError(
                f"{source} is damaged, or is not a fewface export ({error})."
            ) from error


def _opener(source: Path, stack: ExitStack) -> Callable[[str], IO[bytes]]:
    if source.is_dir():
        root = Path(os.path.realpath(source))
        if not (root / MANIFEST).exists():
            raise InputError(
                f"It holds no {MANIFEST}, as an export does. To add photos, enrol them."
            )

        def inside(name: str) -> IO[bytes]:
            if not (path := Path(os.path.realpath(root / name))).is_relative_to(root):
                raise InputError(f"{name!r} leads outside it.")
            return open_file(path)

        return inside
    packed = stack.enter_context(zipfile.ZipFile(stack.enter_context(open_file(source))))
    # Zipping a folder puts it one level down.
    manifests = [name for name in packed.namelist() if PurePosixPath(name).name == MANIFEST]
    prefix = min(manifests, key=len, default=MANIFEST).removesuffix(MANIFEST)

    def member(name: str) -> IO[bytes]:
        try:
            return packed.open(prefix + name)
        except KeyError:
            raise KeyError(name) from None

    return member


def _parsed(open_: Callable[[str], IO[bytes]]) -> Archive:
    def read(name: str, most: int) -> bytes:
        with open_(name) as file:
            if len(contents := file.read(most + 1)) > most:
                raise InputError(f"{name} is larger than any that an export holds.")
        return contents

    jpegs: set[bytes] = set()

    def held(entry: dict[str, Any]) -> Held:
        left, top, width, height = map(int, entry["box"])
        face = Face(read(name := entry["picture"], MOST_PICTURE_BYTES), (left, top, width, height))
        try:
            is_a_face = open_photo(face.jpeg).size == PICTURE[:2] and face.crop.size
        except InputError:
            is_a_face = False
        if not is_a_face:
            raise InputError(f"{name} is not a picture as fewface stores it.")
        if face.jpeg in jpegs:
            raise InputError(f"It holds the picture {name} twice.")
        jpegs.add(face.jpeg)
        origin, descriptor = entry.get("origin"), base64.b64decode(entry.get("descriptor", ""))
        return Held(
            Face(face.jpeg, face.box),
            printable(entry.get("file", "")),
            bytes.fromhex(origin) if origin else None,
            descriptor,
        )

    manifest = json.loads(read(MANIFEST, MOST_MANIFEST_BYTES))
    if manifest["format"] != FORMAT:
        raise InputError(f"Its format is {manifest['format']!r}; this fewface reads {FORMAT!r}.")
    check_rate(rate := float(manifest["false_accept"]))
    if manifest["method"] not in CLASS_NAMES:
        raise InputError(f"Its method, {manifest['method']!r}, is unknown.")
    members: dict[object, Member] = {}
    for entry in manifest["people"]:
        person = clean_identity(entry["name"], entry.get("person_id"), entry.get("metadata"))
        if (key := person.id or (name_key(person.name),)) in members or not entry["photos"]:
            raise InputError(f"{person.label} is listed twice, or with no photo.")
        members[key] = Member(person, list(map(held, entry["photos"])))
    members[None] = Member(None, list(map(held, manifest.get("strangers", ()))))
    return Archive(
        manifest.get("model"),
        {"method": manifest["method"], "false_accept": rate},
        list(members.values()),
    )
