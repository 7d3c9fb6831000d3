"""The folder of pretrained weights: finding, checking and fetching it."""

import hashlib
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from fewface.errors import UnavailableError
from fewface.models.registry import model_files
from fewface.progress import Track, silent

FOLDER_VARIABLE = "FEWFACE_WEIGHTS"

# A folder; True for the installed weights; False for none; None for whatever is there.
Choice = str | os.PathLike[str] | bool | None


def weights_folder() -> Path:
    """Where `fetch_weights` puts the weights, and where new galleries look for them."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen) if chosen else platformdirs.user_data_path("fewface", False) / "weights"


def are_installed() -> bool:
    """Whether any file is there. One that is missing beside another is a fault to report."""
    return any((weights_folder().expanduser() / file.name).exists() for file in model_files())


def choose_weights(choice: Choice) -> Path | None:
    """The folder that `choice` means, with every file in it checked; None for no weights."""
    if choice is False or (choice is None and not are_installed()):
        return None
    named = weights_folder() if choice is None or choice is True else Path(choice)
    folder = Path(os.path.realpath(named.expanduser()))
    for file in model_files():
        file.read(folder)
    return folder


def fingerprint() -> str:
    """Of the weights that this release runs. Descriptors compare only under one fingerprint."""
    return hashlib.sha256(" ".join(file.sha256 for file in model_files()).encode()).hexdigest()[:16]


def download_size() -> int:
    return sum(file.size for file in model_files())


def fetch_weights(folder: str | os.PathLike[str] | None = None, track: Track = silent) -> Path:
    """Download whichever files are absent or damaged, and return their folder."""
    home, downloads = Path(folder or weights_folder()).expanduser(), {}
    home.mkdir(parents=True, exist_ok=True)
    by_hand = f"save {' and '.join(file.name for file in model_files())} into {home}"
    for file in model_files():
        try:
            file.read(home)
        except UnavailableError:
            downloads[file.name] = file.download(by_hand, track)
    # All or none: one file without the other would stop every new gallery.
    if downloads:
        with TemporaryDirectory(prefix=".fetching-", dir=home) as scratch:
            for name, contents in downloads.items():
                Path(scratch, name).write_bytes(contents)
            for name in downloads:
                Path(scratch, name).replace(home / name)
    return home
