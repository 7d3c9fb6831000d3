import os
import subprocess
import sys
from pathlib import Path

import fewface

SCRIPT = """
from fewface.runtime.compiling import compiled

@compiled(nogil=True)
def double(x):
    return 2 * x

print(double(21), len(double.stats.cache_hits), double.targetoptions["nogil"])
"""


def run(folder, script, cache):
    (folder / "script.py").write_text(script)
    # Numba may look in one place only, since a test run by root can write in all the usual ones.
    places = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": cache}
    command = [sys.executable, folder / "script.py"]
    return subprocess.check_output(command, env=os.environ | places, text=True).strip()


def test_a_second_process_finds_the_code_on_disk(tmp_path):
    printed = [run(tmp_path, SCRIPT, tmp_path / "cache") for _ in range(2)]
    assert printed == ["42 0 True", "42 1 True"]


def test_code_runs_where_no_cache_can_be_written(tmp_path):
    script = "from fewface.solvers import lasso" + SCRIPT
    assert run(tmp_path, script, tmp_path / "script.py" / "below a file") == "42 0 True"


def test_nothing_else_asks_numba_to_cache():
    files = Path(fewface.__file__).parent.rglob("*.py")
    assert [file.name for file in files if "cache=True" in file.read_text("utf-8")] == [
        "compiling.py"
    ]
