"""The page, walked in Chromium."""

from playwright.sync_api import expect

MARKUP = '../<img src=x onerror="alert(1)">/O\'Neil & Ōe?#'
TOKEN = "a-token-for-these-tests"


def choose(page, **files):
    page.locator("input[name=photos]").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )


def drop(page, *paths):
    """Drop real files, as from a file manager: a script cannot make up a folder."""
    expect(page.locator(".dropzone")).to_be_visible()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 5, "y": 300, "data": data})


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def go(page, screen):
    page.get_by_role("link", name=screen, exact=True).click()
    expect(page).to_have_title(f"{screen} · fewface")


def confirm(page, action):
    click(page.locator("dialog").last, action)


def type_name(page, name):
    expect(page.get_by_placeholder("Name")).to_be_focused()
    page.keyboard.insert_text(name)
    page.keyboard.press("Enter")


def expect_heading(page, text):
    expect(page.get_by_role("heading", name=text, exact=True)).to_be_visible()


def counts(gallery):
    return {person.name: person.photos for person in gallery.people()}


def test_enrol_identify_correct_and_remove(page, gallery, photos, tmp_path):
    for subject in (1, 2, 3):
        folder = tmp_path / "club" / f"Subject {subject}"
        folder.mkdir(parents=True)
        for photo in (1, 2):
            (folder / f"{photo}.tiff").write_bytes(photos(subject, photo, "TIFF"))
    (folder / "notes.txt").write_text("not a photo")
    (folder / ".DS_Store").write_text("litter")

    page.goto("/#identify")
    page.get_by_role("link", name="Enrol the first person").click()
    drop(page, tmp_path / "club")
    expect(page.locator(".review img")).to_have_count(6)
    click(page, "Enrol 7 photos")
    expect_heading(page, "6 photos added, 1 skipped")
    expect(page.locator(".doubts")).to_contain_text("Not a photo")
    assert counts(gallery) == {"Subject 1": 2, "Subject 2": 2, "Subject 3": 2}

    go(page, "Identify")
    choose(page, party=photos.scene((2, 2), (30, 1), kind="TIFF"))
    expect(page.locator(".box")).to_have_text(["Subject 2", "Unknown"])
    expect(page.get_by_alt_text("The photo")).to_have_js_property("naturalWidth", 360)
    expect(page.get_by_alt_text("Regions like Subject 2")).to_be_visible()

    click(page, "Unknown")
    page.get_by_role("button", name="This is them").first.click()
    click(page, "Undo")
    expect(page.get_by_text("No longer enrolled")).to_be_visible()
    assert gallery.info().photos == 6
    page.locator(".others button").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    assert gallery.info().photos == 7
    page.get_by_label("Name of someone else").fill(MARKUP)
    page.keyboard.press("Enter")
    confirm(page, "Move")
    expect(page.locator(".box")).to_have_text(["Subject 2", MARKUP])
    assert counts(gallery) == {MARKUP: 1, "Subject 1": 2, "Subject 2": 2, "Subject 3": 2}

    go(page, "People")
    page.get_by_title(MARKUP).click()
    click(page, "Remove person")
    confirm(page, "Cancel")
    assert MARKUP in counts(gallery)
    click(page, "Remove person")
    confirm(page, "Remove for good")
    expect(page.locator(".person")).to_have_count(3)
    go(page, "Identify")
    expect(page.locator(".box")).to_have_text(["Subject 2", "Unknown"])


def test_one_of_several_faces_is_clicked_and_a_blank_is_no_crop(page, gallery, photos):
    pair = photos.scene((20, 1), (21, 1))
    page.goto("/")
    choose(page, pair=pair, plain=photos.blank())
    type_name(page, "Subject 21")
    expect_heading(page, "0 photos added, 2 skipped")
    click(page, "Choose the face")
    click(page, "Face 2")
    expect_heading(page, "1 photo added, 1 skipped")
    assert gallery.photo(1).face == gallery.faces(pair)[1]
    click(page, "Use as a cropped face")
    expect(page.get_by_role("alert")).to_contain_text("No face can be made out")


def test_a_face_that_was_picked_by_size_can_be_swapped(page, gallery, photos, tmp_path):
    scene = photos.image((20, 1)).resize((400, 400)).crop((0, 0, 600, 400))
    scene.paste(photos.image((21, 1)), (400, 100))
    scene.save(tmp_path / "pair.png")
    page.goto("/")
    drop(page, tmp_path / "pair.png")
    type_name(page, "Subject 21")
    click(page, "Choose another face")
    click(page, "Face 2")
    expect(page.locator(".doubts li")).to_have_count(0)
    (photo_id,) = gallery.person("Subject 21").photo_ids
    assert gallery.photo(photo_id).face == gallery.faces(tmp_path / "pair.png")[1]


