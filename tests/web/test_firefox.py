"""The whole job once, in Firefox, through its own Marionette."""

import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import ElementNotInteractableException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.web.scenes import STRANGER, counts, write_files

PATIENCE_SECONDS = 60
NOTE_FAULTS = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
"""


class Firefox:
    def __init__(self, driver):
        self.driver = driver
        ignored = StaleElementException, ElementNotInteractableException
        self.until = Wait(driver, PATIENCE_SECONDS, 0.05, ignored).until

    def find(self, selector, text=""):
        script = """const [selector, text] = arguments;
            return [...document.querySelectorAll(selector)].find((node) => node.textContent
                .includes(text) && node.checkVisibility({visibilityProperty: true}));"""
        return self.until(
            lambda driver: driver.execute_script(script, [selector, text]),
            message=f"no {selector} with {text!r}",
        )

    def click(self, selector, text=""):
        self.until(lambda _: self.find(selector, text).click() or True)

    def type(self, keys):
        self.driver.actions.sequence("key", "keyboard").send_keys(keys).perform()

    def choose(self, path):
        self.find(".dropzone")
        self.driver.find_element(By.NAME, "photos").send_keys(str(path))


@pytest.fixture
def firefox(firefox_program, server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    driver = Marionette(
        bin=firefox_program,
        port=port,
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
        # It looks up no name, so it can reach nothing but the server's address.
        prefs={"network.dns.disabled": True, "network.proxy.type": 0},
    )
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1280, height=900)
        driver.navigate(f"{server.url}/#enrol")
        driver.execute_script(NOTE_FAULTS, sandbox=None)
        yield Firefox(driver)
        assert driver.execute_script("return window.faults", sandbox=None) == []
    finally:
        driver.cleanup()


def test_enrol_scan_review_and_identify(firefox, gallery, folder, photos, tmp_path):
    write_files(tmp_path, {"ada.png": photos(1, 1), "new.png": photos(STRANGER, 5)})
    row = photos.scene((1, 4), (1, 5), (1, 6))
    write_files(folder, {"a.png": row, "b.png": photos(STRANGER, 1), "c.png": photos(STRANGER, 2)})
    firefox.choose(tmp_path / "ada.png")
    firefox.find(".plan input:focus")
    firefox.type("Ada" + Keys.ENTER)
    firefox.find("h2", "1 photo added")

    firefox.click("nav a", "Photos")
    firefox.click("button", "Scan “pictures”")
    firefox.find(".job", "3 new files")
    firefox.click(".photos .tile", "a.png")
    firefox.find(".scene img")
    firefox.find(".tag", "Ada?")
    firefox.click("dialog [aria-label=Close]")

    firefox.click("nav a", "Review")
    firefox.find("[data-face] img")
    firefox.type(Keys.ARROW_RIGHT + "y")
    firefox.find(".notice", "Confirmed 1 face as Ada.")
    firefox.type("i")
    firefox.find(".notice", "Ignored 1 face.")
    assert gallery.count_faces(state="ignored") == 1

    firefox.driver.set_window_rect(width=450, height=800)
    firefox.click("button", "Choose what to review")
    firefox.click("button", "Groups to name")
    firefox.click(".groups input")
    firefox.type("Guest" + Keys.ENTER)
    firefox.find(".notice", "Confirmed 2 faces as Guest.")
    assert counts(gallery) == {"Ada": 2, "Guest": 2}

    firefox.click("nav a", "Identify")
    firefox.choose(tmp_path / "new.png")
    firefox.find(".verdict h2", "Guest")
    assert firefox.driver.execute_script("return document.body.scrollWidth <= innerWidth")
