"""Each representation method against its definition, written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize
from sklearn.random_projection import GaussianRandomProjection

from fewface.errors import InputError, TooLargeError
from fewface.features import BlockLDA
from fewface.methods import (
    CRC,
    ESRC,
    LRC,
    LRSC,
    LRSESC,
    MFL,
    NMR,
    RLRC1,
    RLRC2,
    RRC,
    SRC,
    SSRC,
    NearestNeighbour,
    ProCRC,
)
from fewface.solvers import nuclear, ridge, robust_pca
from fewface.solvers.metafaces import learn_metafaces

norm = np.linalg.norm
SPARSE_CODERS = [SRC, ESRC, SSRC, LRSESC, LRSC, MFL]
METHODS = [*SPARSE_CODERS, LRC, RLRC1, RLRC2, CRC, ProCRC, RRC, NMR]
galleries = given(
    sizes=st.lists(st.integers(1, 4), min_size=2, max_size=5),
    n_features=st.sampled_from([6, 40]),
    seed=st.integers(0, 1000),
)


def gallery(sizes=(3, 1, 2, 4), n_features=48, seed=0):
    """Photos in their owners' order, the owners, and a probe a person; rows have length 1."""
    rng = np.random.default_rng(seed)
    people = rng.uniform(1, 3, (len(sizes), n_features))
    y = np.repeat(range(len(sizes)), sizes)
    X, probes = (normalize(rows + rng.normal(0, 0.3, rows.shape)) for rows in (people[y], people))
    return X, y, probes


def each_pair(rule, probes, y):
    """rule(probe, mask of one person's rows), for every probe and person."""
    return np.array([[rule(probe, y == person) for person in np.unique(y)] for probe in probes])


def sparse_residuals(D, owner, E, probes, alpha):
    solver = Lasso(alpha / D.shape[1], fit_intercept=False, tol=1e-12, max_iter=10**6)

    def residual(probe, own):
        a, b = np.split(solver.fit(np.vstack([D, E]).T, probe).coef_, [len(D)])
        return norm(probe - a[own] @ D[own] - b @ E)

    return each_pair(residual, probes, owner)


def test_src_esrc_and_ssrc_follow_their_definitions():
    X, y, probes = gallery()
    means = np.array([X[y == person].mean(axis=0) for person in range(4)])
    offsets = normalize(X - means[y])
    for method, parts in [
        (SRC, (X, y, X[:0])),
        (ESRC, (X, y, offsets)),
        (SSRC, (normalize(means), np.arange(4), offsets)),
    ]:
        residuals = method(0.01).fit(X[::-1], y[::-1]).residuals(probes)
        np.testing.assert_allclose(residuals, sparse_residuals(*parts, probes, 0.01), atol=1e-6)


def test_lrsesc_and_lrsc_follow_the_papers_algorithm():
    X, y, probes = gallery([3, 2, 4])
    D, E = map(normalize, np.hstack([robust_pca(X[y == person]) for person in range(3)]))
    for method, shared in [(LRSESC, E), (LRSC, E[:0])]:
        model = method(0.01).fit(X, y)
        np.testing.assert_allclose(model.dictionary_, D, atol=1e-6)
        np.testing.assert_allclose(model.variations_, shared, atol=1e-6)
        own, common = model.codes(probes)
        for row, probe in enumerate(probes):
            rest = probe - common[row] @ shared
            pull = np.vstack([D, shared]) @ (rest - own[row] @ D)
            code = np.append(own[row], common[row])
            assert np.abs(pull).max() < 0.01 + 1e-6
            np.testing.assert_allclose(pull[code != 0], 0.01 * np.sign(code[code != 0]), atol=1e-6)
            expected = [norm(rest - own[row, y == person] @ D[y == person]) for person in range(3)]
            np.testing.assert_allclose(model.residuals(probes)[row], expected, atol=1e-6)


def test_lrsesc_becomes_src_as_errors_grow_dear():
    X, y, probes = gallery()
    model = LRSESC(0.01, sparsity=10).fit(X, y)
    assert not len(model.variations_)
    expected = SRC(0.01).fit(X, y).residuals(probes)
    np.testing.assert_allclose(model.residuals(probes), expected, atol=1e-5)