def test_paths_name_people(page):
    def names(*paths):
        return page.evaluate(
            """async (paths) => (await import("/static/js/files.js"))
                .byFolder(paths.map((path) => ({ path: path.split("/") })))
                .map(({ name, picks }) => [name, picks.length])""",
            paths,
        )

    page.goto("/docs")
    assert names("1.jpg", "2.jpg") == [["", 2]]
    assert names("A/1.jpg", "A/2.jpg") == [["A", 2]]
    assert names("A/1.jpg", "B/1.jpg") == [["A", 1], ["B", 1]]
    assert names("x/y/A/1.jpg", "x/y/A/old/2.jpg", "x/y/B/1.jpg") == [["A", 2], ["B", 1]]
    assert names("club/A/1.jpg", "club/logo.png") == [["A", 1], ["", 1]]


def test_the_camera_takes_a_photo_and_is_switched_off(page, gallery):
    page.goto("/")
    page.get_by_label("Kind of photo").select_option("Already cropped to a face")
    click(page, "Camera")
    click(page, "Take photo")
    track = page.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    click(page, "Use 1 photo")
    type_name(page, "Test card")
    expect_heading(page, "0 photos added, 1 skipped")
    assert track.evaluate("track => track.readyState") == "ended"


def test_people_are_found_and_changed_by_keyboard(enrolled, page, gallery):
    page.goto("/#people")
    page.get_by_label("Search by name").fill("T 4")
    expect(page.locator(".person")).to_have_count(1)
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect_heading(page, "Remove this photo?")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("The photo is removed.")).to_be_visible()

    page.get_by_label("Name", exact=True).fill("subject 5")
    page.keyboard.press("Enter")
    confirm(page, "Merge")
    expect(page.get_by_text("Nobody has that name.")).to_be_visible()
    assert counts(gallery)["Subject 5"] == 5


def test_pages_turn_and_show_changes_made_elsewhere(page, gallery, orl):
    for number, crop in enumerate(orl.reshape(400, 112, 92)[:50]):
        gallery.enrol(f"Photo {number:02}", crop, cropped=True)
    page.goto("/#people")
    click(page, "Next")
    expect(page.locator(".person strong")).to_have_text(["Photo 48", "Photo 49"])
    gallery.rename("Photo 49", "Renamed")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".person strong")).to_have_text(["Photo 48", "Renamed"])


def test_a_finding_is_fixed_and_the_rate_chosen_on_a_phone(enrolled, page, gallery, photos):
    def overflows():
        return page.evaluate("document.documentElement.scrollWidth > innerWidth")

    long_name = "W" * 200
    gallery.rename("Subject 1", long_name)
    gallery.enrol(long_name, photos(1, 1, "JPEG"))
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/#audit")
    finding = page.get_by_role("listitem").filter(has_text="Duplicate")
    click(finding, "Remove photo")
    assert not overflows()
    confirm(page, "Remove photo")
    expect(finding).to_have_count(0)
    assert counts(gallery)[long_name] == 3

    go(page, "Threshold")
    page.get_by_label("1 in 1,000").check()
    expect(page.get_by_text("Saved: 0.1%")).to_be_visible()
    assert gallery.info().false_accept == 0.001
    choose(page, passers=photos.scene((30, 1), (31, 1)))
    expect(page.get_by_text("2 faces kept")).to_be_visible()
    click(page, "Remove all")
    confirm(page, "Remove for good")
    expect(page.get_by_text("2 faces kept")).to_be_hidden()
    assert gallery.info().strangers == 0
    assert not overflows()

    go(page, "Identify")
    choose(page, first=photos(1, 2), second=photos.blank())
    expect(page.locator(".strip .names")).to_have_text([long_name, "No face"])
    assert not overflows()


def test_a_stopped_server_is_reported_and_the_photos_stay_ready(page, photos):
    page.goto("/")
    choose(page, first=photos(1, 1))
    page.route("**/api/enrol*", lambda route: route.abort())
    type_name(page, "Subject 1")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/api/enrol*")
    click(page, "Enrol 1 photo")
    expect_heading(page, "1 photo added")


def test_the_printed_link_unlocks_a_gallery_with_a_token(enrolled, page, start):
    guarded = start(token=TOKEN)
    page.goto(guarded.url)
    expect_heading(page, "This gallery needs its token")
    page.goto(guarded.link)
    go(page, "People")
    expect(page.locator(".person img")).to_have_count(6)
    assert TOKEN not in page.url
    assert not page.context.cookies()


def test_the_reference_shows_every_operation(page, api):
    paths = api.get(api.base_url.join("/openapi.json")).json()["paths"]
    page.goto("/docs")
    expect(page.locator(".method")).to_have_count(sum(map(len, paths.values())))
