"""Each subspace method against scikit-learn or against the property that defines it."""

import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning

from fewface import ERKDA, MGMD, Eigenface, Fisherface, Laplacianface, NearestNeighbour
from fewface.methods import divergence
from fewface.methods.kernels import regularised_spectrum
from fewface.solvers.classes import class_means
from fewface.solvers.discriminant import within_scatter

rng = np.random.default_rng(0)
Y = np.repeat(np.arange(8), [3, 4, 5, 3, 4, 5, 3, 4])
X = rng.normal(size=(8, 10))[Y] * np.geomspace(9, 1, 10) + rng.normal(size=(len(Y), 10))
CENTRED = X - X.mean(axis=0)


@pytest.fixture(scope="module")
def faces(orl):
    crops = orl[:15, :, ::4, ::4].reshape(15, 10, -1)
    return crops[:, :3].reshape(45, -1), np.arange(45) // 3, crops[:, 3:].reshape(105, -1)


def cosines(first, second):
    return abs(1 - cdist(first.T, second.T, "cosine").diagonal())


@pytest.mark.parametrize("size", [5, 44])
def test_eigenface_agrees_with_scikit_learn(faces, size):
    photos, names, probes = faces
    peer = PCA(size, svd_solver="full").fit(photos)
    distances = cdist(peer.transform(probes), peer.transform(photos))
    model = Eigenface(size).fit(photos, names)
    np.testing.assert_array_equal(model.predict(probes), names[distances.argmin(axis=1)])
    ratios = model.identity_scores(probes).max(axis=1) / distances.min(axis=1)
    np.testing.assert_allclose(ratios, ratios[0])


def test_fisherface_agrees_with_scikit_learn(faces):
    photos, names, _ = faces
    principal = PCA(len(photos) - len(set(names)), svd_solver="full").fit(photos)
    peer = LinearDiscriminantAnalysis().fit(principal.transform(photos), names)
    model = Fisherface(ridge=0, metric="euclidean").fit(photos, names)
    np.testing.assert_allclose(cosines(model.axes_, principal.components_.T @ peer.scalings_), 1)


def test_whitened_eigenfaces_have_unit_covariance():
    outputs = Eigenface(whiten=True).fit_transform(X, Y)
    np.testing.assert_allclose(np.cov(outputs.T, bias=True), np.eye(10), atol=1e-9)


def test_fisherface_solves_the_regularised_eigenproblem():
    means = np.array([CENTRED[person == Y].mean(axis=0) for person in Y])
    within = (CENTRED - means).T @ (CENTRED - means) + 0.2 * np.sum(CENTRED**2) / 10 * np.eye(10)
    expected = eigh(means.T @ means, within)[1][:, :-8:-1]
    np.testing.assert_allclose(cosines(Fisherface(ridge=0.2).fit(X, Y).axes_, expected), 1)


def test_laplacianface_keeps_the_smallest_solutions_of_its_eigenproblem():
    distances = cdist(X, X, "sqeuclidean")
    edges = np.exp(-distances / (0.1 * distances.mean())) * np.equal.outer(Y, Y)
    degrees = np.diag(edges.sum(axis=1))
    expected = eigh(CENTRED.T @ (degrees - edges) @ CENTRED, CENTRED.T @ degrees @ CENTRED)[1]
    axes = Laplacianface(4, heat=0.1, ridge=1e-12).fit(X, Y).axes_
    np.testing.assert_allclose(cosines(axes, expected[:, :4]), 1)


@pytest.mark.parametrize("eta", [0, 0.5])
def test_mgmd_is_a_maximum_of_the_geometric_mean_of_divergences(eta):
    def objective(axes):
        inverse = np.linalg.inv(axes.T @ within_scatter(X, Y) @ axes)
        divergences = pdist(class_means(X, Y) @ axes, "mahalanobis", VI=inverse) ** 2
        priors = np.outer(np.bincount(Y), np.bincount(Y))[np.triu_indices(8, 1)]
        return np.log(divergences).mean() - eta * np.log(priors @ divergences)

    axes = MGMD(2, eta=eta, ridge=1e-12).fit(X, Y).axes_
    assert objective(axes) > objective(Fisherface(2, ridge=1e-12).fit(X, Y).axes_) + 0.01
    nudges = np.random.default_rng(1).normal(scale=0.01 * axes.std(), size=(50, *axes.shape))
    assert objective(axes) > max(objective(axes + nudge) for nudge in nudges)


def test_mgmd_with_every_direction_spans_fishers_space():
    assert subspace_angles(MGMD().fit(X, Y).axes_, Fisherface().fit(X, Y).axes_).max() < 1e-8


def test_mgmd_says_when_it_has_not_converged(monkeypatch):
    monkeypatch.setattr(divergence, "MAX_STEPS", 1)
    with pytest.warns(ConvergenceWarning, match="MGMD"):
        MGMD(2).fit(X, Y)


def test_the_spectrum_follows_jiangs_model():
    e = np.array([50, 20, 9, 5, 4, 3, 2.5, 2, 1, 0, 0])
    s, r = 3, 9
    A, B = e[0] * e[s - 1] * (s - 1) / (e[0] - e[s - 1]), (s * e[s - 1] - e[0]) / (e[0] - e[s - 1])
    expected = [e[k - 1] if k < s else A / (min(k, r + 1) + B) for k in range(1, 12)]
    np.testing.assert_allclose(regularised_spectrum(e, r), expected)


def test_erkda_solves_fishers_problem_on_the_regularised_spectrum():
    unit = CENTRED / np.linalg.norm(CENTRED, axis=1, keepdims=True)
    features = np.linalg.cholesky(np.exp(-cdist(unit, unit, "sqeuclidean")))
    features -= features.mean(axis=0)
    means = class_means(features, Y)[Y]
    values, vectors = eigh((features - means).T @ (features - means))
    within = vectors * regularised_spectrum(values[::-1], len(Y) - 8)[::-1] @ vectors.T
    expected = features @ eigh(means.T @ means, within)[1][:, :-8:-1]
    outputs = ERKDA(delta=1, whiten=False).fit_transform(X, Y)
    np.testing.assert_allclose(cosines(outputs, expected), 1)
    np.testing.assert_allclose(pdist(outputs, "cosine"), pdist(expected, "cosine"), atol=1e-8)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_nearest_neighbour_scores_a_person_by_their_closest_photo(metric):
    order = np.random.default_rng(1).permutation(len(Y))
    distances = cdist(X[:5] + 1, X, metric)
    closest = np.transpose([distances[:, person == Y].min(axis=1) for person in range(8)])
    scores = NearestNeighbour(metric).fit(X[order], Y[order]).identity_scores(X[:5] + 1)
    expected = 1 - closest if metric == "cosine" else -closest / abs(X).max()
    np.testing.assert_allclose(scores, expected)
