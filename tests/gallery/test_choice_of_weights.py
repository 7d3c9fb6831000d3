"""A gallery keeps to the weights that made it."""

import os
import shutil

import pytest

from fewface import Gallery
from fewface.errors import InputError, UnavailableError
from fewface.models.registry import model_files
from tests.gallery.helpers import STRANGERS, crop, enrol_people, face, name_of, tree


@pytest.fixture
def home(weights, tmp_path):
    return shutil.copytree(weights, tmp_path / "weights", copy_function=os.symlink)


def test_a_gallery_keeps_to_its_weights_until_rebuilt(path, tmp_path, home):
    enrol_people(Gallery(path, weights=home), range(3), photos=1)

    def best(**options):
        return name_of(Gallery(path, **options), 1)

    assert (Gallery(path).info().weights, best()) == (str(home), "P1")
    assert name_of(Gallery(path), STRANGERS[0]) is None
    with pytest.raises(InputError, match="made with weights"):
        Gallery(path, weights=False).enrol("P3", face(3))

    moved = home.rename(tmp_path / "moved")
    with pytest.raises(UnavailableError, match="made with pretrained weights"):
        best()
    assert best(weights=moved) == "P1"
    Gallery(path).remove("P2")

    Gallery(path).rebuild(weights=False)
    assert Gallery(path).info().weights is None
    with pytest.raises(InputError, match="made without weights"):
        best(weights=moved)
    Gallery(path).rebuild(weights=moved)
    assert (Gallery(path).info().weights, best()) == (str(moved), "P1")


def test_a_new_gallery_takes_the_installed_weights(path, tmp_path, weights, monkeypatch):
    monkeypatch.setenv("FEWFACE_WEIGHTS", str(weights))
    for gallery, used in [(Gallery(path), True), (Gallery(tmp_path / "no", weights=False), False)]:
        gallery.create()
        assert (gallery.info().weights is not None) == used


@pytest.mark.parametrize("name", [file.name for file in model_files()])
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [(None, "is missing"), (lambda own: own[:-1], "cut short"), (lambda own: own[::-1], "SHA-256")],
)
def test_a_bad_model_file_is_named_and_the_gallery_untouched(club, path, home, name, spoil, fault):
    contents, before = (home / name).read_bytes(), tree(path.parent)
    (home / name).unlink()
    if spoil:
        (home / name).write_bytes(spoil(contents))
    new = Gallery(path.with_name("new.db"), weights=home)
    for call in (lambda: club.rebuild(weights=home), lambda: new.enrol("Ada", crop(0))):
        with pytest.raises(UnavailableError, match=f"{name}.*{fault}"):
            call()
    assert tree(path.parent) == before


def test_loading_the_models_prints_nothing(path, home, capfd):
    assert Gallery(path, weights=home).enrol("Ada", crop(0))[0].status == "added"
    assert capfd.readouterr() == ("", "")
