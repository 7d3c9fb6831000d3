import base64
import io
import json
import tempfile
from unittest.mock import Mock

import numpy as np
import pillow_heif
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from fewface.names import clean_name
from tests.web.scenes import NEWCOMER, OTHER_STRANGER, STRANGER

NAMES = st.text(st.characters(exclude_categories=["Cc", "Cs"]), min_size=1, max_size=40)


def picture(data_url):
    return Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))


def enrol(api, name, photo, **query):
    answer = api.post("enrol", params={"name": name, **query}, content=photo)
    return answer.raise_for_status().json()


def test_a_missing_gallery_reads_as_empty_until_the_first_enrolment(api, path, photos):
    assert api.get("gallery").json()["people"] == 0
    assert api.get("people").json() == {"total": 0, "people": []}
    assert api.post("identify", content=photos(1, 1)).status_code == 409
    assert len(api.post("faces", content=photos(1, 1)).json()["boxes"]) == 1
    assert not path.exists()

    assert enrol(api, "Subject 1", photos(1, 1))["status"] == "added"
    assert enrol(api, "subject 1", photos(1, 1))["status"] == "already"
    assert api.get("gallery").json()["photos"] == 1


def test_identify_answers_as_the_library_does(enrolled, api, gallery, photos):
    photo = photos.scene((2, 6), (STRANGER, 1), (4, 7))
    expected = [match.as_dict() for match in gallery.identify(photo, false_accept=0.002)]
    query = {"false_accept": 0.002}
    assert [face["name"] for face in expected] == ["Subject 2", None, "Subject 4"]
    assert api.post("identify", params=query, content=photo).json() == expected
    assert api.post("identify", params=query, files={"photo": photo}).json() == expected


def test_explain_shows_each_candidate_by_a_photo_of_theirs(enrolled, api, gallery, photos):
    (face,) = api.post("explain", content=photos(2, 2)).json()["faces"]
    best, second, *rest = face["candidates"]
    assert best["photo_id"] == gallery.person("Subject 2").photo_ids[1]
    assert all(gallery.owner(other["photo_id"]) == other["name"] for other in [second, *rest])
    assert picture(best["regions"]).size == picture(face["portrait"]).size
    assert best["regions"] != second["regions"]
    served = Image.open(io.BytesIO(api.get(f"photos/{best['photo_id']}").content))
    stored = gallery.photo(best["photo_id"]).face.portrait
    assert np.abs(np.asarray(served, float) - stored).mean() < 2


def test_heic_and_sideways_photos_come_back_upright(api, photos):
    upright, heic, sideways = photos.image((1, 1), (2, 1)), io.BytesIO(), io.BytesIO()
    pillow_heif.from_pillow(upright.convert("RGB")).save(heic)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(sideways, "JPEG", exif=exif)
    for file in (heic, sideways):
        found = api.post("faces", content=file.getvalue()).json()
        shown = np.asarray(picture(found["picture"]).convert("L"), float)
        assert np.abs(shown - np.asarray(upright)).mean() < 4
        assert len(found["boxes"]) == 2


def test_each_skipped_photo_has_a_cause_and_no_flag(enrolled, api, gallery, photos):
    pair = photos.scene((STRANGER, 1), (NEWCOMER, 1))
    for photo, cause in [
        (pair, "several-faces"),
        (photos.blank(), "no-face"),
        (photos(1, 1), "enrolled-as-other"),
        (b"notes", None),
    ]:
        outcome = enrol(api, "Newcomer", photo)
        assert (outcome["status"], outcome["cause"]) == ("skipped", cause)
        assert "--" not in outcome["reason"]
    chosen = enrol(api, "Newcomer", pair, face=2)["photo_id"]
    assert gallery.photo(chosen).face == gallery.faces(pair)[1]


@pytest.mark.parametrize("min_face", [20, 60])
def test_a_smaller_face_is_suggested_only_if_one_can_be_sought(enrolled, api, photos, min_face):
    answer = api.post("identify", params={"min_face": min_face}, files={"photo": photos.blank()})
    detail = answer.json()["detail"]
    assert ("cropped" in detail, "min_face" in detail) == (True, min_face > 20)


