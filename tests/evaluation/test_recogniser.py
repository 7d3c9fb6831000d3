"""The gallery's recogniser among the other methods."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from fewface.errors import InputError
from fewface.evaluation import Dataset, compare, grid, load_dataset
from tests.gallery.helpers import write_group


def test_it_sees_the_same_splits_and_describes_each_file_once(folder, recogniser, monkeypatch):
    monkeypatch.chdir(folder)
    dataset = load_dataset(".")
    monkeypatch.chdir(folder.parent)
    methods = {"whole": "gallery", "nearest": KNeighborsClassifier(1)}
    whole, nearest = compare(dataset, methods, shots=2, n_splits=3, recogniser=recogniser).summary()
    assert whole == nearest | {"method": "whole", "features": "photos"}
    assert 0.3 < whole["accuracy"] < 1
    files = [folder / name / f"{row}.png" for row, name in enumerate(dataset.names)]
    assert recogniser.calls == [(files, False)]


def test_arrays_are_given_as_8_bit_crops(dataset, recogniser):
    scaled = Dataset(dataset.images / 255, dataset.names)
    summary = compare(scaled, "Gallery", shots=1, n_splits=1, recogniser=recogniser).summary()
    [(crops, cropped)] = recogniser.calls
    assert [row["method"] for row in summary] == ["gallery"]
    assert (cropped, crops[0].dtype, crops[0].max()) == (True, np.uint8, 255)


def test_two_faces_of_one_photo_are_not_both_its_main_face(tmp_path, faces, save, recogniser):
    for i, photo in enumerate(faces(1, 3, shape=(80, 64))[0]):
        save(tmp_path / f"{i}.png", photo)
    rows = ["0.png,Ada,9,30,29,30", "0.png,Bo,35,30,55,30", "1.png,Ada,9,30,29,30"]
    (tmp_path / "list.csv").write_text("\n".join(rows))
    compare(load_dataset(tmp_path / "list.csv"), "gallery", n_splits=1, recogniser=recogniser)
    assert [isinstance(photo, Path) for photo in recogniser.calls[0][0]] == [False, False, True]


@pytest.mark.parametrize(
    ("flags", "weights"), [("", None), ("--no-weights", False), ("--weights w", Path("w"))]
)
def test_the_command_chooses_its_weights(run, folder, recogniser, monkeypatch, flags, weights):
    asked = []
    monkeypatch.setattr(grid, "open_recogniser", lambda one: asked.append(one) or recogniser)
    result = run(f"evaluate {folder} --method gallery --splits 1 {flags}")
    assert (result.code, asked, result.out.count("gallery  photos")) == (0, [weights], 3)


def test_the_embedding_cannot_do_without_weights(dataset):
    with pytest.raises(InputError, match="need the pretrained weights"):
        compare(dataset, "uootf", features="embedding", weights=False)


@pytest.mark.parametrize("pretrained", [False, True])
def test_the_real_one_names_people_from_uncropped_photos(run, request, pretrained):
    for person in range(5):
        for photo in range(3):
            write_group(f"people/P{person}/{photo}.jpg", person, photo=photo)
    flags = f"--weights {request.getfixturevalue('weights')}" if pretrained else "--no-weights"
    result = run(f"evaluate people --method gallery --shots 1 --splits 2 --json {flags}")
    (row,) = json.loads(result.out)
    assert row["accuracy"] >= 0.9
