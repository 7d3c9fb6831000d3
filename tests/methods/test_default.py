"""The default method: its formulas, and what it does on real faces."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from fewface import FewFace
from fewface.errors import NotEnrolledError
from fewface.methods.default import backend, filters, texture
from fewface.methods.default import bank as bank_module
from fewface.methods.default.bank import FilterBank
from fewface.methods.default.windows import TIERS

KEYS = np.array([7, 7, 7, 2, 2, 40, 5, 5])


def patterns(keys, seed=0, shape=(40, 32)):
    """A smooth pattern a key, with fresh noise in each crop."""
    own = [ndimage.gaussian_filter(np.random.default_rng(k).normal(size=shape), 1) for k in keys]
    noise = np.random.default_rng(seed).normal(0, 8, (len(keys), *shape))
    return (128 + 150 * np.array(own) + noise).clip(0, 255).astype(np.uint8)


CROPS, PROBES = patterns(KEYS), patterns([2, 5, 7, 40, 99], seed=1)


def bank_of(rows=slice(None), device="cpu"):
    return FilterBank(texture.describe(CROPS[rows]), KEYS[rows], device)


def literal_window(cells, tier, top, left, half, shift=0):
    grid = tier.grid
    face = cells[grid.start : grid.start + grid.rows * grid.columns].astype(float)
    face = face.reshape(grid.rows, grid.columns, -1)
    if half:
        face = face[:, ::-1][..., texture.MIRRORED]
    columns = np.clip(np.arange(left, left + tier.width) + shift, 0, grid.columns - 1)
    return face[top : top + tier.height, columns].ravel()


def literal_votes(tier, top, left, enrolled, probe):
    """One window's votes, (half, person), as docs/default-method.md states them."""

    def halves(cells):
        return np.array([[literal_window(c, tier, top, left, h) for h in (0, 1)] for c in cells])

    f = filters
    unit = texture.UNIT * np.sqrt(tier.height * tier.width)
    people = [halves(enrolled[key == KEYS]) for key in np.unique(KEYS)]
    rows = np.concatenate(
        [(p.mean((0, 1)) + f.OWN_VARIATION**0.5 * (p - p.mean((0, 1)))) for p in people]
    ).reshape(-1, tier.depth)
    mean_face, variation = (halves(cells) for cells in f.background_cells())
    rows = np.concatenate([rows, [mean_face.mean((0, 1))] * f.BACKGROUND_IN_MEAN])
    centre, variation = rows.mean(0), variation.reshape(-1, tier.depth)
    scatter = (rows - centre).T @ (rows - centre) + f.RIDGE * unit**2 * np.eye(tier.depth)
    inverse = np.linalg.inv(scatter + f.BACKGROUND_IN_SCATTER / 2 * variation.T @ variation)

    def distance(window):
        return max(np.linalg.norm(window - centre) / (f.TYPICAL_LENGTH * unit), f.LEAST_DISTANCE)

    def output(window, template, n_photos):
        weights = inverse @ (template - centre)
        peak = weights @ (window - centre) / np.linalg.norm(weights) / (f.TYPICAL_LENGTH * unit)
        discount = distance(window) ** (1 + tier.probe_discount)
        discount *= distance(template) ** tier.person_discount
        return peak / discount / f.TYPICAL_COSINE * (tier.lone_photo_gain if n_photos == 1 else 1)

    def vote(half, person):
        best = max(
            output(literal_window(probe, tier, top, left, half, shift), template, len(person))
            for shift in tier.shifts
            for template in person.mean(0)[[0, 1] if tier.either_half else [half]]
        )
        return max(best + 1, 0) ** 2

    return [[vote(half, person) for person in people] for half in (0, 1)]


def test_scores_agree_with_the_formulas_written_plainly():
    enrolled, probe = texture.describe(CROPS), texture.describe(PROBES[:1])[0]
    total = 0
    for tier in TIERS.values():
        votes = [literal_votes(tier, t, c, enrolled, probe) for t in tier.tops for c in tier.lefts]
        total += tier.weights @ np.concatenate(votes)
    np.testing.assert_allclose(bank_of().score_crops(PROBES[:1])[0], np.sqrt(total) - 1, atol=5e-3)


def test_a_mirrored_crop_has_mirrored_texture():
    plain, mirrored = (
        texture.describe(crops)[:, :480].reshape(-1, 24, 20, 24).astype(int)
        for crops in (CROPS, CROPS[:, :, ::-1])
    )
    assert np.abs(mirrored[:, :, ::-1][..., texture.MIRRORED] - plain).max() <= 1


@given(gain=st.sampled_from([1e-200, 1 / 255, 257.0, 1e200]), offset=st.floats(-500, 500))
def test_texture_ignores_the_pixel_range(gain, offset):
    moved = texture.describe((CROPS[:1] + offset) * gain).astype(int)
    assert np.abs(moved - texture.describe(CROPS[:1])).max() <= 1


@settings(max_examples=6)
@given(order=st.permutations(range(len(KEYS))))
def test_the_order_of_the_crops_changes_no_score(order):
    scores = [bank_of(rows).score_crops(PROBES) for rows in (order, slice(None))]
    np.testing.assert_allclose(*scores, atol=1e-3)


def test_batch_sizes_change_no_score(monkeypatch):
    expected = bank_of().score_crops(PROBES)
    monkeypatch.setattr(bank_module, "SMALL_BLOCK", 1)
    monkeypatch.setattr(backend, "ON_CPU", backend.Batches(3, 2, 1, 4, 2, 3))
    np.testing.assert_allclose(bank_of().score_crops(PROBES), expected, atol=1e-3)


def test_another_device_gives_the_same_scores(strict_device):
    bank = bank_of(device=strict_device)
    np.testing.assert_allclose(bank.score_crops(PROBES), bank_of().score_crops(PROBES), atol=1e-3)
    assert bank.regions(PROBES[0], 2).sum() > 0


def test_one_photo_of_one_person_tells_them_from_a_stranger():
    own, stranger = bank_of(KEYS == 40).score_crops(PROBES[3:])[:, 0]
    assert own > 1.5 * stranger


def test_regions_pass_over_what_is_covered(orl):
    model = FewFace((112, 92)).fit(orl[:, :2].reshape(80, -1), np.repeat(np.arange(40), 2))
    covered = orl[3, 0].copy()
    covered[:56] = 0
    regions = model.regions(covered.reshape(1, -1), 3)[0]
    assert model.predict(covered.reshape(1, -1)) == 3
    assert regions[14:].sum() > 4 * regions[:10].sum()
    with pytest.raises(NotEnrolledError, match="nobody"):
        model.regions(covered.reshape(1, -1), "nobody")


def test_two_photos_a_person_identify_real_faces(orl):
    model = FewFace((112, 92)).fit(orl[:, :2].reshape(80, -1), np.repeat(np.arange(40), 2))
    assert model.score(orl[:, 2:].reshape(320, -1), np.repeat(np.arange(40), 8)) > 0.92
