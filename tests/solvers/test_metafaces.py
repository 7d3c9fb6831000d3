import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from fewface.solvers import metafaces
from fewface.solvers.metafaces import learn_metafaces


@pytest.fixture
def people(orl):
    return normalize(orl[:8, :3].reshape(24, -1)).reshape(8, 3, -1)


@pytest.mark.filterwarnings("error")
def test_real_faces_settle_whoever_else_is_enrolled(people):
    together = learn_metafaces(people, 3, 1e-3)
    alone = [learn_metafaces(photos[None], 3, 1e-3)[0] for photos in people]
    np.testing.assert_allclose(together, alone, atol=1e-9)


def test_running_out_of_sweeps_warns_and_keeps_the_atoms_so_far(people, monkeypatch):
    monkeypatch.setattr(metafaces, "MAX_SWEEPS", 1)
    with pytest.warns(ConvergenceWarning, match="8 of 8 people"):
        atoms = learn_metafaces(people, 3, 1e-3)
    np.testing.assert_allclose(np.linalg.norm(atoms, axis=2), 1)
