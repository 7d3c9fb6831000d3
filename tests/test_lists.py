import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewface.errors import InputError
from fewface.lists.entries import Entry, read_list
from fewface.lists.tables import inert
from fewface.spelling import tidy


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("list")
    for letter in "abcd":
        (folder / f"{letter}.jpg").touch()
    return folder


@pytest.fixture(scope="module")
def read(folder):
    def read(text, **options):
        (folder / "list.csv").write_bytes(text.encode())
        return read_list(folder / "list.csv", **options)

    return read


def test_a_roster_gives_ids_as_text_and_its_other_columns(read, folder):
    text = 'Class 3a\n\nPhoto,ID,Name,Class,Notes\na.jpg,007,Anna,3a,"two\nlines"\nb.jpg,8,Anna\n'
    assert read(text) == [
        Entry(folder / "a.jpg", "Anna", "007", 4, {"Class": "3a", "Notes": "two\nlines"}),
        Entry(folder / "b.jpg", "Anna", "8", 6, {"Class": "", "Notes": ""}),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "name", "own_id"),
    [
        ("Full name", "Ada King", "Ada King", None),
        ("Student's Name (required)", "Ada King", "Ada King", None),
        ("Name,Full Name", "Ada,Ada King", "Ada King", None),
        ("Name,Surname", "Ada,King", "Ada King", None),
        ("Name,Surname", "Wei,Wei", "Wei Wei", None),
        ("Name,Surname", "Ada King,King", "Ada King", None),
        ("Name,Vorname", "King,Ada", "Ada King", None),
        ("LAST_NAME,first_name", "King,Ada", "Ada King", None),
        ("Given name,Middle name,Family name", "Ada,B.,King", "Ada B. King", None),
        ("Name,Middle name", "Ada,Bo", "Ada Bo", None),
        ("First name,Last name,Name", "Ada,King,King Ada", "King Ada", None),
        ("First name,Last name,Name", "Ada,King,Ada", "Ada King", None),
        ("First name,Last name", "Sukarno,-", "Sukarno", None),
        ("Prénom,Nom", "Ada,King", "Ada King", None),
        ("Person ID,Name", "aB3x,Ada", "Ada", "aB3x"),
        ("ID,Student No.,Pupil", "1,0042,Ada", "Ada", "0042"),
        ("Person,Name", "p1,Ada", "Ada", "p1"),
        ("Employee #,Name", "12,Ada", "Ada", "12"),
        ("ID,Name", '"=""007""",Ada', "Ada", "007"),
        ("ID,Name", "\u200e007\u200d,\u200bAda", "Ada", "007"),
        ("ID,Name", "N/A,Ada", "Ada", None),
        ("Photo ID,Class ID,Name", "1,2,Ada", "Ada", None),
        ("subject_id,class", "007,3a", "007", "007"),
        ("class", "s1", "s1", None),
        ("id,class", "1,3a", "1", "1"),
    ],
)
def test_ordinary_headers_are_understood(read, header, cells, name, own_id):
    [entry] = read(f"Picture,{header}\na.jpg,{cells}")
    assert (entry.name, entry.id) == (name, own_id)


@pytest.mark.parametrize("text", ["a.jpg,Ada", "Ada\ta.jpg", "a.jpg;Ada;", "sep=;\r\na.jpg;Ada"])
def test_a_path_and_a_name_need_no_header(read, text):
    assert [(e.photo.name, e.name, e.fields) for e in read(text)] == [("a.jpg", "Ada", {})]


@pytest.mark.parametrize(("second_id", "names"), [("1", ["1", "1"]), ("2", ["s1", "s1"])])
def test_a_data_sets_class_is_the_person_unless_an_id_is(read, second_id, names):
    entries = read(f"id,path,class\n1,a.jpg,s1\n{second_id},b.jpg,s1", dataset=True)
    assert [entry.name for entry in entries] == names
    assert entries[0].person == entries[1].person


