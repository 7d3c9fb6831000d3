import cv2
import numpy as np
import pytest
from scipy.io import savemat

from fewface.errors import InputError
from fewface.evaluation import Dataset, Selection, load_dataset


def assert_same(loaded, dataset):
    np.testing.assert_array_equal(loaded.images, dataset.images)
    np.testing.assert_array_equal(loaded.names, dataset.names)


def test_a_folder_of_folders_survives_stray_and_broken_files(folder, dataset, save):
    (folder / "README").write_text("hello")
    (folder / "person 0" / "Thumbs.db").write_bytes(b"\0" * 50)
    (folder / "person 0" / "broken.JPG").write_bytes(b"")
    save(folder / "cover.png", dataset.images[0])
    loaded = load_dataset(folder)
    assert_same(loaded, dataset)
    assert [name in " ".join(loaded.notes) for name in ("broken.JPG", "cover.png")] == [True, True]


def test_a_wrapping_folder_changes_nothing(folder, dataset):
    assert_same(load_dataset(folder.parent), dataset)


def test_mixed_sizes_take_the_usual_one(folder, dataset, save):
    save(folder / "person 0" / "0.png", cv2.resize(dataset.images[0], (400, 480)))
    loaded = load_dataset(folder)
    assert loaded.image_shape == dataset.image_shape
    assert np.abs(loaded.images[0] - dataset.images[0].astype(int)).mean() < 3


def test_spellings_of_a_name_are_one_person(tmp_path, faces, save):
    [photos] = faces(1, 3)
    for i, name in enumerate(["Zoe\u0308", "Zo\u00eb", "zo\u00eb"]):
        save(tmp_path / name / f"{i}.png", photos[i])
    assert set(load_dataset(tmp_path).names) == {"Zo\u00eb"}


@pytest.mark.parametrize(
    ("layout", "pattern", "first"),
    [
        ("AR", "M-{person:03}-{photo:02}.bmp", "M-001"),
        ("FERET", "dvd1/{person:05}/{person:05}_93083{photo}_fa_a.ppm", "00001"),
        ("FERET", "images/{person:05}fa01{photo}d_930831.tif", "00001"),
        ("FERET", "FERET-{person:03}/{photo:02}.tif", "001"),
        ("FRGC", "nd1/Spring200{photo}/{person:05}d45{photo}.JPG", "00001"),
        ("LFW", "lfw/P_{person}/P_{person}_{photo:04}.jpg", "P_1"),
        ("Yale B", "yaleB{person:02}/yaleB{person:02}_P00A+00{photo}E-20.pgm", "yaleB01"),
        ("a folder a person", "s{person}/{photo}.pgm", "s1"),
    ],
)
def test_public_sets_are_recognised(tmp_path, faces, save, layout, pattern, first):
    for person, photos in enumerate(faces(3, 2), 1):
        for photo, image in enumerate(photos, 1):
            save(tmp_path / pattern.format(person=person, photo=photo), image)
    loaded = load_dataset(tmp_path)
    assert (loaded.layout, loaded.names[0]) == (layout, first)
    assert np.unique(loaded.names, return_counts=True)[1].tolist() == [2, 2, 2]


def test_yale_b_leaves_out_its_ambient_and_bad_files(tmp_path, faces, save):
    names = [f"yaleB01_P00A+00{i}E+00.pgm" for i in range(4)] + ["yaleB01_P00_Ambient.pgm"]
    for name, image in zip(names, faces(1, 5)[0], strict=True):
        save(tmp_path / name, image)
    (tmp_path / names[0]).rename(tmp_path / f"{names[0]}.bad")
    assert len(load_dataset(tmp_path)) == 3


def test_lfw_is_cut_to_the_face_and_selected(tmp_path, faces, save):
    photos = faces(3, 3, shape=(250, 250))
    for person, count in enumerate((1, 3, 3)):
        for i in range(count):
            save(tmp_path / f"P{person}" / f"P{person}_{i + 1:04}.png", photos[person, i])
    loaded = load_dataset(tmp_path, Selection(min_photos=2, n_people=1, n_photos=2))
    np.testing.assert_array_equal(loaded.images, photos[1, :2, 50:200, 65:185])


def test_whole_photos_are_searched_for_their_face(tmp_path, orl, save):
    for i, left in enumerate((20, 400)):
        photo = np.full((480, 640), 60, dtype=np.uint8)
        photo[100:324, left : left + 184] = cv2.resize(orl[0, 0], (184, 224))
        save(tmp_path / f"02463d45{i}.png", photo)
    first, second = load_dataset(tmp_path).pixels
    assert np.corrcoef(first, second)[0, 1] > 0.85


