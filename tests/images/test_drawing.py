import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fewface.images import draw_names
from fewface.images.drawing import NAMED, UNKNOWN

BLANK = np.zeros((200, 300, 3), np.uint8)


def drawn(name, box=(40, 30, 100, 100)):
    return np.asarray(draw_names(BLANK, [(box, name)]))


def test_named_and_unknown_faces_differ_and_the_photo_is_left_alone():
    assert tuple(drawn("Ada")[30, 90]) == NAMED
    assert tuple(drawn(None)[30, 90]) == UNKNOWN
    assert not drawn("Ada")[40:120, 50:130].any()
    assert not BLANK.any()


def test_letters_beyond_ascii_are_drawn_as_themselves():
    assert np.array_equal(drawn("Zo\u00eb"), drawn("Zoe\u0308"))
    for first, second in [("Zoë", "Zoé"), ("Жук", "Щит"), ("δλ", "ξψ"), ("שם", "בת")]:
        assert not np.array_equal(drawn(first), drawn(second))


def test_a_name_stays_in_view_at_the_corner():
    ink = [
        (drawn("Ada Lovelace", (x, y, 60, 60)) > 200).all(2).sum() for x, y in [(0, 0), (240, 140)]
    ]
    assert ink[0] == ink[1] > 0


@given(st.text(st.characters(), max_size=30))
def test_any_text_is_a_label(name):
    assert drawn(name)[130:].any()
