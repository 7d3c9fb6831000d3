"""The subspace that maximises the geometric mean of the divergences between classes."""

import warnings

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import euclidean_distances

from fewface.solvers.principal import NEGLIGIBLE

MAX_STEPS = 2000


def geometric_mean_basis(
    means: np.ndarray, priors: np.ndarray, size: int | None, eta: float
) -> np.ndarray:
    """Orthonormal columns W that maximise mean log d_ij - eta log sum q_i q_j d_ij.

    The classes are Gaussians of unit covariance about `means`, so that the divergence d_ij is
    half the squared distance between projected means. The ascent starts from the first `size`
    axes. The columns come in order of their part in the mean log divergence.
    """
    distances = euclidean_distances(means, squared=True)
    # People enrolled with the same photos cannot be parted, and would make the logarithm infinite.
    apart = distances > NEGLIGIBLE * distances.max()
    basis = np.eye(means.shape[1])[:, :size]
    if not apart.any():
        return basis
    shares, pair_priors = apart / apart.sum(), np.outer(priors, priors)

    def divergences(points: np.ndarray) -> np.ndarray:
        return euclidean_distances(points, squared=True) + NEGLIGIBLE * distances.max()

    def pull(weights: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Half the sum of weights_ij (m_i - m_j)(p_i - p_j)'."""
        return means.T @ (weights.sum(axis=1)[:, None] * points - weights @ points)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        frame, triangle = np.linalg.qr(flat.reshape(len(basis), -1))
        points = means @ frame
        pairs = divergences(points)
        arithmetic = np.vdot(pair_priors, pairs)
        ascent = 4 * pull(shares / pairs - eta * pair_priors / arithmetic, points)
        ascent -= frame @ (frame.T @ ascent)
        value = np.vdot(shares, np.log(pairs)) - eta * np.log(arithmetic)
        return -value, -np.linalg.solve(triangle, ascent.T).T.ravel()

    if basis.shape[1] < len(basis):
        found = minimize(
            loss, basis.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": MAX_STEPS}
        )
        if found.nit >= MAX_STEPS:
            message = f"MGMD had not converged after {MAX_STEPS} steps."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        basis = np.linalg.qr(found.x.reshape(basis.shape)).Q
    points = means @ basis
    parts = basis.T @ pull(shares / divergences(points), points)
    return basis @ np.linalg.eigh(parts).eigenvectors[:, ::-1].copy()
