"""Sets passed round as one .mat or .npz file: an array of faces and an array of labels."""

import re
from pathlib import Path

import numpy as np

from fewface.errors import InputError
from fewface.evaluation.dataset import Dataset

LAYOUT = "arrays"
SUFFIXES = (".mat", ".npz")
EXPECTED = "a .mat or .npz file with an array of faces and an array of their labels"

LABEL_NAMES = re.compile(r"gnd|y|ids?|targets?|names?|class(es)?|.*labels?(mat)?", re.IGNORECASE)
LUMA = np.array([0.299, 0.587, 0.114], dtype=np.float32)
SMALLEST_SIDE = 8
FACES_SAMPLED = 200
# A wrong row length makes each line about as unlike the next as two unrelated lines are.
SMOOTH = 0.8


def read_arrays(path: Path) -> Dataset:
    variables = _variables(path)
    faces, names = _faces_and_names(variables, path)
    if faces.ndim == 4:
        faces = (faces if faces.shape[-1] == len(LUMA) else np.moveaxis(faces, 1, -1)) @ LUMA
    if faces.ndim == 2:
        faces = _as_pictures(faces, column_major=path.suffix.lower() == ".mat")
    # Faces are alike left and right, not above and below: that shows a set saved on its side.
    mean = faces.mean(axis=0, dtype=np.float64)
    sideways = min(mean.shape) > 1 and 2 * _asymmetry(mean.T) < _asymmetry(mean)
    return Dataset(np.ascontiguousarray(faces.swapaxes(1, 2) if sideways else faces), names)


def _variables(path: Path) -> dict[str, np.ndarray]:
    from scipy.io import loadmat

    try:
        with path.open("rb") as file:
            loaded = (
                np.load(file) if path.suffix.lower() == ".npz" else loadmat(file, squeeze_me=True)
            )
            return {key: np.squeeze(loaded[key]) for key in loaded if not key.startswith("__")}
    except NotImplementedError as error:
        raise InputError(f"{path} is in MATLAB's 7.3 format: save it with '-v7'.") from error
    except Exception as error:  # The readers raise all manner of errors at a damaged file.
        raise InputError(
            f"{path}: expected {EXPECTED}. Found a file that is damaged, of another kind or holds "
            f"pickled objects, which are never loaded ({type(error).__name__}). Save names as "
            "np.array(names, dtype=str)."
        ) from error


def _faces_and_names(variables: dict[str, np.ndarray], path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The faces, a photo along the first axis, and their names."""
    labels = {
        key: names for key, array in variables.items() if (names := _names(array)) is not None
    }
    pairs = [
        (key, label)
        for key, array in variables.items()
        for label, names in labels.items()
        if key not in labels and _holds_faces(array, len(names))
    ]
    pairs = [pair for pair in pairs if LABEL_NAMES.fullmatch(pair[1])] or pairs
    # Some files hold the same faces twice, as pictures and as rows.
    pairs = [pair for pair in pairs if variables[pair[0]].ndim > 2] or pairs
    if len(pairs) != 1:
        found = ", ".join(f"{key} {array.shape}" for key, array in variables.items()) or "nothing"
        raise InputError(f"{path}: expected {EXPECTED}, one of each. Found {found}.")
    [(key, label)] = pairs
    faces, names = variables[key], labels[label]
    if faces.shape[0] == faces.shape[-1] == len(names) and faces.ndim < 4:
        raise InputError(
            f"{path}: either end of {key} {faces.shape} could count the {len(names)} photos. "
            "Save them as (n_photos, height, width), with another number of photos or pixels."
        )
    return faces if len(faces) == len(names) else np.moveaxis(faces, -1, 0), names


def _holds_faces(array: np.ndarray, n_photos: int) -> bool:
    if array.dtype.kind not in "uif" or not 2 <= array.ndim <= 4:
        return False
    if n_photos not in (array.shape[0], array.shape[-1]):
        return False
    photo = array.shape[1:] if len(array) == n_photos else array.shape[:-1]
    return array.ndim < 4 or len(LUMA) in (photo[0], photo[-1])


def _names(array: np.ndarray) -> np.ndarray | None:
    """The array as names, if it is a vector of words or whole numbers, or one-hot rows."""
    numeric = array.dtype.kind in "buif"
    if array.ndim == 2 and numeric and array.size and 0 <= array.min() < array.max() <= 1:
        for axis in (0, 1):
            if (np.count_nonzero(array, axis=axis) == 1).all():
                return (array.argmax(axis=axis) + 1).astype(str)
    if array.ndim != 1 or not array.size:
        return None
    if numeric:
        whole = np.isfinite(array).all() and (array == np.round(array.astype(float))).all()
        return array.astype(np.int64).astype(str) if whole else None
    if all(isinstance(name, str | bytes) for name in array):
        return np.char.strip(array.astype(str))
    return None


def _as_pictures(rows: np.ndarray, column_major: bool) -> np.ndarray:
    """Fold each row into the picture whose neighbouring lines are most alike."""
    length = rows.shape[1]
    sample = rows[:: max(1, len(rows) // FACES_SAMPLED)].astype(np.float64)

    def roughness(stride: int) -> float:
        return float(np.abs(sample[:, stride:] - sample[:, :-stride]).mean())

    strides = [
        stride
        for stride in range(SMALLEST_SIDE, length // SMALLEST_SIDE + 1)
        if length % stride == 0
        and 1 / 3 <= stride**2 / length <= 3
        and roughness(stride) < SMOOTH * roughness(stride + stride // 3)
    ]
    side = round(length**0.5)
    if not strides and side**2 != length:
        return rows[:, None, :]
    pictures = rows.reshape(len(rows), -1, min(strides, key=roughness, default=side))
    return pictures.swapaxes(1, 2) if column_major else pictures


def _asymmetry(picture: np.ndarray) -> float:
    """How unlike its mirror image a picture is, leaving out light that falls from one side."""
    detail = picture - picture.mean(axis=0)
    return float(np.abs(detail - detail[:, ::-1]).mean())
