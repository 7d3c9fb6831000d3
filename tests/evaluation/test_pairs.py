import json
import re
from pathlib import Path

import numpy as np
import pytest

from fewface.errors import InputError
from fewface.evaluation import compare_pairs, is_pairs_file, load_pairs, verification

LFW = """2 2
Al_B 1 2
Cy 1 3
Al_B 1 Cy 2
Cy 1 Di 1
Di 1 2
Di 2 3
Di 3 Al_B 3
Cy 3 Di 2
""".replace(" ", "\t")
PAIRS = [
    *[("Al_B", 1, "Al_B", 2), ("Cy", 1, "Cy", 3), ("Al_B", 1, "Cy", 2), ("Cy", 1, "Di", 1)],
    *[("Di", 1, "Di", 2), ("Di", 2, "Di", 3), ("Di", 3, "Al_B", 3), ("Cy", 3, "Di", 2)],
]
SAME = [True, True, False, False] * 2
A1, A2, C1, C2 = (f"{name}/{name}_000{i}.png" for name in ("Al_B", "Cy") for i in (1, 2))


def photo(name, number):
    return f"{name}/{name}_{number:04}.png"


def as_csv(head="", row="{a},{b},{word}\n"):
    return head + "".join(
        row.format(
            a=photo(*pair[:2]),
            b=photo(*pair[2:]),
            word=["different", "same"][same],
            digit=int(same),
            truth=same,
            first=pair[0],
            second=pair[2],
            half=i // 4,
        )
        for i, (pair, same) in enumerate(zip(PAIRS, SAME, strict=True))
    )


@pytest.fixture
def root(tmp_path, faces, save):
    for name, images in zip(("Al_B", "Cy", "Di"), faces(3, 3), strict=True):
        for number, image in enumerate(images, 1):
            save(tmp_path / "set" / photo(name, number), image)
    return tmp_path / "set"


@pytest.fixture
def load(root):
    def load(text, photos=root):
        (root / "pairs.txt").write_bytes(text.encode())
        return load_pairs(root / "pairs.txt", photos)

    return load


@pytest.mark.parametrize(
    "text",
    [
        LFW,
        LFW.replace("\t", "  ").replace("\n", " \r\n"),
        "\ufeff" + LFW.replace("Al_B", "al b"),
        LFW.replace("2\t2", "4", 1),
        LFW.replace("2\t2", "name\timagenum1\timagenum2\t", 1).replace("\t", ","),
        as_csv(),
        as_csv(row="{a} {b} {digit}\n"),
        as_csv("sep=;\n", "{truth};{a};{b};\n").replace("/", "\\"),
        as_csv("My pairs\n\nfile_x,file_y,is_same,age\n", "{a}, {b}, {digit}.00E+00, 1\n"),
        as_csv("path\tpath2\tlabel\n", "{a}\t{b}\t{digit}\n"),
        as_csv("Left,Right,Remark,Checked\n", '"{a}","{b}",{word},yes\n'),
    ],
    ids=range(11),
)
def test_every_form_gives_the_same_pairs(load, root, text):
    pairs = load(text)
    found = [[pairs.photos[i] for i in two] for two in zip(pairs.first, pairs.second, strict=True)]
    assert found == [[root / photo(*pair[:2]), root / photo(*pair[2:])] for pair in PAIRS]
    assert (pairs.same.tolist(), len(pairs.photos)) == (SAME, 9)
    assert is_pairs_file(root / "pairs.txt")


@pytest.mark.parametrize("text", [LFW, as_csv("a,b,same,Fold\n", "{a},{b},{word},{half}\n")])
def test_a_files_own_folds_are_kept(load, text):
    assert load(text).folds.tolist() == [0] * 4 + [1] * 4


def test_paths_may_be_relative_to_the_pairs_or_to_the_photos(load, root, tmp_path):
    expected = load(as_csv(), None).photos
    (tmp_path / "outside.csv").write_text(as_csv())
    (tmp_path / "above.csv").write_text(as_csv(row="set/{a},./set/../set/{b},{word}\n"))
    assert load_pairs(tmp_path / "outside.csv", root).photos == expected
    assert load_pairs(tmp_path / "above.csv", root).photos == expected


