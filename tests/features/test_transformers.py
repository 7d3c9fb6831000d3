"""What holds for every classic transformer."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

from fewface.errors import InputError, TooLargeError
from fewface.features import LBP, BlockLDA, Gabor, RandomFaces, base
from fewface.features.registry import make_features

STATELESS = ["pixels", "equalised", "tantriggs", "gabor", "lbp", "random"]
SCALE_FREE = ["equalised", "tantriggs", "gabor", "lbp", "blocklda"]
SHAPE = (18, 13)
PHOTOS = np.random.default_rng(0).integers(0, 256, (6, 18 * 13), dtype=np.uint8)
NAMES = list("aabbcc")


@parametrize_with_checks(
    [make_features(name, image_shape=(-1, 1)) for name in [*STATELESS, "blocklda"]]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", STATELESS)
def test_a_photo_is_described_alone_and_without_fitting(name, monkeypatch):
    transformer = make_features(name, image_shape=SHAPE)
    together = transformer.transform(PHOTOS)
    monkeypatch.setattr(base, "PIXELS_PER_BATCH", 1)
    assert not get_tags(transformer).requires_fit
    np.testing.assert_allclose(transformer.transform(PHOTOS[::-1])[::-1], together, atol=1e-4)


@pytest.mark.parametrize("name", SCALE_FREE)
@given(scale=st.floats(1e-30, 1e30))
def test_the_pixels_scale_changes_nothing(name, scale):
    transformer = make_features(name, image_shape=SHAPE)
    expected = clone(transformer).fit_transform(PHOTOS, NAMES)
    np.testing.assert_allclose(
        transformer.fit_transform(PHOTOS * scale, NAMES), expected, atol=1e-4
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SCALE_FREE)
def test_blank_photos_all_look_alike(name):
    blanks = np.repeat([0, 0.1, 7, 255], 18 * 13).reshape(4, -1)
    features = make_features(name, image_shape=SHAPE).fit_transform(blanks, list("aabb"))
    assert np.isfinite(features).all()
    assert not np.ptp(features, axis=0).any()


@pytest.mark.parametrize(
    ("transformer", "cause"),
    [
        (Gabor(), "not a square"),
        (Gabor((10, 10)), "needs 100 pixels"),
        (Gabor((-1, 10)), "needs 230 pixels"),
        (Gabor(SHAPE, step=0), "step"),
        (Gabor(SHAPE, wavelengths=()), "wavelengths"),
        (Gabor(SHAPE, device="abacus"), "Unknown device"),
        (LBP(SHAPE, radius=-1), "radius"),
        (RandomFaces(2.5), "n_components"),
        (RandomFaces(seed=None), "seed"),
        (Gabor(SHAPE, sigma="wide"), "sigma"),
        (BlockLDA(SHAPE, ridge=0), "ridge"),
    ],
)
def test_a_bad_setting_is_named(transformer, cause):
    with pytest.raises(InputError, match=cause):
        transformer.fit(PHOTOS, NAMES)


def test_features_that_would_not_fit_in_memory_are_refused():
    with pytest.raises(TooLargeError, match="Gabor on 10,000,000 photos"):
        Gabor(step=1).transform(np.broadcast_to(np.uint8(0), (10**7, 64 * 64)))


def test_an_unknown_name_lists_the_choices():
    assert isinstance(make_features("Gabor", weights="ignored"), Gabor)
    with pytest.raises(InputError, match="Choose from: pixels, equalised"):
        make_features("sift")


@pytest.mark.parametrize(
    ("module", "absent"), [("registry", {"numpy"}), ("wavelets", {"sklearn", "scipy", "numba"})]
)
def test_light_modules_stay_light(module, absent):
    script = f"import sys, fewface.features.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not absent & set(loaded)
