import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fewface.evaluation.reports.page import Cell, Table
from fewface.evaluation.reports.typesetting import as_csv, as_latex


def test_each_table_and_figure_is_a_file_of_its_own(run, folder):
    result = run(f"evaluate {folder} --method uootf --shots 1 --splits 2 --json --out a/b")
    files = {path.name: path for path in Path("a/b").iterdir()}
    figures = ["accuracy", "cumulative-match-cmc", "strangers", "most-confused-pairs-faces"]
    figures += ["time-1", "time-2"]
    assert set(files) == {"table-accuracy.csv", "table-accuracy.tex"} | {
        f"figure-{name}.{kind}" for name in figures for kind in ("svg", "pdf")
    }
    assert {path.stat().st_mode & 0o777 for path in files.values()} == {0o600}
    [summary] = json.loads(result.out)
    [row] = csv.DictReader(io.StringIO(files["table-accuracy.csv"].read_text()))
    assert {key: row[key] for key in summary} == {key: str(one) for key, one in summary.items()}
    cell = rf"{100 * summary['accuracy']:.1f} $\pm$ {100 * summary['accuracy_sd']:.1f}"
    assert rf"uootf & {cell} \\" in files["table-accuracy.tex"].read_text()
    assert ElementTree.parse(files["figure-accuracy.svg"]).getroot().tag.endswith("svg")
    pdf = files["figure-accuracy.pdf"].read_bytes()
    assert (pdf[:4], b"/Type3" in pdf) == (b"%PDF", False)


def test_a_folder_that_cannot_be_made_is_refused_before_any_work(run, folder):
    Path("taken").touch()
    result = run(f"evaluate {folder} --out taken/below")
    assert (result.code, result.out, "taken is not a folder" in result.err) == (1, "", True)


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t=", "\u200b=", "\r\n="])
def test_no_text_becomes_a_formula(start):
    written = as_csv([{"group": f"{start}SUM(1,2)", "rate": -0.5, "missing": None}])
    assert list(csv.reader(io.StringIO(written)))[1] == [f"'{start[-1]}SUM(1,2)", "-0.5", ""]


def test_accents_are_marked_for_excel():
    assert as_csv([{"group": "Zoë"}]) == "\ufeffgroup\r\nZoë\r\n"


@pytest.mark.parametrize(
    ("text", "typeset"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("R&D 5% $x_1$ #2", r"R\&D 5\% \$x\_1\$ \#2"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("[18--25]*", "{[}18-{}-25{]}{*}"),
        ("<18\n\n|Zoë\x00", r"\textless{}18 \textbar{}Zoë?"),
    ],
)
def test_no_text_becomes_latex(text, typeset):
    lines = as_latex(Table([text, "N"], [[Cell(text), Cell("1", best=True)]]), [text]).splitlines()
    assert lines[0] == f"% {typeset}"
    assert lines[4:7] == [rf"{typeset} & N \\", r"\midrule", rf"{typeset} & \textbf{{1}} \\"]
