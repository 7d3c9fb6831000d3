"""A fresh process that names one photo, with weights, beside the peer's."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.crowds import enrol_crowd
from benchmarks.peers import NAME, WEIGHTS, runnable_sface
from benchmarks.timing import FEWFACE, Row, best_time, with_bytecode
from fewface import Gallery
from fewface.models.yunet import detector as yunet

SIZES, PHOTOS = (10, 1000, 10_000), 3
# With its people's embeddings already on disk, and nothing imported that it does not need.
COLD_PEER = """
import sys, cv2, numpy
detector, recogniser, known, photo = sys.argv[1:]
photo, recogniser = cv2.imread(photo), cv2.FaceRecognizerSF.create(recogniser, "")
for face in cv2.FaceDetectorYN.create(detector, "", photo.shape[1::-1]).detect(photo)[1]:
    print((numpy.load(known) @ recogniser.feature(recogniser.alignCrop(photo, face))[0]).argmax())
"""


def rows(data: Path) -> Iterator[Row]:
    probe = data / "lfw" / "Zico" / "Zico_0001.jpg"
    models = WEIGHTS / yunet.FILE.name, runnable_sface(WEIGHTS)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def seconds(*command: str | Path) -> float:
            options = {"check": True, "capture_output": True, "env": with_bytecode(folder)}
            return best_time(lambda: subprocess.run(command, **options), repeats=4)

        for people in SIZES:
            with Gallery(path := folder / f"{people}.db", weights=WEIGHTS) as gallery:
                enrol_crowd(gallery, people, PHOTOS)
            np.save(known := folder / "known.npy", np.ones((people * PHOTOS, 128), np.float32))
            ours = seconds(FEWFACE, "identify", path, probe)
            theirs = seconds(sys.executable, "-c", COLD_PEER, *models, known, probe)
            yield Row(f"Cold identify of one photo, {people:,} people", ours, NAME, theirs)
