import json
import os
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from fewface import UOOTF, NearestNeighbour
from fewface.cli.app import main
from fewface.errors import InputError
from fewface.evaluation import Dataset, compare, random_shots, unseen_people
from fewface.evaluation.papers import yan
from fewface.evaluation.scoring import identity_scores
from fewface.evaluation.sharing import SharedFeatures, SpanFeatures
from fewface.evaluation.trials import fit_split
from fewface.features import Pixels
from fewface.methods.registry import make_method


class Centre(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_ = X.mean(axis=0)
        return self

    def transform(self, X):
        return X - self.mean_


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fewface", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("n_people", [2, 8])
@pytest.mark.parametrize(
    "model",
    [
        RidgeClassifier(),
        KNeighborsClassifier(1),
        SVC(decision_function_shape="ovo"),
        make_pipeline(StandardScaler(), UOOTF()),
        GridSearchCV(UOOTF(), {"ws": [0.2, 0.4]}, cv=2),
    ],
)
def test_any_classifier_gives_scores_that_agree_with_its_answers(dataset, model, n_people):
    few = dataset.take(np.arange(5 * n_people))
    [split] = random_shots(few.names, 3, 1)
    fitted, probes = fit_split(model, few.pixels, few.names, split), few.pixels[split.probes]
    best = identity_scores(fitted, probes, fitted.classes_).argmax(axis=1)
    np.testing.assert_array_equal(fitted.classes_[best], fitted.predict(probes))


def test_accuracy_is_that_of_a_plain_loop(dataset):
    X, names = dataset.pixels.astype(float), dataset.names
    expected = [
        KNeighborsClassifier(1)
        .fit(X[s.gallery], names[s.gallery])
        .score(X[s.probes], names[s.probes])
        for s in random_shots(names, 2, 4, seed=3)
    ]
    methods = {"theirs": KNeighborsClassifier(1), "ours": "nearestneighbour"}
    for row in compare(dataset, methods, shots=[2], n_splits=4, seed=3).summary():
        assert row["accuracy"] == pytest.approx(np.mean(expected))
        assert row["accuracy_sd"] == pytest.approx(np.std(expected, ddof=1))
    assert 0.3 < np.mean(expected) < 1


@pytest.mark.parametrize("protocol", [random_shots, unseen_people])
@pytest.mark.parametrize(
    ("sharing", "transformer"),
    [(SharedFeatures, Pixels()), (SharedFeatures, Centre()), (SpanFeatures, Pixels())],
)
def test_nothing_is_fitted_on_probes(dataset, protocol, sharing, transformer):
    """Whatever learnt from the other probes, or from their names, would move this one's scores."""
    [split] = protocol(dataset.names, 2, 1)
    watched, others = split.probes[:1], split.probes[1:]
    images, names = dataset.images.copy(), dataset.names.copy()
    images[others], names[others] = 255 - images[others] // 2, "other"

    def watched_row_and_scores(data):
        X = sharing(data, transformer).for_split(split)
        scores = fit_split(UOOTF(), X, data.names, split).identity_scores(X[watched])
        return np.concatenate([X[watched], scores], axis=1)

    np.testing.assert_allclose(
        watched_row_and_scores(Dataset(images, names)), watched_row_and_scores(dataset), atol=1e-9
    )


def test_a_comparison_shows_each_method_the_gallery_alone(dataset):
    fitted_on = []

    class Spy(NearestNeighbour):
        def fit(self, X, y):
            fitted_on.append(X)
            return super().fit(X, y)

    [result] = compare(dataset, [Spy()], shots=[2], n_splits=3, strangers=False).results
    np.testing.assert_array_equal(fitted_on, [dataset.pixels[s.gallery] for s in result.splits])


@pytest.mark.parametrize("protocol", [random_shots, unseen_people])
@pytest.mark.parametrize("method", yan.METHODS)
def test_the_shared_span_changes_no_score(dataset, protocol, method):
    [split] = protocol(dataset.names, 2, 1)
    plain, reduced = (
        fit_split(make_method(method), X, dataset.names, split).identity_scores(X[split.probes])
        for X in (dataset.pixels, SpanFeatures(dataset, Pixels()).for_split(split))
    )
    np.testing.assert_allclose(reduced, plain, atol=1e-5)


def test_features_that_learn_nothing_are_computed_once(dataset, monkeypatch):
    calls = []
    monkeypatch.setattr(Pixels, "transform", lambda self, X: calls.append(len(X)) or X)
    compare(dataset, ["uootf", "eigenface"], n_splits=3)
    assert calls == [40]


def test_a_copy_of_a_photo_is_never_a_probe(dataset):
    doubled = dataset.take(np.tile(np.arange(40), 2))
    with_copies, plain = (compare(data, ["uootf"], n_splits=2) for data in (doubled, dataset))
    assert with_copies.summary() == plain.summary()
    assert "Left out Photo 41: the same as Photo 1." in with_copies.notes


def test_people_with_too_few_photos_are_counted_out(dataset):
    comparison = compare(dataset.take(np.arange(37)), ["uootf"], shots=[1, 2], n_splits=1)
    assert [row["people"] for row in comparison.summary()] == [8, 7]
    assert "1 of 8 people" in comparison.notes[0]


def test_an_unseeded_classifier_repeats_its_figures(dataset):
    first, second = (compare(dataset, [ExtraTreeClassifier()], n_splits=3) for _ in range(2))
    assert first.summary() == second.summary()


def test_rows_are_labelled_with_the_features_really_used(dataset):
    def rows(*methods):
        summary = compare(dataset, methods, features=["lbp"], shots=[1], n_splits=1).summary()
        return [(row["method"], row["features"]) for row in summary]

    assert rows("fewface") == [("fewface", "pixels"), ("nearestneighbour", "lbp")]
    assert rows("CFA2D", "cfa2d") == [("cfa2d", "lbp")]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        (["nonesuch"], "Unknown method"),
        (["no.such:Thing"], "Cannot import"),
        (["pathlib:Path"], "not a scikit-learn classifier"),
        (["sklearn.pipeline:Pipeline"], "Name an instance"),
        ([SVC(C=1), SVC(C=2)], "Two methods"),
        ([LinearDiscriminantAnalysis()], "failed on 8 photos of 8 people"),
    ],
)
def test_an_unusable_method_is_named(dataset, methods, message):
    with pytest.raises(InputError, match=message):
        compare(dataset, methods, n_splits=1)


