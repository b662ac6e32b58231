"""Flags, files, signals and the other things that a user brings."""

import io
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import sysconfig
import threading

import pytest
from helpers import KEY, LOGS, ROOT, newest_log, read_records, spawn, turns_in
from hypothesis import given
from hypothesis import strategies as st

from games.cave import Cave
from lab.run import user_files
from lab.selftest.fake_api import move, replies_in


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--turns 0", "from 1 to"),
        ("--turns many", "'many'"),
        ("--max-cost nan", "'nan'"),
        ("--seed -1", "from 0 to"),
        ("--solo --friend-model x", "not allowed with"),
        ("--human --script x", "not allowed with"),
        ("--human --effort low", "--effort is for a model"),
        ("--script absent.txt", "absent.txt: No such file"),
        ("--script .", "Is a directory"),
        ("--human --game cave --game-path x", "takes no --game-path"),
        ("--human --game survival --interpreter x", "survival takes no --interpreter"),
        ("--human --log-dir /dev/null/logs", "Choose another --log-dir"),
        ("--human --once --seed 1 --log-dir /dev/null/a", "a log in /dev/null/a: Not a directory"),
        ("--demo --model x", "--model does not go with --demo"),
        ("--fork x", "go together"),
        ("--turn 5", "Did you mean --turns?"),
        ("--turn=5", "Did you mean --turns?"),
        ("-turns 5", "Did you mean --turns?"),
        ("--max_cost 5", "Did you mean --max-cost?"),
        ("reprot", "Did you mean report?"),
        ("resume turns-1.jsonl", "Did you mean --resume?"),
        ("--replay turns-1.jsonl", "Did you mean replay?"),
        ("turns-1.jsonl", "Did you mean replay turns-1.jsonl?"),
        ("story.z5", "Did you mean --game-path story.z5?"),
        ("--game story.z5", "Did you mean --game-path story.z5?"),
        ("--game shufled", "Did you mean --game shuffled?"),
        ("survival", "Did you mean --game survival?"),
        ("--seed 1 report", "report must be the first word"),
        ("report --htm page.html", "Did you mean --html?"),
        ("replay x --breif", "Did you mean --brief?"),
        ("--zzz", "'--zzz' is unknown. See --help."),
        ("--resume absent.jsonl", "does not exist"),
        ("report", "does not exist"),
    ],
)
def test_a_mistake_exits_2_in_one_line_before_any_log(run, flags, cause):
    result = run(*flags.split())
    assert (result.status, result.log, result.err.count("\n")) == (2, None, 1)
    assert cause in result.err


def test_with_no_key_it_says_what_works_without_one(run, monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=\n")
    result = run()
    assert (result.status, result.log) == (2, None)
    assert all(word in result.err for word in (".env", "--demo", "--human", "--script"))


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("ANTHROPIC_API_KEY={}\r\n", "utf-8-sig"),
        ("# mine\r\nANTHROPIC_API_KEY={}\r\n", "utf-16"),
        ('export ANTHROPIC_API_KEY="{}"', "utf-8"),
        ("  ANTHROPIC_API_KEY = '{} '  # mine\n", "utf-8"),
    ],
)
def test_env_files_as_people_save_them(run, server, monkeypatch, tmp_path, line, encoding):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    line += f"\nANTHROPIC_BASE_URL={os.environ['ANTHROPIC_BASE_URL']}"
    (tmp_path / ".env").write_bytes(line.format(KEY).encode(encoding))
    handle, seen = server.handle, set()
    server.handle = lambda request: seen.add(request.headers["authorization"]) or handle(request)
    assert (run("--turns", 1).status, seen) == (0, {f"Bearer {KEY}"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"\n\n{KEY}\n", "line 3: expected NAME=value"),
        (f'ANTHROPIC_API_KEY="{KEY}\n', "line 1: expected NAME=value"),
        (f"ANTHROPIC_API_KEY=“{KEY}”\n", "curly quote"),
    ],
)
def test_a_broken_env_file_is_named_but_never_quoted(run, tmp_path, content, cause):
    (tmp_path / ".env").write_text(f"{content}ANTHROPIC_BASE_URL=http://127.0.0.1:0\n")
    result = run()
    assert result.status == 2
    assert cause in result.err and KEY not in result.err


