"""What a user does in the page."""

import re

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def choose(page, files, field="photos"):
    page.locator(f"input[name={field}]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )


def drop(page, *paths):
    """Drop real files, as from a file manager: a script cannot make up a folder."""
    expect(page.locator(".dropzone")).to_be_visible()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 5, "y": 300, "data": data})


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def click(scope, name):
    button(scope, name).click()


def answer(page, name):
    """Click in the topmost dialog."""
    click(page.locator("dialog").last, name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_in(field, text):
    expect(field).to_be_focused()
    field.fill(text)
    field.press("Enter")


def go(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen, exact=True).click()
    expect(page).to_have_title(f"{screen} · fewface")


def look_again(page):
    """As when the user comes back from a terminal."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def expect_heading(page, text):
    expect(page.get_by_role("heading", name=text, exact=True)).to_be_visible()


def expect_words(scope, text):
    expect(scope.get_by_text(text)).to_be_visible()


def saved(page, act):
    with page.expect_download() as download:
        act()
    return download.value.path()


def clipped(page, selector):
    """The text of those elements that do not show all of it, or that leave the window."""
    return page.locator(selector).evaluate_all(
        """nodes => nodes.filter(node => node.scrollWidth > node.clientWidth + 1
            || node.getBoundingClientRect().right > document.documentElement.clientWidth)
            .map(node => node.textContent)"""
    )


class Held:
    """Keeps the page's requests to a route waiting, from the one after the first `skip`."""

    def __init__(self, page, route, skip=0):
        self._page, self._skip, self._held = page, skip, []
        self._pattern = re.compile(rf"/api/{route}\?")
        page.route(self._pattern, self._take)

    def _take(self, route):
        self._skip -= 1
        if self._skip < 0 and self._held is not None:
            self._held.append(route)
        else:
            route.continue_()

    def wait(self):
        for _ in range(3000):
            if self._held:
                return
            self._page.wait_for_timeout(10)
        raise AssertionError("The request was never made.")

    def release(self, *, fail=False):
        self.wait()
        held, self._held = self._held, None
        for route in held:
            route.abort() if fail else route.continue_()
