"""The filter banks against the papers' formulas: complex spectra and a solve for each class."""

import array_api_strict
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import cholesky
from scipy.spatial.distance import cdist
from sklearn.base import clone

from fewface import CFA2D, KOTF, KUOOTF, MACE, MVSDF, OEOTF, OTF, UOOTF, UOTF
from fewface.methods.filter_design import peak_normalised
from fewface.solvers.inverses import triangular_whitener
from fewface.solvers.principal import Principal

COLOURED = [9, 3, 1, 2]
problems = st.tuples(
    st.lists(st.integers(1, 5), min_size=3, max_size=6), st.integers(3, 30), st.integers(0, 99)
)
weights = st.floats(0.05, 0.95)
spectra = st.sampled_from([None, COLOURED])


def photos(sizes, n_features, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(sizes), n_features))[y] + rng.normal(size=(len(y), n_features))
    return X, y, rng.normal(size=(5, n_features))


def reduced(X, probes):
    principal = Principal(X)
    return principal.coordinates, (probes - principal.mean) @ principal.axes()


def spectra_of(*rows):
    """Columns of unitary Fourier transforms."""
    return [np.fft.fft(one, norm="ortho").T for one in rows]


def noise_spectrum(spectrum, p):
    if spectrum is None:
        return np.ones(p)
    power = np.interp(abs(np.fft.fftfreq(p)), np.linspace(0, 0.5, len(spectrum)), spectrum)
    return power / power[: p // 2 + 1].mean()


def tradeoff(Y, ws, noise):
    energy = np.mean(abs(Y) ** 2, axis=1)
    return ws * energy / energy.mean() + np.sqrt(1 - ws**2) * noise


def normalised(outputs):
    assert abs(outputs.imag).max() < 1e-6 * abs(outputs).max()
    peaks = outputs.real.max(axis=0)
    return (outputs.real / np.where(peaks > 0, peaks, abs(outputs).max(axis=0))).T


def unconstrained(Y, y, ws, C):
    """Yan et al.'s equation 7, each filter scaled to h'Th = 1."""
    filters = []
    for person in np.unique(y):
        others = Y[:, y != person]
        T = ws * others @ others.conj().T / others.shape[1] + np.sqrt(1 - ws**2) * C
        h = np.linalg.solve(T, Y[:, y == person].mean(axis=1))
        filters.append(h / np.sqrt(h.conj() @ T @ h))
    return np.array(filters)


def noise_matrix(Y, level, spectrum):
    power = noise_spectrum(spectrum, len(Y))
    return np.diag(level * power * np.sum(abs(Y.T) ** 2 / power) / Y.shape[1])


def constrained(Y, y, T, ridge):
    gram = Y.conj().T @ (Y / T[:, None])
    targets = np.equal.outer(y, np.unique(y))
    softened = gram + ridge * np.trace(gram) * np.eye(len(y))
    return (Y / T[:, None] @ np.linalg.solve(softened, targets)).T


@given(problems, weights, spectra)
def test_uootf(problem, ws, spectrum):
    X, y, probes = photos(*problem)
    Y, Q = spectra_of(*reduced(X, probes))
    H = unconstrained(Y, y, ws, noise_matrix(Y, 2e-4, spectrum))
    outputs = UOOTF(ws, noise_spectrum=spectrum).fit(X, y).transform(probes)
    np.testing.assert_allclose(outputs, normalised(H.conj() @ Q), rtol=1e-6, atol=1e-6)


@given(st.integers(0, 99), weights, spectra)
def test_oeotf(seed, ws, spectrum):
    X, y, probes = photos([1, 2, 4, 2], 20, seed)
    Y, Q = spectra_of(*reduced(X, probes))
    H = []
    for person in range(4):
        own, others = Y[:, y == person], Y[:, y != person]
        T = ws * others @ others.conj().T / others.shape[1]
        spread = np.linalg.solve(T + np.sqrt(1 - ws**2) * noise_matrix(Y, 2e-4, spectrum), own)
        H.append(spread @ np.linalg.solve(own.conj().T @ spread, np.ones(own.shape[1])))
    model = OEOTF(ws, noise_spectrum=spectrum).fit(X, y)
    np.testing.assert_allclose(model.transform(probes), normalised(np.conj(H) @ Q), atol=1e-6)
    np.testing.assert_allclose(((X - model.mean_) @ model.axes_)[np.arange(9), y], 1)


@given(problems, weights, spectra)
def test_uotf(problem, ws, spectrum):
    X, y, probes = photos(*problem)
    Y, Q = spectra_of(*reduced(X, probes))
    T = tradeoff(Y, ws, noise_spectrum(spectrum, len(Y)))
    H = np.array([Y[:, y == person].mean(axis=1) / T for person in np.unique(y)])
    outputs = UOTF(ws, noise_spectrum=spectrum).fit(X, y).transform(probes)
    np.testing.assert_allclose(outputs, normalised(H.conj() @ Q), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "ws"),
    [
        (OTF(ridge=0.1, noise_spectrum=COLOURED), 0.4),
        (MVSDF(ridge=0.1, noise_spectrum=COLOURED), 0),
        (MACE(ridge=0.1), 1),
    ],
)
@given(problem=problems)
def test_constrained_filters(model, ws, problem):
    X, y, probes = photos(*problem)
    Y, Q = spectra_of(*reduced(X, probes))
    H = constrained(Y, y, tradeoff(Y, ws, noise_spectrum(COLOURED, len(Y))), 0.1)
    outputs = model.fit(X, y).transform(probes)
    np.testing.assert_allclose(outputs, normalised(H.conj() @ Q), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("model", [OTF(), MACE(), MVSDF(noise_spectrum=COLOURED), CFA2D((4, 5))])
def test_without_a_ridge_a_photo_answers_one_more_to_its_own_filter(model):
    X, y, _ = photos([2, 2, 2, 2], 20, 0)
    model = clone(model).set_params(ridge=1e-10).fit(X, y)
    np.testing.assert_allclose((X - model.mean_) @ model.axes_, np.eye(4)[y] - 1 / 4, atol=1e-6)


def test_principal_components_have_a_flat_spectrum_so_mace_is_mvsdf_under_white_noise():
    X, y, probes = photos([2, 3, 2, 2], 20, 0)
    mace = MACE().fit(X, y).transform(probes)
    np.testing.assert_allclose(MVSDF().fit(X, y).transform(probes), mace)
    assert not np.allclose(MVSDF(noise_spectrum=COLOURED).fit(X, y).transform(probes), mace)


@given(st.sampled_from([(4, 5), (5, 4), (1, 20)]), weights)
def test_cfa2d(shape, ws):
    X, y, probes = photos([1, 2, 4, 2], 20, 0)
    Y, Q = (
        np.fft.fft2((rows - X.mean(axis=0)).reshape(-1, *shape)).reshape(-1, 20).T
        for rows in (X, probes)
    )
    H = constrained(Y, y, tradeoff(Y, ws, 1), 0.01)
    outputs = CFA2D(shape, ws=ws, ridge=0.01).fit(X, y).transform(probes)
    np.testing.assert_allclose(outputs, normalised(H.conj() @ Q), atol=1e-6)


def kernel_inputs(X, y, probes, whiten):
    Z, P = reduced(X, probes)
    if whiten:
        deviations = Z - [Z[y == person].mean(axis=0) for person in y]
        total = Z.T @ Z
        floor = 0.04 * np.trace(total) / len(total) * np.eye(len(total))
        root = np.linalg.inv(cholesky(deviations.T @ deviations + 0.05 * total + floor))
        Z, P = Z @ root, P @ root
    return spectra_of(Z, P)


def kernel_matrices(Y, Q, power, kernel, delta):
    """k(Y_i, Y_j) and k(Y_i, Q_j), after dividing out `power` and going to unit length."""
    Y, Q = (
        np.vstack([(A.T / np.sqrt(power)).T.real, (A.T / np.sqrt(power)).T.imag]).T for A in (Y, Q)
    )
    Y, Q = (A / np.linalg.norm(A, axis=1, keepdims=True) for A in (Y, Q))
    if kernel == "rbf":
        return [np.exp(-cdist(Y, A, "sqeuclidean") / delta**2) for A in (Y, Q)]
    return [(Y @ A.T + 1) ** 2 for A in (Y, Q)]


@given(st.integers(0, 99), weights, spectra, st.sampled_from(["rbf", "polynomial"]), st.booleans())
def test_kuootf(seed, ws, spectrum, kernel, whiten):
    X, y, probes = photos([1, 2, 4, 2], 20, seed)
    Y, Q = kernel_inputs(X, y, probes, whiten)
    K, psi = kernel_matrices(Y, Q, noise_spectrum(spectrum, len(Y)), kernel, 3)
    # Equation 17; white noise in the feature space has the Gram matrix for its covariance.
    alphas = unconstrained(K, y, ws, 5e-3 * (np.diag(K).mean() - K.mean()) * K)
    model = KUOOTF(ws, kernel=kernel, whiten=whiten, noise_spectrum=spectrum).fit(X, y)
    np.testing.assert_allclose(model.transform(probes), normalised(alphas @ psi), atol=1e-6)


@given(st.integers(0, 99), weights, spectra)
def test_kotf(seed, ws, spectrum):
    X, y, probes = photos([1, 2, 4, 2], 20, seed)
    Y, Q = kernel_inputs(X, y, probes, whiten=True)
    K, psi = kernel_matrices(Y, Q, tradeoff(Y, ws, noise_spectrum(spectrum, len(Y))), "rbf", 4)
    alphas = np.linalg.solve(K + 9 * 1e-2 * (1 - K.mean()) * np.eye(9), np.eye(4)[y]).T
    outputs = KOTF(ws, noise_spectrum=spectrum).fit(X, y).transform(probes)
    np.testing.assert_allclose(outputs, normalised(alphas @ psi), atol=1e-6)


def test_outputs_keep_their_order_when_none_is_positive():
    outputs = np.array([[2.0, -4], [-1, -4], [0, -3], [0, 0]])
    np.testing.assert_array_equal(
        peak_normalised(outputs, np), [[1, -2], [-0.25, -1], [0, -1], [0, 0]]
    )


@pytest.mark.parametrize(
    "model",
    [
        *(method(noise_spectrum=COLOURED) for method in (UOOTF, UOTF, OTF, KUOOTF, KOTF)),
        *(UOOTF(), OEOTF(), KUOOTF(kernel="polynomial", whiten=False), CFA2D((-1, 2))),
    ],
    ids=repr,
)
@pytest.mark.parametrize("n_features", [4, 20])
def test_another_device_gives_the_same_scores(model, n_features, strict_device):
    X, y, probes = photos([1, 2, 6, 2], n_features, 0)
    X, probes = (np.uint8(128 + 20 * rows) for rows in (X, probes))
    moved = clone(model).set_params(device=strict_device).fit(X, y)
    np.testing.assert_allclose(
        moved.identity_scores(probes), model.fit(X, y).identity_scores(probes), atol=1e-8
    )
    learnt = [value for name, value in vars(moved).items() if name.endswith("_")]
    assert all(isinstance(value, np.ndarray | int | float) for value in learnt)


@given(st.integers(1, 200))
def test_the_root_found_by_halves_inverts_the_cholesky_factor(size):
    scatter = np.cov(np.random.default_rng(size).normal(size=(size, 300))).reshape(size, size)
    root = np.from_dlpack(triangular_whitener(array_api_strict.asarray(scatter), array_api_strict))
    np.testing.assert_allclose(root @ cholesky(scatter), np.eye(size), atol=1e-9)