@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff\ufffd")), min_size=1
    ),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_script_reads_back_however_it_was_saved(tmp_path_factory, lines, newline, encoding):
    path = tmp_path_factory.getbasetemp() / "script.txt"
    lines = [*lines, "look "]
    path.write_bytes(newline.join([*lines, "", " \t", ""]).encode(encoding))
    assert user_files.read_script(path) == lines


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"no\ncaf\xe9\n", "line 2"),
        ("no".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_script_that_cannot_be_read_says_why(run, tmp_path, data, cause):
    (tmp_path / "s.txt").write_bytes(data)
    result = run("--script", "s.txt")
    assert (result.status, cause in result.err) == (2, True)


def test_a_person_plays_until_the_end_of_input_and_can_resume(run, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("no\r\n\n"))
    assert run("--human").end["reason"] == "script_end"
    monkeypatch.setattr("sys.stdin", io.StringIO("in"))
    result = run("--resume", newest_log(tmp_path))
    assert [turn["command"] for turn in result.turns] == ["no", "", "in"]
    assert run("audit", result.log).status == 0


@pytest.mark.parametrize(("is_watched", "seconds"), [(False, 0), (True, 48)])
def test_the_demo_replays_real_play_and_writes_nothing(
    run, monkeypatch, tmp_path, is_watched, seconds
):
    naps = []
    monkeypatch.setattr("time.sleep", naps.append)
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_watched)
    result = run("--demo")
    assert (result.status, list(tmp_path.iterdir()), sum(naps)) == (0, [], seconds)
    assert all(words in result.out for words in ("a recording", "xyzzy", "DOZUK"))
    assert ("turn 16 of" if is_watched else "\n16 > ") in result.out


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.slow
def test_a_signal_ends_the_run_with_a_summary(run, server, tmp_path, number, status):
    waiting, done = threading.Event(), threading.Event()

    def player(request):
        if replies_in(request) == 2:
            waiting.set()
            done.wait(60)
        return move("no")

    server.player = player
    process = spawn(tmp_path)
    assert waiting.wait(60)
    log = newest_log(tmp_path)
    assert sum(record["type"] == "turn" for record in read_records(log)) == 2
    second = run("--resume", log)
    assert (second.status, "another process is writing" in second.err) == (2, True)
    process.send_signal(number)
    out, err = process.communicate()
    done.set()
    assert (process.returncode, err, second.end["reason"]) == (status, "", "interrupted")
    assert "turns 2, lives 1" in out and "--resume" in out
    assert run("audit", log).status == 0


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_loses_nothing(run, tmp_path):
    (tmp_path / "s.txt").write_text("no\n" + "look\n" * 99)
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    limited = f"import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (9000, {most}))"
    code = f"{limited}; from lab.cli import main; main(['--script', 's.txt'])"
    done = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True)
    assert done.returncode == 1
    assert "could not write" in done.stderr and "Traceback" not in done.stderr
    assert "--resume" in done.stdout
    resumed = run("--resume", newest_log(tmp_path))
    assert (len(resumed.turns), run("audit", resumed.log).status) == (100, 0)


@pytest.mark.slow
def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    (tmp_path / "s.txt").write_text("no\n" + "look\n" * 900)
    process = spawn(tmp_path, "--script", "s.txt", "--turns", 900)
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)
    assert read_records(newest_log(tmp_path))[-1]["reason"] == "interrupted"


def test_help_imports_nothing_heavy(tmp_path):
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    out, imported = spawn(tmp_path, "--help", env=timed).communicate()
    assert "--turns" in out and "argparse" in imported
    assert not re.search(r"\b(anthropic|rich|pydantic|genai_prices)\b", imported)


