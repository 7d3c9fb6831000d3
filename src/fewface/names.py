"""What may be a name, and how names are looked up."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from fewface.errors import InputError
from fewface.spelling import fold, searchable, tidy, visible

LONGEST_NAME = 200
# Control codes could drive a terminal; surrogates come from file names that are not Unicode.
_UNPRINTABLE = ("Cc", "Cs")
# Shorter parts of a name, such as initials and "de", point to nobody.
SHORTEST_TELLING_PART = 3
# A name this long does not turn up inside other words by chance.
SHORTEST_UNMISTAKABLE = 8
_KINDS = {"Lu": "A", "Ll": "a", "Nd": "0", "Lo": "x"}


class Identity(NamedTuple):
    """`id` is the user's own for the person, if they gave one."""

    name: str
    id: str | None
    metadata: dict[str, Any]

    @property
    def label(self) -> str:
        """Tells namesakes apart."""
        return self.name if self.id in (None, self.name) else f"{self.name} ({self.id})"

    @property
    def reference(self) -> str:
        """What finds this very person again."""
        return self.id or self.name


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


def clean_id(own_id: str | int) -> str:
    """A person's own ID as it is stored. Unlike a name's, its letter case counts."""
    text = visible(str(own_id)) if isinstance(own_id, str | int) else ""
    if not 0 < len(text) <= LONGEST_NAME or text != printable(text):
        raise InputError(f"An ID is text of 1 to {LONGEST_NAME} characters, not {own_id!r}.")
    return text


def name_key(name: str) -> str:
    return fold(printable(tidy(name)))


def search_key(name: str) -> str:
    """For searching and sorting, which ignore accents too."""
    return searchable(printable(name))


def _without_accents(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def mentions(file: str, name: str, owner: str) -> bool:
    """Whether the name of one of `owner`'s files holds `name`, or a part of it, as a word.

    What the two people's names share counts as the owner's.
    """
    parts = _parts(name)
    if not parts:
        return name_key(name) in name_key(file)
    text = "".join(map(_in_a_word, file))
    forms = {"".join(parts), "".join(reversed(parts))}
    forms |= {part for part in parts if len(part) >= SHORTEST_TELLING_PART}
    if not any(form in text for form in forms):
        return False
    own, edges = _parts(owner), {0, *accumulate(map(len, _words(file)))}
    hits = [span for form in forms.difference(own) for span in _spans(form, text)]
    for start, end in _spans("".join(own), text) if own else ():
        hits = [hit for hit in hits if hit[0] < start or hit[1] > end]
        # As in adabob.jpg and bobandada.jpg.
        before, after = text[:start].removesuffix("and"), text[end:].removeprefix("and")
        edges |= {len(before), start, end, len(text) - len(after)}
    # As in Adas party.jpg and adalovelacebirthday.jpg.
    edges |= {edge - 1 for edge in edges if text[edge - 1 : edge] == "s"}
    whole = len("".join(parts))
    return any(
        edges.issuperset(hit) or hit[1] - hit[0] == whole >= SHORTEST_UNMISTAKABLE for hit in hits
    )


def _spans(part: str, text: str) -> list[tuple[int, int]]:
    return [found.span(1) for found in re.finditer(f"(?=({re.escape(part)}))", text)]


# One name is sought in every file's.
@lru_cache(maxsize=2)
def _parts(name: str) -> tuple[str, ...]:
    return tuple(filter(None, ("".join(_words(part)) for part in re.split(r"[\s_]", name))))


@cache
def _in_a_word(letter: str) -> str:
    return "".join(_words(letter))


def _words(text: str) -> list[str]:
    """Split at signs, digits and changes of case. Scripts with no case may split anywhere."""
    letters = _without_accents(text)
    kinds = "".join(_KINDS.get(unicodedata.category(letter), " ") for letter in letters)
    # The capital after a run of them may end that word or start the next, so it stands alone.
    found = re.finditer(r"(?<!A)Aa+|A+(?!a)|A|a+|0+|x", kinds)
    return [letters[word.start() : word.end()].casefold() for word in found]
