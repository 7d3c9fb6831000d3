import os
import subprocess
import sys

import pytest

from fewface.runtime.native import Kernel

KERNEL = """
from fewface.runtime.lanes import int32_at

def store(address, value):
    int32_at(address)[0] = {} * value
"""
SCRIPT = """
import ctypes, sys
from fewface.runtime.native import Kernel

result = ctypes.c_int32()
Kernel("store", 2, ("own",))(ctypes.addressof(result), 21)
print(result.value, "compiled" if "numba" in sys.modules else "loaded")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "own.py").write_text(KERNEL.format(2))
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    return lambda: subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip()


def test_a_kernel_is_compiled_again_only_if_it_changed_or_its_copy_is_damaged(tmp_path, run):
    assert [run(), run()] == ["42 compiled", "42 loaded"]
    (saved,) = tmp_path.glob("__pycache__/*")
    saved.write_bytes(saved.read_bytes()[:-40])
    assert run() == "42 compiled"
    (tmp_path / "own.py").write_text(KERNEL.format(3))
    assert run() == "63 compiled"


def test_an_installation_that_cannot_be_written_to_uses_the_user_s_cache(tmp_path, run):
    (tmp_path / "__pycache__").touch()
    assert [run(), run()] == ["42 compiled", "42 loaded"]


def test_a_kernel_runs_where_nothing_can_be_written(tmp_path, run):
    for name in ("__pycache__", "cache"):
        (tmp_path / name).touch()
    assert run() == "42 compiled"


def test_a_kernel_that_would_need_numba_to_run_is_refused(tmp_path, monkeypatch):
    (tmp_path / "raising.py").write_text("def check(value):\n    assert value")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(TypeError, match="may allocate or raise"):
        Kernel("check", 1, ("raising",))(1)
