"""From a file of pairs to the photos that it means."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from fewface.errors import InputError, PhotoError
from fewface.evaluation.dataset import EVERYONE, Dataset
from fewface.evaluation.groups import NO_GROUP
from fewface.evaluation.loaders import folders, lists
from fewface.evaluation.loaders.pair_rows import PHOTO, Numbered, PairRow, read_pair_rows
from fewface.evaluation.loaders.photos import LEFT_OUT, Listing, Photo, read_photos
from fewface.evaluation.pairs import N_FOLDS, Pairs, deal_folds
from fewface.images import walk_files
from fewface.lists.folders import PhotoFolder
from fewface.lists.tables import SUFFIXES
from fewface.progress import Track
from fewface.spelling import fold, searchable, tidy

NUMBERED_FILE = re.compile(r"(.*?)[_ -]?([0-9]+)")
# As in "group 1" and "group_b": the same fact of each photo.
ONE_SIDE = re.compile(r"(.+?)(?:[ _]?([12])|[ _]([ABab]))")


def load_pairs(
    path: str | PathLike[str], photos: str | PathLike[str] | None = None, *, seed: int = 0
) -> Pairs:
    """Read pairs in LFW's format or as CSV, and find their photos without decoding them.

    Parameters
    ----------
    photos : path, optional
        The folder of the photos, or a CSV list of them, whose other columns the pairs then take.
        A CSV of pairs needs none if its paths are relative to itself.
    seed : int
        Deals the pairs into folds, where the file has none.
    """
    file = Path(path)
    rows = read_pair_rows(file)
    index = _PhotoIndex(file, None if photos is None else Path(photos), rows[0])
    found = [
        [index.find(photo, f"{file}, line {row.line}") for photo in row.photos] for row in rows
    ]
    same = np.array([row.same for row in rows])
    notes = _check_repeats(file, rows, found)
    if min(same.sum(), (~same).sum()) < 2:
        raise InputError(
            f"{file}: choosing a threshold and testing it take 2 pairs or more of each kind; "
            f"found {same.sum()} same and {(~same).sum()} different."
        )
    given = [row.fold for row in rows]
    if len(set(given)) > 1:
        folds = np.unique(np.array(given), return_inverse=True)[1]
    elif (folds := deal_folds(same, seed)).max() + 1 < N_FOLDS:
        notes.append(f"There are too few pairs for {N_FOLDS} folds.")
    numbers: dict[Path, int] = {}
    first, second = np.array(
        [[numbers.setdefault(p, len(numbers)) for p in two] for two in found]
    ).T
    fields = index.fields(found) | _fields(rows)
    return Pairs(list(numbers), first, second, same, folds, fields, tuple(notes))


def read_crops(pairs: Pairs, track: Track) -> Dataset:
    """A grey crop for each of `pairs.photos`, cut as a data set of them would be."""
    pattern = re.compile(folders.NAMINGS["LFW"].pattern, re.IGNORECASE)
    lfw = all(pattern.fullmatch(f"{path.parent.name}/{path.stem}") for path in pairs.photos)
    photos = [Photo(path, str(i)) for i, path in enumerate(pairs.photos)]
    crops = read_photos(Listing("LFW" if lfw else lists.LAYOUT, photos), EVERYONE, track)
    if len(crops) < len(photos):
        # Dropping its pairs would give a figure that is not the benchmark's.
        cause = next(note for note in crops.notes if note.startswith(LEFT_OUT))
        raise PhotoError(f"Every photo of a pair is needed. {cause.removeprefix(LEFT_OUT)}")
    return crops


class _PhotoIndex:
    """Where the photos are: below a folder, or in a list."""

    def __init__(self, file: Path, source: Path | None, first: PairRow) -> None:
        self.source = source
        self.listed: dict[Path, Photo] = {}
        root = file.parent
        if source is not None:
            if not source.exists():
                raise InputError(f"No such file or folder: {source}")
            if not (source.is_dir() or source.suffix.lower() in SUFFIXES):
                raise InputError(f"{source}: pairs need a folder of photos, or a CSV list of them.")
            if source.is_file():
                self.listed = {_whole(one.path): one for one in lists.list_photos(source).photos}
            root = source if source.is_dir() else source.parent
        self.folder = PhotoFolder(root)
        # One folder serves the whole file, so that no pair mixes two copies of a set.
        if isinstance(listed := first.photos[0], str):
            for folder in (self.folder, PhotoFolder(file.parent)):
                with suppress(InputError):
                    folder.find(listed, "")
                    self.folder = folder
                    break

    def find(self, photo: str | Numbered, place: str) -> Path:
        if isinstance(photo, str):
            return _whole(self.folder.find(photo, place))
        if self.source is None:
            raise InputError(f"{place} names people, not files: give the folder of the photos too.")
        found = sorted(self._by_number.get((_person(photo.person), photo.number), ()))
        if len(found) == 1:
            return found[0]
        wanted = f"photo {photo.number} of {photo.person}"
        if found:
            raise InputError(f"{place}: {wanted} could be {found[0]} or {found[1]}.")
        raise InputError(
            f"{place}: {self.source} has no {wanted}, such as {photo.person}_{photo.number:04}.jpg."
        )

    def fields(self, found: list[list[Path]]) -> dict[str, np.ndarray]:
        headings = next(iter(self.listed.values())).fields if self.listed else {}
        return {
            heading: np.array(
                [
                    _joint(self.listed[p].fields[heading] if p in self.listed else "" for p in two)
                    for two in found
                ]
            )
            for heading in headings
        }

    @cached_property
    def _by_number(self) -> dict[tuple[str, int], set[Path]]:
        """Photos by the number that ends their name, under the name before it or their folder's."""
        index: dict[tuple[str, int], set[Path]] = {}
        for path in self.listed or walk_files([self.folder.root]):
            if PHOTO.search(path.name) and (parts := NUMBERED_FILE.fullmatch(path.stem)):
                for person in (parts[1], path.parent.name):
                    index.setdefault((_person(person), int(parts[2])), set()).add(_whole(path))
        return index