@pytest.mark.parametrize(
    "text", ["a.jpg,Ada", "path,thumbnail,label\na.jpg,b.jpg,Ada", "Room 1 2\npath,name\na.jpg,Ada"]
)
def test_a_list_of_photos_is_not_taken_for_pairs(tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    assert not is_pairs_file(tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected pairs in LFW's format.*Found nothing"),
        ("5749\nAl_B\t3\nCy\t3", "expected pairs in LFW's format"),
        (LFW[: LFW.rindex("Cy")], "line 1 promises 2 fold.*8 in all; the file has 7"),
        (LFW.replace("Cy\t1\t3", "Cy\t1\tDi\t3"), "the fold from line 2 has 1 same"),
        (LFW.replace("Cy\t1\t3", "Cy\t1"), "line 3: expected a name and two numbers"),
        (LFW.replace("Cy\t1\t3", "Cy\t1\t9"), "line 3: .* has no photo 9 of Cy"),
        (LFW.replace("Cy\t1\tDi\t1", "Cy\t1\tCy\t2"), "line 5: .* names Cy twice"),
        (f"path,name\n{A1},Al", "line 2: expected two photos' paths"),
        (f"{A1},{A2}", "line 1: expected one column of 'same' and 'different'"),
        (as_csv("a,b,different\n", "{a},{b},{digit}\n"), "line 1: expected one column"),
        (as_csv(row="{a},{b},{digit},{half}\n"), "line 1: expected one column.*found 2"),
        (as_csv() + f"{A1},{C1},maybe", "line 9: expected 'same' or 'different'; found 'maybe'"),
        (as_csv() + f"{A1},,same", "line 9: expected two photos' paths"),
        (as_csv() + f"{A1},nobody.jpg,same", "line 9: there is no photo at"),
        (as_csv() + f"{A2},{A1},different", "line 9: line 1 says the opposite"),
        (as_csv() + f"{A1},{A1},different", "line 9: a photo is said to differ from itself"),
        (f"{A1},{A2},same\n{C1},{C2},same", "found 2 same and 0 different"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_wrong_file_is_told_its_fault(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_names_need_one_copy_of_the_photos(load, root):
    with pytest.raises(InputError, match="give the folder of the photos"):
        load(LFW, None)
    (root / "Cy_0003.jpg").touch()
    with pytest.raises(InputError, match="line 3: photo 3 of Cy could be"):
        load(LFW)


def test_a_photo_that_cannot_be_read_gives_no_figure(load, root):
    (root / C1).write_bytes(b"")
    with pytest.raises(InputError, match=r"Every photo of a pair is needed.*Cy_0001\.png"):
        compare_pairs(load(LFW), "cosine")


def test_the_recogniser_is_the_default_and_features_go_by_cosine(load, recogniser, faces):
    pairs = load(LFW)
    whole, plain = compare_pairs(pairs, features="pixels", recogniser=recogniser).results
    first, second = faces(3, 3)[0, :2].reshape(2, -1).astype(float)
    assert whole.scores.scores[0] == -np.linalg.norm(first - second)
    lengths = np.linalg.norm(first) * np.linalg.norm(second)
    assert plain.scores.scores[0] == pytest.approx(first @ second / lengths)
    assert recogniser.calls == [(pairs.photos, False)]
    assert [(one.method, one.features) for one in (whole, plain)] == [
        ("gallery", "photos"),
        ("cosine", "pixels"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "uootf"}, "choose gallery or cosine"),
        ({"features": "blocklda"}, "learns from named photos"),
        ({"groups": "age"}, "No column of groups is headed 'age'"),
    ],
)
def test_a_slip_is_named_before_any_work(load, recogniser, options, message):
    with pytest.raises(InputError, match=message):
        compare_pairs(load(LFW), recogniser=recogniser, **options)
    assert not recogniser.calls


def test_doubtful_pairs_are_remarked_on(load):
    reversed_labels = as_csv(row="{a},{b},{digit}\n").replace(",1", ",no").replace(",0", ",yes")
    notes = compare_pairs(load(f"{reversed_labels}{A2},{A1},no"), "cosine").notes
    assert notes[0] == "1 pair(s) repeat an earlier one, as on line 9; they are kept."
    assert "labels reversed" in notes[-1]


def test_groups_come_from_the_pairs_or_from_a_list_of_photos(load, root):
    rows = [f"{path.relative_to(root)},x,{path.parent.name}" for path in root.glob("*/*.png")]
    (root / "list.csv").write_text("\n".join(["path,name,team", *rows]))
    from_pairs = load(as_csv("a,b,same,team 1,team 2\n", "{a},{b},{word},{first},{second}\n"))
    for pairs in (from_pairs, load(LFW, root / "list.csv"), load(as_csv(), root / "list.csv")):
        assert pairs.fields["team"].tolist() == [
            *("Al_B", "Cy", "Al_B / Cy", "Cy / Di", "Di", "Di", "Al_B / Di", "Cy / Di")
        ]


def test_each_group_has_its_errors_at_the_shared_threshold(load, recogniser):
    pairs = load(as_csv("a,b,same,fold,Team\n", "{a},{b},{word},{half},{first}\n"))
    # Either fold's threshold is 5. Cy's same pair falls below it, and Di's other pair is above.
    recogniser.pair_scores = lambda *_: np.array([9, 0, 1, 1, 9, 9, 10, 1])
    [summary] = compare_pairs(pairs, groups="team", recogniser=recogniser).summary()
    assert summary["accuracy"] == 0.75
    assert [list(group.values()) for group in summary["groups"]] == [
        ["Al_B", 1, 1, 1, 0, 0],
        ["Cy", 1, 2, 2 / 3, 1, 0],
        ["Di", 2, 1, 2 / 3, 0, 1],
    ]


def test_the_command_gives_a_table_json_and_a_report(run, root, recogniser, monkeypatch):
    monkeypatch.setattr(verification, "open_recogniser", lambda weights: recogniser)
    Path("pairs.txt").write_text(LFW)
    (root / "pairs.csv").write_text(as_csv("a,b,same,team\n", "{a},{b},{word},<i>{first}\n"))
    [row] = json.loads(run("evaluate set --pairs pairs.txt --json").out)
    expected = {"method": "gallery", "accuracy": 1, "pairs": 8, "folds": 2, "auc": 1}
    assert row | expected == row
    assert (row["true_accepts"]["0.01"], row["roc"]["true_accept"][-2:]) == (None, [1, 1])

    result = run("evaluate set/pairs.csv --groups team --report report.html")
    assert re.search(r"gallery +photos +100.00 ± 0.00 +100.00 +0.00", result.out)
    assert re.search(r"<i>Cy +1 +2 +100.0 +0.0 +0.0", result.out)
    page = Path("report.html").read_text("utf-8")
    assert (re.findall("<h2>(.*?)<", page), "<i>" in page) == (
        ["Verification", "ROC", "Groups"],
        False,
    )
    assert "--shots does not apply" in run("evaluate set/pairs.csv --shots 2").err
