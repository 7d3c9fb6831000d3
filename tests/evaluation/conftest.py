import cv2
import numpy as np
import pytest
from PIL import Image

from fewface.evaluation import Dataset


def _faces(n_people, n_photos, shape=(24, 20), seed=0, noise=0.3):
    """Smooth pictures, alike left and right as faces are: (n_people, n_photos, *shape)."""
    rng = np.random.default_rng(seed)

    def smooth():
        return cv2.resize(rng.normal(size=(5, 5)), shape[::-1], interpolation=cv2.INTER_CUBIC)

    people = [(half := smooth()) + half[:, ::-1] for _ in range(n_people)]
    photos = [[person + noise * smooth() for _ in range(n_photos)] for person in people]
    return np.clip(128 + 25 * np.array(photos), 0, 255).astype(np.uint8)


class Recogniser:
    """Stands in for the gallery's: a photo's descriptor is its pixels."""

    def __init__(self):
        self.calls = []

    def describe_main_faces(self, photos, cropped, track):
        self.calls.append((list(photos), cropped))
        images = [one if isinstance(one, np.ndarray) else Image.open(one) for one in photos]
        return Descriptors(np.array([np.ravel(image) for image in images], dtype=float))

    def identity_scores(self, probes, gallery, owner):
        distances = np.linalg.norm(probes.rows[:, None] - gallery.rows, axis=2)
        return -np.column_stack([distances[:, owner == i].min(1) for i in range(owner.max() + 1)])

    def pair_scores(self, first, second):
        return -np.linalg.norm(first.rows - second.rows, axis=1)

    def __deepcopy__(self, memo):
        raise TypeError("Networks cannot be copied.")


class Descriptors:
    """No array: it allows only what the real ones promise."""

    def __init__(self, rows):
        self.rows = rows

    def __getitem__(self, index):
        return Descriptors(self.rows[index])

    def __len__(self):
        return len(self.rows)


@pytest.fixture
def recogniser():
    return Recogniser()


def _save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path)


@pytest.fixture(scope="session")
def faces():
    return _faces


@pytest.fixture(scope="session")
def save():
    return _save


@pytest.fixture(scope="session")
def dataset():
    """Eight people with five photos each, varied enough that methods make mistakes."""
    images = _faces(8, 5, noise=2).reshape(40, 24, 20)
    return Dataset(images, np.repeat([f"person {i}" for i in range(8)], 5))


@pytest.fixture
def folder(tmp_path, dataset):
    for row, (image, name) in enumerate(zip(dataset.images, dataset.names, strict=True)):
        _save(tmp_path / "crops" / name / f"{row}.png", image)
    return tmp_path / "crops"


@pytest.fixture(scope="session")
def ar_tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("ar")
    for person, photos in enumerate(_faces(4, 26, noise=2), 1):
        for number, image in enumerate(photos, 1):
            _save(root / f"m-{person:03}-{number:02}.pgm", image)
    return root


@pytest.fixture
def cas_peal_tree(tmp_path):
    """People 1 to 3 train; all six are in the gallery; each has two probes."""
    root = tmp_path / "CAS-PEAL-R1"
    folders = ("Normal", "Expression", "Expression", "Expression", "Lighting")
    lists = ("Gallery/Gallery", *["Training Set/Training Set"] * 2)
    lists += ("Probe Sets/Probe Set_Expression", "Probe Sets/Probe Set_Lighting")
    for person, photos in enumerate(_faces(6, 5, shape=(96, 72)), 1):
        for i, (image, folder, listed) in enumerate(zip(photos, folders, lists, strict=True)):
            stem = f"MY_{person:06}_IEU+00_PM+00_EN_A0_D0_T0_BB_M0_R{i}_S0"
            _save(root / "FRONTAL" / folder / f"{stem}.tif", image)
            with (root / "FRONTAL" / folder / "FaceFP_2.txt").open("a") as eyes:
                eyes.write(f"{stem} 24 40 48 40\r\n")
            if person <= 3 or "Training" not in listed:
                path = root / "Evaluation Prototype" / f"{listed}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a") as file:
                    file.write(f"FRONTAL\\{folder}\\{stem}\r\n")
    return root
