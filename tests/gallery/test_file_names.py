"""Removing a person blanks the stored file names that mention them, and no others."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewface import Gallery
from fewface.names import mentions
from tests.gallery.helpers import face


@pytest.mark.parametrize(
    ("name", "file"),
    [
        *(("Ada", f"{stem}.jpg") for stem in ("Ada_and_Bob", "AdaLovelace-2", "ada1", "BOB+ADA")),
        *(("Ada", f"{stem}.jpg") for stem in ("adabob", "bobandada", "ADAandBob", "2019Ada's")),
        ("Ada Lovelace", "adalovelace2.jpg"),
        ("Ada Lovelace", "adalovelacebirthday.jpg"),
        ("Ada", "Adas party.jpg"),
        ("Ada Lovelace", "Lovelace, A.jpg"),
        ("Ada Lovelace", "Ada_and_Bob.jpg"),
        ("Ada_Lovelace", "Ada_and_Bob.jpg"),
        ("Ada Lovelace", "Ada%20Lovelace.jpg"),
        ("Jo Li", "Li_Jo.jpg"),
        ("McDonald", "MCDONALD.JPG"),
        ("O\u2019Neil", "oneil.jpg"),
        ("Zoë", "zoe-1.jpg"),
        ("Strauß", "STRAUSS.jpg"),
        ("Иван", "ИванИМаша.jpg"),
        ("李明", "李明和王芳.jpg"),
        ("민수", "민수와지영.jpg"),
        ("สมชาย", "สมชายกับมาลี.jpg"),
        ("s1", "s1_2.pgm"),
        ("🙂", "me🙂.jpg"),
    ],
)
def test_a_name_is_found_however_it_is_joined(name, file):
    assert mentions(file, name, "Bob")


@pytest.mark.parametrize(
    ("name", "file", "owner"),
    [
        ("Al", "Alice.jpg", "Alice"),
        ("Al", "portal.jpg", "Bob"),
        ("Ada", "Adam in Canada.jpg", ""),
        ("s1", "s12.pgm", "Bob"),
        ("Ann", "Ann Lee.jpg", "Ann Lee"),
        ("John Smith", "john.jpg", "John Doe"),
        ("Person 3", "3.jpg", "Person 4"),
        ("McDonald", "Donald.jpg", "Bob"),
        ("李明", "李明华.jpg", "李明华"),
    ],
)
def test_a_file_that_only_shares_letters_is_no_mention(name, file, owner):
    assert not mentions(file, name, owner)


@given(st.text(min_size=1).filter(str.strip))
def test_any_name_is_found_between_separators(name):
    assert mentions(f"1_{name}_2.jpg", name, "")


def test_only_a_removal_blanks_file_names(path):
    gallery, files = Gallery(path), ["Alice.jpg", "portal.jpg", "Al_and_Alice.jpg"]
    gallery.enrol("Alice", {file: face(0, i) for i, file in enumerate(files)})
    gallery.enrol("Ali", {"ali.jpg": face(0, 3)})
    gallery.enrol("Al", [face(1, 0), face(1, 1)])
    gallery.rename("Ali", "Alice", merge=True)

    def stored():
        return [gallery.photo(photo).file for photo in gallery.person("Alice").photo_ids]

    gallery.remove_photo(gallery.person("Al").photo_ids[0])
    assert stored() == [*files, "ali.jpg"]
    gallery.remove("Al")
    assert stored() == ["Alice.jpg", "portal.jpg", "", "ali.jpg"]
    assert b"Al_and" not in path.read_bytes()
