import errno
import os
import subprocess
import sys

import pytest

from nmt.base.cache_folder import cached_file, prune, writable_cache
from nmt.base.errors import NmtError

JOB = """
import sys
from nmt.base.cache_folder import cached_file

for name in sys.argv[1:]:
    cached_file("corpora", name, lambda path: path.write_bytes(bytes(1000)))
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NMT_CACHE", str(tmp_path))


def write(path):
    path.write_bytes(bytes(1000))


def job_using(*names):
    job = subprocess.Popen([sys.executable, "-c", JOB, *names], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    job.stdout.readline()
    return job


def entries():
    return sorted(file.stem for file in writable_cache("corpora").glob("*.bin"))


@pytest.mark.parametrize("damaged", [b"", bytes(500), bytes(500) + b"\1" + bytes(499)], ids=len)
def test_a_damaged_entry_is_rebuilt_and_a_whole_one_is_not(damaged):
    cached_file("corpora", "a.bin", write).write_bytes(damaged)
    assert cached_file("corpora", "a.bin", write).read_bytes() == bytes(1000)
    cached_file("corpora", "a.bin", lambda _: pytest.fail("written again"))


def test_a_failed_write_leaves_no_entry():
    with pytest.raises(ZeroDivisionError):
        cached_file("corpora", "a.bin", lambda path: (write(path), 1 / 0))
    assert not entries()


@pytest.mark.skipif(sys.platform == "win32", reason="it has no modes")
def test_only_the_owner_can_read_old_and_new_caches(tmp_path):
    (tmp_path / "memories").mkdir()
    (tmp_path / "memories").chmod(0o755)
    path = cached_file("corpora", "a.bin", write)
    assert not any(one.stat().st_mode & 0o077 for one in (path, path.parent, tmp_path / "memories"))


@pytest.mark.parametrize("reason", [errno.EPERM, errno.EROFS], ids=["another user's", "read-only"])
def test_a_cache_that_cannot_be_closed_gives_its_kernels_and_takes_no_text(tmp_path, monkeypatch, reason):
    def refuse(*_):
        raise OSError(reason, os.strerror(reason))

    for name in "kernels", "memories":
        (tmp_path / name).mkdir()
        (tmp_path / name).chmod(0o777)
    monkeypatch.setattr("pathlib.Path.chmod", refuse)
    assert writable_cache("kernels") == tmp_path / "kernels"
    with pytest.raises(NmtError, match="NMT_CACHE"):
        cached_file("memories", "a.bin", lambda _: pytest.fail("written where others can read"))


def test_the_least_recently_used_entry_goes_first(tmp_path, monkeypatch):
    job_using("a.bin", "b.bin", "c.bin").communicate()
    for file in (tmp_path / "corpora").iterdir():
        os.utime(file, (ord(file.name[0]),) * 2)
    job_using("a.bin").communicate()
    monkeypatch.setenv("NMT_CACHE_GB", "3.5e-6")
    cached_file("corpora", "d.bin", write)
    assert entries() == ["a", "c", "d"] and not list((tmp_path / "corpora").glob("b*"))


def test_small_entries_share_one_pruning(monkeypatch):
    prunings = []
    monkeypatch.setattr("nmt.base.cache_folder.prune_caches", lambda: prunings.append(entries()))
    monkeypatch.setenv("NMT_CACHE_GB", "2.5e-3")
    for name in "abcde":
        cached_file("corpora", f"{name}.bin", write)
    assert prunings == [["a"], ["a", "b", "c", "d"]]


def test_what_a_running_job_uses_is_spared_until_it_ends():
    job = job_using("a.bin")
    job_using("b.bin").communicate()
    cached_file("corpora", "c.bin", write)
    prune("corpora", 0)
    assert entries() == ["a", "c"]
    job.kill()
    job.communicate()
    prune("corpora", 0)
    assert entries() == ["c"]


def test_a_size_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("NMT_CACHE_GB", "5 GB")
    with pytest.raises(NmtError, match="NMT_CACHE_GB is 5 GB"):
        cached_file("corpora", "a.bin", write)
