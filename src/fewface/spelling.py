"""When two spellings are one name."""

import re
import unicodedata
from functools import cache

# Phones and word processors curl apostrophes and lengthen hyphens.
_PLAIN = str.maketrans("\u2018\u2019\u2013", "''-")

# Between them, these two hold Unicode's default-ignorable code points.
# Joiners, variation selectors and the tags of flags change how their neighbours are drawn.
_SHAPING = "\u034f\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef"
_MEANINGLESS = re.compile(
    "[\u00ad\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164"
    "\ufeff\uffa0\ufff0-\ufffc\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e001f\U000e0080-\U000e00ff\U000e01f0-\U000e0fff]"
)
_ANY_SHAPING = re.compile(f"[{_SHAPING}]")
# There is nothing to shape at the start of a word, nor in Latin, Greek or Cyrillic.
_IDLE_SHAPING = re.compile(f"(?<![^\\sA-Za-z\u00c0-\u052f\u1e00-\u1fff])[{_SHAPING}]+")

# How people type the letters that are more than another letter with a mark.
_TYPED_AS = {
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    "ð": "d",
    "ɖ": "d",
    "ŋ": "n",
    "ĸ": "k",
    "ə": "e",
    "ǝ": "e",
    "ɛ": "e",
    "ɔ": "o",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
}
_MARKED_LETTER = re.compile(r"LATIN SMALL LETTER (?:BARRED )?([A-Z])(?: WITH .+| BAR)?")
_APOSTROPHES = "'`\u02b9\u02bb\u02bc\u02be\u02bf"
_BETWEEN_WORDS = ".,/\u00b7\u30fb"


def tidy(text: str) -> str:
    """The spelling to keep: composed, singly spaced, and with no idle invisible character."""
    text = unicodedata.normalize("NFC", _MEANINGLESS.sub("", text))
    return " ".join(unicodedata.normalize("NFC", _IDLE_SHAPING.sub("", text)).split())


def visible(text: str) -> str:
    """Tidy, and without even the invisible characters that a script needs. Case is kept."""
    return tidy(_ANY_SHAPING.sub("", tidy(text)))


def fold(name: str) -> str:
    """Equal for spellings that differ only in case, spacing, curly marks or what cannot be seen."""
    return tidy(visible(name).casefold().translate(_PLAIN))


def searchable(text: str) -> str:
    """A key for searching and sorting, which also ignores accents and how words are joined.

    Different names may share it.
    """
    folded = fold(text)
    letters = unicodedata.normalize("NFKD", folded).casefold()
    # An empty key would be found in every name.
    return " ".join("".join(map(_as_typed, letters)).split()) or folded


@cache
def _as_typed(letter: str) -> str:
    if unicodedata.combining(letter) or letter in _APOSTROPHES:
        return ""
    if unicodedata.category(letter) in ("Pc", "Pd") or letter in _BETWEEN_WORDS:
        return " "
    # Unicode decomposes no letter with a stroke or a hook, but its name gives the base.
    marked = _MARKED_LETTER.fullmatch(unicodedata.name(letter, ""))
    return marked[1].lower() if marked else _TYPED_AS.get(letter, letter)
