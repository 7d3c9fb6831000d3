"""Enrolling and changing people, in Chromium."""

from playwright.sync_api import expect

from fewface import Gallery
from tests.web.browsing import (
    Held,
    answer,
    button,
    choose,
    click,
    clipped,
    drop,
    expect_heading,
    expect_words,
    go,
    look_again,
    press,
    type_in,
)
from tests.web.scenes import NEWCOMER, OTHER_STRANGER, STRANGER, counts, write_files

MARKUP = '../<img src=x onerror="alert(1)">/O\'Neil & Ōe?#'
LONG_NAME = "Wolfeschlegelsteinhausenbergerdorff the Elder"
TOKEN = "a-token-for-these-tests"


def stored(gallery):
    photos = (gallery.photo(own) for person in gallery.people() for own in person.photo_ids)
    return {(photo.name, photo.file, photo.face.jpeg) for photo in photos}


def test_a_folder_is_enrolled_as_the_command_line_would(page, gallery, photos, tmp_path):
    files = {
        "club/train/Ada/1.png": photos.behind((STRANGER, 1), (1, 1)),
        "club/train/Ada/old/2.tiff": photos(1, 2, "TIFF"),
        "club/train/Ada/.DS_Store": b"litter",
        "club/train/Bob/1.png": photos(2, 1),
        "club/test/Bob/2.png": photos(2, 2),
        "README.txt": b"not a photo",
    }
    write_files(tmp_path, files)
    page.goto("/#enrol")
    drop(page, tmp_path / "club", tmp_path / "README.txt")
    expect_heading(page, "Check these 2 names")
    click(page, "Enrol 4 photos")
    expect_heading(page, "4 photos added")
    expect_words(page, "Took face 2 of 2")

    by_command = Gallery(tmp_path / "other.db")
    by_command.enrol_folder(tmp_path / "club")
    assert stored(gallery) == stored(by_command)
    assert counts(gallery) == {"Ada": 2, "Bob": 2}

    click(page, "Choose another face")
    answer(page, "Face 1")
    expect(page.locator(".doubts li")).to_have_count(0)
    assert ("Ada", "1.png", gallery.faces(files["club/train/Ada/1.png"])[0].jpeg) in stored(gallery)
    assert counts(gallery) == {"Ada": 2, "Bob": 2}


def test_the_report_follows_renames_and_removals(enrolled, page, gallery, photos):
    page.goto("/#enrol")
    pair = photos.scene((STRANGER, 1), (OTHER_STRANGER, 1))
    files = {"new": photos(1, 4), "twice": photos(1, 1), "pair": pair, "cut": pair[:300]}
    choose(page, files)
    page.get_by_placeholder("Name").fill("subject 1")
    expect_words(page, "Adds to Subject 1, who has 3 photos")
    press(page, "Enter")
    expect_heading(page, "1 photo added, 1 already enrolled, 2 skipped")
    rows = page.locator(".doubts li")
    expect(rows.filter(has_text="twice")).to_contain_text("enrolled already")
    expect(rows.filter(has_text="cut")).to_contain_text("Copy it again")

    gallery.remove("Subject 2")
    gallery.rename("Subject 1", MARKUP)
    look_again(page)
    expect(rows.locator("strong")).to_have_text([MARKUP] * 3)
    click(page, "Choose the face")
    answer(page, "Face 2")
    expect_heading(page, "2 photos added, 1 already enrolled, 1 skipped")
    assert counts(gallery) == {MARKUP: 5, "Subject 3": 3, "Subject 4": 3}

    gallery.remove(MARKUP)
    look_again(page)
    expect(page.locator(".report")).to_be_hidden()


