import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewface.spelling import fold, searchable, tidy, visible

INVISIBLE = (
    "\u200b\ufeff\u00ad\u200e\u200f\u061c\u202a\u202c\u202e\u2060\u2066\u2069\u3164\ufffc"
    "\u200c\u200d\ufe0f\u034f\u180e\U000e0041\U000e0100"
)
PERSIAN = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
MALAYALAM = "\u0d30\u0d3e\u0d2e\u0d28\u0d4d\u200d"
SCIENTIST = "Ada \U0001f469\u200d\U0001f52c"
HEART = "\u2764\ufe0f"
KANJI_VARIANT = "\u845b\U000e0100\u57ce"
texts = st.text(st.characters() | st.sampled_from(INVISIBLE + " e\u0301\u0639\u212a"))


@pytest.mark.parametrize("spelling", ["zoe\u0308  o\u2019neil\u2013li", " ZO\u00cb O'NEIL-LI"])
def test_spellings_of_one_name_share_a_key(spelling):
    assert fold(spelling) == fold("Zo\u00eb O'Neil-Li") != fold("Zoe O'Neil-Li")


@pytest.mark.parametrize("mark", INVISIBLE, ids=ascii)
def test_an_invisible_character_leaves_a_latin_name(mark):
    assert tidy(f"{mark}Zoe{mark}\u0308{mark} {mark} L{mark}i{mark}") == "Zo\u00eb Li"


@given(st.text(INVISIBLE + " \u00a0"))
def test_invisible_characters_alone_are_no_name(text):
    assert tidy(text) == fold(text) == searchable(text) == ""


@pytest.mark.parametrize("name", [PERSIAN, MALAYALAM, SCIENTIST, HEART, KANJI_VARIANT], ids=ascii)
def test_what_a_script_needs_is_kept_but_makes_no_other_name(name):
    bare = "".join(letter for letter in name if letter not in INVISIBLE)
    assert tidy(f"\u200f{name}\u200e") == name != bare
    assert (visible(name), fold(name)) == (bare, fold(bare))


@settings(max_examples=300)
@given(texts, st.sampled_from(INVISIBLE), st.integers(0, 8))
def test_no_invisible_character_makes_another_name(name, mark, place):
    assert fold(name[:place] + mark + name[place:]) == fold(name) == fold(tidy(name))
    assert tidy(tidy(name)) == tidy(name)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Al_Gore", "al gore"),
        ("al-gore", "al gore"),
        (" AL\u00a0\u2011 Go\u00adre.", "al gore"),
        ("Søren", "soren"),
        ("Łukasz Đặng", "lukasz dang"),
        ("Strauß", "strauss"),
        ("Ærø Œil Ǿ", "aero oeil o"),
        ("Y\u0131ld\u0131z İpek", "yildiz ipek"),
        ("Þórður Ħal Ɗan", "thordur hal dan"),
        ("O\u2019Neil Ka\u02bbiulani", "oneil kaiulani"),
        ("\uff21\uff44\uff41 \ufb01", "ada fi"),
        ("李明", "李明"),
        ("_", "_"),
    ],
)
def test_a_name_is_found_as_people_type_it(name, key):
    assert searchable(name) == key


def test_marked_letters_sort_with_their_base():
    names = ["Zoe", "Øyvind", "Łucja", "adam", "Mia", "Émile"]
    assert sorted(names, key=searchable) == ["adam", "Émile", "Łucja", "Mia", "Øyvind", "Zoe"]
