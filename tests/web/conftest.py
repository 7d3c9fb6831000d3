import io
import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from fewface import Gallery
from fewface.web import Server

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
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
ENROLLED = 6


class Photos:
    """ORL's subjects, counted from 1, as files' bytes."""

    def __init__(self, orl):
        self._orl = orl

    def image(self, *faces):
        """A scene with each (subject, photo) in it, left to right."""
        scene = Image.new("L", (40 + 160 * len(faces), 200), 50)
        for place, (subject, photo) in enumerate(faces):
            scene.paste(Image.fromarray(self._orl[subject - 1, photo - 1]), (54 + 160 * place, 44))
        return scene

    def scene(self, *faces, kind="PNG"):
        file = io.BytesIO()
        self.image(*faces).save(file, kind)
        return file.getvalue()

    def __call__(self, subject, photo, kind="PNG"):
        return self.scene((subject, photo), kind=kind)

    def blank(self):
        return self.scene()


@pytest.fixture(scope="session")
def photos(orl):
    return Photos(orl)


@pytest.fixture(scope="session")
def _enrolled_file(photos, tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "enrolled.db"
    with Gallery(path) as gallery:
        for subject in range(1, ENROLLED + 1):
            gallery.enrol(f"Subject {subject}", [photos(subject, photo) for photo in (1, 2, 3)])
    return path


@pytest.fixture
def path(tmp_path):
    """Where the served gallery is. Nothing is there unless a test asks for `enrolled`."""
    (tmp_path / "gallery").mkdir()
    return tmp_path / "gallery" / "club.db"


@pytest.fixture
def gallery(path):
    """A second way into the served file, as the command line would be."""
    return Gallery(path)


@pytest.fixture
def enrolled(_enrolled_file, path):
    """Subjects 1 to 6, with their photos 1 to 3."""
    shutil.copy(_enrolled_file, path)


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
def server(start):
    return start()


@pytest.fixture
def api(server):
    # No certificates to load, which would take longer than most tests.
    options = {"timeout": PATIENCE_SECONDS, "trust_env": False, "verify": False}
    with httpx.Client(base_url=f"{server.url}/api", **options) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("needs Chromium on PATH")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=BROWSER_FLAGS)


@pytest.fixture
def page(browser, server):
    """A tab that fails its test on a script error, a broken policy or a call to another host."""
    faults = []

    def check_message(message):
        # The browser logs every 4xx answer, and tests ask for some.
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    with browser.new_context(base_url=server.url) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("console", check_message)
        tab.on("request", check_request)
        yield tab
    assert not faults
