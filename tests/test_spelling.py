import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewface.gallery.names import name_key
from fewface.spelling import fold, tidy


@pytest.mark.parametrize("spelling", ["zoe\u0308  o\u2019neil\u2013li", " ZO\u00cb O'NEIL-LI"])
def test_spellings_of_one_name_share_a_key(spelling):
    assert name_key(spelling) == name_key("Zo\u00eb O'Neil-Li") != name_key("Zoe O'Neil-Li")


@given(st.text())
def test_tidying_a_name_keeps_its_key(name):
    assert fold(tidy(name)) == fold(name)