@pytest.mark.parametrize(("sizes", "sparsity"), [([1, 1, 1], None), ([2, 1, 2], 0.05)])
def test_lrsesc_erases_nobody(sizes, sparsity):
    X, y, _ = gallery(sizes)
    assert norm(robust_pca(X, sparsity, groups=y)[0], axis=1).max() < 0.5
    np.testing.assert_allclose(LRSESC(sparsity=sparsity).fit(X, y).dictionary_, X)


def test_shared_variation_explains_an_occlusion_seen_on_someone_else():
    X, y, probes = gallery([6, 6, 6, 6], n_features=400)
    X[0, :60] = probes[:, :60] = 0.15
    assert 0 in SRC().fit(X, y).predict(probes[1:])
    assert list(LRSESC().fit(X, y).predict(probes)) == [0, 1, 2, 3]


def test_concentration_runs_from_an_even_code_to_one_persons():
    model = SRC().fit(np.eye(5)[:4], list("aabc"))
    probes = [[1, 2, 0, 0, 0], [1, 0, 1, 1, 0], [0, 0, 1, -1, 0], [0, 0, 0, 0, 1]]
    np.testing.assert_allclose(model.concentration(probes), [1, 0, 0.25, 0], atol=1e-9)
    assert list(SRC().fit([[1, 0]], ["a"]).concentration(np.eye(2))) == [1, 0]


@pytest.mark.parametrize("method", SPARSE_CODERS)
def test_a_device_gives_the_same_scores(method, strict_device):
    X, y, probes = gallery()
    scores = method(device=strict_device).fit(X, y).identity_scores(probes)
    np.testing.assert_allclose(scores, method().fit(X, y).identity_scores(probes), rtol=1e-3)


def test_metafaces_find_the_atoms_that_made_the_photos():
    atoms = normalize(np.random.default_rng(0).normal(size=(2, 20)) + 1)
    learnt = learn_metafaces(atoms[None, [0, 0, 0, 1, 1]], 2, 0.05)[0]
    np.testing.assert_allclose(norm(learnt, axis=1), 1)
    assert np.abs(atoms @ learnt.T).max(axis=1).min() > 0.999


def test_mfl_is_src_on_each_persons_metafaces():
    X, y, probes = gallery()
    model = MFL(0.01, atom_share=0.5).fit(X, y)
    assert list(np.bincount(model.owner_)) == [2, 1, 1, 2]
    expected = sparse_residuals(model.dictionary_, model.owner_, X[:0], probes, 0.01)
    np.testing.assert_allclose(model.residuals(probes), expected, atol=1e-6)


def ridge_code(atoms, probe, alpha, weights=1):
    weighted = atoms * weights
    return np.linalg.solve(weighted @ atoms.T + alpha * np.eye(len(atoms)), weighted @ probe)


@galleries
def test_span_classifiers_match_one_regression_a_person(sizes, n_features, seed):
    X, y, probes = gallery(sizes, n_features, seed)

    def distance(probe, rows):
        code = ridge_code(X[rows], probe, 1e-4)
        return np.sqrt(norm(probe - code @ X[rows]) ** 2 + 1e-4 * code @ code)

    own = each_pair(distance, probes, y)
    others = each_pair(lambda probe, rows: distance(probe, ~rows), probes, y)
    everyone = each_pair(lambda probe, _: distance(probe, y >= 0), probes, y)
    lrc, first, second = (m(1e-4).fit(X, y).identity_scores(probes) for m in (LRC, RLRC1, RLRC2))
    np.testing.assert_allclose(-lrc, own, rtol=1e-6)
    np.testing.assert_allclose(np.hypot(first, everyone), others, rtol=1e-6)
    np.testing.assert_allclose(second, others / own, rtol=1e-6)


