"""A user's own classifier and files, as they first write and save them."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from fewface.errors import InputError
from fewface.evaluation import Dataset, compare, load_dataset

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

class Column(Plain):
    def predict(self, X):
        return super().predict(X)[:, None]

class Distances(Plain):
    def decision_function(self, X):
        each = ((X[:, None] - self.X) ** 2).sum(axis=2).T
        return list(zip(*(each[self.y == name].min(axis=0) for name in sorted(set(self.y)))))

class Backwards(Distances):
    def decision_function(self, X):
        return [[-distance for distance in row[::-1]] for row in super().decision_function(X)]

class Numbers(Plain):
    def predict(self, X):
        return [0] * len(X)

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


@pytest.fixture
def evaluate_own(run, folder, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for file in ("my-model.py", "random.py"):
        Path(file).write_text(MODULE)
    Path("broken.py").write_text("def (")
    return lambda options: run(f"evaluate {folder} --shots 2 --splits 1 --json {options}")


@pytest.mark.parametrize("name", ["Column", "Distances", "Backwards"])
def test_a_classifier_is_worth_what_it_predicts(evaluate_own, name):
    result = evaluate_own(f"--method my-model.py:Plain --method random.py:{name}")
    plain, other = (row["accuracy"] for row in json.loads(result.out))
    assert plain == other > 0.2
    assert ("predict alone" in result.err) == (name != "Column")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method my-model.py:Numbers", "must return names"),
        ("--method my-model.py", "my-model.py:Name"),
        ("--method my-model.py:plain", "defines no 'plain'"),
        ("--method absent.py:Plain", "No such file"),
        ("--method broken.py:Plain", "line 1"),
        ("--report report.pdf", "ends in .html"),
    ],
)
def test_a_slip_is_named_and_gives_no_figure(evaluate_own, options, message):
    result = evaluate_own(options)
    assert (result.code, result.out) == (1, "")
    assert message in result.err


def test_a_listed_path_may_differ_in_case_or_composition_but_not_read_two_ways(
    tmp_path, dataset, save
):
    save(tmp_path / "Zo\u00eb" / "one.PNG", dataset.images[0])
    (tmp_path / "list.csv").write_text("zoe\u0308/One.png,Ada", "utf-8")
    np.testing.assert_array_equal(load_dataset(tmp_path / "list.csv").images, dataset.images[:1])
    save(tmp_path / "Zo\u00eb" / "ONE.png", dataset.images[1])
    (tmp_path / "list.csv").write_text("path,name\nzoe\u0308/One.png,Ada", "utf-8")
    with pytest.raises(InputError, match="line 2: there is no photo"):
        load_dataset(tmp_path / "list.csv")


def test_own_arrays_and_a_lone_number_of_shots(dataset):
    assert [row["shots"] for row in compare(dataset, "crc", shots=2, n_splits=1).summary()] == [2]
    with pytest.raises(InputError, match="one size"):
        Dataset([dataset.images[0], dataset.images[1, 1:]], ["Ada", "Bob"])


def test_a_classifier_from_a_file_reaches_workers_that_lack_the_file(evaluate_own, scheduler):
    method = "--method my-model.py:NoClasses"
    here, there = evaluate_own(method), evaluate_own(f"{method} --scheduler {scheduler}")
    assert (there.code, there.out) == (0, here.out)
