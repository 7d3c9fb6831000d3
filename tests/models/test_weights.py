"""Fetching the weights, from a server on loopback that stands in for the publisher."""

import hashlib
import io
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from fewface import Gallery, fetch_weights
from fewface.errors import UnavailableError
from fewface.models import files
from fewface.models.registry import model_files
from fewface.models.weights import FOLDER_VARIABLE, choose_weights, weights_folder
from tests.gallery.helpers import save, tree, write

CONTENTS = {"finder.onnx": b"finder" * 50_000, "embedder.onnx": b"embedder" * 100}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Two empty sources, and an empty data folder."""
    served, requests = tmp_path / "served", []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_error(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{listening.server_port}"
        monkeypatch.setattr(files, "SOURCES", [f"{address}/{n}/{{name}}" for n in "ab"])
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "data folder"))
        yield SimpleNamespace(folder=served, requests=requests)
        listening.shutdown()


@pytest.fixture
def publisher(server, monkeypatch):
    """Small stand-in files, at the first source."""
    listed = []
    for name, contents in CONTENTS.items():
        save(server.folder / "a" / name, contents)
        listed.append(
            files.ModelFile("", name, len(contents), hashlib.sha256(contents).hexdigest())
        )
    monkeypatch.setattr("fewface.models.weights.model_files", lambda: listed)
    return server


@pytest.fixture
def at_a_terminal(run, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def typing(line, typed):
        with monkeypatch.context() as patch:
            patch.setattr(sys.stderr, "isatty", lambda: True, raising=False)
            return run(line, Terminal(typed))

    write("people/Ada/1.jpg", 0)
    return typing


def test_a_script_fetches_nothing_and_is_told_once_in_one_line(run, publisher):
    write("people/Ada/1.jpg", 0)
    first, second = (run("enrol club.db people", "y\n") for _ in range(2))
    assert (first.code, first.err.count("\n"), second.err) == (0, 1, "")
    assert "'fewface weights'" in first.err
    with pytest.raises(UnavailableError, match="is missing"):
        choose_weights(True)
    assert not publisher.requests
    assert not weights_folder().exists()


@pytest.mark.parametrize("command", ["enrol", "scan"])
def test_a_terminal_is_asked_once_and_enter_means_yes(at_a_terminal, server, weights, command):
    server.folder.mkdir()
    (server.folder / "a").symlink_to(weights)
    assert "[Y/n]" in at_a_terminal(f"{command} club.db people", "\n").err
    assert Gallery("club.db").info().weights == str(weights_folder())
    assert "[Y/n]" not in at_a_terminal(f"{command} other.db people", "").err
    assert len(server.requests) == len(list(model_files()))


@pytest.mark.parametrize(("typed", "requests"), [("n\n", 0), ("y\n", 2)])
def test_a_refusal_or_a_failed_download_goes_on_without(at_a_terminal, server, typed, requests):
    assert at_a_terminal("enrol club.db people", typed).code == 0
    assert (Gallery("club.db").info().photos, Gallery("club.db").info().weights) == (1, None)
    assert "[Y/n]" not in at_a_terminal("enrol club.db people", "").err
    assert len(server.requests) == requests


def test_a_download_that_fails_halfway_still_goes_on_without(at_a_terminal, publisher):
    (publisher.folder / "a/embedder.onnx").unlink()
    result = at_a_terminal("enrol club.db people", "y\n")
    assert (result.code, "Going on without" in result.err) == (0, True)


def test_the_command_installs_the_weights_once_and_says_how_to_upgrade(run, publisher):
    for _ in range(2):
        result = run("weights")
        assert result.code == 0
        assert f"fewface rebuild GALLERY --weights '{weights_folder()}'" in result.err
    assert len(publisher.requests) == 2
    assert tree(choose_weights(None)) == CONTENTS


def test_weights_fetched_elsewhere_are_not_installed(publisher, tmp_path):
    assert tree(choose_weights(fetch_weights(str(tmp_path / "twö")))) == CONTENTS
    assert choose_weights(None) is None


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.unlink(), "not found"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cut short"),
        (lambda path: path.write_text("<html>Sign in to the Wi-Fi</html>" * 99), "SHA-256"),
        (lambda path: path.write_bytes(path.read_bytes() + b"more"), "SHA-256"),
    ],
)
def test_a_bad_download_leaves_nothing_and_the_other_source_is_tried(publisher, spoil, reason):
    spoil(publisher.folder / "a/embedder.onnx")
    with pytest.raises(UnavailableError, match=rf"embedder\.onnx.*offline.*{reason}"):
        fetch_weights()
    assert (choose_weights(None), tree(weights_folder())) == (None, {})
    save(publisher.folder / "b/embedder.onnx", CONTENTS["embedder.onnx"])
    assert tree(fetch_weights()) == CONTENTS


def test_a_damaged_file_is_refused_and_fetched_again(publisher):
    (fetch_weights() / "embedder.onnx").write_bytes(b"damaged")
    with pytest.raises(UnavailableError, match=r"embedder\.onnx is cut short"):
        choose_weights(None)
    assert tree(fetch_weights()) == CONTENTS
    assert len(publisher.requests) == 3