def test_lrc_tends_to_the_plain_distance_to_a_span():
    X, y, probes = gallery()
    expected = each_pair(lambda x, own: norm(x - x @ np.linalg.pinv(X[own]) @ X[own]), probes, y)
    np.testing.assert_allclose(-LRC(1e-10).fit(X, y).identity_scores(probes), expected, rtol=1e-6)


@galleries
def test_crc_divides_the_residual_by_the_length_of_the_code(sizes, n_features, seed):
    X, y, probes = gallery(sizes, n_features, seed)

    def ratio(probe, own):
        code = ridge_code(X, probe, 0.01)[own]
        return norm(probe - code @ X[own]) / norm(code)

    scores = CRC(0.01).fit(X, y).identity_scores(probes)
    np.testing.assert_allclose(1 / scores, each_pair(ratio, probes, y), rtol=1e-6)


@galleries
def test_procrc_minimises_its_objective(sizes, n_features, seed):
    X, y, probes = gallery(sizes, n_features, seed)
    others = [X * (y != person)[:, None] for person in range(len(sizes))]
    system = X @ X.T + 0.01 * np.eye(len(X)) + 0.5 * np.mean([Z @ Z.T for Z in others], axis=0)

    def residual(probe, own):
        return norm(np.linalg.solve(system, X @ probe)[~own] @ X[~own])

    scores = ProCRC(0.01, gamma=0.5).fit(X, y).identity_scores(probes)
    np.testing.assert_allclose(-scores, each_pair(residual, probes, y), atol=1e-6)


@pytest.mark.parametrize("n_features", [9, 48])
def test_rrc_is_iteratively_reweighted_ridge(monkeypatch, n_features):
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-12)
    X, y, probes = gallery(n_features=n_features)

    def residual(probe, own):
        error = probe - X.mean(axis=0)
        for _ in range(3):
            knee = np.sort(error**2)[int(0.8 * (n_features - 1))]
            weights = expit(-8 * (error**2 / knee - 1))
            code = ridge_code(X, probe, 0.01, weights)
            error = probe - code @ X
        return np.sqrt(weights @ (probe - code[own] @ X[own]) ** 2 / (weights @ probe**2))

    scores = RRC(0.01, inliers=0.8, n_rounds=3).fit(X, y).identity_scores(probes)
    np.testing.assert_allclose(-scores, each_pair(residual, probes, y), atol=1e-5)


@pytest.mark.parametrize("shape", [(12, 4), (4, 12), None])
def test_nmr_minimises_the_nuclear_norm_of_the_error(monkeypatch, shape):
    monkeypatch.setattr(nuclear, "TOLERANCE", 1e-8)
    X, y, probes = gallery()

    def nuclear_norm(row):
        return norm(row.reshape(shape or (1, -1)), "nuc")

    code = minimize(lambda a: nuclear_norm(a @ X - probes[0]) + 0.25 * a @ a, np.zeros(len(X))).x
    expected = each_pair(lambda _, own: nuclear_norm(code[~own] @ X[~own]), probes[:1], y)
    scores = NMR(shape, alpha=0.5).fit(X, y).identity_scores(probes[:1])
    np.testing.assert_allclose(-scores, expected / nuclear_norm(code @ X), atol=1e-4)


def test_nmr_says_when_it_has_not_converged(monkeypatch):
    monkeypatch.setattr(nuclear, "MAX_ITER", 1)
    X, y, probes = gallery()
    with pytest.warns(ConvergenceWarning, match="4 of 4 probes"):
        NMR().fit(X, y).predict(probes)


@pytest.mark.parametrize("method", [RRC(), NMR((28, 23))], ids=["RRC", "NMR"])
def test_robust_losses_see_past_a_block_that_defeats_least_squares(method, orl):
    faces = orl.reshape(40, 10, 28, 4, 23, 4).mean(axis=(3, 5))
    faces[:, 3:, 10:19, 6:16] = 255
    X, probes = faces[:, :3].reshape(120, -1), faces[:, 3:6].reshape(120, -1)
    y = np.repeat(range(40), 3)
    assert method.fit(X, y).score(probes, y) > CRC().fit(X, y).score(probes, y) + 0.1


