import pytest
from PIL import Image

from fewface.errors import InputError
from fewface.images import is_photo, walk_files


@pytest.fixture
def tree(tmp_path):
    for name in ["Zoë/1.JPG", "Zoë/deep/2", "李/3.txt", ".cache/4.jpg", "Zoë/._1.JPG"]:
        path = tmp_path / "photos" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4)).save(path, "PNG")
    (tmp_path / "photos/notes.jpg").write_text("BMW owners' club, P5 group")
    (tmp_path / "private.jpg").touch()
    return tmp_path / "photos"


def names(paths):
    return [path.name for path in paths]


def test_all_but_hidden_files_are_listed_in_order(tree):
    found = walk_files([tree])
    assert names(found) == ["1.JPG", "2", "notes.jpg", "3.txt"]
    assert [is_photo(path) for path in found] == [True, True, False, True]


def test_a_file_named_twice_is_listed_once_and_a_named_hidden_folder_is_entered(tree):
    found = walk_files([tree / "Zoë/1.JPG", str(tree / "Zoë"), tree / "Zoë", tree / ".cache"])
    assert names(found) == ["1.JPG", "2", "4.jpg"]


def test_links_neither_loop_nor_lead_up(tree):
    (tree / "Zoë/up").symlink_to(tree.parent)
    (tree / "Zoë/across").symlink_to(tree / "李")
    (tree / "李/back").symlink_to(tree / "Zoë")
    (tree / "Zoë/knot").symlink_to(tree / "Zoë/knot")
    found = walk_files([tree / "Zoë"])
    assert names(found) == ["1.JPG", "3.txt", "2", "knot"]
    assert not is_photo(found[-1])


def test_a_mistyped_path_is_an_error(tree):
    with pytest.raises(InputError, match=r"No such file or folder.*fotos"):
        walk_files([tree, tree.with_name("fotos")])
