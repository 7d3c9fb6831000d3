"""YuNet and SFace, on the real weights."""

import cv2
import numpy as np
import pytest
from scipy.special import expit

from benchmarks.peers import OpenCV
from fewface.faces.batch import FaceBatch
from fewface.gallery.demo import orl_cast
from fewface.images import open_photo, read_photo, ready_face
from fewface.images.pixels import overlap
from fewface.models.finding import detect
from fewface.models.registry import load_models
from fewface.models.sface import embedder
from fewface.models.sface.network import Network
from fewface.models.yunet import detector
from fewface.models.yunet.layers import HEADS, STRIDES, yunet
from scripts.finder_labels import Labeller

PORTRAITS = [read_photo(photos[0]) for photos in orl_cast().enrolled.values()]
# Of an ORL crop's width.
FACE_SHARE = 0.85


@pytest.fixture(scope="module")
def models(weights):
    return load_models(weights)


def boxes(models, photo, **options):
    return [face.box for face in detect(models.detector, open_photo(photo), None, **options)]


def group(width, turns, size):
    """A row of portraits whose faces are so wide, each turned so many times, and their places."""
    photo, places, zoom = np.full((*size, 3), 60, np.uint8), [], width / (92 * FACE_SHARE)
    for number, (portrait, turn) in enumerate(zip(PORTRAITS, turns, strict=False)):
        method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
        own = np.rot90(cv2.resize(portrait, None, None, zoom, zoom, method), turn)
        left, top = number * size[1] // len(turns), (size[0] - len(own)) // 2
        photo[top : top + len(own), left : left + own.shape[1]] = own
        places.append((left, top, own.shape[1], len(own)))
    return photo, places


def test_sface_gives_what_opencv_computes_from_the_same_file(weights):
    chips = np.array([cv2.resize(portrait, (112, 112)) for portrait in PORTRAITS[:3]])
    chips[..., 0] //= 2
    theirs = OpenCV(weights).recogniser
    expected = [theirs.feature(cv2.cvtColor(chip, cv2.COLOR_RGB2BGR))[0] for chip in chips]
    errors = Network(embedder.FILE.read(weights))(chips) - expected
    # Its products are in bytes. This is a cosine of 0.998.
    assert (np.linalg.norm(errors, axis=1) < 0.06 * np.linalg.norm(expected, axis=1)).all()


def test_yunet_gives_what_opencv_computes_from_the_same_file(weights):
    photo, _ = group(40, [0] * 3, (96, 224))
    photo[..., 0] //= 2
    theirs = cv2.dnn.readNetFromONNX(str(weights / detector.FILE.name))
    theirs.setInput(cv2.dnn.blobFromImage(photo, swapRB=True))
    for stride, cells in zip(STRIDES, yunet(detector.FILE.read(weights))(photo[None]), strict=True):
        expected = np.dstack(theirs.forward([f"{head}_{stride}" for head in HEADS]))
        cells[..., :2] = expit(cells[..., :2])
        np.testing.assert_allclose(cells.ravel(), expected.ravel(), atol=1e-4)


def test_the_finder_s_training_labels_lie_on_the_face(weights):
    photo, [(left, top, width, height)] = group(90, [0], (200, 140))
    (face,) = Labeller(weights).photo("ORL", "s1", photo).faces
    assert abs(face.centre - complex(left + width / 2, top + height / 2)) < width / 6
    assert 0.7 < face.width / 90 < 1.3


@pytest.mark.parametrize(
    ("width", "turns", "size"),
    [
        pytest.param(24, [0] * 6, (240, 400), id="24 pixels"),
        pytest.param(2000, [0], (3000, 4000), id="a close-up of 12 megapixels"),
        pytest.param(60, [1] * 6, (300, 720), id="on their sides"),
        pytest.param(60, [2] * 6, (300, 720), id="on their heads"),
        pytest.param(60, [0, 1, 0, 3, 2, 0], (300, 720), id="each its own way"),
    ],
)
def test_every_face_is_found_once_with_no_option(models, width, turns, size):
    photo, places = group(width, turns, size)
    found = boxes(models, photo)
    assert len(found) == len(places)
    assert all(max(overlap(place, box) for box in found) > 0.4 for place in places)


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_a_turned_face_is_cut_out_upright(models, turn):
    faces = [
        detect(models.detector, open_photo(group(80, [own], (200, 200))[0]), None)[0]
        for own in (0, turn)
    ]
    assert np.corrcoef([face.crop.ravel() for face in faces])[0, 1] > 0.9


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_turned_faces_are_found_down_to_the_smallest_sought(models, turn):
    photo, places = group(60, [turn] * 6, (300, 720))
    assert len(detect(models.detector, open_photo(photo), 50)) == len(places)


def test_a_tight_crop_is_found_whole(models):
    assert [len(boxes(models, portrait)) for portrait in PORTRAITS[:6]] == [1] * 6


def test_no_face_is_an_empty_list(models):
    noise = np.random.default_rng(0).integers(256, size=(200, 300, 3), dtype=np.uint8)
    for photo in noise, np.zeros_like(noise), noise[:1, :1], noise[:2]:
        assert boxes(models, photo) == []


def test_a_thorough_search_finds_faces_that_are_in_doubt(models):
    photo, places = group(30, [0] * 12, (120, 600))
    photo = cv2.blur(photo, (9, 9))
    assert len(boxes(models, photo)) < len(boxes(models, photo, thorough=True)) <= len(places)


@pytest.mark.parametrize("name", ["texture", "sface"])
def test_an_explanation_moves_away_from_what_is_covered(models, weights, name):
    model, face = models.embedders[name], ready_face(PORTRAITS[0], weights=weights)
    (direction,) = model.embed(FaceBatch([face]), False)
    covered = PORTRAITS[0].copy()
    covered[72:] = 128

    def lower_share(face):
        regions = model.attribute(face, direction).clip(0)
        return regions[15:].sum() / regions.sum()

    assert lower_share(ready_face(covered, weights=weights)) < lower_share(face)


def test_loading_prints_nothing(weights, capfd):
    models = load_models.__wrapped__(weights)
    faces = detect(models.detector, open_photo(PORTRAITS[0]), None)
    assert models.embedders["sface"].embed(FaceBatch(faces), False).shape == (1, 128)
    assert capfd.readouterr() == ("", "")
