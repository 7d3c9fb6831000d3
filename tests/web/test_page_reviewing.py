"""Scanning, browsing, reviewing and exporting, in Chromium."""

import threading
import zipfile

from playwright.sync_api import expect

from fewface.collection.looking import FileLooker
from tests.web.browsing import (
    Held,
    answer,
    button,
    click,
    clipped,
    expect_heading,
    expect_words,
    go,
    look_again,
    press,
    saved,
    type_in,
)
from tests.web.scenes import STRANGER, counts, encoded, write_files


def shown(page):
    return page.locator("[data-face]:visible").evaluate_all("all => all.map(t => +t.dataset.face)")


def states(gallery, ids):
    return [gallery.scanned_face(face).state for face in ids]


def narrow_to_day_2(page, event):
    click(page, "All folders")
    for name in (str(event), "day 2"):
        page.locator(".folders button", has_text=name).click()
    answer(page, "Use “day 2”")


def test_a_scan_outlives_a_reload_and_is_resumed(page, gallery, folder, photos, clip, monkeypatch):
    look, gate = FileLooker.__call__, threading.Event()

    def look_when_allowed(looker, file):
        assert file.file.endswith("1.png") or gate.wait(60)
        return look(looker, file)

    monkeypatch.setattr(FileLooker, "__call__", look_when_allowed)
    monkeypatch.setattr("fewface.recognition.photos.PHOTOS_PER_CORE", 1)
    monkeypatch.setattr("fewface.recognition.photos.thread_count", lambda: 1)
    write_files(folder, {f"party/{n}.png": photos(STRANGER, n) for n in (1, 2, 3)})
    write_files(folder, {"party/clip.mp4": clip, "private/9.png": photos(1, 1)})
    page.goto("/")
    click(page, "Choose a folder")
    answer(page, str(folder))
    answer(page, "party")
    answer(page, "Scan “party”")
    expect_words(page.locator("#job"), "1 of 4")
    page.reload()
    expect_words(page.locator("#job"), "1 of 4")
    click(page, "Stop")
    expect(button(page, "Stopping")).to_be_visible()
    gate.set()
    expect_words(page, "Stopped after 2 of 4.")
    click(page, "Resume")
    expect_words(page, "2 new files, 2 unchanged.")
    expect(page.locator(".photos small")).to_have_text(["1.png", "2.png", "3.png", "clip.mp4"])

    page.locator(".photos .tile").last.click()
    frames = len(gallery.face_pictures(gallery.scanned_faces(folder / "party/clip.mp4")[0].id))
    expect(page.locator(".frames img")).to_have_count(frames)
    assert frames > 1


def test_a_scan_that_a_restart_cut_off_is_reported(page):
    job = {"id": 1, "kind": "scan", "state": "running", "step": "Scanning", "done": 1, "total": 4}
    page.route("**/api/jobs?*", lambda route: route.fulfill(json=[job]))
    page.goto("/")
    expect_words(page.locator("#job"), "1 of 4")
    page.unroute_all()
    expect(page.locator(".toast")).to_contain_text("stopped in the middle")


def test_suggestions_are_answered_by_keyboard_without_waiting(scanned, page, gallery):
    page.goto("/#review")
    expect_heading(page, "Is this Subject 1?")
    tiles = page.locator("[data-face]:visible")
    expect(tiles).to_have_count(4)
    ids, held = shown(page), Held(page, "confirm")
    press(page, "ArrowRight", "y", "n", "i")
    assert shown(page) == ids[3:]
    held.release()
    expect_words(page, "Ignored 1 face.")
    assert states(gallery, ids) == ["confirmed", "unknown", "ignored", "suggested"]

    press(page, "z", "z")
    # The face that had the name in this photo is now a second claim to it, and comes last.
    expect(tiles).to_have_count(4)
    assert shown(page)[:3] == ids[1:]
    press(page, "a")
    expect_words(page, "4 chosen")
    press(page, "y")
    expect_words(page, "Confirmed 4 faces as Subject 1.")
    assert states(gallery, ids) == ["confirmed"] * 4

    expect(button(page, "Next: Subject 2")).to_be_focused()
    press(page, "Enter")
    expect_heading(page, "Is this Subject 2?")
    expect(tiles).to_be_focused()


def test_an_answer_that_fails_brings_its_faces_back(scanned, page, gallery):
    page.goto("/#review")
    tiles = page.locator("[data-face]:visible")
    tiles.nth(0).click()
    tiles.nth(2).click(modifiers=["Shift"])
    held = Held(page, "confirm")
    click(page, "Yes")
    expect(tiles).to_have_count(1)
    gallery.rename("Subject 1", "Ada")
    held.release()
    expect(page.locator(".answer-bar").get_by_role("alert")).to_contain_text("Nobody named")
    expect_heading(page, "Is this Ada?")
    expect(tiles).to_have_count(4)
    assert counts(gallery) == {"Ada": 3, "Subject 2": 3, "Subject 3": 3, "Subject 4": 3}


def test_a_group_is_named_or_merged_in_one_step_on_a_phone(scanned, phone, gallery):
    phone.goto("/#review")
    click(phone, "Choose what to review")
    phone.get_by_role("button", name="Groups to name").tap()
    guest = phone.locator(".groups > li", has_text="See all 3 faces")
    guest.get_by_label("Who is this?").fill("subject 4")
    expect_words(guest, "Adds to Subject 4")
    click(guest, "Name")
    expect_words(phone, "Confirmed 3 faces as Subject 4.")
    assert counts(gallery)["Subject 4"] == 6
    click(phone, "Undo")

    guest.get_by_role("button", name="See all").tap()
    phone.locator("[data-face]").last.tap()
    assert not clipped(phone, "html, .face-grid small")
    click(phone, "Ignore")
    expect_words(phone, "Ignored 1 face.")
    phone.get_by_label("Who is this?").fill("Guest")
    phone.keyboard.press("Enter")
    expect_heading(phone, "Groups to name")
    assert (counts(gallery)["Guest"], counts(gallery)["Subject 4"]) == (2, 3)


