import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import array_api_strict
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso
from threadpoolctl import threadpool_limits

from fewface.errors import InputError, TooLargeError, UnavailableError
from fewface.runtime import devices, threads
from fewface.solvers import admm, lasso, robust_pca, sparse_coding

pytestmark = pytest.mark.filterwarnings("error")


def problem(n_atoms, n_features, n_probes, seed=0):
    rows = np.random.default_rng(seed).normal(size=(n_atoms + n_probes, n_features))
    return np.split(rows / np.linalg.norm(rows, axis=1, keepdims=True), [n_atoms])


def assert_optimal(atoms, probes, codes, alpha):
    for probe, code in zip(probes, codes, strict=True):
        residual = probe - code @ atoms
        primal = residual @ residual / 2 + alpha * np.abs(code).sum()
        point = residual / max(np.abs(atoms @ residual).max() / alpha, 1)
        dual = (probe @ probe - (probe - point) @ (probe - point)) / 2
        assert primal - dual <= 1.001e-6 * primal


@pytest.mark.parametrize(("n_atoms", "n_features"), [(1, 5), (40, 60), (90, 30)])
@pytest.mark.parametrize("alpha", [0.003, 0.1])
def test_agrees_with_scikit_learn(n_atoms, n_features, alpha):
    atoms, probes = problem(n_atoms, n_features, 4)
    reference = Lasso(alpha / n_features, fit_intercept=False, tol=1e-13, max_iter=10**6)
    expected = reference.fit(atoms.T, probes.T).coef_.reshape(4, n_atoms)
    np.testing.assert_allclose(lasso(atoms, probes, alpha), expected, atol=1e-7)


@given(
    n_atoms=st.integers(1, 80),
    n_features=st.integers(1, 40),
    rank=st.integers(1, 40),
    n_probes=st.sampled_from([1, 40]),
    blur=st.sampled_from([0, 1e-9, 1e-6, 1e-3]),
    alpha=st.sampled_from([1e-5, 1e-3, 0.1, 10]),
    seed=st.integers(0, 1000),
)
def test_is_optimal_on_dependent_repeated_and_zero_atoms(
    n_atoms, n_features, rank, n_probes, blur, alpha, seed
):
    rng = np.random.default_rng(seed)
    basis, probes = problem(rank, n_features, n_probes, seed)
    atoms = rng.normal(size=(n_atoms, rank)) @ basis / np.sqrt(rank)
    atoms = np.vstack([atoms, atoms[::2], -atoms[::3], 2 * atoms[::5]])
    atoms += blur * rng.normal(size=atoms.shape)
    atoms[rng.integers(len(atoms))] = 0
    probes = np.vstack([probes, atoms[:1], np.zeros(n_features)])
    assert_optimal(atoms, probes, lasso(atoms, probes, alpha), alpha)


def test_is_optimal_on_real_faces(orl):
    rows = orl[:, :, ::4, ::4].reshape(40, 10, -1) / 3000
    atoms, probes = rows[:, :5].reshape(200, -1), rows[:, 5:7].reshape(80, -1)
    assert_optimal(atoms, probes, lasso(atoms, probes, 1e-3), 1e-3)


@pytest.mark.parametrize(
    ("atom_scale", "probe_scale"), [(1e-90, 1e-90), (1e90, 1e90), (1e-60, 1e60)]
)
def test_scale_changes_nothing(atom_scale, probe_scale):
    atoms, probes = problem(30, 40, 50)
    codes = lasso(atoms * atom_scale, probes * probe_scale, 0.01 * atom_scale * probe_scale)
    expected = lasso(atoms, probes, 0.01)
    np.testing.assert_allclose(codes * atom_scale / probe_scale, expected, atol=1e-7)


def test_atoms_may_differ_widely_in_length():
    atoms, probes = problem(50, 30, 50)
    atoms *= np.logspace(-4, 3, 50)[:, None]
    assert_optimal(atoms, probes, lasso(atoms, probes, 1e-3), 1e-3)


def test_takes_8_bit_rows_in_any_order_in_memory():
    atoms, probes = np.split(
        np.random.default_rng(0).integers(256, size=(70, 30), dtype="u1"), [20]
    )
    codes = lasso(np.asfortranarray(atoms), probes[::-1], 100)
    assert_optimal(atoms.astype(float), probes[::-1].astype(float), codes, 100)


def test_dense_codes_start_from_admm_and_end_the_same(monkeypatch):
    atoms, probes = problem(40, 60, 60)
    guesses, guess = [], admm.Admm.guess

    def record(*arguments):
        guesses.append(guess(*arguments))
        return guesses[-1]

    monkeypatch.setattr(admm.Admm, "guess", record)
    with threadpool_limits(1):
        codes = lasso(atoms, probes, 0.01)
    np.testing.assert_allclose(np.concatenate(guesses), codes[sparse_coding.PILOT :], atol=0.02)
    np.testing.assert_allclose(codes[-5:], lasso(atoms, probes[-5:], 0.01), atol=1e-7)


