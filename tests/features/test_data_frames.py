"""Whatever transforms can give data frames."""

import numpy as np
import pytest
from sklearn import clone, config_context
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from fewface import NearestNeighbour
from fewface.features import registry as features
from fewface.methods import registry as methods

SHAPE = (18, 13)
PHOTOS = np.random.default_rng(0).integers(0, 256, (6, 18 * 13), dtype=np.uint8)
NAMES = list("aabbcc")
MAKERS = {name: features.make_features for name in features.CLASS_NAMES if name != "embedding"} | {
    name: methods.make_method
    for name in methods.CLASS_NAMES
    if hasattr(methods.method_class(name), "transform")
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_pipeline_gives_the_same_values_in_named_columns(name):
    plain = make_pipeline(MAKERS[name](name, image_shape=SHAPE), NearestNeighbour())
    framed = clone(plain).set_output(transform="pandas").fit(PHOTOS, NAMES)
    expected, frame = plain.fit(PHOTOS, NAMES)[0].transform(PHOTOS), framed[0].transform(PHOTOS)
    prefix = type(plain[0]).__name__.lower()
    assert list(frame.columns) == [f"{prefix}{i}" for i in range(expected.shape[1])]
    np.testing.assert_array_equal(frame, expected)
    np.testing.assert_array_equal(framed.predict(PHOTOS), plain.predict(PHOTOS))


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize("name", MAKERS)
def test_scikit_learns_own_checks_of_output(name):
    transformer = MAKERS[name](name, image_shape=(-1, 1))
    estimator_checks.check_transformer_get_feature_names_out_pandas(name, transformer)
    estimator_checks.check_global_output_transform_pandas(name, transformer)


def test_frames_change_no_score():
    model = methods.make_method("eigenface").fit(PHOTOS, NAMES)
    [expected] = model.scores_by_dimension(PHOTOS, [2])
    with config_context(transform_output="pandas"):
        np.testing.assert_array_equal(next(model.scores_by_dimension(PHOTOS, [2])), expected)
