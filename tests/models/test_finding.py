import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from fewface.errors import InputError, PhotoError
from fewface.images import CROP_SHAPE, Face, find_faces, read_photo, ready_face
from fewface.models.finder.detector import Finder
from tests.models import scenes
from tests.models.scenes import covers, group_photo, people, scenery

PLACES = [(y, x) for y in range(0, 301, 100) for x in range(0, 541, 90)]


@pytest.fixture(scope="module")
def lfw(shared_data):
    return sorted((shared_data / "lfw-sample").rglob("*.jpg"))


@pytest.fixture(scope="module")
def portrait():
    return scenes.portrait()


def likeness(first, second, part=...):
    return np.corrcoef(first.crop[part].ravel(), second.crop[part].ravel())[0, 1]


@pytest.mark.parametrize(("every", "tilt", "share"), [(6, 0, 0.98), (12, 35, 0.95)])
def test_central_faces_of_everyday_photos_are_found(lfw, every, tilt, share):
    def is_found(number, path):
        photo = Image.open(path).rotate(tilt * (-1) ** number, Image.Resampling.BILINEAR)
        try:
            return any(covers(face.box, 125 + 125j, 100) for face in find_faces(photo))
        except PhotoError:
            return False

    assert np.mean([is_found(*numbered) for numbered in enumerate(lfw[::every])]) >= share


@pytest.mark.parametrize(("width", "min_face"), [(120, None), (44, None), (28, 24)])
def test_a_group_photo_gives_its_faces_and_nothing_else(width, min_face):
    canvas, middles = group_photo(width)
    faces = find_faces(canvas, min_face=min_face)
    assert len(faces) == len(middles)
    assert all(any(covers(face.box, middle, width) for face in faces) for middle in middles)


@pytest.mark.parametrize(
    ("quarters", "turns"), [(1, [1]), (2, [1]), (3, [1]), (0, [1, 1j, -1j, -1])]
)
def test_faces_are_cut_out_upright_whichever_way_each_lies(quarters, turns):
    faces = find_faces(np.rot90(group_photo(60, turns * 12)[0], quarters), min_face=50)
    assert len(faces) == 12
    for upright in find_faces(group_photo(60)[0], min_face=50):
        # The corners show the backdrop, which does not turn with a face.
        assert max(likeness(face, upright, np.s_[:64, 10:-10]) for face in faces) > 0.9


@pytest.mark.parametrize(("width", "smear"), [(24, 0.1), (50, 4)])
def test_a_thorough_search_finds_smaller_and_more_doubtful_faces(width, smear):
    canvas, middles = group_photo(width)
    canvas = cv2.GaussianBlur(canvas, (0, 0), smear)

    def count(thorough):
        found = Finder().detect(canvas, 40, thorough)
        return sum(any(covers(one.box, middle, width) for one in found) for middle in middles)

    assert count(thorough=False) < count(thorough=True) >= 9


@given(st.floats(-40, 40), st.floats(0.6, 4), st.integers(-30, 30), st.sampled_from([0, 1, 2, 3]))
def test_the_crop_hardly_depends_on_tilt_size_or_place(portrait, tilt, zoom, shift, turns):
    matrix = zoom * cv2.getRotationMatrix2D((125, 125), tilt * (turns == 0), 1)
    matrix[:, 2] += zoom * shift
    moved = np.rot90(cv2.warpAffine(portrait, matrix, (round(250 * zoom),) * 2), turns)
    assert likeness(find_faces(moved)[0], find_faces(portrait)[0]) > 0.93


def test_every_kind_of_source_gives_the_same_face_in_upright_pixels(portrait, tmp_path):
    wide = np.pad(portrait, ((0, 0), (300, 0), (0, 0)))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = tmp_path / "phone.jpg"
    Image.fromarray(np.rot90(wide)).save(path, exif=exif)
    faces = find_faces(path)
    assert covers(faces[0].box, 425 + 125j, 100)
    with Image.open(path) as image:
        for source in (path.read_bytes(), image, read_photo(path)):
            assert find_faces(source) == faces


def test_faces_come_largest_first_with_boxes_inside_the_photo(portrait):
    pair = np.hstack([portrait[:, 85:], cv2.resize(portrait, (375, 375))[60:310, :240]])
    large, small = find_faces(pair)
    assert large.box[0] + large.box[2] == pair.shape[1]
    assert small.box[0] == 0


