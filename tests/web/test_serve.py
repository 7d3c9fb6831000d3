import re
from pathlib import Path

import httpx
import pytest

from benchmarks.web import CLIENTS, lost, run_load, serving
from fewface import Gallery
from fewface.errors import GalleryError, InputError
from fewface.web import Server, create_app
from tests.web.scenes import STRANGER


def test_the_command_loses_nothing_while_clients_identify(enrolled, path, gallery, photos):
    newcomers = {f"Subject {subject}": [photos(subject, 1)] for subject in (9, 10)}
    with serving(path) as (client, _):
        assert client.base_url.host == "127.0.0.1"
        load = run_load(client, [photos(1, 4), photos(STRANGER, 1)], newcomers)
    assert len(load.identify) >= CLIENTS
    assert len(load.stored) == len(load.enrol)
    assert not lost(path, load)
    gallery.remove("Subject 9")
    assert len(lost(path, load)) == 1


def test_what_cannot_be_served_is_refused_at_the_start(server, gallery, tmp_path):
    with pytest.raises(InputError, match="Cannot listen"):
        Server(gallery, port=httpx.URL(server.url).port)
    with pytest.raises(GalleryError, match="no folder"):
        Server(Gallery(tmp_path / "mistyped" / "club.db"))
    with pytest.raises(InputError, match="No such file or folder"):
        Server(gallery, folders=[tmp_path / "mistyped"])
    (tmp_path / "notes.txt").write_text("not a gallery")
    with pytest.raises(GalleryError, match="not a fewface gallery"):
        Server(Gallery(tmp_path / "notes.txt"))


def test_the_manual_lists_exactly_the_operations(gallery):
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text(encoding="utf-8")
    paths = create_app(gallery).openapi()["paths"]
    assert set(re.findall(r"^\| `([A-Z]+) (/[^`?]+)", manual, re.MULTILINE)) == {
        (method.upper(), path) for path, methods in paths.items() for method in methods
    }
