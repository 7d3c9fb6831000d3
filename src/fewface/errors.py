"""Errors that a user can act on. The command line prints each as one line."""

from typing import Literal

# What an interface can offer a remedy for, in its own words. The library's messages name none.
Cause = Literal[
    "no-face",
    "not-a-face",
    "unreadable",
    "several-faces",
    "enrolled-as-other",
    "name-taken",
    "nobody-named",
    "ambiguous-folders",
    "not-scanned",
    "no-name",
    "stale",
    "clash",
    "weights-missing",
    "weights-differ",
    "weights-retired",
    "damaged-photo",
    "damaged-descriptors",
    "port-taken",
    "outside-folders",
    "busy",
]

OUT_OF_MEMORY = "There is not enough free memory. Nothing that was saved before is lost."

SMALLEST_FACE = 20
"""Pixels; the least `min_face` that can be asked for."""


def none_found(smallest: float | None) -> str:
    """How the message of a `no-face` error starts."""
    return (
        f"No face of {smallest:.0f} pixels or more was found" if smallest else "No face was found"
    )


def sought_the_smallest(message: object) -> bool:
    """Whether a `no-face` error's message says that no smaller face can be looked for."""
    return none_found(SMALLEST_FACE) in str(message)


class FewFaceError(Exception):
    """A failure whose message names the cause and, where there is one, the next step.

    `cause` is set where a program can offer a remedy of its own.
    """

    def __init__(self, message: str, cause: Cause | None = None) -> None:
        super().__init__(message)
        self.cause = cause


class InputError(FewFaceError, ValueError):
    """An argument, array, file or folder that cannot be used as it is."""


class PhotoError(InputError):
    """One photo cannot be used; work on the others can go on."""


class GalleryError(FewFaceError):
    """The gallery file is missing, foreign, damaged, newer, locked or cannot be written."""


class NotEnrolledError(FewFaceError, LookupError):
    """The gallery holds no such person, photo or face."""


class UnavailableError(FewFaceError):
    """An extra, a device or a weights file that was asked for is not on this machine."""


class TooLargeError(InputError):
    """The job is past a stated limit, or would not fit in memory."""


class WeightsWarning(UserWarning):
    """A gallery was made with weights that this release cannot run, and answers without."""

    cause: Cause = "weights-retired"