def test_scenery_and_noise_hold_no_face():
    noise = np.random.default_rng(0).integers(256, size=(400, 500), dtype=np.uint8)
    turned = [np.rot90(picture, quarters) for picture in scenery() for quarters in range(4)]
    for picture in (*turned, noise, np.zeros((90, 900)), np.ones((1, 1))):
        with pytest.raises(PhotoError, match=r"No face of \d+ pixels") as caught:
            find_faces(picture)
        assert caught.value.cause == "no-face"


@pytest.mark.parametrize("min_face", [0, -3, 19, float("nan")])
def test_too_small_a_smallest_face_is_refused(portrait, min_face):
    with pytest.raises(InputError, match="20 pixels or more"):
        find_faces(portrait, min_face=min_face)


def test_a_tight_crop_gives_much_the_same_face_whether_found_or_taken_as_ready():
    alike = [likeness(find_faces(own[0])[0], ready_face(own[0])) for own in people()]
    assert np.median(alike) > 0.98
    assert min(alike) > 0.85


def test_crops_are_made_out_even_when_tiny_dark_or_half_covered():
    for crop, *_ in people():
        glasses, scarf = crop.copy(), crop.copy()
        glasses[42:60, 14:42] = glasses[42:60, 50:78] = scarf[76:] = 20
        tiny = cv2.resize(crop[20:, :], (32, 32), interpolation=cv2.INTER_AREA)
        assert all(Finder().align(own) for own in (crop, glasses, scarf, tiny, crop // 8))


def test_no_face_is_made_out_in_flat_squares_noise_or_scenery():
    rng = np.random.default_rng(0)
    crops = [np.full((100, 100, 3), level, np.uint8) for level in (0, 10, 128, 255)]
    crops += [rng.integers(top, size=(64, 64, 3), dtype=np.uint8) for top in (3, 20, 256)]
    for picture in scenery():
        crops += [picture, *(picture[y : y + 120, x : x + 100] for y, x in PLACES)]
    assert not any(Finder().align(crop) for crop in crops)


def test_a_ready_crop_matches_the_face_in_its_photo(portrait):
    ready = ready_face(portrait[45:215, 50:190])
    assert ready.box == (0, 0, 140, 170)
    assert likeness(ready, find_faces(portrait)[0]) > 0.95


@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 255))
def test_any_ready_crop_gives_a_face(height, width, spread):
    crop = np.random.default_rng(0).integers(spread + 1, size=(height, width), dtype=np.uint8)
    assert ready_face(crop).crop.shape == CROP_SHAPE


def test_threads_get_the_same_faces():
    photos = [scenes.portrait(person) for person in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(find_faces, photos)) == list(map(find_faces, photos))


def test_a_stored_face_equals_a_fresh_one(portrait):
    face = find_faces(portrait)[0]
    stored = Face(bytes(face.jpeg), face.box)
    assert np.array_equal(stored.crop, face.crop)
    assert pickle.loads(pickle.dumps(face)) == stored
    assert len(face.jpeg) < 16_000
    shown = cv2.resize(cv2.cvtColor(face.portrait, cv2.COLOR_RGB2GRAY), CROP_SHAPE[::-1])
    assert abs(shown.astype(int) - face.crop).mean() < 2
    with pytest.raises(PhotoError, match="damaged"):
        _ = Face(face.jpeg[:100], face.box).crop


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda photo: cv2.resize(photo, (30, 32), interpolation=cv2.INTER_AREA), "small"),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 5), "blurred"),
        (lambda photo: photo // 6, "dark"),
        (lambda photo: cv2.convertScaleAbs(photo, alpha=2.4), "overexposed"),
    ],
)
def test_quality_names_the_fault(spoil, fault):
    crops = [scenes.portrait(person)[50:210, 50:200] for person in range(10)]
    assert not any(fault in ready_face(crop).quality.faults for crop in crops)
    assert sum(fault in ready_face(spoil(crop)).quality.faults for crop in crops) >= 8


def test_everyday_photos_have_no_fault(lfw):
    assert np.mean([bool(find_faces(path)[0].quality.faults) for path in lfw[:60]]) < 0.05


def test_both_detectors_cut_out_much_the_same_face(portrait, weights):
    assert likeness(find_faces(portrait, weights=weights)[0], find_faces(portrait)[0]) > 0.9
