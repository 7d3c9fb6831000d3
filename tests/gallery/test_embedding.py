"""Faces as vectors: from photos, and as a feature."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import fewface
from fewface.errors import UnavailableError
from fewface.features import Embedding
from fewface.features.registry import make_features
from tests.gallery.helpers import crop, face, group_photo


@pytest.mark.parametrize("pretrained", [False, True])
def test_faces_of_one_person_lie_together(request, pretrained):
    weights = pretrained and request.getfixturevalue("weights")
    photos = {"first": group_photo(0, 1, 2, photo=0), "junk": b"junk", "next": group_photo(2, 0, 1)}
    found = fewface.embed(photos | {"wall": np.zeros((99, 99))}, weights=weights)
    assert (found.files, set(found.skipped)) == (("first",) * 3 + ("next",) * 3, {"junk", "wall"})
    assert found.model.startswith("sface" if pretrained else "texture")
    assert np.linalg.norm(found.vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert (found.vectors[3:] @ found.vectors[:3].T).argmax(axis=1).tolist() == [2, 0, 1]


def test_an_embedding_does_not_depend_on_its_batch(weights):
    faces = [face(person) for person in range(4)]
    singly = np.vstack([fewface.embed(one, weights=weights).vectors for one in faces])
    assert singly == pytest.approx(fewface.embed(faces, weights=weights).vectors, abs=1e-4)
    assert fewface.embed(b"junk", weights=weights).vectors.shape == (0, 128)


def test_the_feature_identifies_crops_of_any_range(weights):
    feature = make_features("embedding", image_shape=(112, 92), weights=weights)
    enrolled, probes = (np.array([crop(n, photo).ravel() for n in range(6)]) for photo in (0, 5))
    model = make_pipeline(feature, KNeighborsClassifier(1)).fit(enrolled, range(6))
    assert model.score(probes / 255, range(6)) == 1
    assert np.isfinite(feature.transform(0 * probes[:1])).all()


def test_the_feature_without_weights_says_so():
    with pytest.raises(UnavailableError, match="No pretrained weights"):
        Embedding().fit(np.zeros((2, 64)))