def test_a_no_break_space_is_text(run):
    result = run("--label", "a\xa0b", "--log-dir", "my\xa0logs\u202f", script=["no"])
    assert (result.records[0]["label"], run("audit", result.log).status) == ("a\xa0b", 0)


def test_a_log_dir_that_is_ignored_gets_a_warning(run):
    log = run("--turns", 1, script=["no", "in"]).log
    result = run("--resume", log, "--turns", 2, "--log-dir", "other")
    assert (result.status, result.log, "--log-dir is ignored" in result.err) == (0, log, True)


MISHAPS = {
    "deleted": lambda path: path.unlink(),
    "its folder deleted": lambda path: shutil.rmtree(path.parent, ignore_errors=True),
    "emptied": lambda path: path.write_text(""),
    "replaced": lambda path: path.unlink() or path.write_text("my notes"),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_files_that_are_lost_in_mid_run_are_written_again_whole(run, server, tmp_path, mishap):
    def player(request):
        for path in list(tmp_path.glob("logs/*")) if replies_in(request) == 2 else ():
            MISHAPS[mishap](path)
        return move("no")

    server.player = player
    result = run("--resume", run("--turns", 1).log, "--turns", 4)
    assert run("audit", result.log).out.startswith("PASSED: turns 4")
    assert turns_in(result.transcript.read_text()) == [1, 2, 3, 4]
    kept = [path.read_text() for path in tmp_path.glob("logs/*.displaced-*")]
    assert mishap != "replaced" or kept == ["my notes"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("command", ["replay", "audit", "report", "report --json"])
def test_a_reader_on_a_closed_pipe_exits_141(tmp_path, command):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn(tmp_path, *command.split(), LOGS / "turns-format-1.jsonl", stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 141)


@pytest.mark.slow
def test_the_launcher_needs_no_pth_file(tmp_path, monkeypatch):
    """With -S, Python reads no .pth file. The packages are put on its path by hand."""
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    (tmp_path / "harness.py").write_text("raise SystemExit('the caller has a file of this name')")
    (tmp_path / "s.txt").write_text("look\n")
    assert '-P "$checkout/lab/__main__.py"' in (ROOT / "adventure.sh").read_text()
    launcher = [sys.executable, "-S", "-P", ROOT / "lab" / "__main__.py"]
    game = ["--game", "survival", "--game-path", ROOT / "games"]  # which runs as a child
    subprocess.run([*launcher, *game, "--script", "s.txt", "--log-dir", "."], cwd=tmp_path)
    assert read_records(newest_log(tmp_path))[-1]["turns"] == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_python_swallows_still_ends_the_run(run, server, monkeypatch, number):
    """An exception is lost if it is raised while a dropped generator is being closed."""
    send = Cave.send

    def signalled_as_it_closes():
        try:
            yield
        finally:
            signal.raise_signal(number)

    def send_with_a_signal(cave, command):
        next(signalled_as_it_closes())
        return send(cave, command)

    monkeypatch.setattr(Cave, "send", send_with_a_signal)
    result = run("--turns", 3)
    assert (result.status, result.end["reason"], result.err) == (128 + number, "interrupted", "")
    assert len(server.requests) == 1


@pytest.mark.parametrize("module", ["argparse", "rich", "pydantic", "adventure"])
@pytest.mark.parametrize("is_disguised", [False, True])
def test_ctrl_c_during_any_import_prints_no_traceback(tmp_path, module, is_disguised):
    code = f"""
import signal, sys

class Interrupting:
    def find_spec(name, path, target=None):
        try:
            if name == {module!r}:
                signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise RuntimeError if {is_disguised} else KeyboardInterrupt

sys.meta_path.insert(0, Interrupting)
from lab.__main__ import main
main()
"""
    command = [sys.executable, "-c", code, "--human"]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