@pytest.fixture(scope="module", params=["block LDA", "every component", "random"])
def dependent(request, orl):
    """Five ORL photos a person and the other five, as features with no room to spare."""
    X, y = orl.reshape(400, 28, 4, 23, 4).mean(axis=(2, 4)).reshape(400, -1), np.arange(400) // 10
    enrolled = np.arange(400) % 10 < 5
    features = {
        "block LDA": BlockLDA((28, 23)),
        "every component": PCA(199, svd_solver="full"),
        "random": GaussianRandomProjection(200, random_state=0),
    }[request.param]
    X = features.fit(X[enrolled], y[enrolled]).transform(X)
    return (X[enrolled], y[enrolled]), (X[~enrolled], y[~enrolled])


# LR+SC is left out: what it drops as error is, on any features, part of the face.
@pytest.mark.parametrize("method", [method for method in METHODS if method is not LRSC])
def test_no_default_collapses_on_dependent_photos(method, dependent):
    photos, probes = dependent
    baseline = NearestNeighbour().fit(*photos).score(*probes)
    assert method().fit(*photos).score(*probes) > baseline - 0.1


def test_pixels_keep_the_settings_behind_the_published_figures(orl):
    X, y = orl[:, ::2, ::2].reshape(400, -1)[::2], np.arange(200) // 5
    expected = {SRC: 5e-4, ESRC: 1e-3, LRSESC: 1e-3, MFL: 1e-3, LRC: 1e-4, RLRC1: 1e-4, RLRC2: 1e-4}
    assert {method: method().fit(X, y).alpha_ for method in expected} == expected
    assert RRC().fit(X, y).inliers_ == 0.8


@pytest.mark.parametrize(("n_features", "part"), [(40, 0), (20, 0), (16, 0.25), (10, 1), (5, 1)])
def test_the_default_penalty_grows_as_photos_catch_up_with_features(n_features, part):
    X, y, _ = gallery(n_features=n_features)
    variance = 1 - norm(X.mean(axis=0)) ** 2
    assert RLRC1().fit(X, y).alpha_ == pytest.approx(max(1e-4, 0.2 * part * variance))


@galleries
def test_centred_photos_get_the_whole_share_at_any_scale(sizes, n_features, seed):
    X, y, _ = gallery(sizes, n_features, seed)
    X, y = np.vstack([X, -X]) * 10.0 ** (seed % 9 - 4), np.tile(y, 2)
    assert CRC().fit(X, y).alpha_ == pytest.approx(0.2)
    assert RRC().fit(X, y).inliers_ == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_a_given_penalty_is_used_as_it_is(method):
    X, y, probes = gallery(n_features=9)
    X, probes = X - X.mean(axis=0), probes - X.mean(axis=0)
    default = method().fit(X, y)
    assert default.alpha is None
    assert method(alpha=2e-5).fit(X, y).alpha_ == 2e-5
    same = method(alpha=default.alpha_).fit(X, y)
    assert np.array_equal(same.identity_scores(probes), default.identity_scores(probes))


@pytest.mark.parametrize("method", METHODS)
def test_a_black_probe_scores_below_every_true_match(method):
    X, y, probes = gallery()
    model = method().fit(X, y)
    assert model.identity_scores(0 * probes).max() < model.identity_scores(probes).diagonal().min()


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (SRC(0), "alpha"),
        (SRC(device="tpu"), "device"),
        (LRSESC(sparsity=-1), "sparsity"),
        (MFL(atom_share=2), "atom_share"),
        (RLRC1("small"), "alpha"),
        (ProCRC(gamma=np.nan), "gamma"),
        (RRC(n_rounds=0), "n_rounds"),
        (NMR((5, 5)), "image_shape"),
    ],
)
def test_a_bad_setting_is_named_at_fit(method, cause):
    with pytest.raises(InputError, match=cause):
        method.fit(*gallery()[:2])


def test_a_dictionary_too_large_for_memory_is_refused():
    with pytest.raises(TooLargeError, match="SRC on 1,000,000 photos"):
        SRC().fit(np.ones((10**6, 1)), np.arange(10**6) // 5)
