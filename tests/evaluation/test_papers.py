import csv
import re
from itertools import islice

import numpy as np
import pytest

from fewface.errors import InputError
from fewface.evaluation import Dataset, random_shots, reproduce
from fewface.evaluation.journal import Journal
from fewface.evaluation.papers import study as studies
from fewface.evaluation.papers.study import Source, Study
from fewface.evaluation.reports import charts
from fewface.features import Equalise, Pixels
from fewface.progress import silent


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Charts are built but not rendered, which is most of a small run's time."""
    monkeypatch.setattr(charts, "_render", lambda figure, kind, title: title.encode())


def read(done):
    with done.csv_path.open(encoding="utf-8") as file:
        rows = {(r["features"], r["setting"], r["method"]): r for r in csv.DictReader(file)}
    return rows, re.findall("<h2>(.*?) ?<", done.report_path.read_text(encoding="utf-8"))


def test_yan_on_ar(ar_tree, tmp_path):
    rows, titles = read(reproduce("yan", "ar", ar_tree, tmp_path, n_splits=1))
    assert sum(bool(row["printed_percent"]) for row in rows.values()) == 40
    uootf = rows["equalised", "2 photos", "uootf"]
    assert (uootf["printed_percent"], uootf["comparison"]) == ("88.78", "not comparable")
    assert 25 < float(uootf["accuracy_percent"]) <= 100
    assert rows["gabor", "3 photos", "fisherface"]["dimension"] == "3"
    assert titles == [
        *("Recognition rate", "Origin outputs", "Dimension of the subspace"),
        *("Trade-off weight ws", "Width of the RBF kernel"),
    ]


def test_tang_on_ar(ar_tree, tmp_path):
    done = reproduce("tang", "ar", ar_tree, tmp_path, n_splits=1)
    rows, titles = read(done)
    files = {file.name: file.read_text("utf-8") for file in (tmp_path / "tang-ar").iterdir()}
    assert {"figure-ranks.pdf", "figure-the-dictionaries-faces.svg"} < set(files)
    assert files["figure-the-two-lambdas-2.svg"].startswith("Accuracy against")
    assert any("{[}printed 83.69{]}" in text for text in files.values())
    tables = [text for name, text in files.items() if name.endswith(".csv")]
    assert sum(len(text.splitlines()) - 1 for text in tables) == len(done.rows)
    assert rows["pixels", "2 to 5 photos", "lrsesc"]["printed_percent"] == "83.69"
    assert rows["random", "8 photos", "lrsesc"]["printed_percent"] == ""
    assert {"Accuracy against p", "The two lambdas", "The dictionaries", "Ranks"} < set(titles)


def test_yan_on_cas_peal_averages_over_probes(cas_peal_tree, tmp_path):
    rows, _ = read(reproduce("yan", "cas-peal", cas_peal_tree, tmp_path))
    expression, lighting, average = (
        rows["gabor", probes, "uootf"] for probes in ("expression", "lighting", "average")
    )
    assert lighting["printed_percent"] == "50.38"
    both = np.mean([float(row["accuracy_percent"]) for row in (expression, lighting)])
    assert float(average["accuracy_percent"]) == pytest.approx(both, abs=0.011)


@pytest.mark.parametrize(
    ("paper", "name", "pattern", "setting"),
    [
        ("yan", "feret", "FERET-{0:03}/{1}.tif", "1 photo"),
        ("tang", "frgc", "{0:05}d{1}.jpg", "3 photos"),
        ("tang", "lfw", "P{0}/P{0}_{1:04}.jpg", "first 10 photos"),
    ],
)
def test_other_subsets_are_marked(tmp_path, faces, save, paper, name, pattern, setting):
    for person, photos in enumerate(faces(4, 11)):
        for photo, image in enumerate(photos):
            save(tmp_path / "set" / pattern.format(person, photo), image)
    done = reproduce(paper, name, tmp_path / "set", tmp_path, n_splits=1)
    assert setting in {row["setting"] for row in done.rows}
    assert "comparable" not in {row["comparison"] for row in done.rows}
    assert "not comparable" in done.report_path.read_text(encoding="utf-8")


def test_a_wrong_set_is_refused_before_anything_is_written(folder, tmp_path):
    with pytest.raises(InputError, match="expected AR's photos"):
        reproduce("yan", "ar", folder, tmp_path / "out")
    with pytest.raises(InputError, match="ran nothing on cas-peal"):
        reproduce("tang", "cas-peal", folder, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.fixture
def measure(tmp_path, dataset, monkeypatch):
    """Measures four splits in a new study; returns the figures and how many fits that took."""
    fits, run_trial = [], studies.run_trial
    monkeypatch.setattr(studies, "run_trial", lambda *args: fits.append(1) or run_trial(*args))

    def measure(data=dataset, transformer=None, seed=0, ws=0.4, track=silent, file="a"):
        fits.clear()
        study = Study("yan", "ar", Journal(tmp_path / file), None, seed, "cpu", None, track)
        source = Source("pixels", data, transformer or Pixels())
        settings = {"two": random_shots(data.names, 2, 4, seed)}
        curves = study.measure("", source, settings, {"uootf": study.method("uootf", ws=ws)})
        return list(curves["two", "uootf"].best), len(fits)

    return measure


def test_an_interrupted_run_resumes(measure):
    def interrupted(items, description, total):
        yield from islice(items, 3)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure(track=interrupted)
    afresh, _ = measure(file="b")
    assert [measure(), measure()] == [(afresh, 1), (afresh, 0)]


def test_nothing_resumes_from_other_data_settings_or_code(measure, dataset, monkeypatch):
    measure()
    images = dataset.images.copy()
    images[7, 3, 3] ^= 1
    changes = [{"seed": 1}, {"ws": 0.5}, {"transformer": Equalise()}]
    changes += [{"data": Dataset(images, dataset.names)}]
    assert [measure(**change)[1] for change in changes] == [4] * 4
    monkeypatch.setattr("fewface.evaluation.journal._code_digest", lambda: "a later release")
    assert measure()[1] == 4


def test_a_damaged_journal_is_named_and_left_alone(tmp_path):
    (tmp_path / "journal").write_text("not a database" * 20)
    with pytest.raises(InputError, match="delete it to start afresh"):
        Journal(tmp_path / "journal")
    assert (tmp_path / "journal").read_text() == "not a database" * 20
