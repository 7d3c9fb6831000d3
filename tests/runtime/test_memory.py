import pytest

from fewface.errors import TooLargeError
from fewface.runtime import memory


def test_a_containers_limit_counts_as_well_as_the_machines(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "CGROUP_LIMIT", tmp_path / "memory.max")
    memory.CGROUP_LIMIT.write_text("max\n")
    memory.require_memory(2**27, "A small job")
    memory.CGROUP_LIMIT.write_text(f"{2**27}\n")
    with pytest.raises(TooLargeError, match="A small job needs"):
        memory.require_memory(2**27, "A small job")