def test_cas_peal_has_its_lists_and_is_aligned(cas_peal_tree):
    loaded = load_dataset(cas_peal_tree)
    sizes = {key: mask.sum() for key, mask in loaded.columns.items() if key != "source"}
    assert sizes == {"training": 6, "gallery": 6, "expression": 6, "lighting": 6}
    assert (len(loaded), loaded.image_shape) == (24, (80, 64))
    next(cas_peal_tree.glob("FRONTAL/Normal/*.tif")).unlink()
    with pytest.raises(InputError, match=r"Gallery\.txt, line \d lists MY_.*1 of its 6"):
        load_dataset(cas_peal_tree)


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ([], "no photo among 0"),
        (["a.png", "b.png"], "none in a person's folder"),
        (["front/1.png", "side/2.png"], "none in a person's folder"),
    ],
)
def test_a_wrong_layout_says_what_was_expected_and_found(tmp_path, dataset, save, files, found):
    for file in files:
        save(tmp_path / file, dataset.images[0])
    with pytest.raises(InputError, match=f"expected a folder that holds.*Found.*{found}"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    "pattern", ["{name}/20{i}9-06/1.png", "{name}/session{i}/1.png", "train{i}/{name}/1.png"]
)
def test_folders_name_people_as_they_do_for_enrol(tmp_path, dataset, save, pattern):
    for i, name in enumerate(["Ada", "Ada", "Bob"]):
        save(tmp_path / pattern.format(name=name, i=i), dataset.images[i])
    assert load_dataset(tmp_path).names.tolist() == ["Ada", "Ada", "Bob"]
    for name in ("Cy", "Di"):
        save(tmp_path / "Team" / name / "1.png", dataset.images[0])
    with pytest.raises(InputError, match=r"either 'Team' or 'Cy'.*CSV"):
        load_dataset(tmp_path)


def test_a_set_other_than_the_one_asked_for_is_refused(folder):
    with pytest.raises(InputError, match=r"expected AR's photos.*Found 40 photo.*0\.png"):
        load_dataset(folder, layouts=["AR"])


@pytest.mark.parametrize("suffix", [".mat", ".npz"])
@pytest.mark.parametrize(
    "arrange",
    [
        lambda images: images,
        lambda images: images.transpose(1, 2, 0),
        lambda images: images.reshape(40, -1),
        lambda images: images.reshape(40, -1, order="F"),
        lambda images: images.reshape(40, -1, order="F").T,
    ],
)
def test_arrays_load_upright_however_they_were_saved(tmp_path, faces, suffix, arrange):
    images, labels = faces(8, 5).reshape(40, 24, 20), np.repeat(np.arange(8.0), 5)
    variables = {"fea": arrange(images), "gnd": labels[:, None], "size": np.array([24, 20])}
    path = tmp_path / f"set{suffix}"
    savemat(path, variables) if suffix == ".mat" else np.savez(path, **variables)
    assert_same(load_dataset(path), Dataset(images, labels.astype(int)))


def test_labels_may_be_words_or_one_hot_and_rows_need_not_be_pictures(tmp_path, dataset):
    savemat(tmp_path / "words.mat", {"X": dataset.images, "who": dataset.names.astype(object)})
    assert_same(load_dataset(tmp_path / "words.mat"), dataset)
    vectors = np.random.default_rng(0).normal(size=(540, 12))
    savemat(tmp_path / "hot.mat", {"featureMat": vectors, "labelMat": np.eye(3).repeat(4, axis=1)})
    assert_same(
        load_dataset(tmp_path / "hot.mat"), Dataset(vectors.T[:, None], np.repeat([1, 2, 3], 4))
    )


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"X": np.ones((4, 64)), "y": np.arange(5)}, r"Found X \(4, 64\), y \(5,\)"),
        ({"X": np.ones((4, 64)), "y": np.array([{}] * 4)}, "pickled objects"),
        ({"X": np.full((4, 64), np.nan), "y": np.arange(4)}, "Photo 1 holds NaN"),
        ({"X": np.ones((64, 64)), "y": np.arange(64)}, "either end"),
    ],
)
def test_unusable_arrays_are_refused(tmp_path, variables, message):
    np.savez(tmp_path / "set.npz", **variables)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path / "set.npz")


