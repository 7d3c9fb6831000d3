"""Find, check and fetch dlib's pretrained weights."""

import bz2
import hashlib
import os
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import platformdirs

from fewface.errors import UnavailableError
from fewface.progress import Track, silent

ALIGNER = "shape_predictor_5_face_landmarks.dat"
RESNET = "dlib_face_recognition_resnet_model_v1.dat"
SHA256 = {
    ALIGNER: "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888",
    RESNET: "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
}
SIZES = {ALIGNER: 9_150_489, RESNET: 22_466_066}
PUBLISHER = "https://github.com/davisking/dlib-models/raw/master"
FOLDER_VARIABLE = "FEWFACE_WEIGHTS"
CHUNK = 2**18
TIMEOUT_SECONDS = 60

INSTALL_DLIB = "Pretrained weights need dlib. In a clone of fewface: pip install '.[pretrained]'"


@dataclass(frozen=True)
class Weights:
    """A folder whose files were checked. Equal fingerprints give comparable embeddings."""

    folder: Path
    fingerprint: str


def weights_folder() -> Path:
    """Where `fetch_weights` puts the weights and `installed_weights` looks for them."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen) if chosen else platformdirs.user_data_path("fewface", False) / "weights"


def installed_weights() -> Weights | None:
    """The weights in `weights_folder`, or None unless both they and dlib are installed."""
    folder = weights_folder()
    if all((folder / name).is_file() for name in SHA256) and find_spec("dlib"):
        return load_weights(folder)
    return None


def load_weights(folder: str | os.PathLike[str] | None = None) -> Weights:
    """Check the weights in `folder`, or the installed ones; UnavailableError says what to do."""
    home = (weights_folder() if folder is None else Path(folder)).expanduser().resolve()
    remedy = f"Fetch them with `fewface weights{'' if folder is None else ' DIR'}`"
    for name in SHA256:
        if not (home / name).is_file():
            raise UnavailableError(
                f"No pretrained weights in {home}: {name} is missing. "
                f"{remedy}, or name the folder that holds them with --weights."
            )
        if not _is_intact(home / name):
            raise UnavailableError(
                f"{home / name} is damaged or is not dlib's file: its SHA-256 differs. {remedy}."
            )
    if not find_spec("dlib"):
        raise UnavailableError(INSTALL_DLIB)
    return Weights(home, f"dlib-resnet-v1:{SHA256[RESNET][:12]}:{SHA256[ALIGNER][:12]}")


def import_dlib() -> ModuleType:
    try:
        import dlib
    except ImportError as error:
        raise UnavailableError(f"{INSTALL_DLIB} (importing it failed: {error})") from error
    return dlib


def fetch_weights(folder: Path | None = None, track: Track = silent) -> Path:
    """Download whichever files are absent or damaged, and return their folder."""
    home = (folder or weights_folder()).expanduser()
    home.mkdir(parents=True, exist_ok=True)
    for name in SHA256:
        if not ((home / name).is_file() and _is_intact(home / name)):
            _download(home / name, track)
    return home


def _download(target: Path, track: Track) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    url = f"{PUBLISHER}/{target.name}.bz2"
    n_chunks = SIZES[target.name] // CHUNK + 1
    # The file takes its place only when whole and checked.
    with TemporaryDirectory(prefix=".fetching-", dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        try:
            with urlopen(url, timeout=TIMEOUT_SECONDS) as reply, bz2.open(reply) as unpacked:
                chunks = [
                    unpacked.read(CHUNK) for _ in track(range(n_chunks), target.name, n_chunks)
                ]
        except (OSError, EOFError, HTTPException) as error:
            raise UnavailableError(
                f"Could not fetch {url}: {error}. "
                f"Try again, or download it elsewhere and unpack it into {target.parent}."
            ) from error
        draft.write_bytes(b"".join(chunks))
        if not _is_intact(draft):
            raise UnavailableError(f"{url} is not the expected file: its SHA-256 differs.")
        draft.replace(target)


def _is_intact(path: Path) -> bool:
    status = path.stat()
    return _digest(path, status.st_size, status.st_ctime_ns) == SHA256[path.name]


@cache
def _digest(path: Path, *version: int) -> str:
    """Hashed once for each `version` of the file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