def test_a_batch_goes_on_after_a_stop_and_after_a_failure(page, gallery, photos, tmp_path):
    people = {f"{s}/{p}.png": photos(s, p) for s in (1, 2, 3) for p in range(1, 10)}
    page.goto("/#enrol")
    drop(page, write_files(tmp_path / "club", people))
    held = Held(page, "enrol/many")
    click(page, "Enrol 27 photos")
    held.wait()
    click(page, "Stop")
    held.release()
    expect_words(page, "19 photos are left.")

    held = Held(page, "enrol/many", skip=1)
    click(page, "Continue")
    held.release(fail=True)
    expect_words(page, "18 photos are left.")
    look_again(page)
    expect(page.locator(".report").get_by_role("alert")).to_contain_text("It answers again")
    click(page, "Continue")
    expect_heading(page, "27 photos added")
    expect(page.locator(".captioned li")).to_have_count(27)
    assert counts(gallery) == {"1": 9, "2": 9, "3": 9}


def test_a_first_run_on_a_phone(publisher, phone, gallery, photos):
    def is_uncovered(name):
        bar = phone.get_by_role("navigation").bounding_box()
        box = button(phone, name).bounding_box()
        return box["y"] + box["height"] <= bar["y"]

    phone.goto("/")
    assert is_uncovered("Scan “pictures”")
    go(phone, "Enrol")
    assert is_uncovered("Choose photos")
    click(phone, "Camera")
    click(phone, "Take photo")
    track = phone.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    click(phone, "Use 1 photo")
    type_in(phone.get_by_placeholder("Name"), LONG_NAME)
    assert track.evaluate("track => track.readyState") == "ended"

    answer(phone, "Download 11 MB")
    expect(phone.locator("dialog").get_by_role("alert")).to_contain_text("Could not download")
    assert not gallery.exists()
    publisher()
    answer(phone, "Download 11 MB")
    expect_heading(phone, "1 photo added")
    assert gallery.info().weights
    assert gallery.identify(photos(NEWCOMER, 2))[0].name == LONG_NAME

    go(phone, "People")
    expect(phone.locator(".person strong")).to_have_text(LONG_NAME)
    assert not clipped(phone, "html, .person strong")


def test_unusable_names_wait_to_be_mended(publisher, page, gallery, photos, tmp_path):
    page.goto("/#enrol")
    drop(page, write_files(tmp_path / "club", dict.fromkeys(["A/B/1.png", "A/C/1.png"], b"")))
    expect_words(page, "could be the person")
    click(page, "Cancel")
    expect(button(page, "Choose photos")).to_be_focused()

    choose(page, {f"{name}.png": photos(n, 1) for n, name in enumerate(["Ada", "Bob", "Cy"], 1)})
    click(page, "Different people? Name each by its file")
    page.get_by_label("Name for Bob.png").fill("")
    page.get_by_label("Name for Cy.png").fill("y" * 201)
    expect_words(page, "A name may have 200 characters")
    click(page, "Enrol 3 photos")
    answer(page, "Go on without")
    expect_heading(page, "1 photo added")
    page.get_by_label("Name for Bob.png").fill("Bo")
    page.get_by_label("Name for Cy.png").fill("Cy")
    click(page, "Enrol 2 photos")
    expect_heading(page, "2 photos added")
    assert counts(gallery) == {"Ada": 1, "Bo": 1, "Cy": 1}
    assert gallery.info().weights is None