@pytest.mark.parametrize(("method", "features"), [("fewface", "pixels"), ("uootf", "gabor")])
def test_vectors_are_not_taken_for_pictures(dataset, method, features):
    with pytest.raises(InputError, match="vectors of 480 values"):
        compare(Dataset(dataset.pixels[:, None], dataset.names), method, features=features)


def test_an_unknown_device_is_an_error_even_where_unused(dataset):
    with pytest.raises(InputError, match="tpu"):
        compare(dataset, ["eigenface"], device="tpu")


def test_a_cluster_that_loses_a_worker_gives_the_same_figures(dataset, scheduler, tmp_path):
    class Fatal(UOOTF):
        def fit(self, X, y):
            if len(X) == 24 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os._exit(1)
            return super().fit(X, y)

    remote = compare(dataset, {"uootf": Fatal()}, n_splits=3, scheduler=scheduler)
    assert (tmp_path / "killed").exists()
    assert remote.summary() == compare(dataset, ["uootf"], n_splits=3).summary()


def test_the_report_is_whole_private_and_keeps_names_as_text(dataset, tmp_path):
    hostile = replace(dataset, names=np.char.add("<script>", dataset.names))
    methods = {"<b>$x^$": "eigenface", "uootf": "uootf"}
    compare(hostile, methods, shots=[1], n_splits=3).write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*?)<", page) == [
        *("Accuracy", "Cumulative match (CMC)", "Strangers"),
        *("Most confused pairs", "Time", "Ranks"),
    ]
    assert "Taken for &lt;script&gt;person" in page
    assert not re.search(r'<script|<b>|(src|href)="(?!data:)', page)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]


def test_evaluate_prints_json_alone_on_standard_output(run, folder):
    code, out, err = run("evaluate", folder, "--shots", 2, "--splits", 2, "--json")
    [row] = json.loads(out)
    assert (code, row["method"], row["features"], row["shots"]) == (0, "fewface", "pixels", 2)
    assert 1 / 8 < row["accuracy"] <= 1
    assert "40 photos of 8 people" in err


def test_the_embedding_always_shows_nearest_neighbour(run, orl, save, weights, tmp_path):
    for person, photo in np.ndindex(3, 2):
        save(tmp_path / f"s{person}" / f"{photo}.png", orl[person, photo])
    options = ["--features", "embedding", "--method", "uootf", "--splits", 1, "--json"]
    _, out, _ = run("evaluate", tmp_path, *options, "--weights", weights)
    rows = [(row["method"], row["features"], row["accuracy"]) for row in json.loads(out)]
    assert rows == [("uootf", "embedding", 1), ("nearestneighbour", "embedding", 1)]
    code, _, err = run("evaluate", tmp_path, *options)
    assert (code, "fewface weights" in err) == (1, True)


def test_evaluate_takes_a_class_from_the_working_folder(run, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (folder / "my_faces.py").write_text("from sklearn.svm import SVC as Mine\n")
    code, out, _ = run("evaluate", ".", "--method", "my_faces:Mine", "--splits", 1)
    assert (code, len(re.findall(r"my_faces:Mine +pixels +\d +8 +[\d.]+% ±", out))) == (0, 3)


def test_evaluate_writes_no_report_over_other_data(run, folder):
    photo = folder / "person 0" / "0.png"
    before = photo.read_bytes()
    code, _, err = run("evaluate", folder, "--report", photo)
    assert (code, "not an HTML file" in err, photo.read_bytes()) == (1, True, before)
