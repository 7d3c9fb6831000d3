"""What every method in the registry promises."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from fewface.errors import InputError, TooLargeError
from fewface.methods.registry import CLASS_NAMES, make_method

SHAPE = (12, 10)
NAMES = np.array(["Zoë", "ada", "Bo Li", "10", "9"])
# Class name -> {check name: why it cannot pass}.
EXPECTED_FAILURES = {}

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning"),
]


def faces(sizes, shape=SHAPE, seed=0):
    """8-bit photos and their names: each person's own pattern, with fresh noise in each photo."""
    patterns = np.random.default_rng(1).uniform(30, 225, (len(NAMES), np.prod(shape)))
    owner = np.repeat(np.arange(len(sizes)), sizes)
    rng = np.random.default_rng(seed)
    rng.shuffle(owner)
    photos = patterns[owner] + rng.uniform(-12, 12, patterns[owner].shape)
    return photos.astype(np.uint8), NAMES[owner]


X, Y = faces([3] * 5)
PROBES, TRUTH = faces([2] * 5, seed=2)


@pytest.fixture(params=CLASS_NAMES)
def method(request):
    return make_method(request.param, image_shape=SHAPE)


def assert_same_scores(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-3, atol=1e-4 * np.abs(expected).max())


def assert_usable(scores, n_people):
    assert scores.shape[1] == n_people
    assert scores.dtype.kind == "f"
    assert np.isfinite(scores).all()


def expected_failures(estimator):
    """The checks that cannot apply to `estimator`, each with its reason."""
    return EXPECTED_FAILURES.get(type(estimator).__name__, {})