def _whole(path: Path) -> Path:
    """One spelling for "./a.jpg" and "b/../a.jpg". A link keeps its own name, which may count."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _person(name: str) -> str:
    return fold(name.replace("_", " "))


def _joint(values: Iterable[str]) -> str:
    """The group of a pair: that of both photos, or as in "A / B"."""
    distinct = {fold(name): name for value in values for name in [tidy(value) or NO_GROUP]}
    return " / ".join(sorted(distinct.values(), key=searchable))


def _fields(rows: list[PairRow]) -> dict[str, np.ndarray]:
    fields = {key: np.array([row.fields[key] for row in rows]) for key in rows[0].fields}
    sides: dict[str, list[np.ndarray]] = {}
    for key, values in fields.items():
        if match := ONE_SIDE.fullmatch(key):
            sides.setdefault(match[1], []).append(values)
    return {
        key: np.array(list(map(_joint, zip(*both, strict=True))))
        for key, both in sides.items()
        if len(both) == 2
    } | fields


def _check_repeats(file: Path, rows: list[PairRow], found: list[list[Path]]) -> list[str]:
    """Refuse pairs that contradict themselves or each other, and tell of those that test little."""
    seen: dict[frozenset[Path], PairRow] = {}
    repeats, selves = [], []
    for row, photos in zip(rows, map(frozenset, found), strict=True):
        place, earlier = f"{file}, line {row.line}", seen.setdefault(photos, row)
        if len(photos) == 1 and not row.same:
            raise InputError(f"{place}: a photo is said to differ from itself.")
        if earlier.same != row.same:
            raise InputError(f"{place}: line {earlier.line} says the opposite of these two photos.")
        repeats += [row.line] * (earlier is not row)
        selves += [row.line] * (len(photos) == 1)
    faults = {"repeat an earlier one": repeats, "have one photo twice": selves}
    return [
        f"{len(lines):,} pair(s) {fault}, as on line {lines[0]}; they are kept."
        for fault, lines in faults.items()
        if lines
    ]
