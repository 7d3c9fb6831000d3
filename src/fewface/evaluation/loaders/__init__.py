"""Read a data set from the user's own copy, whatever its layout."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from fewface.errors import InputError
from fewface.evaluation.dataset import EVERYONE, Dataset, Selection
from fewface.evaluation.loaders import arrays, folders, lists
from fewface.evaluation.loaders.pair_rows import holds_pairs
from fewface.evaluation.loaders.photos import read_photos
from fewface.lists.columns import EXPECTED as EXPECTED_OF_A_LIST
from fewface.lists.tables import SUFFIXES as LIST_SUFFIXES
from fewface.progress import Track, silent

EXPECTED = folders.EXPECTED | {arrays.LAYOUT: arrays.EXPECTED, lists.LAYOUT: EXPECTED_OF_A_LIST}
EXPECTED_OF_ANY = (
    f"{EXPECTED[folders.FOLDER_A_PERSON]}; a copy of {', '.join(folders.NAMINGS)}; "
    f"{arrays.EXPECTED}; or {EXPECTED_OF_A_LIST}"
)


def is_pairs_file(path: str | PathLike[str]) -> bool:
    """Whether `path` is for `load_pairs`, and not for `load_dataset`."""
    path = Path(path)
    return path.suffix.lower() in LIST_SUFFIXES and path.is_file() and holds_pairs(path)


def load_dataset(
    path: str | PathLike[str],
    selection: Selection = EVERYONE,
    *,
    layouts: Collection[str] = (),
    track: Track = silent,
) -> Dataset:
    """Recognise the layout at `path` and read its photos as grey crops of one size.

    Parameters
    ----------
    path : path
        A folder, a .mat or .npz file, or a CSV list.
    selection : Selection
        Only the photos that it chooses are decoded.
    layouts : collection of str
        Accept only these keys of `EXPECTED`.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"No such file or folder: {path}")

    def check(layout: str | None, found: str) -> None:
        if layout not in (layouts or EXPECTED):
            expected = "; or ".join(EXPECTED[name] for name in layouts) or EXPECTED_OF_ANY
            raise InputError(f"{path}: expected {expected}. Found {found}.")

    if path.is_dir():
        listing = folders.list_folder(path)
        check(listing.layout, listing.found)
    elif path.suffix.lower() in arrays.SUFFIXES:
        check(arrays.LAYOUT, "a file of arrays")
        dataset = arrays.read_arrays(path)
        return dataset.take(selection.rows(dataset.names))
    else:
        is_list = path.suffix.lower() in LIST_SUFFIXES
        check(lists.LAYOUT if is_list else None, "a list" if is_list else "a file of another kind")
        listing = lists.list_photos(path)
    return read_photos(listing, selection, track)
