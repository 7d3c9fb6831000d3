import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from fewface.faces.pose import MEAN_POINTS
from fewface.models.finder.stages import ALIGN, CHECK, SCAN, SCAN_STRIDE, shipped_tables
from scripts.convolution import affine, patches
from scripts.finder_training import Samples, forward, gradients, random_tables


@given(st.integers(1, 4), st.integers(1, 3), st.integers(1, 3))
def test_a_layer_is_a_strided_correlation(size, stride, channels):
    rng = np.random.default_rng(0)
    values, kernel = rng.normal(size=(2, 9, 11, channels)), rng.normal(size=(size, size, channels))
    outputs = affine(patches(values, size, stride), np.append(kernel, 0.5)[:, None])
    assert np.allclose(
        outputs, correlate(values, kernel[None], "valid")[:, ::stride, ::stride] + 0.5
    )


def test_scanning_equals_looking_at_each_window():
    picture = np.random.default_rng(0).integers(256, size=(1, 48, 56), dtype=np.uint8)
    scores, _ = SCAN.look(picture)
    for row, column in np.ndindex(scores.shape[1:3]):
        window = picture[:, SCAN_STRIDE * row :, SCAN_STRIDE * column :][:, :32, :32]
        assert np.allclose(SCAN.look(window.copy())[0], scores[0, row, column], atol=1e-3)


@pytest.mark.parametrize("stage", [SCAN, CHECK, ALIGN], ids=lambda stage: stage.name)
def test_a_stage_runs_as_it_was_trained(stage):
    shape = 3, stage.frame.height, stage.frame.width
    pictures = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    *_, expected = forward(stage, shipped_tables(stage.name), pictures)
    scores, shifts = (output[:, 0, 0] for output in stage.look(pictures))
    np.testing.assert_allclose(np.dstack([scores, shifts]), expected, atol=1e-3)


def test_training_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    tables = [rng.normal(t, 0.05) for t in random_tables(SCAN, rng)]
    pictures = rng.integers(256, size=(4, 32, 32), dtype=np.uint8)
    points = (MEAN_POINTS + np.array([[0.1], [-0.1j], [np.nan], [np.nan]])) * [[1], [1j], [1], [1]]
    is_face = np.zeros((4, 4), bool)
    is_face[0, SCAN.turns.index(1)] = is_face[1, SCAN.turns.index(1j)] = True

    def loss(tables):
        *_, outputs = forward(SCAN, tables, pictures)
        scores, shifts = outputs[..., 0], outputs[..., 1:]
        miss = abs(SCAN.points(shifts[is_face]) * [[1], [1j]] - points[:2]) / SCAN.unit
        verdicts = np.logaddexp(0, np.where(is_face, -scores, scores))
        return (verdicts.sum() + np.hypot(miss, 0.2).sum() / 5) / 4

    slopes, _ = gradients(SCAN, tables, Samples(pictures, points))
    for layer, slope in enumerate(slopes):
        nudge = rng.normal(0, 1e-7, slope.shape)
        moved = [table + nudge if i == layer else table for i, table in enumerate(tables)]
        assert np.isclose(loss(moved) - loss(tables), (slope * nudge).sum(), rtol=1e-2, atol=0)