def test_people_are_searched_paged_and_changed(enrolled, api, gallery):
    page = api.get("people", params={"search": "SUBJ", "offset": 2, "limit": 1}).json()
    assert (page["total"], [person["name"] for person in page["people"]]) == (4, ["Subject 3"])

    first = {"name": "Subject 1"}
    assert api.patch("person", params=first, json={"name": "Subject 2"}).json()["cause"] == (
        "name-taken"
    )
    merged = api.patch("person", params=first, json={"name": "Subject 2", "merge": True}).json()
    moved, removed, *kept = merged["photo_ids"]
    api.patch(f"photos/{moved}", json=first).raise_for_status()
    api.delete(f"photos/{removed}").raise_for_status()
    api.delete("person", params={"name": "Subject 3"}).raise_for_status()
    assert gallery.person("Subject 1").photo_ids == (moved,)
    assert list(gallery.person("Subject 2").photo_ids) == kept
    assert api.get(f"photos/{removed}").status_code == 404
    assert api.get("person", params={"name": "Subject 3"}).status_code == 404


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=10)
@given(name=NAMES.filter(str.split))
@example(name="../a/b?c=d&e#f+%2F")
@example(name="..")
@example(name='<b>"O\'Neil"</b> --cropped')
def test_any_name_survives_the_round_trip(enrolled, api, name):
    api.patch("person", params={"name": "Subject 1"}, json={"name": name}).raise_for_status()
    assert api.get("person", params={"name": name}).json()["name"] == clean_name(name)
    clash = api.patch("person", params={"name": "Subject 2"}, json={"name": name})
    assert clash.json()["cause"] == "name-taken"
    api.patch("person", params={"name": name}, json={"name": "Subject 1"}).raise_for_status()


def test_a_refused_rename_changes_nothing_else(enrolled, api, gallery):
    gallery.update_person("Subject 1", metadata={"class": 5})
    gallery.update_person("Subject 3", person_id="7")
    before = gallery.people()
    for change in (
        {"name": "Subject 2", "metadata": {}},
        {"name": "Subject 3", "merge": True, "person_id": "9"},
    ):
        assert api.patch("person?name=Subject 1", json=change).status_code == 422
        assert gallery.people() == before


def test_changes_made_elsewhere_show_at_once(enrolled, api, gallery, photos):
    def name():
        return api.post("identify", content=photos(NEWCOMER, 2)).json()[0]["name"]

    assert name() is None
    gallery.enrol("Newcomer", photos(NEWCOMER, 1))
    assert name() == "Newcomer"
    gallery.remove("Newcomer")
    assert name() is None


def test_a_finding_is_fixed_by_sending_it_back(enrolled, api, gallery, photos):
    copy = enrol(api, "Subject 1", photos(1, 1, "JPEG"))["photo_id"]
    findings = api.get("audit").json()["findings"]
    (duplicate,) = [finding for finding in findings if finding["kind"] == "duplicate"]
    assert api.post("audit/fix", json=duplicate | {"photo_ids": []}).status_code == 422
    api.post("audit/fix", json=duplicate).raise_for_status()
    assert copy not in gallery.person("Subject 1").photo_ids


def test_the_rate_is_stored_and_listed_with_its_cost(enrolled, api, gallery, photos):
    api.patch("gallery", json={"false_accept": 0.03}).raise_for_status()
    api.post(
        "strangers", content=photos.scene((STRANGER, 1), (OTHER_STRANGER, 1))
    ).raise_for_status()
    assert (gallery.info().false_accept, gallery.info().strangers) == (0.03, 2)
    missed = {row["false_accept"]: row["missed"] for row in api.get("tradeoffs").json()}
    assert missed[0.1] <= missed[0.03] <= missed[0.001]
    assert [gallery.owner(photo) for photo in api.get("strangers").json()] == [None, None]
    api.delete("strangers").raise_for_status()
    assert gallery.info().strangers == 0


def test_bad_requests_name_their_cause_and_change_nothing(enrolled, api, path, photos):
    before, photo = path.read_bytes(), photos(1, 4)
    as_json = {"Content-Type": "application/json"}
    for answer, cause in [
        (api.post("identify"), "empty"),
        (api.post("identify", content=photo[:200]), "Damaged"),
        (api.post("identify?false-accept=0.1", content=photo), "false-accept"),
        (api.post("identify?false_accept=nan", content=photo), "false-accept rate"),
        (api.post("identify", files={"photo": photo}, data={"cropped": "true"}), "query"),
        (api.post("enrol", content=photo), "name"),
        (api.post("enrol?name=%20", content=photo), "empty"),
        (api.patch("gallery", json={"false_accept": 2}), "false-accept rate"),
        (api.patch("photos/1", content=b'{"name": "\\ud800"}', headers=as_json), "name"),
        (api.patch("photos/1", content=b"{", headers=as_json), "JSON"),
        (api.get("people?limit=0"), "limit"),
        (api.patch("photos/1", content=b'{"name": "Ada"}'), "Content-Type: application/json"),
        (api.get("attendance?paths=/party"), "paths"),
        (api.get("attendance.csv?by-day=true"), "by-day"),
    ]:
        assert answer.status_code == 422
        assert cause in answer.json()["detail"]
    assert api.get(f"photos/{10**30}").status_code == 404
    assert path.read_bytes() == before


