import subprocess
import sys

import pytest

from modeling.ml.fast import cache

WORKER = """
import sys
from pathlib import Path
from modeling.ml.fast import cache

assert "torch" not in sys.modules
folder, name = Path(sys.argv[1]), sys.argv[2].encode()
for number in range(20):
    entries = {b"shared %d" % number: b"same" * 999, name + b" %d" % number: name * 999}
    cache.write(folder, entries)
    assert cache.read(folder, entries) == entries
"""


def test_two_processes_share_the_cache_without_torch(tmp_path):
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, tmp_path, name]) for name in ("one", "two")]
    assert [worker.wait() for worker in workers] == [0, 0]
    assert cache.read(tmp_path, [b"one 19", b"two 0", b"none"]) == {b"one 19": b"one" * 999, b"two 0": b"two" * 999}


def test_oldest_entries_go_when_the_bound_is_reached(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 400_000)
    for batch in range(20):
        cache.write(tmp_path, {b"%d %d" % (batch, number): bytes(5000) for number in range(10)})
    assert set(cache.read(tmp_path, [b"0 0", b"19 9"])) == {b"19 9"}
    assert (tmp_path / cache.FILE).stat().st_size < 400_000 + 100_000


def test_clearing_leaves_no_trace_on_disk(tmp_path):
    cache.write(tmp_path, {b"key": b"a private matter" * 999})
    cache.clear(tmp_path)
    assert not any(b"private" in path.read_bytes() for path in tmp_path.iterdir())
    assert cache.read(tmp_path, [b"key"]) == {}


def test_clearing_a_cache_that_was_never_used_does_nothing(tmp_path):
    cache.clear(tmp_path / "absent")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("first_use", [cache.clear, lambda folder: cache.read(folder, [b"key"])])
def test_damaged_cache_is_started_again(tmp_path, first_use):
    (tmp_path / cache.FILE).write_bytes(b"not a database" * 999)
    first_use(tmp_path)
    cache.write(tmp_path, {b"key": b"states"})
    assert cache.read(tmp_path, [b"key"]) == {b"key": b"states"}
