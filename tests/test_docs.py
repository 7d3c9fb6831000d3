"""The manual's examples run, its links lead somewhere, and it names every command and method."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from fewface import methods
from fewface.cli.app import JOBS, app
from fewface.gallery.demo import orl_cast

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {command.name: command for commands in JOBS.values() for command in commands}
# These need a download, a data set, a cluster or a made-up value, or never end.
PARSED_ONLY = re.compile(r"fewface (weights|serve|reproduce|demo)|DIR|tcp:|\.mat|3fa2c1")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def command_lines(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [line for line in lines if line.startswith("fewface ")]


@pytest.fixture
def photos(tmp_path, monkeypatch):
    """The files that the examples name, in the working folder."""
    cast = orl_cast()
    names = ["Ada", "Grace", "Person 3", "Person 4", "Person 5", "Person 6"]
    for folder in ("party", "passers-by"):
        (tmp_path / folder).mkdir()
    for name, person in zip(names, cast.enrolled, strict=False):
        own = tmp_path / "portraits" / name
        own.mkdir(parents=True)
        for number, photo in enumerate([*cast.enrolled[person], cast.probes[person][1]], 1):
            Image.open(photo).save(own / f"{number}.jpg")
        Image.open(cast.probes[person][0]).save(tmp_path / "party" / f"{name}.jpg")
    for number, photo in enumerate(cast.strangers[:3]):
        Image.open(photo).save(tmp_path / "passers-by" / f"{number}.jpg")
    shutil.copytree(tmp_path / "portraits", tmp_path / "faces")
    for number in (1, 2):
        shutil.copy(tmp_path / f"portraits/Ada/{number}.jpg", tmp_path / f"ada-{number}.jpg")
    shutil.copy(tmp_path / "party/Ada.jpg", tmp_path / "party.jpg")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.usefixtures("photos")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, capsys):
    source = "\n".join(blocks(page, "python"))
    exec(compile(source, page.name, "exec"), {})
    assert bool(capsys.readouterr().out) == ("print(" in source)


@pytest.mark.usefixtures("photos")
@pytest.mark.parametrize("page", [p for p in PAGES if command_lines(p)], ids=lambda p: p.name)
def test_command_examples_run(page):
    for line in command_lines(page):
        _, name, *arguments = shlex.split(line, comments=True)
        if PARSED_ONLY.search(line):
            known = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
            assert {word for word in arguments if word.startswith("--")} <= known, line
            continue
        if name in ("find", "threshold", "rebuild"):
            CliRunner().invoke(app, ["enrol", "club.db", "portraits"])
        quicker = ["--splits", "2"] if name == "evaluate" else []
        result = CliRunner().invoke(app, [name, *arguments, *quicker], input="y\n")
        assert result.exit_code == 0, (line, result.output, result.exception)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_every_command_with_its_options(name):
    reference = (ROOT / "docs/command-line.md").read_text("utf-8")
    (row,) = [line for line in reference.splitlines() if re.match(rf"\| `{name}\b", line)]
    options = {p.opts[0] for p in COMMANDS[name].params if p.opts[0].startswith("--")}
    assert set(re.findall(r"--[a-z-]+", row)) == options
    arguments = re.findall(r"(\[?)[A-Z_]+(\.*)", row.split("`")[1])
    assert [(not optional, bool(many)) for optional, many in arguments] == [
        (p.required, p.nargs < 0) for p in COMMANDS[name].params if p.param_type_name == "argument"
    ]
    assert all(parameter.help for parameter in COMMANDS[name].params)


def test_every_method_is_described():
    page = (ROOT / "docs/methods.md").read_text("utf-8")
    assert [name for name in dir(methods) if f"`{name}`" not in page] == []


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("fewface")]
    run = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True)
    assert "click" in run.stderr
    assert not re.search(r"\| +(numpy|numba|rich)$", run.stderr, re.M)
