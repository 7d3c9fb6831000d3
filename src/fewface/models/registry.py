"""Every model, and which of them work together.

A new model is a class behind one of the protocols, and a line here. Its `files` say what it needs
from the folder of weights; a model that needs any is given that folder.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from fewface.models.files import ModelFile
from fewface.models.finder.detector import Finder
from fewface.models.protocols import Detector, Embedder
from fewface.models.sface.embedder import SFace
from fewface.models.texture import Texture
from fewface.models.yunet.detector import YuNet

# Of the detectors that can run, the last is used. Of the embedders, all are fused.
DETECTORS: dict[str, Any] = {
    "built-in": Finder,
    "yunet": YuNet,
}
EMBEDDERS: dict[str, Any] = {
    "texture": Texture,
    "sface": SFace,
}


@dataclass(frozen=True, eq=False)
class Models:
    detector_name: str
    detector: Detector
    embedders: Mapping[str, Embedder]


def model_files() -> Iterator[ModelFile]:
    return (file for model in (DETECTORS | EMBEDDERS).values() for file in model.files)


def runnable(models: Mapping[str, Any], pretrained: bool) -> list[str]:
    return [name for name, model in models.items() if pretrained or not model.files]


@cache
def load_models(folder: Path | None) -> Models:
    """Those that can run with the weights in `folder`, or with none."""

    def made(model: Any) -> Any:
        return model(folder) if model.files else model()

    detector = runnable(DETECTORS, bool(folder))[-1]
    embedders = {name: made(EMBEDDERS[name]) for name in runnable(EMBEDDERS, bool(folder))}
    return Models(detector, made(DETECTORS[detector]), embedders)
