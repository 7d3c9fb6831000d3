"""The part of each public set that a paper used, or the nearest that can be named."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fewface.errors import InputError
from fewface.evaluation.dataset import EVERYONE, Dataset, Selection
from fewface.evaluation.loaders import arrays, lists, load_dataset
from fewface.evaluation.protocols import AR_CLEAN, people_of
from fewface.progress import Track

LAYOUTS = {
    "ar": ("AR",),
    "feret": ("FERET", arrays.LAYOUT, lists.LAYOUT),
    "frgc": ("FRGC", arrays.LAYOUT, lists.LAYOUT),
    "lfw": ("LFW", lists.LAYOUT),
    "cas-peal": ("CAS-PEAL-R1",),
}
AR_PEOPLE, AR_PHOTOS = 100, 26
CAS_PEAL_SIZES = {
    "training": 1200,
    "gallery": 1040,
    "accessory": 2285,
    "aging": 66,
    "background": 553,
    "distance": 275,
    "expression": 1570,
    "lighting": 2243,
}


class _Nearest(Selection):
    """Settles for the best-photographed people of a copy in which nobody has `min_photos`."""

    def rows(self, names: np.ndarray) -> np.ndarray:
        most = int(np.bincount(people_of(names)).max())
        return Selection.rows(replace(self, min_photos=min(self.min_photos, most)), names)


SUBSETS = {
    ("yan", "feret"): _Nearest(4, 200, 4),
    ("yan", "frgc"): _Nearest(20, 300, 20),
    ("yan", "lfw"): _Nearest(11, 100, 5),
    ("tang", "feret"): _Nearest(6, 120, 6),
    ("tang", "frgc"): _Nearest(5, 275, 5),
    ("tang", "lfw"): Selection(11),
}


@dataclass(frozen=True)
class PaperSet:
    """`caveat` says how the photos differ from the paper's."""

    dataset: Dataset
    comparable: bool
    caveat: str = ""


def load_set(paper: str, name: str, path: Path, track: Track) -> PaperSet:
    selection = SUBSETS.get((paper, name), EVERYONE)
    dataset = load_dataset(path, selection, layouts=LAYOUTS[name], track=track)
    if name == "ar":
        return _ar(paper, dataset, path)
    if name == "cas-peal":
        return _cas_peal(dataset, path)
    caveat = "The paper's choice and cropping of photos cannot be recovered in full from its text."
    return PaperSet(dataset.without_repeats(), comparable=False, caveat=caveat)


def _ar(paper: str, dataset: Dataset, path: Path) -> PaperSet:
    wanted = AR_CLEAN if paper == "yan" else range(1, AR_PHOTOS + 1)
    if absent := sorted(set(wanted) - set(dataset.columns["number"].tolist())):
        raise InputError(f"{path}: expected AR's photos of both sittings; found none of {absent}.")
    dataset = dataset.take(np.isin(dataset.columns["number"], wanted))
    counts = np.bincount(people_of(dataset.names))
    if counts.max() > len(wanted):
        raise InputError(f"{path}: expected one copy of AR; found some of its photos twice.")
    if (counts == len(wanted)).sum() < AR_PEOPLE:
        return PaperSet(dataset, False, f"This copy lacks some of AR's usual {AR_PEOPLE} people.")
    caveat = f"The paper has 120 people, this copy {len(counts)}." if paper == "yan" else ""
    return PaperSet(dataset, True, caveat)


def _cas_peal(dataset: Dataset, path: Path) -> PaperSet:
    sizes = {
        key: int(dataset.columns[key].sum()) for key in CAS_PEAL_SIZES if key in dataset.columns
    }
    if len(sizes) < 3 or not {"training", "gallery"} <= set(sizes):
        raise InputError(
            f"{path}: expected CAS-PEAL-R1's lists Training Set.txt, Gallery.txt and "
            f"Probe Set_*.txt (under Evaluation Prototype); found {', '.join(sizes) or 'none'}."
        )
    if sizes != CAS_PEAL_SIZES:
        return PaperSet(dataset, False, "The lists of this copy are not of the paper's sizes.")
    return PaperSet(dataset, True)