def test_ids_tell_people_apart_and_names_do_where_there_are_none(read):
    entries = read("Photo,ID,Name\na.jpg,aB3x,Anna\nb.jpg,Ab3X,Anna\nc.jpg,aB3x,ANNA\nd.jpg,,Bo")
    people = [entry.person for entry in entries]
    assert [people.index(person) for person in people] == [0, 1, 0, 3]


def test_an_id_that_numbers_the_rows_is_never_taken_for_a_persons(read):
    text = "id,path,name\n1,a.jpg,Ada\n2,b.jpg,Ada\n3,c.jpg,Bo\n4,d.jpg,Bo"
    with pytest.raises(InputError, match="line 1: 'id' differs on every line"):
        read(text)
    assert [(e.id, e.fields) for e in read(text, dataset=True)][1] == (None, {"id": "2"})
    assert [entry.id for entry in read(f"Person {text}")] == list("1234")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Found nothing"),
        ("Photo,Age\na.jpg,7", "line 1: expected a CSV list.*'Photo,Age'"),
        ("a.jpg,7,Ada", "line 1: expected a CSV list"),
        ("Photo,Name,Name\n", "line 1: 'Name' or 'Name' could be the name"),
        ("Photo,Name,User ID,Staff ID\n", "'User ID' or 'Staff ID' could be the ID"),
        ("Photo,ID,Name\na.jpg,7,Ada\nb.jpg,7,Bo", "line 3: the ID '7' is 'Bo'.*'Ada' on line 2"),
        ("Photo,ID,Name\na.jpg,,Ada\nb.jpg,7,Ada", "line 2: 'Ada' has no ID.*'7' of line 3"),
        ("Photo,ID,Name\na.jpg,007,Ada\nb.jpg,7,Ada", "line 3: .*'7' here and '007' on line 2"),
        ("Photo,ID,Name\na.jpg,1.23E+11,Ada", "line 2: a spreadsheet has rounded"),
        ("Photo,ID,Name\na.jpg,7,", "line 2: expected a path and a name"),
        ("Photo,Name\na.jpg,\u200b", "line 2: expected a path and a name"),
        ("Photo,Name\na.jpg,\x1b[1mAda", "line 2: a name or ID holds a control code"),
        ("Photo,Name\na.jpg,#N/A", "line 2: expected a path and a name"),
        ("Photo,Name,Email\na.jpg,Ada,x@y\nb.jpg,Ada,z@y", "line 3: .*another 'Email' on line 2"),
        ("Photo,Name\na.jpg,Ada\nA.JPG,Bo", "line 3: a.jpg is listed for someone else on line 2"),
        ('Photo,Name\na.jpg,"Ada\nb.jpg,Bo\n', "line 2: a quote is opened"),
        ('Photo,Name\na.jpg,"Ada\nb.jpg,Bo"\n', "line 2: a quote is opened"),
        (f"Photo,Name\n{'x' * 300}/a.jpg,Ada", "line 2: there is no photo"),
        (f'Photo,Name\na.jpg,Ada\nb.jpg,"{"x" * 200_000}', "line 3: a quote is opened"),
    ],
    ids=lambda value: value[:50],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_column_that_people_share_makes_no_namesakes(read):
    assert len(read("Photo,Name,Subject\na.jpg,Ada,Art\nb.jpg,Ada,Music\nc.jpg,Bo,Art")) == 3


@given(
    name=st.text("aZé李 ,;|\"'=+@", min_size=1).filter(lambda name: tidy(name).strip("'")),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    order=st.permutations(range(3)),
)
def test_what_a_spreadsheet_writes_is_read_back(read, name, separator, ending, order):
    text, name = io.StringIO(), name.lstrip("' ")
    rows = [["Photo", "ID", "Name"], ["a.jpg", "007", inert(name)]]
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerows([row[i] for i in order] for row in rows)
    [entry] = read("\ufeff" + text.getvalue())
    assert (entry.photo.name, entry.id, entry.name) == ("a.jpg", "007", tidy(name))


def test_reading_a_list_loads_no_numerical_library():
    script = "import sys, fewface.lists.entries; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
