"""What the correlation filters and the subspace methods share."""

import numpy as np
import pytest
from scipy.io import loadmat
from sklearn.exceptions import NotFittedError

from fewface import (
    CFA2D,
    ERKDA,
    KOTF,
    KUOOTF,
    MGMD,
    OEOTF,
    OTF,
    UOOTF,
    UOTF,
    Eigenface,
    Fisherface,
    Laplacianface,
)
from fewface.errors import InputError, TooLargeError
from fewface.features import Equalise

SUBSPACES = [Eigenface, Fisherface, Laplacianface, ERKDA]
FROM_PCA = [UOOTF, OEOTF, UOTF, OTF, KUOOTF, KOTF, MGMD, *SUBSPACES]

rng = np.random.default_rng(0)
PEOPLE = rng.normal(size=(12, 1, 36)) + 0.2 * rng.normal(size=(12, 3, 36))
X, NAMES = PEOPLE[:8, :2].reshape(16, 36), np.repeat(list("abcdefgh"), 2)
PROBES = PEOPLE[:, 2]


@pytest.mark.parametrize("method", [*FROM_PCA, CFA2D])
def test_a_space_learnt_on_some_people_serves_a_gallery_of_others(method):
    model = method().fit(X, NAMES)
    before = model.transform(PROBES)
    model.enrol(PEOPLE[8:, 0], ["Zoë", "Ada", "Mo", "Bo"])
    assert model.predict(PROBES[8:]).tolist() == ["Zoë", "Ada", "Mo", "Bo"]
    assert model.identity_scores(PROBES).shape == (12, 4)
    np.testing.assert_array_equal(model.transform(PROBES), before)


def test_a_refused_gallery_leaves_the_old_one():
    with pytest.raises(NotFittedError):
        UOOTF().enrol(X, NAMES)
    model = UOOTF().fit(X, NAMES)
    with pytest.raises(ValueError, match="36 features"):
        model.enrol(X[:2, :5], ["y", "z"])
    assert model.score(X, NAMES) == 1


@pytest.mark.parametrize("method", FROM_PCA)
@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_scores_are_the_same_in_the_training_span_at_any_scale(method, scale):
    span = np.linalg.qr(X.T).Q * scale
    coloured = {"noise_spectrum": [5, 1, 2]} if "noise_spectrum" in method().get_params() else {}
    np.testing.assert_allclose(
        method(**coloured).fit(X @ span, NAMES).identity_scores(PROBES @ span),
        method(**coloured).fit(X, NAMES).identity_scores(PROBES),
        atol=1e-7,
    )


@pytest.mark.parametrize("method", SUBSPACES)
def test_one_fit_serves_every_dimension(method):
    swept = method().fit(X, NAMES).scores_by_dimension(PROBES, [2, 5, 99])
    for size, scores in zip([2, 5, 99], swept, strict=True):
        np.testing.assert_allclose(scores, method(size).fit(X, NAMES).identity_scores(PROBES))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [*FROM_PCA, CFA2D])
@pytest.mark.parametrize(
    ("rows", "names"),
    [
        pytest.param(X[::2], NAMES[::2], id="one photo a person"),
        pytest.param(X[:2], NAMES[:2], id="one person"),
        pytest.param(X[:1], NAMES[:1], id="one photo"),
        pytest.param(X[[0, 0, 2, 2, 4]], list("aabbc"), id="duplicates"),
        pytest.param(np.vstack([X, np.zeros(36)]), [*NAMES, "z"], id="a blank"),
    ],
)
def test_sparse_galleries_name_their_own_photos(method, rows, names):
    model = method().fit(rows, names)
    assert model.score(rows, names) == 1
    assert np.isfinite(model.identity_scores(PROBES)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", [*FROM_PCA, CFA2D])
def test_identical_photos_favour_nobody(method):
    scores = method().fit(np.full((6, 36), 0.1), list("aabbcc")).identity_scores(PROBES)
    assert not np.ptp(scores, axis=1).any()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (UOOTF(ws=1.5), "ws must be from 0 to 1"),
        (UOOTF(noise=0), "noise must be a positive number"),
        (UOOTF(noise_spectrum=[1, 0]), "noise_spectrum"),
        (OTF(ridge=np.nan), "ridge"),
        (KUOOTF(kernel="linear"), "choose rbf or polynomial"),
        (KUOOTF(delta=0), "delta"),
        (CFA2D((5, 5)), "needs 25 pixels"),
        (Eigenface(0), "n_components"),
        (Eigenface(metric="manhattan"), "choose cosine or euclidean"),
        (Fisherface(ridge=0), "one photo a person"),
        (MGMD(eta=2), "eta"),
    ],
)
def test_a_bad_setting_is_named(model, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(X[::2], NAMES[::2])


def test_a_kernel_matrix_that_would_not_fit_is_refused():
    many = np.random.default_rng(0).normal(size=(400_000, 2))
    with pytest.raises(TooLargeError, match="KUOOTF on 400,000 photos"):
        KUOOTF().fit(many, many[:, 0] > 0)


@pytest.mark.parametrize("method", [UOOTF, KUOOTF])
def test_filters_see_through_harsh_light(shared_data, method):
    yale = loadmat(shared_data / "YaleB_32x32.mat")
    photos, names = Equalise().transform(yale["fea"]), yale["gnd"].ravel()
    enrolled = np.arange(len(names)) % 13 == 0
    filters, eigenfaces = (
        model.fit(photos[enrolled], names[enrolled]).score(photos[~enrolled], names[~enrolled])
        for model in (method(), Eigenface())
    )
    assert filters > max(0.85, eigenfaces + 0.2)


@pytest.mark.parametrize("method", [OTF, Fisherface])
def test_two_people_are_told_apart_despite_a_photo_on_the_wrong_side(method):
    line = np.array([[-3], [-2], [-2.5], [1], [-1], [2], [2.5], [3]])
    assert method().fit(line, list("aaaabbbb")).predict([[-2], [2]]).tolist() == ["a", "b"]
