import bz2
import hashlib
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from fewface.cli.app import app
from fewface.errors import UnavailableError
from fewface.models import weights as module
from fewface.models.weights import (
    ALIGNER,
    FOLDER_VARIABLE,
    RESNET,
    fetch_weights,
    import_dlib,
    installed_weights,
    load_weights,
    weights_folder,
)

CONTENTS = {ALIGNER: b"aligner" * 50_000, RESNET: b"resnet" * 100}


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Stand-in weights on a loopback server, and an empty data folder."""
    served, requests = tmp_path / "served", []
    served.mkdir()
    for name, content in CONTENTS.items():
        (served / f"{name}.bz2").write_bytes(bz2.compress(content))
        monkeypatch.setitem(module.SHA256, name, hashlib.sha256(content).hexdigest())
        monkeypatch.setitem(module.SIZES, name, len(content))

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(module, "PUBLISHER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(module, "find_spec", lambda name: True)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "data folder"))
        yield SimpleNamespace(folder=served, requests=requests)
        server.shutdown()


def test_nothing_is_fetched_unasked(publisher):
    assert installed_weights() is None
    with pytest.raises(UnavailableError, match=r"is missing.*`fewface weights`"):
        load_weights()
    assert not publisher.requests
    assert not weights_folder().exists()


def test_the_command_installs_the_weights_once(publisher):
    for _ in range(2):
        result = CliRunner().invoke(app, ["weights"])
        assert result.exit_code == 0, result.output
    assert len(publisher.requests) == 2
    folder = installed_weights().folder
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == CONTENTS


def test_the_fingerprint_does_not_depend_on_the_folder(publisher, tmp_path):
    first, second = (load_weights(fetch_weights(tmp_path / name)) for name in ("one", "twö"))
    assert first.fingerprint == second.fingerprint
    assert first.folder != second.folder
    assert installed_weights() is None


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.unlink(), "Could not fetch.*404"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "Could not fetch"),
        (lambda path: path.write_text("<html>Sign in to the Wi-Fi</html>"), "Could not fetch"),
        (lambda path: path.write_bytes(bz2.compress(b"other" * 200_000)), "SHA-256"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(publisher, spoil, reason):
    spoil(publisher.folder / f"{RESNET}.bz2")
    with pytest.raises(UnavailableError, match=reason):
        fetch_weights()
    assert [path.name for path in weights_folder().iterdir()] == [ALIGNER]
    assert installed_weights() is None


def test_a_damaged_file_is_refused_and_fetched_again(publisher):
    (fetch_weights() / RESNET).write_bytes(b"damaged")
    with pytest.raises(UnavailableError, match=r"SHA-256 differs.*fewface weights"):
        installed_weights()
    assert load_weights(fetch_weights()) == installed_weights()


def test_missing_dlib_says_what_to_install(publisher, monkeypatch):
    fetch_weights()
    monkeypatch.setattr(module, "find_spec", lambda name: None)
    monkeypatch.setitem(sys.modules, "dlib", None)
    assert installed_weights() is None
    for use in (load_weights, import_dlib):
        with pytest.raises(UnavailableError, match=r"\[pretrained\]"):
            use()


def test_the_stated_sizes_are_those_of_the_real_files(weights):
    assert {name: (weights.folder / name).stat().st_size for name in CONTENTS} == module.SIZES
