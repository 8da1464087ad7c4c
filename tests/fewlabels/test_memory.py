import subprocess
import sys

import psutil
import pytest

from fewlabels import memory
from fewlabels.errors import InputError

VERSION_2 = "0::/job/step", "", "memory.max", "memory.current", "inactive_file", "max"
VERSION_1 = (
    "5:cpu:/other\n4:memory:/job/step",
    "memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    "total_inactive_file",
    2**63 - 4096,
)


@pytest.mark.parametrize("limited", ["", "job", "job/step"])
@pytest.mark.parametrize("version", [VERSION_1, VERSION_2], ids=["version 1", "version 2"])
def test_the_tightest_control_group_counts_less_its_cache(version, limited, tmp_path, monkeypatch):
    own, controller, limit, use, cache, unlimited = version
    (tmp_path / "own").write_text(own + "\n")
    for group in ("", "job", "job/step"):
        folder = tmp_path / controller / group
        folder.mkdir(parents=True, exist_ok=True)
        (folder / limit).write_text(f"{5000 if group == limited else unlimited}\n")
        (folder / use).write_text("3000\n")
        (folder / "memory.stat").write_text(f"anon 2500\n{cache} 400\n")
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "GROUPS", tmp_path)
    assert memory.free_memory() == memory.free_to_share() == 5000 - 3000 + 400


def test_without_control_groups_the_machine_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "absent")
    assert 0 < memory.free_to_share() <= psutil.virtual_memory().total


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_what_is_free_under_ulimit_can_be_taken_and_no_more():
    code = """
import resource
from fewlabels.memory import free_memory
resource.setrlimit(resource.RLIMIT_AS, (300_000_000,) * 2)
bytes(int(free_memory() * 0.95))
print("taken")
bytes(int(free_memory() * 1.05))
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.stdout, run.stderr.split()[-1]) == ("taken\n", "MemoryError")


def test_work_shrinks_to_what_is_free_or_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 2.5e9)
    assert memory.count_that_fit(8, 1e6, 1e9, "This", "") == 8
    assert memory.count_that_fit(8, 6e8, 1e9, "This", "") == 2
    message = r"^This needs about 3.0 GB of memory, and 2.5 GB is free. Lower x$"
    with pytest.raises(InputError, match=message):
        memory.count_that_fit(8, 2e9, 1e9, "This", "Lower x")
