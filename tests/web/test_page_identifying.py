"""Identify and Compare, in Chromium."""

import csv
from itertools import combinations

from playwright.sync_api import expect

from tests.web.browsing import (
    Held,
    answer,
    button,
    choose,
    click,
    clipped,
    expect_heading,
    expect_words,
    go,
    look_again,
    saved,
)
from tests.web.scenes import NEWCOMER, STRANGER, counts

LONG_NAME = "Maria Wolfeschlegelsteinhausenbergerdorff"


def overlap(a, b):
    sides = ("x", "width"), ("y", "height")
    return all(min(a[p] + a[s], b[p] + b[s]) - max(a[p], b[p]) > 1 for p, s in sides)


def test_forty_photos_all_show_and_are_saved(enrolled, page, gallery, photos):
    gallery.rename("Subject 1", LONG_NAME)
    files = {f"a long name for a photo of the party {n}.png": photos(1, 4 + n) for n in range(3)}
    files |= {f"notes {n}": b"not a photo" for n in range(36)}
    page.goto("/#identify")
    choose(page, files)
    expect(page.locator(".strip li")).to_have_count(39)
    choose(page, {"=later.png": photos.scene((2, 4), (STRANGER, 1))})
    names = page.locator(".strip .names")
    expect(names).to_have_text(["Subject 2, 1 unknown", *[LONG_NAME] * 3, *["Not used"] * 36])
    assert not clipped(page, ".strip .names, .strip small")

    with saved(page, lambda: click(page, "Save as CSV")).open() as file:
        rows = [(row["file"], row["name"]) for row in csv.DictReader(file)]
    assert rows[:3] == [("'=later.png", "Subject 2"), ("'=later.png", ""), (min(files), LONG_NAME)]
    assert len(rows) == 41

    go(page, "People")
    gallery.remove(LONG_NAME)
    gallery.rename("Subject 2", "Bob")
    look_again(page)
    expect(page.locator(".person")).to_have_count(3)
    go(page, "Identify")
    assert LONG_NAME not in page.locator("main").inner_text()
    expect(names).to_have_text(["Bob, 1 unknown", *["Unknown"] * 3, *["Not used"] * 36])


def test_an_enrolment_asks_first_and_its_undo_stays_with_its_face(enrolled, page, gallery, photos):
    party = photos.scene((2, 4), (NEWCOMER, 1))
    page.goto("/#identify")
    choose(page, {"party.png": party})
    click(page, "Add this photo")
    expect_heading(page, "Enrol this face as Subject 2?")
    answer(page, "Cancel")
    expect(button(page, "Add this photo")).to_be_focused()
    assert gallery.info().photos == 12

    click(page.locator(".scene"), "Unknown")
    held = Held(page, "enrol")
    page.get_by_label("Name of someone else").fill("Ada")
    page.keyboard.press("Enter")
    held.wait()
    click(page.locator(".scene"), "Subject 2")
    held.release()
    expect(page.locator(".face-list strong")).to_have_text(["Subject 2", "Ada"])
    expect(page.locator(".verdict h2")).to_have_text("Subject 2")
    assert gallery.photo(gallery.person("Ada").photo_ids[0]).face == gallery.faces(party)[1]

    go(page, "People")
    gallery.rename("Ada", "Ada L")
    look_again(page)
    expect(page.locator(".toast")).to_contain_text("Enrolled as Ada L.")
    click(page.locator(".toast"), "Undo")
    expect_words(page, "That face is no longer enrolled.")
    assert counts(gallery) == {f"Subject {n}": 3 for n in (1, 2, 3, 4)}


def test_another_kind_of_photo_changes_the_one_on_screen(enrolled, page, photos):
    page.goto("/#identify")
    choose(page, {"crop.png": photos.scene((1, 4), (2, 4))})
    expect(page.locator(".box")).to_have_count(2)
    page.get_by_label("Kind of photo").select_option("Already cropped to a face")
    expect(page.locator(".box")).to_have_count(1)


def test_in_a_crowd_a_tap_stores_the_face_under_it(phone, gallery, photos):
    gallery.enrol(LONG_NAME, photos(1, 1))
    faces = gallery.faces(crowd := photos.crowd())
    assert len(faces) == 4
    phone.goto("/#identify")
    choose(phone, {"crowd.png": crowd})
    boxes = phone.locator(".box")
    expect(boxes).to_have_count(len(faces))
    phone.locator(".scene").scroll_into_view_if_needed()
    places = [box.bounding_box() for box in boxes.all()]
    tags = [tag.bounding_box() for tag in phone.locator(".tag:visible").all()]
    assert not any(overlap(tag, box) for tag in tags for box in places)
    assert not any(overlap(*pair) for pair in combinations(tags, 2))
    expect(phone.locator(".tag:visible", has_text=LONG_NAME)).to_have_count(1)
    assert not clipped(phone, "html, .tag:visible, .face-list strong")

    for number, box in enumerate(places):
        phone.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(boxes.nth(number)).to_have_attribute("aria-pressed", "true")
    phone.get_by_label("Name of someone else").fill("Last")
    click(phone, "Enrol")
    expect_words(phone, "Enrolled as Last.")
    assert gallery.photo(gallery.person("Last").photo_ids[0]).face == faces[-1]


def test_two_photos_are_compared_once_a_face_is_chosen(page, photos):
    page.goto("/#compare")
    choose(page, {"a.png": photos(1, 1)}, "First")
    choose(page, {"b.png": photos.scene((2, 1), (1, 2))}, "Second")
    expect_words(page, "choose which face to compare")
    second = page.locator(".sides > section").last
    click(second, "Face 1")
    expect_heading(page, "Not the same person")
    click(second, "Face 2")
    expect_heading(page, "The same person")
