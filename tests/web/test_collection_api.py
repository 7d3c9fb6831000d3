import io
import json
import threading
import zipfile
from pathlib import Path

from PIL import Image

from fewface.images.tags.reading import read_regions
from tests.web.scenes import STRANGER, counts, write_files


def faces(api, **query):
    return api.get("faces", params=query).raise_for_status().json()["faces"]


def zipped(api, job):
    return zipfile.ZipFile(io.BytesIO(api.get(f"jobs/{job['id']}/zip").content))


def test_faces_and_tables_are_those_of_the_command_line(scanned, api, path, event, run):
    assert faces(api) == json.loads(run(f"faces {path} --json").out)
    assert api.get("faces.csv").text == run(f"faces {path} --csv").out
    assert api.get("attendance").json() == json.loads(run(f"attendance {path} --json").out)
    by_day = api.get("attendance.csv", params={"by_day": True, "path": str(event / "day 2")})
    assert by_day.text == run(f"attendance {path} '{event}/day 2' --by-day --csv").out
    page = api.get("faces", params={"person": "subject 1", "offset": 5, "limit": 9}).json()
    assert (page["total"], page["faces"]) == (7, faces(api, person="Subject 1")[5:])


def test_files_are_found_by_everyone_in_them(scanned, api):
    (file,) = api.get("files", params={"person": ["Subject 1", "Subject 3"]}).json()["files"]
    assert [face["name"] for face in file["faces"]] == ["Subject 1", "Subject 3", None]
    picture = api.get(f"files/{file['id']}/picture", params={"side": 260}).content
    assert Image.open(io.BytesIO(picture)).size == (260, 100)


def test_each_decision_is_one_step_of_undo(scanned, api):
    def answers():
        return [(face["state"], face["name"], face["group"]) for face in faces(api)]

    before = answers()
    (group,) = [own for own in api.get("groups").json()["groups"] if not own["likely"]]
    first, second, *_ = (face["id"] for face in faces(api, state="suggested", person="Subject 1"))
    steps = [
        ("confirm", {"faces": [group["id"]], "name": "Guest", "person_id": "G1"}, 3),
        ("reject", {"faces": [first]}, 1),
        ("ignore", {"faces": [second]}, 1),
    ]
    for route, body, count in steps:
        assert api.post(route, json=body).json() == {"faces": count}
    assert [face["id"] for face in faces(api, person="G1")] == group["faces"]
    assert not {first, second} & {face["id"] for face in faces(api, person="Subject 1")}
    assert [api.post("undo").json()["faces"] for _ in steps] == [1, 1, 3]
    assert answers() == before


def test_a_bad_decision_changes_nothing(scanned, api, path):
    before = path.read_bytes()
    for status, route, body in [
        (404, "confirm", {"faces": [1, 10**30], "name": "Ada"}),
        (404, "confirm", {"faces": [1], "name": "Renamed since", "existing": True}),
        (404, "ignore", {"faces": ["g0"]}),
        (422, "reject", {"faces": []}),
        (422, "undo", {}),
        (422, "files/1/faces", {"box": [-50, -50, 20, 20]}),
        (404, f"files/{10**30}/faces", {"box": [0, 0, 20, 20]}),
        (422, "forget", {"paths": []}),
        (422, "scan", {"paths": ["event"]}),
        (422, "scan", {"paths": ["/\0"]}),
        (404, "blur", {"only": ["Nobody"]}),
    ]:
        assert api.post(route, json=body).status_code == status, (route, body)
    assert path.read_bytes() == before


def test_nothing_outside_the_folders_is_read(api, finish, gallery, folder, tmp_path, photos):
    private = write_files(tmp_path / "private", {"a.png": photos(1, 1), "a.xmp": b"private"})
    write_files(tmp_path, {"pictures-too/b.png": photos(2, 1)})
    write_files(folder, {"own.png": photos(3, 1), "tagged.png": photos(4, 1)})
    (folder / "linked").symlink_to(private)
    (folder / "linked.png").symlink_to(private / "a.png")
    (folder / "tagged.png.xmp").symlink_to(private / "a.xmp")
    outside = [private, folder / ".." / "private", folder / "linked", tmp_path / "pictures-too"]
    for path in map(str, [*outside, folder / "linked.png", tmp_path / "missing"]):
        asked = [api.post(route, json={"paths": [path]}) for route in ("scan", "blur", "tag")]
        asked += [api.get(route, params={"path": path}) for route in ("folders", "attendance")]
        assert {(own.status_code, own.json()["cause"]) for own in asked} == {
            (403, "outside-folders")
        }
    assert api.get("folders", params={"path": str(folder)}).json() == []

    finish(api.post("scan", json={}))
    (file,) = gallery.scanned_files()
    assert file.file == str(folder / "own.png")
    (folder / "own.png").unlink()
    (folder / "own.png").symlink_to(private / "a.png")
    assert api.get(f"files/{file.id}/picture").status_code == 403
    for body in ({}, {"paths": [str(folder)]}):
        for route in ("blur", "sort"):
            job = finish(api.post(route, json=body))
            assert (job["state"], job["folder"]) == ("failed", None)

    gallery.scan(private)
    assert finish(api.post("scan", json={"paths": [str(private)]}))["counts"]["unchanged"] == 1


