"""YuNet and SFace as OpenCV's own sample runs them, with the nearest enrolled photo."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import helper, numpy_helper

from fewface.models.sface import embedder
from fewface.models.yunet import detector as yunet
from scripts.copy_weights import FOLDER as WEIGHTS

NAME = "OpenCV"
# The sample asks for 0.9, which finds half of the faces in event photos. This is the zoo's own.
SCORE, OVERLAP = 0.6, 0.3
# The width at which YuNet is given the smallest face that is sought, as fewface gives it.
SCANNED_WIDTH = yunet.SCANNED_WIDTH


@cache
def runnable_sface(folder: Path) -> Path:
    """OpenCV refuses the publisher's file until its quantised weights are made constants."""
    target = folder / "sface-for-opencv.onnx"
    if target.exists():
        return target
    model = onnx.load(folder / embedder.FILE.name)
    graph, kept = model.graph, []
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            settings = {attribute.name: attribute.i for attribute in node.attribute}
            values, scales, zeros = (constants[name] for name in node.input)
            axis = settings["axis"]
            blocks = np.arange(values.shape[axis]) // settings["block_size"]
            centred = values.astype(np.float32) - zeros.take(blocks, axis)
            constants[node.output[0]] = centred * scales.take(blocks, axis)
        elif node.op_type == "Reshape" and node.input[0] in constants:
            constants[node.output[0]] = constants[node.input[0]].reshape(constants[node.input[1]])
        else:
            kept.append(node)
    used = {name for node in kept for name in node.input} & constants.keys()
    tensors = [numpy_helper.from_array(constants[name], name) for name in sorted(used)]
    plain = helper.make_graph(kept, "sface", graph.input[:1], graph.output, tensors)
    onnx.save(helper.make_model(plain, opset_imports=model.opset_import, ir_version=10), target)
    return target


class OpenCV:
    """Photos are BGR. It is not for threads to share."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        model = str(weights / yunet.FILE.name)
        self._detector = cv2.FaceDetectorYN.create(model, "", (320, 320), SCORE, OVERLAP)
        self.recogniser = cv2.FaceRecognizerSF.create(str(runnable_sface(weights)), "")

    def detect(self, photo: np.ndarray, min_face: float = SCANNED_WIDTH) -> np.ndarray:
        """A row a face: its box, its five points and its score."""
        zoom = SCANNED_WIDTH / min_face
        if zoom != 1:
            photo = cv2.resize(photo, None, fx=zoom, fy=zoom)
        self._detector.setInputSize(photo.shape[1::-1])
        faces = self._detector.detect(photo)[1]
        return np.empty((0, 15)) if faces is None else faces / np.float32([zoom] * 14 + [1])

    def embed(self, photo: np.ndarray, face: np.ndarray) -> np.ndarray:
        (row,) = self.recogniser.feature(self.recogniser.alignCrop(photo, face))
        return row / np.linalg.norm(row)

    def embed_all(self, photo: np.ndarray, min_face: float = SCANNED_WIDTH) -> np.ndarray:
        rows = [self.embed(photo, face) for face in self.detect(photo, min_face)]
        return np.array(rows, np.float32).reshape(-1, 128)


def nearest_scores(probes: np.ndarray, enrolled: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """(n_probes, n_people); `owner` ascends."""
    return np.maximum.reduceat(probes @ enrolled.T, np.flatnonzero(np.diff(owner, prepend=-1)), 1)