def test_orl_loads_in_the_order_of_its_numbers(tmp_path, orl, save):
    for person, photo in np.ndindex(40, 10):
        save(tmp_path / f"s{person + 1}" / f"{photo + 1}.pgm", orl[person, photo])
    np.testing.assert_array_equal(load_dataset(tmp_path).images, np.concatenate(orl))


def test_the_usual_file_of_yale_b_loads_upright(shared_data):
    yale = load_dataset(shared_data / "YaleB_32x32.mat")
    mean = yale.images.mean(axis=0)
    assert yale.images.shape == (2414, 32, 32)
    assert np.abs(mean - mean[:, ::-1]).mean() < np.abs(mean - mean[::-1]).mean()


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("path,name\n", "{name}/{i}.png,{name}\n"),
        ("", "{name}/{i}.png;{name}\n"),
        (
            "\ufeffClub photos\r\n\r\nPerson;Notes;File name\r\n",
            '"{name}";a, b;{name}\\{i}.png\r\n;;\r\n',
        ),
        ("PATH\tLabel\n", " {name}/{i}.png \t{name} \n"),
    ],
)
def test_a_list_reads_as_people_save_it(folder, dataset, head, row):
    rows = (row.format(name=name, i=i) for i, name in enumerate(dataset.names))
    (folder / "list.CSV").write_bytes((head + "".join(rows)).encode())
    assert_same(load_dataset(folder / "list.CSV"), dataset)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "expected a CSV list.*Found a first line of 'a,b'"),
        ("path,name\n", "only a header"),
        ("path,name\nnowhere.png,Ada\n", "line 2: there is no photo"),
        ("path,name\nperson 0/0.png,\n", "line 2: expected a path and a name"),
        ("path,name\nperson 0/0.png,Lovelace, Ada\n", "line 2: expected 2 cells"),
        ("path,person,label\n", "'person' or 'label' could be the name"),
        ("path,name,left_eye_x\nperson 0/0.png,Ada,1", "expected all of left_eye_x"),
        ("person 0/0.png,Ada,5,8,,\n", "line 1: expected the x and y"),
        ("person 0/0.png,Ada,5,8,500,8\n", "an eye lies outside"),
    ],
)
def test_a_faulty_list_names_the_line(folder, text, message):
    (folder / "list.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load_dataset(folder / "list.csv")


@pytest.mark.parametrize(
    ("header", "people", "names"),
    [
        ("Person ID,Name", ["1,Anna", "2,anna", "3,Bo"], ["Anna (1)", "anna (2)", "Bo"]),
        ("ID,Name", ["aB,Anna", "Ab,Anna", "c,Bo"], ["Anna (aB)", "Anna (Ab)", "Bo"]),
        ("subject_id", ["aB", "Ab", "007"], ["aB", "Ab", "007"]),
        ("Name,Surname", ["Anna,Li", "Anna,Wu", "Bo,"], ["Anna Li", "Anna Wu", "Bo"]),
    ],
)
def test_namesakes_stay_apart(folder, header, people, names):
    rows = [f"person {i}/{5 * i + j}.png,{people[i]},g{i}" for i in range(3) for j in range(2)]
    (folder / "list.csv").write_text("\n".join([f"Photo,{header},source", *rows]))
    loaded = load_dataset(folder / "list.csv").take(np.arange(1, 6))
    assert loaded.names.tolist() == np.repeat(names, 2)[1:].tolist()
    assert loaded.fields["source"].tolist() == ["g0", "g1", "g1", "g2", "g2"]
    assert loaded.paths[0] == str(folder / "person 0" / "1.png")


def test_eye_positions_undo_a_turn_and_a_shift(tmp_path, faces, save):
    upright = faces(1, 1, shape=(200, 200))[0, 0]
    move = cv2.getRotationMatrix2D((90, 110), 20, 1.2)
    save(tmp_path / "a.png", upright)
    save(tmp_path / "b.png", cv2.warpAffine(upright, move, (200, 200)))
    moved = np.array([[120, 90, 1], [80, 90, 1]]) @ move.T
    (tmp_path / "eyes.csv").write_text(
        "path;name;Left eye X;Left eye Y;Right eye X;Right eye Y\n"
        "a.png;Ada;80;90;120;90\nb.png;Ada;"
        + ";".join(str(value).replace(".", ",") for value in moved.ravel())
    )
    first, second = load_dataset(tmp_path / "eyes.csv").images.astype(int)
    assert np.abs(first - second).mean() < 1 < first.std()