def test_people_are_changed_with_their_faces_in_view(enrolled, page, gallery):
    photo = gallery.person("Subject 4").photo_ids[0]
    page.goto("/#people")
    page.get_by_label("Search by name").fill("T 4")
    expect(page.locator(".person")).to_have_count(1)
    press(page, "Tab", "Enter")
    click(page, f"Move photo {photo}")
    type_in(page.locator("dialog").last.get_by_label("Name"), "Ada")
    answer(page, "Move")
    expect_words(page, "The photo is moved to Ada.")

    click(page, "Merge with someone")
    type_in(page.locator("dialog").last.get_by_label("Name"), "subject 3")
    expect(page.locator(".both img")).to_have_count(2 + 3)
    answer(page, "Merge")
    expect_heading(page, "Subject 3")
    assert counts(gallery) == {"Ada": 1, "Subject 1": 3, "Subject 2": 3, "Subject 3": 5}

    held = Held(page, "person")
    page.get_by_label("Your ID for them").fill("S-3")
    press(page, "Enter")
    held.wait()
    press(page, "Escape")
    expect(page.locator("dialog")).to_have_count(0)
    held.release()
    expect(page.locator(".toast").last).to_have_text("Saved as Subject 3 (S-3).")

    page.get_by_label("Search by name").fill("ada")
    page.locator(".person", has_text="Ada").click()
    click(page, f"Remove photo {photo}")
    expect_heading(page, "Remove Ada?")
    expect_words(page, "This is their last photo.")
    answer(page, "Remove for good")
    expect_words(page, "Ada is removed.")
    expect_heading(page, "Nobody has that name")


def test_findings_the_rate_and_strangers_on_a_phone(enrolled, phone, gallery, photos):
    gallery.enrol("Subject 1", photos(1, 1, "JPEG"))
    gallery.enrol("Subject 2", photos(2, 1, "JPEG"))
    phone.goto("/#audit")
    findings = phone.get_by_role("listitem").filter(has_text="Duplicate")
    click(findings.filter(has_text="Subject 1"), "It is fine")
    expect(findings).to_have_count(1)
    click(findings, "Remove photo")
    answer(phone, "Remove photo")
    expect_heading(phone, "Nothing looks wrong")
    assert counts(gallery) == {"Subject 1": 4, "Subject 2": 3, "Subject 3": 3, "Subject 4": 3}

    click(phone, "More")
    go(phone, "Threshold")
    phone.route("**/api/gallery?*", lambda r: r.abort() if r.request.post_data else r.continue_())
    phone.get_by_label("1 in 1,000").click()
    expect(phone.locator("main").get_by_role("alert")).to_be_visible()
    expect(phone.get_by_label("1 in 100 ")).to_be_checked()
    phone.unroute_all()
    phone.get_by_label("1 in 1,000").click()
    expect_words(phone, "Saved: 0.1%")
    assert gallery.info().false_accept == 0.001

    choose(phone, {"passers": photos.scene((STRANGER, 1), (OTHER_STRANGER, 1))})
    expect(phone.locator(".strangers li")).to_have_count(2)
    click(phone, f"Remove photo {gallery.strangers()[0]}")
    answer(phone, "Remove photo")
    expect_words(phone, "1 face kept")
    assert not clipped(phone, "html")


def test_a_server_that_hangs_or_stops_is_reported_until_it_answers(page):
    page.clock.install()
    page.goto("/")
    expect_heading(page, "Find out who is in your photos")
    trouble, held = page.locator("#trouble"), Held(page, "jobs")
    look_again(page)
    held.wait()
    page.clock.fast_forward(5000)
    expect(trouble).to_contain_text("slow to answer")
    page.route("**/api/jobs?*", lambda route: route.abort())
    held.release(fail=True)
    expect(trouble).to_contain_text("does not answer")
    page.unroute_all()
    page.clock.fast_forward(5000)
    expect(trouble).to_be_empty()


def test_the_printed_link_unlocks_a_gallery_with_a_token(enrolled, page, start):
    guarded = start(token=TOKEN)
    page.goto(guarded.url)
    expect_heading(page, "This gallery needs its token")
    page.goto(guarded.link)
    go(page, "People")
    expect(page.locator(".person img")).to_have_count(4)
    assert TOKEN not in page.url
    assert not page.context.cookies()


def test_the_reference_shows_every_operation(page, api):
    paths = api.get(api.base_url.join("/openapi.json")).json()["paths"]
    page.goto("/docs")
    expect(page.locator(".method")).to_have_count(sum(map(len, paths.values())))
    assert "undefined" not in page.locator("main").inner_text()