def test_says_when_it_has_not_converged():
    with pytest.warns(ConvergenceWarning, match="3 of 3 probes"):
        lasso(*problem(40, 60, 3), 1e-3, max_iter=1)


def test_working_memory_does_not_grow_with_the_probes(monkeypatch):
    monkeypatch.setattr(sparse_coding, "HOST_BATCH", 2**12)
    atoms, probes = problem(20, 64, 20_000)
    probes = probes.astype(np.float32)
    lasso(atoms, probes[:1], 0.2)
    tracemalloc.start()
    codes = lasso(atoms, probes, 0.2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.25 * codes.nbytes
    assert_optimal(atoms, probes[-3:].astype(float), codes[-3:], 0.2)


def test_refuses_a_gram_matrix_that_would_not_fit():
    with pytest.raises(TooLargeError, match="3,000,000 atoms"):
        lasso(np.ones((3_000_000, 1)), [[1]], 0.1)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"atoms": [[np.nan, 1]]}, "atoms contains NaN"),
        ({"probes": [[np.inf, -np.inf]]}, "probes contains NaN or infinity"),
        ({"probes": np.empty((0, 2))}, "probes is empty"),
        ({"probes": [1, 2]}, "2-D"),
        ({"probes": [[1j, 2]]}, "real numbers"),
        ({"probes": [[1, 2, 3]]}, "3 features, but atoms have 2"),
        ({"gram": np.eye(3)}, "gram has shape"),
        ({"alpha": 0}, "alpha must be a positive"),
        ({"max_iter": 0.5}, "max_iter must be a whole"),
        ({"device": "tpu"}, "Unknown device"),
    ],
)
def test_bad_input_is_refused_by_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        lasso(**{"atoms": np.eye(2), "probes": np.eye(2), "alpha": 0.1} | changes)


def test_many_callers_each_with_many_threads_get_the_same_codes(monkeypatch):
    atoms, probes = problem(60, 40, 90)
    expected = lasso(atoms, probes, 0.1)
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    with ThreadPoolExecutor(4) as pool:
        for codes in pool.map(lambda _: lasso(atoms, probes, 0.1), range(8)):
            np.testing.assert_allclose(codes, expected, atol=1e-9)


def test_threads_follow_the_limit_on_blas():
    with threadpool_limits(1):
        assert threads.thread_count() == 1


def test_a_second_process_compiles_nothing():
    script = """
import numpy as np
from numba.core import event
from fewface.solvers import lasso, robust_pca

rows = np.eye(3)
rows.flags.writeable = False
with event.install_recorder("numba:compile") as recorder:
    lasso(rows, rows.astype("f4"), 1, gram=rows)
    robust_pca(rows.T, tol=1)
print(len(recorder.buffer))
"""
    lasso(*problem(2, 2, 1), 0.1)
    robust_pca(np.eye(2))
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"


@pytest.mark.parametrize(("n_atoms", "n_features"), [(30, 50), (40, 30), (70, 30)])
def test_a_device_reaches_the_gap_by_admm_alone(strict_device, monkeypatch, n_atoms, n_features):
    atoms, probes = problem(n_atoms, n_features, 20)
    probes[3] = 0
    expected = lasso(atoms, probes, 0.08)
    monkeypatch.delattr(sparse_coding, "finish")
    monkeypatch.setattr(sparse_coding, "DEVICE_BATCH", 8 * max(n_atoms, n_features))
    codes = lasso(atoms, probes, 0.08, device=strict_device)
    assert_optimal(atoms, probes, codes, 0.08)
    np.testing.assert_allclose(codes, expected, atol=1e-4)


def test_probes_that_a_device_leaves_short_are_finished(strict_device):
    atoms, probes = problem(20, 30, 10)
    atoms = np.vstack([atoms, atoms + 1e-3 * problem(20, 30, 0, seed=1)[0]])
    xp = array_api_strict
    stage = admm.Admm(xp, xp.asarray(atoms), xp.asarray(probes), 0.05, xp.float64)
    assert xp.max(stage.solve(xp.asarray(probes))[1]) > 1e-6
    assert_optimal(atoms, probes, lasso(atoms, probes, 0.05, device=strict_device), 0.05)


def test_an_absent_device_is_an_error(monkeypatch):
    monkeypatch.setitem(devices.LIBRARIES, "cuda", "fewface.no_such_library")
    with pytest.raises(UnavailableError, match="cuda"):
        lasso(np.eye(2), np.eye(2), 0.1, device="cuda")
