"""When two spellings are one name."""

import unicodedata

# Phones and word processors curl apostrophes and lengthen hyphens.
_PLAIN = str.maketrans("\u2018\u2019\u2013", "''-")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(name: str) -> str:
    """Equal for spellings that differ only in composition, spacing, letter case or curly marks."""
    return tidy(tidy(name).casefold().translate(_PLAIN))
