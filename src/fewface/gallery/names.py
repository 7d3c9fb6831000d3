"""What may be a name, and how names are looked up."""

import unicodedata

from fewface.errors import InputError
from fewface.spelling import fold, tidy

LONGEST_NAME = 200
# Control codes could drive a terminal; surrogates come from file names that are not Unicode.
_UNPRINTABLE = ("Cc", "Cs")


def printable(text: str) -> str:
    return "".join("\ufffd" if unicodedata.category(c) in _UNPRINTABLE else c for c in text)


def clean_name(name: str) -> str:
    """The spelling that is stored, or an error if `name` cannot be one."""
    if not isinstance(name, str):
        raise InputError(f"A name must be text, not {type(name).__name__}.")
    name = tidy(name)
    if not name:
        raise InputError("A name cannot be empty.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"A name may have {LONGEST_NAME} characters, not {len(name)}.")
    if name != printable(name):
        raise InputError(f"The name {name!r} holds a control code or is not valid Unicode.")
    return name


def name_key(name: str) -> str:
    return fold(printable(tidy(name)))


def search_key(name: str) -> str:
    """For searching and sorting, which ignore accents too."""
    letters = unicodedata.normalize("NFKD", name_key(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
