from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.peers import FaceRecognition, nearest
from fewface.errors import UnavailableError
from fewface.features import Embedding
from fewface.features.registry import make_features
from fewface.images import embed_faces, find_faces, ready_face


def test_faces_of_one_person_lie_together_and_near_dlibs_own_embedding(shared_data, weights):
    people = sorted((shared_data / "lfw-sample/known").iterdir())[:8]
    photos = [photo for person in people for photo in sorted(person.iterdir())[:2]]
    embeddings = embed_faces([find_faces(photo)[0] for photo in photos], weights)
    assert (embeddings.shape, embeddings.dtype) == ((16, 128), np.float32)
    assert nearest(embeddings[::2], embeddings[1::2])[0].tolist() == list(range(8))
    _, theirs = FaceRecognition().encode_photo(photos[0])
    assert nearest(theirs, embeddings[:1])[1] < 0.25


def test_an_embedding_depends_on_neither_batch_nor_thread(orl, weights):
    faces = [ready_face(crop) for crop in orl[:4, 0]]
    with ThreadPoolExecutor(4) as pool:
        singly = list(pool.map(lambda face: embed_faces([face], weights)[0], faces))
    assert np.array_equal(singly, embed_faces(faces, weights))
    assert embed_faces([], weights).shape == (0, 128)


def test_the_feature_identifies_crops_of_any_range(orl, weights):
    feature = make_features("embedding", image_shape=(112, 92), weights=weights.folder)
    enrolled, probes = (orl[:12, photo].reshape(12, -1) for photo in (0, 5))
    model = make_pipeline(feature, KNeighborsClassifier(1)).fit(enrolled, range(12))
    assert model.score(probes / 255, range(12)) == 1
    assert np.isfinite(feature.transform(0 * probes[:1])).all()


def test_the_feature_without_weights_says_what_to_do():
    with pytest.raises(UnavailableError, match="fewface weights"):
        Embedding().fit(np.zeros((2, 64)))