# The checks bring rows of any length, which pass as images one pixel wide.
@parametrize_with_checks(
    [make_method(name, image_shape=(-1, 1)) for name in CLASS_NAMES],
    expected_failed_checks=expected_failures,
    xfail_strict=True,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_names_8_bit_photos_by_their_string_labels(method):
    scores = method.fit(X, Y).identity_scores(PROBES)
    assert_usable(scores, len(NAMES))
    assert list(method.classes_) == sorted(NAMES)
    assert list(method.predict(PROBES)) == list(method.classes_[scores.argmax(1)]) == list(TRUTH)


def test_works_in_a_pipeline_under_grid_search(method):
    pipeline = Pipeline([("tone", FunctionTransformer()), ("method", method)])
    search = GridSearchCV(pipeline, {"tone__func": [None, np.sqrt]}, cv=3, error_score="raise")
    assert search.fit(X.astype(float), Y).score(PROBES.astype(float), TRUTH) == 1


@pytest.mark.parametrize("scale", [1e-9, 1 / 255, 1e9])
def test_no_score_depends_on_the_scale_of_the_input(method, scale):
    expected = clone(method).fit(X, Y).identity_scores(PROBES)
    assert_same_scores(method.fit(X * scale, Y).identity_scores(PROBES * scale), expected)


def test_a_probe_scores_the_same_alone_as_in_a_batch(method):
    expected = method.fit(X, Y).identity_scores(PROBES)
    assert_same_scores(method.identity_scores(PROBES[3:4]), expected[3:4])


def test_input_is_left_as_it_was_and_not_kept(method):
    photos, probes = X.astype(float), PROBES.astype(float)
    expected = method.fit(photos, Y).identity_scores(probes)
    assert np.array_equal(photos, X)
    assert np.array_equal(probes, PROBES)
    photos[:] = 0
    assert_same_scores(method.identity_scores(probes), expected)


@pytest.mark.parametrize("sizes", [[1] * 5, [1, 5, 2, 1, 3]], ids=["one photo each", "unequal"])
def test_few_and_unequal_photos(method, sizes):
    assert list(method.fit(*faces(sizes)).predict(PROBES)) == list(TRUTH)


@pytest.mark.parametrize("n_photos", [1, 3])
def test_one_person(method, n_photos):
    assert_usable(method.fit(*faces([n_photos])).identity_scores(PROBES), 1)
    assert set(method.predict(PROBES)) == {NAMES[0]}


def test_repeated_photos(method):
    photos, names = faces([1, 1, 2, 2, 3])
    method.fit(np.tile(photos, (2, 1)), np.tile(names, 2))
    assert list(method.predict(PROBES)) == list(TRUTH)


def test_one_photo_under_two_names(method):
    method.fit(np.vstack([X, X[:1]]), [*Y, "twin"])
    assert_usable(method.identity_scores(PROBES), len(NAMES) + 1)
    others = Y[0] != TRUTH
    assert list(method.predict(PROBES[others])) == list(TRUTH[others])


@pytest.mark.parametrize("grey", [0, 128])
def test_blank_images(method, grey):
    blank = np.full_like(X[:2], grey)
    method.fit(np.vstack([X, blank]), [*Y, Y[0], "nobody"])
    assert_usable(method.identity_scores(np.vstack([PROBES, blank])), len(NAMES) + 1)
    assert list(method.predict(PROBES)) == list(TRUTH)


def test_nothing_but_blank_images(method):
    assert_usable(method.fit(np.zeros_like(X), Y).identity_scores(PROBES), len(NAMES))


@pytest.mark.parametrize("name", CLASS_NAMES)
def test_more_photos_than_pixels(name):
    shape = (6, 5)
    method = make_method(name, image_shape=shape).fit(*faces([8] * 5, shape))
    assert method.score(*faces([2] * 5, shape, seed=2)) >= 0.9


@pytest.mark.parametrize(
    ("photos", "cause"),
    [(X * np.nan, "NaN"), (X + np.inf, "infinity"), (X[:0], "0 sample")],
    ids=["NaN", "infinite", "empty"],
)
def test_bad_photos_are_refused_by_cause(method, photos, cause):
    with pytest.raises(ValueError, match=cause):
        method.fit(photos, Y[: len(photos)])
    with pytest.raises(ValueError, match=cause):
        method.fit(X, Y).identity_scores(photos)


def test_a_wrong_width_is_refused_with_both_widths(method):
    with pytest.raises(ValueError, match=r"119 features.*120"):
        method.fit(X, Y).identity_scores(PROBES[:, 1:])


def test_scores_do_not_depend_on_the_batches(method, monkeypatch):
    expected = method.fit(X, Y).identity_scores(PROBES)
    monkeypatch.setattr("fewface.methods.base.PROBES_PER_BATCH", 3)
    assert_same_scores(method.identity_scores(PROBES), expected)


def test_a_score_matrix_that_would_not_fit_is_refused():
    method = make_method("nearestneighbour").fit(np.arange(10**4)[:, None], np.arange(10**4))
    with pytest.raises(TooLargeError, match="100,000,000 probes against 10,000 people"):
        method.identity_scores(np.broadcast_to(np.uint8(0), (10**8, 1)))


def test_measurements_are_not_enrolled_as_names():
    with pytest.raises(InputError, match="Unknown label type"):
        make_method("uootf").fit(X, Y).enrol(X, np.linspace(0, 1, len(X)))


def test_scores_need_a_fit(method):
    with pytest.raises(NotFittedError):
        method.identity_scores(PROBES)


# A gallery stores the default method through its own interface, which allows live updates.
@pytest.mark.parametrize("name", [name for name in CLASS_NAMES if name != "fewface"])
def test_fitted_state_can_be_stored_without_pickles(name):
    fitted = make_method(name, image_shape=SHAPE).fit(X, Y)
    restored = clone(fitted)
    for key, value in vars(fitted).items():
        if key.endswith("_"):
            assert isinstance(value, np.ndarray | np.generic | int | float), key
            assert np.asarray(value).dtype != object, key
            setattr(restored, key, value)
    assert np.array_equal(restored.identity_scores(PROBES), fitted.identity_scores(PROBES))
