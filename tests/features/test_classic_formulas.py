"""Each classic feature against its formula, written plainly."""

from itertools import pairwise

import array_api_strict
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.ndimage import map_coordinates
from scipy.signal import fftconvolve
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from fewface.features import LBP, BlockLDA, Equalise, Gabor, RandomFaces, TanTriggs
from fewface.features.wavelets import gabor_magnitudes
from fewface.solvers.principal import Principal

IMAGE = np.random.default_rng(0).integers(0, 256, (21, 14)).astype(float)


def convolved(image, wavelength, angle, s):
    k = 2 * np.pi / wavelength
    reach = int(8 * s / k)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    wave = np.exp(1j * k * (x * np.cos(angle) + y * np.sin(angle))) - np.exp(-(s**2) / 2)
    kernel = k**2 / s**2 * np.exp(-(k**2) * (x**2 + y**2) / (2 * s**2)) * wave
    return fftconvolve(np.pad(image, reach, mode="reflect"), kernel, mode="valid")


@given(
    shape=st.tuples(st.integers(1, 20), st.integers(1, 20)),
    sigma=st.floats(1.5, 7),
    orientations=st.integers(1, 8),
    step=st.integers(1, 5),
)
def test_wavelets_match_direct_convolution(shape, sigma, orientations, step):
    images = np.random.default_rng(1).random((2, *shape))
    angles = np.arange(orientations) * np.pi / orientations
    expected = np.array(
        [[[convolved(one, w, a, sigma) for a in angles] for w in (4, 7)] for one in images]
    )[..., ::step, ::step]
    bank = {"sigma": sigma, "wavelengths": (4, 7), "orientations": orientations, "step": step}
    np.testing.assert_allclose(gabor_magnitudes(images, **bank), abs(expected), atol=1e-6)


@pytest.mark.parametrize(("sigma", "power"), [(2 * np.pi, 1), (1.5 * np.pi, 0.5)])
def test_gabor_standardises_each_sampled_magnitude(sigma, power):
    maps = [
        abs(convolved(IMAGE, 4 * 2 ** (v / 2), u * np.pi / 8, sigma))[::4, ::4] ** power
        for v in range(5)
        for u in range(8)
    ]
    expected = np.ravel([(one - one.mean()) / one.std() for one in maps])
    features = Gabor(IMAGE.shape, sigma=sigma, power=power).fit_transform([IMAGE.ravel()])
    np.testing.assert_allclose(features[0], expected, atol=0.005)


def test_gabor_is_the_same_on_another_device(strict_device):
    rows = [IMAGE.ravel(), IMAGE.ravel()[::-1]]
    np.testing.assert_allclose(
        Gabor(IMAGE.shape, device=strict_device).transform(rows),
        Gabor(IMAGE.shape).transform(rows),
        atol=1e-4,
    )
    responses = gabor_magnitudes(array_api_strict.asarray(IMAGE[None]), array_api_strict)
    np.testing.assert_allclose(np.from_dlpack(responses), gabor_magnitudes(IMAGE[None]))


@given(arrays(np.uint8, (3, 40)))
def test_equalising_gives_the_share_of_pixels_no_brighter(rows):
    expected = 255 * (rows[:, None, :] <= rows[:, :, None]).mean(axis=2)
    np.testing.assert_allclose(Equalise().transform(rows), expected, rtol=1e-6)
    np.testing.assert_allclose(Equalise().transform(rows / 255), expected, rtol=1e-6)


def test_tan_triggs_follows_the_published_chain():
    image = IMAGE**0.2
    image = cv2.GaussianBlur(image, (9, 9), 1) - cv2.GaussianBlur(image, (17, 17), 2)
    image /= np.mean(abs(image) ** 0.1) ** 10
    image /= np.mean(np.minimum(10, abs(image)) ** 0.1) ** 10
    features = TanTriggs(IMAGE.shape).transform([IMAGE.ravel()])
    np.testing.assert_allclose(features[0], 10 * np.tanh(image / 10).ravel(), atol=1e-4)


@pytest.mark.parametrize("radius", [1, 2, 2.5])
def test_lbp_counts_uniform_patterns_in_each_cell(radius):
    image = IMAGE // 64  # Few levels, so that many neighbours tie.

    def transitions(code):
        bits = f"{code:08b}"
        return sum(a != b for a, b in pairwise(bits + bits[0]))

    uniform = [code for code in range(256) if transitions(code) <= 2]
    angles = np.arange(8) * np.pi / 4
    counts = np.zeros((7, 7, 59))
    for (y, x), centre in np.ndenumerate(image):
        circle = [y + radius * np.sin(angles), x + radius * np.cos(angles)]
        code = (map_coordinates(image, circle, order=1, mode="mirror") >= centre - 1e-9) @ (
            2 ** np.arange(8)
        )
        counts[y // 3, x // 2, uniform.index(code) if code in uniform else 58] += 1
    features = LBP(image.shape, radius=radius).transform([image.ravel()])
    np.testing.assert_allclose(features[0] ** 2, counts.ravel() / 6, atol=1e-6)


def test_random_faces_are_fixed_unit_directions():
    directions = RandomFaces().transform(np.eye(100))
    assert directions.shape == (100, 540)
    np.testing.assert_allclose(np.linalg.norm(directions, axis=0), 1, rtol=1e-6)
    assert abs(directions.mean()) < 0.002
    assert not np.allclose(RandomFaces(seed=1).transform(np.eye(100)), directions)


@given(n_rows=st.integers(2, 12), n_features=st.integers(1, 12), seed=st.integers(0, 99))
def test_principal_components_match_scikit_learn(n_rows, n_features, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features))
    expected = PCA(min(n_rows - 1, n_features)).fit_transform(X)
    expected /= np.sqrt(np.sum(expected**2) / n_rows)
    principal = Principal(X)
    np.testing.assert_allclose(abs(principal.coordinates), abs(expected), atol=1e-8)
    np.testing.assert_allclose(
        (X - principal.mean) @ principal.axes(), principal.coordinates, atol=1e-8
    )
    turned = X @ np.linalg.qr(rng.normal(size=(20, n_features))).Q.T
    np.testing.assert_allclose(Principal(turned).coordinates, principal.coordinates, atol=1e-8)


def test_block_lda_gives_tang_et_als_560_values():
    photos = np.random.default_rng(0).random((143, 16 * 16))
    assert BlockLDA().fit_transform(photos, np.arange(143)).shape == (143, 560)


def test_block_lda_tells_real_people_apart_better_than_pixels(orl):
    crops = orl[:, :, ::2, ::2].reshape(40, 10, -1)
    enrolled = crops[:, :2].reshape(80, -1), np.arange(80) // 2
    probes = crops[:, 2:].reshape(320, -1), np.arange(320) // 8
    plain = KNeighborsClassifier(1).fit(*enrolled).score(*probes)
    pipeline = make_pipeline(BlockLDA((56, 46)), KNeighborsClassifier(1)).fit(*enrolled)
    assert pipeline.score(*probes) > plain + 0.03
