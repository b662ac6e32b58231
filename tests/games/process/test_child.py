"""The one guarantee: nothing that a game started outlives the harness."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, eventually, is_gone

from games.process import Child, Deadline

# A grandchild that leaves the session, and whose parent is gone.
ESCAPES = """
import os, time
if not os.fork():
    os.setsid()
    if not os.fork():
        print(os.getpid(), flush=True)
        time.sleep(300)
    os._exit(0)
time.sleep({})
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to adopt orphans")


@on_linux
@pytest.mark.parametrize("lasts", [0, 300])
def test_close_kills_all_that_it_started_and_removes_the_folder(lasts):
    child = Child([sys.executable, "-c", ESCAPES.format(lasts)])
    grandchild = int(child.stdout.readline())
    assert child.status(0 if lasts else 30) == (None if lasts else 0)
    child.close()
    child.close()
    assert is_gone(grandchild) and is_gone(child.pid) and not child.folder.exists()


@on_linux
def test_so_does_kill_9():
    code = (
        "import sys, time; from games.process import Child; c = Child(sys.argv[1:]); "
        "print(c.pid, int(c.stdout.readline()), c.folder, flush=True); time.sleep(300)"
    )
    argv = [sys.executable, "-c", code, sys.executable, "-c", ESCAPES.format(300)]
    with subprocess.Popen(argv, cwd=ROOT, stdout=subprocess.PIPE, text=True) as harness:
        *pids, folder = harness.stdout.readline().split()
        harness.kill()
    assert eventually(lambda: all(is_gone(int(pid)) for pid in pids) and not Path(folder).exists())


def test_the_keeper_runs_where_the_project_is_not_installed():
    code = "from games.process import Child; echo = Child(['echo', 'hi'])"
    code += "; print(echo.stdout.read().decode())"
    without_site_packages = [sys.executable, "-S", "-c", code]
    assert subprocess.check_output(without_site_packages, cwd=ROOT).split() == [b"hi"]


def test_it_gets_a_furnished_home_and_no_secret(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    child = Child(["sh", "-c", "cat gift; env"], furnish=lambda f: (f / "gift").write_text("hi"))
    out = child.stdout.read().decode()
    child.close()
    assert out.startswith("hi") and f"HOME={child.folder}\n" in out and "secret" not in out


def test_how_it_ended_or_why_it_did_not_start():
    child = Child(["sleep", "300"])
    os.kill(child.pid, signal.SIGTERM)
    assert child.status(30) == -signal.SIGTERM
    child.close()
    with pytest.raises(FileNotFoundError, match="absent"):
        Child(["/absent"])


def test_time_spent_suspended_counts_against_no_limit(monkeypatch):
    clock = iter([0, 0.5, 3600, 3600.75, 3601.5])
    monkeypatch.setattr("games.process.time.monotonic", lambda: next(clock))
    deadline = Deadline(3)
    passed = [deadline.passed() for _ in range(4)]
    monkeypatch.undo()
    assert passed == [False, False, False, True]