def test_results_are_written_beside_the_gallery_and_fetched(scanned, api, finish, path, gallery):
    found = finish(api.post("find", json={"name": "Subject 2"}))
    assert zipped(api, found).namelist() == ["pair.png", "row of 2.png"]
    assert Path(found["folder"]).parent == path.with_name("club-results")
    assert "Subject 3/trio.png" in zipped(api, finish(api.post("sort", json={}))).namelist()
    exported = zipped(api, finish(api.post("export", json={"person": "Subject 3"})))
    assert [own["name"] for own in json.loads(exported.read("manifest.json"))["people"]] == [
        "Subject 3"
    ]
    removal = api.delete("person", params={"name": "Subject 2", "report": True}).json()
    assert found["folder"] in removal["copies"]
    assert removal["faces"] == 3


def test_blurred_copies_show_only_those_who_were_spared(scanned, api, finish, event, gallery):
    body = {"paths": [str(event / "day 1" / "trio.png")], "except_for": ["Subject 3"]}
    job = finish(api.post("blur", json=body))
    left = gallery.identify(zipped(api, job).read("trio.png"))
    assert [match.name for match in left if match.name] == ["Subject 3"]
    assert job["counts"]["faces"] == 2
    assert [api.get(f"jobs/{job['id']}/sheets/{n}").status_code for n in (1, 2)] == [200, 404]


def test_nobody_is_spared_if_nobody_has_agreed(scanned, api, finish, event):
    body = {"paths": [str(event / "day 1" / "trio.png")], "except_for": []}
    assert finish(api.post("blur", json=body))["counts"]["faces"] == 3


def test_tags_go_in_sidecars_or_in_copies(enrolled, api, finish, folder, photos):
    write_files(folder, {"pair.jpg": photos.scene((1, 4), (STRANGER, 1), kind="JPEG")})
    finish(api.post("scan", json={}))
    copies = Path(finish(api.post("tag", json={"copies": True}))["folder"])
    assert not read_regions(folder / "pair.jpg")
    assert finish(api.post("tag", json={}))["folder"] is None
    for photo in (folder / "pair.jpg", copies / "pair.jpg"):
        assert [region.name for region in read_regions(photo)] == ["Subject 1"]


def test_results_are_not_scanned_as_more_photos(enrolled, api, finish, gallery, path, photos):
    gallery.scan(write_files(path.parent, {"one.png": photos(1, 4)}))
    assert finish(api.post("sort", json={}))["counts"]["files"] == 1
    assert finish(api.post("scan", json={}))["counts"]["new"] == 0


def test_forgetting_takes_whoever_had_no_other_photo(scanned, api, gallery, event):
    day = str(event / "day 2")
    guest = faces(api, path=f"{day}/guest.png")[0]["id"]
    api.post("confirm", json={"faces": [guest], "name": "Guest"}).raise_for_status()
    assert api.post("forget", json={"paths": [day]}).json() == {"files": 4, "people": 1}
    assert "Guest" not in counts(gallery)
    assert api.get(f"faces/{guest}/picture").status_code == 404


def test_one_job_runs_at_a_time_and_can_be_stopped(scanned, api, finish, event, monkeypatch):
    gate, copied = threading.Event(), []

    def copy_when_allowed(shown, *_):
        assert gate.wait(60)
        copied.append(shown)

    monkeypatch.setattr("fewface.collection.sorting.copy_file", copy_when_allowed)
    started = api.post("sort", json={})
    job = f"jobs/{started.json()['id']}"
    refused = [
        api.post("scan", json={}),
        api.post("forget", json={"paths": [str(event)]}),
        api.delete(job),
    ]
    state = api.post(f"{job}/stop").json()["state"]
    gate.set()
    assert {(own.status_code, own.json()["cause"]) for own in refused} == {(409, "busy")}
    assert state in ("stopping", "stopped")
    assert finish(started)["state"] == "stopped"
    assert len(copied) <= 1
    api.delete(job).raise_for_status()
    assert api.get("jobs").json() == []
