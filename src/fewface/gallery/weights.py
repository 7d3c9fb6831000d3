"""Which pretrained weights a gallery uses."""

from os import PathLike
from typing import Any

from fewface.errors import InputError, UnavailableError
from fewface.models.weights import Weights, installed_weights, load_weights

# A folder; True for the installed weights; False for none; None to leave it to the gallery.
Choice = str | PathLike[str] | bool | None


def weights_for_new(choice: Choice) -> Weights | None:
    if choice is None:
        return installed_weights()
    if choice is False:
        return None
    return load_weights(None if choice is True else choice)


def weights_for_existing(choice: Choice, record: dict[str, Any] | None) -> Weights | None:
    """The weights that made a gallery, wherever they now are. Two kinds are never mixed."""
    if record is None:
        if choice:
            raise InputError(
                "This gallery was made without weights. "
                "'fewface rebuild GALLERY --weights DIR' moves it to them."
            )
        return None
    if choice is False:
        raise InputError(
            "This gallery was made with weights. 'fewface rebuild GALLERY --no-weights' drops them."
        )
    weights = weights_for_new(choice) if choice else _recorded_or_installed(record["folder"])
    if weights is None or weights.fingerprint != record["fingerprint"]:
        raise UnavailableError(
            "This gallery was made with other weights. "
            "'fewface rebuild GALLERY --weights DIR' moves it to these."
        )
    return weights


def _recorded_or_installed(folder: str) -> Weights:
    try:
        return load_weights(folder)
    except UnavailableError as error:
        if installed := installed_weights():
            return installed
        raise UnavailableError(
            f"This gallery was made with pretrained weights. {error} "
            "'fewface rebuild GALLERY' takes --weights DIR or --no-weights."
        ) from error


def as_record(weights: Weights | None) -> dict[str, Any] | None:
    if weights is None:
        return None
    return {"folder": str(weights.folder), "fingerprint": weights.fingerprint}
