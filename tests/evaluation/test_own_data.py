"""A user's own classifier and files, as they first write and save them."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from fewface.errors import InputError
from fewface.evaluation import load_dataset

MODULE = """
import warnings
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

class Plain:
    def fit(self, X, y):
        print("fitting")
        warnings.simplefilter("always")
        warnings.warn("slow to converge")
        self.X, self.y = X, y

    def predict(self, X):
        return self.y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]

class NoClasses(Plain, BaseEstimator):
    pass

def make():
    return KNeighborsClassifier(1)
"""


def test_every_way_to_name_a_classifier_gives_the_same_figure(run, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("code").mkdir()
    Path("code/own_way.py").write_text(MODULE)
    names = ["code/own_way.py:Plain", "own_way:NoClasses", "own_way.make"]
    methods = " ".join(f"--method {name}" for name in names)
    result = run(f"evaluate {folder} {methods} --shots 2 --splits 2 --json")
    accuracies = [row["accuracy"] for row in json.loads(result.out)]
    assert accuracies == [accuracies[0]] * 3
    assert 0.2 < accuracies[0] < 1
    assert result.err.count("slow to converge") == 1


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_list_in_another_encoding_is_refused_with_the_remedy(folder, encoding):
    text, file = "path\tname\rperson 0/0.png\tZoë\r", folder / "list.txt"
    file.write_bytes(text.encode(encoding))
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        load_dataset(file)
    file.write_bytes(text.encode())
    assert load_dataset(file).names.tolist() == ["Zoë"]


@pytest.mark.parametrize("axis", [1, 3])
def test_colour_may_come_first_or_last(tmp_path, dataset, axis):
    np.savez(tmp_path / "set.npz", X=np.stack([dataset.images] * 3, axis), y=dataset.names)
    np.testing.assert_allclose(load_dataset(tmp_path / "set.npz").images, dataset.images, atol=0.01)


def test_small_portraits_are_searched_for_their_face(tmp_path, orl, save):
    for i, left in enumerate((10, 140)):
        photo = np.full((250, 250), 60, dtype=np.uint8)
        photo[70:182, left : left + 92] = orl[0, 0]
        save(tmp_path / "Ada" / f"{i}.png", cv2.resize(photo, (300, 300)))
    first, second = load_dataset(tmp_path).pixels
    assert np.corrcoef(first, second)[0, 1] > 0.85