def test_photos_are_searched_zoomed_and_corrected(scanned, page, gallery):
    page.goto("/")
    files, search = page.locator(".photos small"), page.get_by_label("Who is in it?")
    search.fill("subject 1")
    search.press("Enter")
    expect(files).to_have_text(["pair.png", "row of 1.png", "trio.png"])
    type_in(search, "Subject 3")
    expect(files).to_have_text(["trio.png"])
    gallery.rename("Subject 3", "Cy")
    look_again(page)
    expect(page.locator(".photos .names").last).to_have_text("Subject 1, Cy, 1 unnamed")
    expect(page.locator(".chip")).to_have_text(["Subject 1"])

    page.locator(".photos .tile").first.click()
    expect(page.get_by_alt_text("The photo")).to_be_visible()
    width = page.locator(".scene").bounding_box()["width"]
    press(page, "+")
    assert page.locator(".scene").bounding_box()["width"] > 1.5 * width
    press(page, "ArrowDown", "n")
    expect(page.locator(".face-list strong")).to_have_text(["Subject 1", "Unknown"])
    expect_words(page, "Marked 1 face as not Subject 2.")
    press(page, "ArrowRight")
    expect_heading(page, "row of 1.png")
    press(page, "Escape")
    expect(page.locator(".photos .tile").nth(1)).to_be_focused()


def test_a_held_key_undoes_one_answer_in_a_photo(scanned, page, gallery):
    first, second, *_ = (face.id for face in gallery.scanned_faces())
    gallery.ignore(first)
    gallery.ignore(second)
    page.goto("/#photos")
    page.locator(".photos .tile").first.click()
    expect(page.get_by_alt_text("The photo")).to_be_visible()
    page.keyboard.down("z")
    expect_words(page, "Took back the answer on 1 face.")
    page.keyboard.down("z")
    expect(page.locator("dialog .waiting")).to_have_count(0)
    assert [face.id for face in gallery.scanned_faces(state="ignored")] == [first]


def test_a_person_leads_to_their_faces_and_a_folder_is_forgotten(scanned, page, gallery, event):
    page.goto("/#people")
    for _ in range(2):
        go(page, "People")
        page.locator(".person", has_text="Subject 2").click()
        answer(page, "Review their faces")
        expect_heading(page, "Is this Subject 2?")
        expect(page.locator("[data-face]")).to_have_text(["row of 2.png"])

    go(page, "Photos")
    narrow_to_day_2(page, event)
    click(page, "Forget folder")
    answer(page, "Forget")
    expect_words(page, "Forgot 4 files.")
    expect(page.locator(".photos li")).to_have_count(3)
    assert gallery.count_files() == 3


def test_a_missed_face_is_drawn_by_pointer_or_keys(enrolled, page, gallery, folder, photos):
    write_files(folder, {"far.png": encoded(photos.image((1, 4), (2, 4)).crop((0, 0, 600, 400)))})
    gallery.scan(folder, min_face=300)
    page.goto("/")
    page.locator(".photos .tile").click()
    expect_words(page, "No face was found.")
    click(page, "Add a face")
    scene = page.locator(".scene").bounding_box()
    scale = scene["width"] / 600
    page.mouse.move(scene["x"] + 220 * scale, scene["y"] + 60 * scale)
    page.mouse.down()
    page.mouse.move(scene["x"] + 300 * scale, scene["y"] + 155 * scale)
    page.mouse.up()
    expect_words(page, "The face is added.")
    expect(page.locator(".face-list strong")).to_have_text(["Subject 2"])

    click(page, "Add a face")
    press(page, "Escape")
    click(page, "Add a face")
    press(page, "ArrowRight", "Shift+ArrowDown", "Enter")
    expect(page.locator(".face-list li")).to_have_count(2)
    assert gallery.scanned_faces()[-1].box == (268, 160, 80, 88)


def test_a_long_list_is_drawn_a_page_at_a_time(enrolled, page, gallery, folder, photos):
    write_files(folder, {f"{n:03}.png": photos(1, 4) for n in range(70)})
    gallery.scan(folder)
    page.goto("/")
    expect(page.locator(".photos li")).to_have_count(48)
    page.get_by_label("Page").fill("2")
    press(page, "Enter")
    expect(page.locator(".photos small").first).to_have_text("048.png")
    go(page, "Review")
    expect(page.locator("[data-face]")).to_have_count(60)
    expect_words(page.locator(".pager"), "of 2")


def test_results_are_taken_away(scanned, page, event):
    page.goto("/#export")
    click(page, "Show attendance")
    expect_words(page, "3 present, 0 only suggested, 1 absent; 4 unknown faces.")
    assert "Subject 4,,absent" in saved(page, lambda: answer(page, "Save as CSV")).read_text()
    press(page, "Escape")

    narrow_to_day_2(page, event)
    page.get_by_label("Whom to cover").select_option("Only these people")
    page.get_by_label("Add a person").fill("subject 2")
    click(page, "Make blurred copies")
    expect(page.locator(".job")).to_contain_text("in 4 photos.")
    assert (
        "row of 2.png" in zipfile.ZipFile(saved(page, lambda: click(page, "Download"))).namelist()
    )
    click(page, "Check the copies")
    expect(page.get_by_alt_text("Contact sheet 1")).to_be_visible()
