import shutil

import pytest

from fewface import Gallery
from tests.gallery.helpers import PEOPLE, enrol_people


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "built.db"
    with Gallery(path, weights=False) as gallery:
        enrol_people(gallery, range(PEOPLE))
    return path


@pytest.fixture
def path(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / "club.db"


@pytest.fixture
def club(built_once, path):
    """Ten generated people, P0 to P9, with three photos each: enough for the fit to be stored."""
    shutil.copy(built_once, path)
    return Gallery(path)
