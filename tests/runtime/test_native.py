import ctypes
import os
import subprocess
import sys

import pytest

from fewface.errors import UnavailableError
from fewface.runtime.native import Kernels

KERNEL = """
from fewface.runtime.lanes import int32_at

__all__ = ["store"]

def store(address, value):
    int32_at(address)[0] = {} * value
"""
SCRIPT = """
import ctypes, sys
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("compiled", end=" "))
from fewface.runtime.native import Kernels

result = ctypes.c_int32()
Kernels("own").call("store", ctypes.addressof(result), 21)
assert "numba" not in sys.modules
print(result.value)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "own.py").write_text(KERNEL.format(2))
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    return lambda **more: subprocess.check_output(
        command, cwd=tmp_path, env=env | more, text=True
    ).strip()


def test_a_kernel_is_compiled_again_only_if_it_changed_or_its_copy_is_damaged(tmp_path, run):
    assert [run(), run()] == ["compiled 42", "42"]
    (saved,) = tmp_path.glob("__pycache__/*.o")
    saved.write_bytes(saved.read_bytes()[:-40])
    assert run() == "compiled 42"
    (tmp_path / "own.py").write_text(KERNEL.format(3))
    assert run() == "compiled 63"


def test_an_installation_that_cannot_be_written_to_uses_the_user_s_cache(tmp_path, run):
    (tmp_path / "__pycache__").touch()
    assert [run(), run()] == ["compiled 42", "42"]


def test_a_kernel_runs_where_nothing_can_be_written(tmp_path, run):
    for name in ("__pycache__", "cache"):
        (tmp_path / name).touch()
    assert run() == "compiled 42"


def test_the_user_s_settings_for_numba_do_not_reach_a_kernel(run):
    assert run(NUMBA_DISABLE_JIT="1", NUMBA_ENABLE_AVX="0") == "compiled 42"


def test_a_user_needs_no_home(tmp_path, monkeypatch):
    (tmp_path / "homeless.py").write_text(KERNEL.format(2))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    result = ctypes.c_int32()
    Kernels("homeless").call("store", ctypes.addressof(result), 21)
    assert result.value == 42


def test_a_kernel_that_would_need_numba_to_run_is_refused(tmp_path, monkeypatch):
    (tmp_path / "raising.py").write_text("__all__ = ['check']\ndef check(value):\n    assert value")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UnavailableError, match="may allocate or raise"):
        Kernels("raising").call("check", 1)
