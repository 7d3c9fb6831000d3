import os
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from fewface import Gallery
from fewface.models.weights import FOLDER_VARIABLE
from fewface.web import Server
from tests.web.browsing import PHONE
from tests.web.scenes import ENROLLED, NEWCOMER, Photos, event_files, write_files

# The first is Chromium without its windows, which takes half the time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
]
PATIENCE_SECONDS = 30


@pytest.fixture(autouse=True)
def _installed_weights(weights, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(weights))


@pytest.fixture
def publisher(_installed_weights, weights, tmp_path, monkeypatch):
    """No weights are installed. They are published on loopback, once this is called."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "installed"))
    (shelf := tmp_path / "published").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=shelf)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        source = f"http://127.0.0.1:{server.server_port}/{{name}}"
        monkeypatch.setattr("fewface.models.files.SOURCES", (source,))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield lambda: shutil.copytree(weights, shelf, dirs_exist_ok=True)
        server.shutdown()


@pytest.fixture(scope="session")
def photos():
    return Photos()


@pytest.fixture(scope="session")
def _enrolled_file(photos, weights, tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "enrolled.db"
    with Gallery(path, weights=weights) as gallery:
        for subject in range(1, ENROLLED + 1):
            gallery.enrol(f"Subject {subject}", [photos(subject, photo) for photo in (1, 2, 3)])
    return path


@pytest.fixture(scope="session")
def event(photos, tmp_path_factory):
    """A folder of photos, which no test may change."""
    return write_files(tmp_path_factory.mktemp("web") / "event", event_files(photos))


@pytest.fixture(scope="session")
def _scanned_file(_enrolled_file, event):
    path = shutil.copy(_enrolled_file, event.with_name("scanned.db"))
    Gallery(path).scan(event)
    return path


@pytest.fixture(scope="session")
def clip(photos, tmp_path_factory):
    """A second of Subject 2, as a file's bytes."""
    folder = tmp_path_factory.mktemp("clip")
    write_files(folder, {f"{n}.png": photos(2, 7 + n) for n in range(4)})
    command = [program("ffmpeg"), "-v", "error", "-r", "4", "-i", "%d.png", "-r", "12"]
    subprocess.run([*command, "-pix_fmt", "yuv420p", "clip.mp4"], cwd=folder, check=True)
    return (folder / "clip.mp4").read_bytes()


def program(*names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"needs {names[0]} on PATH")


@pytest.fixture(scope="session")
def firefox_program():
    return program("firefox-esr", "firefox")


@pytest.fixture
def folder(tmp_path):
    """The server may read it."""
    (tmp_path / "pictures").mkdir()
    return tmp_path / "pictures"


@pytest.fixture
def gallery(path):
    """A second way into the served file, as the command line would be."""
    return Gallery(path)


@pytest.fixture
def enrolled(_enrolled_file, path):
    shutil.copy(_enrolled_file, path)


@pytest.fixture
def scanned(_scanned_file, path):
    """The enrolled subjects, and the `event`."""
    shutil.copy(_scanned_file, path)


@contextmanager
def _running(server):
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()


@pytest.fixture
def start(path):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(_running(Server(Gallery(path), **options)))


@pytest.fixture
def server(start, folder):
    return start(folders=[folder])


@pytest.fixture
def api(server):
    # No certificates to load, which would take longer than most tests.
    options = {"timeout": PATIENCE_SECONDS, "trust_env": False, "verify": False}
    with httpx.Client(base_url=f"{server.url}/api", **options) as client:
        yield client


@pytest.fixture
def finish(api):
    """Waits for the job that a request started, and gives it as it ended."""

    def finish(started):
        job, deadline = started.raise_for_status().json(), time.monotonic() + PATIENCE_SECONDS
        while job["state"] in ("running", "stopping") and time.monotonic() < deadline:
            time.sleep(0.02)
            job = api.get(f"jobs/{job['id']}").json()
        return job

    return finish


@pytest.fixture(scope="module")
def browser(photos, tmp_path_factory):
    """Its camera sees the newcomer."""
    camera = tmp_path_factory.mktemp("camera") / "face.y4m"
    frame = photos.image((NEWCOMER, 1)).tobytes() + b"\x80" * (200 * 200 // 2)
    camera.write_bytes(b"YUV4MPEG2 W200 H200 F5:1 Ip C420jpeg\n" + 2 * (b"FRAME\n" + frame))
    flags = [*BROWSER_FLAGS, f"--use-file-for-fake-video-capture={camera}"]
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program(*BROWSERS), args=flags)


@pytest.fixture
def page(browser, server):
    with _tab(browser, server) as tab:
        yield tab


@pytest.fixture
def phone(browser, server):
    with _tab(browser, server, **PHONE) as tab:
        yield tab


@contextmanager
def _tab(browser, server, **options):
    """It fails its test on a script error, a broken policy or a call to another host."""
    faults = []

    def check_message(message):
        # The browser logs every 4xx answer, and tests ask for some.
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    with browser.new_context(base_url=server.url, reduced_motion="reduce", **options) as context:
        context.set_default_timeout(1000 * PATIENCE_SECONDS)
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", check_message)
        tab.on("request", check_request)
        yield tab
    assert not faults