@pytest.mark.parametrize("route", ["identify", "explain"])
def test_a_probe_reaches_no_file(enrolled, api, path, photos, monkeypatch, route):
    def refuse(*_, **__):
        raise AssertionError("an upload was spooled to disk")

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    before, large = path.read_bytes(), photos(1, 4) + bytes(3 * 2**20)
    for answer in (api.post(route, content=large), api.post(route, files={"photo": large})):
        assert answer.status_code == 200
        assert answer.headers["Cache-Control"] == "no-store"
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_a_name_that_looks_like_a_flag_changes_no_cause(enrolled, api, photos):
    added = api.post("enrol", params={"name": "--face --merge"}, content=photos(NEWCOMER, 1)).json()
    refused = api.patch("person", params={"name": added["name"]}, json={"name": "--cropped\x1b"})
    assert (refused.status_code, refused.json()["cause"]) == (422, None)


def test_running_out_of_memory_is_too_large(enrolled, api, photos, monkeypatch):
    monkeypatch.setattr("fewface.Gallery.identify", Mock(side_effect=MemoryError))
    answer = api.post("identify", content=photos(1, 4))
    assert answer.status_code == 413
    assert "free memory" in answer.json()["detail"]


def test_a_finding_that_is_dismissed_stays_away(enrolled, api, gallery, photos):
    enrol(api, "Subject 1", photos(1, 1, "JPEG"))
    (finding,) = [own for own in api.get("audit").json()["findings"] if own["kind"] == "duplicate"]
    api.post("audit/dismiss", json=finding).raise_for_status()
    assert finding not in api.get("audit").json()["findings"]
    assert gallery.person("Subject 1").photos == 4


def test_namesakes_are_kept_apart_by_their_ids(api, photos):
    enrol(api, "Anna", photos(1, 1), person_id="aB3", metadata=json.dumps({"class": 4}))
    enrol(api, "Anna", photos(2, 1), person_id="Ab3")
    (face,) = api.post("explain", content=photos(1, 5)).json()["faces"]
    assert (face["name"], face["person_id"], face["metadata"]) == ("Anna", "aB3", {"class": 4})
    assert api.get("name", params={"name": "anna"}).status_code == 422

    change = {"person_id": "7", "metadata": {"class": 5}}
    assert api.patch("person?name=Ab3", json=change | {"name": " "}).status_code == 422
    changed = api.patch("person?name=Ab3", json=change).json()
    assert changed == changed | change | {"name": "Anna"} == api.get("name?name=7").json()["person"]
    stale = api.post("enrol?name=Ab3&existing=true", content=photos(2, 2))
    assert (stale.status_code, api.get("people").json()["total"]) == (404, 2)


def test_two_photos_are_compared_with_no_gallery(api, path, photos):
    def compare(a, b, **query):
        return api.post("verify", params=query, files={"a": a, "b": b}).json()

    pair = photos.scene((2, 1), (1, 2))
    assert compare(photos(1, 1), pair)["cause"] == "several-faces"
    assert compare(photos(1, 1), pair, other_face=1)["same"] is False
    assert compare(photos(1, 1), pair, other_face=2)["same"] is True
    assert api.post("verify", content=pair).status_code == 422
    assert not path.exists()


def test_a_photo_is_compared_with_one_person(enrolled, api, photos):
    answers = (api.post(f"verify?name=Subject+{n}", content=photos(2, 6)) for n in (1, 2))
    assert [answer.json()["same"] for answer in answers] == [False, True]


def test_a_video_is_identified_track_by_track(enrolled, api, clip):
    tracks = api.post("identify", content=clip).json()
    assert {track["name"] for track in tracks} == {"Subject 2"}
    assert all(0 <= own["start"] <= own["time"] <= own["end"] <= 1.1 for own in tracks)
    assert api.post("explain", content=clip).json()["is_video"]


def test_several_photos_need_a_name_each(api, path, photos):
    files = [("photos", photos(1, 1)), ("photos", photos(1, 2))]
    for names in ("", "[", '[{"name": "Ada"}]', '[{"name": "Ada"}, {"name": ""}]'):
        assert api.post("enrol/many", files=files, data={"names": names}).status_code == 422
    assert not path.exists()


def test_a_gallery_without_weights_takes_them_when_asked(publisher, api, finish, photos):
    assert api.get("gallery").json()["offer_weights"]
    enrol(api, "Subject 1", photos(1, 1))
    assert finish(api.post("weights"))["state"] == "failed"
    assert not api.get("gallery").json()["weights"]
    publisher()
    assert finish(api.post("weights"))["state"] == "done"
    assert api.get("gallery").json()["weights"]
    assert api.post("identify", content=photos(1, 5)).json()[0]["name"] == "Subject 1"
