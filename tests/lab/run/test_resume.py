"""Resume and fork: a run that was broken off must be the run that was not."""

import contextlib
import errno
import io
import json
import os
import random
import signal
import sys
import time

import pytest
from helpers import (
    DEATH,
    ROOT,
    needs,
    needs_voxam,
    newest_log,
    read_records,
    spawn,
    turns_in,
    write_records,
)

from lab import cli
from lab.log import reader, writer
from lab.selftest.fake_api import Model, error, move, playing, replies_in, text

FRIEND = "claude-haiku-4-5"


def told(result):
    """What happened, without what it cost."""
    names = ("turn", "life", "command", "screen", "thinking", "aside", "score")
    return [[turn[name] for name in names] for turn in result.turns]


@pytest.fixture
def eventful(server):
    """Deaths, replies that make no move, and a friend that is sometimes silent and forgets."""
    server.player = lambda r: (
        [text("Hm.")] if replies_in(r) % 7 == 6 else move(DEATH[replies_in(r) % 7 % 5])
    )
    server.friend = lambda r: [text(f"{len(r['messages'])} so far.")] * (len(r["messages"]) != 5)
    server.models[FRIEND] = Model(("disabled",), (), window=900)
    return server


@pytest.mark.parametrize("flags", [[], ["--forget"]])
@pytest.mark.slow
def test_a_log_cut_at_any_byte_resumes_to_the_same_requests(run, eventful, flags):
    whole = run("--seed", 2, "--turns", 12, *flags)
    expected, requests, data = told(whole), list(eventful.requests), whole.log.read_bytes()
    ends = [at for at, byte in enumerate(data) if byte == 10]
    dice = random.Random(1)
    for size in [
        *dice.sample(range(ends[0], ends[-2]), 12),
        ends[2],
        ends[3],
        ends[4] + 1,
        ends[-2],
    ]:
        whole.log.write_bytes(data[:size])
        kept = [json.loads(line) for line in data[: max(e for e in ends if e <= size)].split(b"\n")]
        eventful.requests.clear()
        resumed = run("--resume", whole.transcript)
        assert (resumed.status, told(resumed)) == (0, expected)
        assert resumed.records[: len(kept)] == kept
        assert eventful.requests == requests[sum(record["type"] == "call" for record in kept) :]
        assert run("audit", whole.log).status == 0


def play_until_killed(flags, moment):
    """Die by SIGKILL at that function call, counted from the loop's start, or return the count."""
    ours = tuple(
        str(ROOT / name) for name in ("harness.py", "agents.py", "tui.py", "lab/log/writer.py")
    )
    calls = 0

    def count(frame, event, arg):
        nonlocal calls
        started = calls or frame.f_code.co_name == "_start_life"
        if started and event in ("call", "c_call") and frame.f_code.co_filename.endswith(ours):
            calls += 1
            if calls == moment:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    with contextlib.suppress(SystemExit):
        cli.main(flags)
    sys.setprofile(None)
    return calls


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
@pytest.mark.slow
def test_fifty_kills_each_resume_to_the_unbroken_run(run, eventful, tmp_path):
    flags = ["--seed", "2", "--turns", "7"]
    expected, requests = told(run(*flags)), list(eventful.requests)
    reached = set()
    for moment in random.Random(2).sample(range(1, play_until_killed(flags, None)), 50):
        newest_log(tmp_path).unlink()
        eventful.requests.clear()
        # Forked, as a new interpreter would spend seconds on imports.
        if not (child := os.fork()):
            try:
                play_until_killed(flags, moment)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        reached.add(newest_log(tmp_path).read_text().count('"type": "turn"'))
        assert told(run("--resume", newest_log(tmp_path))) == expected
        distinct = [r for n, r in enumerate(eventful.requests) if r not in eventful.requests[:n]]
        assert distinct == requests
        assert len(eventful.requests) <= len(requests) + 1  # the one that was in flight
    assert reached >= set(range(7))


@pytest.mark.slow
def test_kill_9_frees_the_lock(run, server, tmp_path):
    server.pace = 0.01
    process = spawn(tmp_path, "--turns", 9999, stdout=None)
    while len(server.requests) < 4 and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.communicate()
    server.pace = 0
    assert len(run("--resume", newest_log(tmp_path), "--turns", 30).turns) == 30


@pytest.mark.parametrize("ending", ["turns", "budget", "api_error"])
def test_an_ending_is_resumed_as_if_it_had_not_been(run, server, ending):
    expected, requests = told(run("--seed", 2, "--turns", 7)), list(server.requests)
    if ending == "api_error":
        broke = error(400, "invalid_request_error", "no credit")
        server.player = lambda r: broke if replies_in(r) == 3 else playing(DEATH)(r)
    limit = {"turns": ["--turns", 5], "budget": ["--max-cost", 0.005]}.get(ending, [])
    first = run("--seed", 2, *limit)
    assert first.end["reason"] == ending
    before, paid = first.transcript.read_text(), 2 * len(first.turns)
    server.player, server.requests[:] = playing(DEATH), []
    resumed = run("--resume", first.log, "--turns", 7, "--max-cost", 5)
    assert (told(resumed), server.requests) == (expected, requests[paid:])
    assert resumed.end["usage"]["player"]["calls"] == 7
    assert resumed.transcript.read_text().startswith(before)
    assert turns_in(resumed.transcript.read_text()).count(1) == 1
    assert run("audit", resumed.log).status == 0


def test_a_turn_whose_friend_failed_for_good_is_finished_and_not_paid_for_again(run, server):
    expected, requests = told(run("--seed", 2, "--turns", 3)), list(server.requests)
    speaks, broke = server.friend, error(402, "billing_error", "no credit")
    server.friend = lambda request: broke if replies_in(request) else speaks(request)
    log = run("--seed", 2, "--turns", 3).log
    again = run("--resume", log)
    assert (again.end["reason"], len(again.turns), run("audit", log).status) == ("api_error", 1, 0)

    server.friend, server.requests[:] = speaks, []
    resumed = run("--resume", log)
    assert (told(resumed), server.requests) == (expected, requests[3:])
    assert run("audit", log).status == 0
    messages = []
    for call in resumed.of("call", role="friend"):
        messages = messages[call["forgot"] :] + call["sent"]
    assert messages == requests[-1]["messages"]


def test_a_move_that_spent_the_budget_is_still_typed(run, server):
    whole = run("--seed", 2, "--max-cost", 0.0001)
    expected = told(whole)
    write_records(whole.log, whole.records[:3])
    resumed = run("--resume", whole.log)
    assert (told(resumed), resumed.end["reason"], len(expected)) == (expected, "budget", 1)
    assert run("audit", whole.log).status == 0


def test_a_person_cannot_take_back_a_move_whose_friend_failed(run, server, monkeypatch):
    speaks, server.friend = server.friend, lambda request: error(402, "billing_error", "")
    monkeypatch.setattr("sys.stdin", io.StringIO("no\nin\n"))
    log = run("--human", "--friend-model", FRIEND).log
    server.friend = speaks
    assert [turn["command"] for turn in run("--resume", log).turns] == ["no", "in"]
    assert run("audit", log).status == 0


def test_a_run_killed_just_before_a_final_ending_gets_it(run, server):
    server.player = lambda request: {"content": [], "stop_reason": "refusal"}
    result = run()
    write_records(result.log, result.records[:-1])
    assert (run("--resume", result.log).end["reason"], len(server.requests)) == ("refused", 1)
    assert run("audit", result.log).status == 0


def test_a_stalled_player_gets_new_chances(run, server):
    server.player = lambda r: [text("Hm.")] if replies_in(r) < 6 else move("no")
    stalled = run("--turns", 1)
    assert stalled.end["reason"] == "stalled"
    assert run("--resume", stalled.log).end["reason"] == "turns"


def test_resume_sends_the_stored_prompt_and_options(run, server, monkeypatch):
    first = run("--turns", 1, "--solo")
    monkeypatch.setattr("agents._PLAYER", "A later release's prompt.")
    server.models["claude-sonnet-4-6"] = Model(("adaptive", "enabled"), (), max_tokens=99_000)
    assert run("--resume", first.log, "--turns", 2).status == 0
    assert server.requests[1] | {"messages": 0} == server.requests[0] | {"messages": 0}


def test_a_script_goes_on_from_its_next_line_and_may_only_grow(run, tmp_path):
    log = run("--turns", 1, script=["no", "in"]).log
    (tmp_path / "script.txt").unlink()
    assert run("--resume", log, "--turns", 9).end["reason"] == "script_end"
    assert run("--resume", log, script=["no", "out", "in"]).status == 2
    grown = run("--resume", log, script=["no", "in", "out"])
    assert [turn["command"] for turn in grown.turns] == ["no", "in", "out"]
    assert run("audit", log).status == 0


@pytest.mark.parametrize(
    "flags",
    ["--seed 3", "--solo", "--model x", "--friend-model x", "--goal x", "--forget", "--human",
     "--no-restart", "--effort low", "--game survival", "--label x"],
)  # fmt: skip
def test_a_flag_that_changes_the_experiment_is_refused(run, server, flags):
    log = run("--seed", 2, "--turns", 1).log
    before = log.read_bytes()
    result = run("--resume", log, "--turns", 2, *flags.split())
    assert (result.status, "--fork" in result.err, log.read_bytes()) == (2, True, before)


@pytest.mark.parametrize("stop", ["refusal", "model_context_window_exceeded", None])
def test_a_final_ending_is_not_resumed(run, server, stop):
    if stop:
        last = {"content": [], "stop_reason": stop}
        server.player = lambda request: last if replies_in(request) else move("no")
    result = run("--resume", run("--seed", 2, "--no-restart").log)
    assert (result.status, "ended for good" in result.err) == (2, True)


def test_a_run_at_its_limit_is_left_alone(run):
    log = run("--turns", 2, script=DEATH).log
    before = log.read_bytes()
    assert "higher --turns" in run("--resume", log).out
    assert run("--resume", log, "--turns", 1).status == 2
    assert log.read_bytes() == before


def test_a_run_interrupted_at_its_last_moment_gets_its_ending(run):
    result = run("--turns", 2, script=DEATH)
    write_records(result.log, [*result.records[:-1], result.end | {"reason": "interrupted"}])
    assert run("--resume", result.log).end["reason"] == "turns"
    assert run("audit", result.log).status == 0


def test_a_screen_that_differs_stops_the_resume_before_it_spends(run, server):
    log = run("--seed", 2, "--turns", 3).log
    log.write_text(log.read_text().replace("BRASS", "TIN") + '{"torn')
    before, server.requests[:] = log.read_bytes(), []
    result = run("--resume", log, "--turns", 4)
    assert (result.status, server.requests, log.read_bytes()) == (1, [], before)
    assert "turn 2: 'screen'" in result.err
    assert "-THERE IS A SHINY TIN" in result.err and "+THERE IS A SHINY BRASS" in result.err


def test_a_log_from_windows_resumes_and_a_lost_transcript_is_redrawn(run):
    first = run("--turns", 2, script=DEATH)
    first.transcript.unlink()
    first.log.write_bytes(b"\xef\xbb\xbf" + first.log.read_bytes().replace(b"\n", b"\r\n"))
    assert run("--resume", first.log, "--turns", 3).status == 0
    assert run("audit", first.log).out.startswith("PASSED: turns 3")
    assert 1 in turns_in(first.transcript.read_text())


def test_a_fork_copies_turns_and_changes_the_friend_from_there(run, server):
    parent = run("--seed", 2, "--turns", 5, "--label", "old")
    before, requests, server.requests[:] = parent.log.read_bytes(), list(server.requests), []
    fork = run("--fork", parent.log, "--at-turn", 2, "--solo", "--label", "new")
    assert (parent.log.read_bytes(), fork.turns[:2]) == (before, parent.turns[:2])
    assert [bool(turn["aside"]) for turn in fork.turns] == [True, True, False, False, False]
    assert (server.requests[0], len(server.requests)) == (requests[4], 3)
    assert fork.records[0]["label"] == "new"
    assert "not blind" not in (fork.out + run("replay", fork.log).out).lower()
    assert "a fork after turn 2" in run("audit", fork.log).out

    server.requests.clear()
    again = run("--fork", fork.log, "--at-turn", 4, "--friend-model", "claude-opus-5-6")
    assert [request["model"] for request in server.requests][1:] == ["claude-opus-5-6"]
    assert json.dumps(server.requests[1]).count("[Typed]") == 5
    assert run("--resume", again.log, "--turns", 6).turns[-1]["aside"]
    assert run("audit", again.log).status == 0


def test_a_fork_needs_the_turn_to_exist(run):
    log = run(script=DEATH).log
    assert "has 5 turns" in run("--fork", log, "--at-turn", 6).err
    assert len(run("--fork", log, "--at-turn", 0).turns) == 5


@pytest.mark.parametrize(
    ("game", "field", "flag"),
    [
        ("inform", "interpreter", "--interpreter"),
        ("cdda", "game_path", "--game-path"),
        ("survival", "game_path", "--game-path"),
    ],
)
def test_a_log_never_chooses_what_is_run(run, tmp_path, game, field, flag):
    program = tmp_path / "terminal_survival" / "__init__.py"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\nopen({str(tmp_path / 'ran')!r}, 'w')\n")
    program.chmod(0o755)
    log = run("--turns", 1, script=DEATH).log
    named = {"inform": f"{program} {{story}}", "cdda": str(program), "survival": str(tmp_path)}
    first, *rest = read_records(log)
    write_records(log, [first | {"game": game, field: named[game]}, *rest])
    for command in (
        ["audit", log],
        ["--resume", log, "--turns", 2],
        ["--fork", log, "--at-turn", 0],
    ):
        result = run(*command)
        assert (result.status, f"give {flag} again" in result.out + result.err) == (2, True)
    assert (run("replay", log).status, run("report", log).status) == (0, 0)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("game", "commands"),
    [
        ("cave", ["no", "save x", "quit", "y", "no", "save x"]),
        ("shuffled", ["no", "in", "quit", "y", "no", "xyzzy"]),
        pytest.param("inform", ["", "save", "x", "look", "restore", "x"], marks=needs_voxam),
        ("survival", ["go north", "admin x", "quit", "go east", "look", "go east"]),
        pytest.param("cdda", ["l", "i", "<esc>", "..", "h", "j"], marks=needs("cataclysm")),
    ],
)
@pytest.mark.slow
def test_each_game_resumes_and_passes_an_audit(run, server, game, commands):
    server.player = playing(commands)
    first = run("--game", game, "--seed", 5, "--turns", 4, "--life-turns", 5)
    resumed = run("--resume", first.log, "--turns", 6)
    assert resumed.end["lives"] == 2
    assert (resumed.status, [turn["command"] for turn in resumed.turns]) == (0, commands)
    assert run("audit", first.log).out.startswith("PASSED: turns 6")


@pytest.mark.slow
def test_only_the_users_own_program_is_in_a_resume_command(run, server):
    server.player = lambda request: error(402, "billing_error", "no credit")
    result = run("--game", "survival", "--game-path", ROOT / "games")
    assert f"{result.log.name} --game-path {ROOT / 'games'}\n" in result.out
    assert f"{result.log.name} --game-path YOUR_GAME_PATH\n" in run("report").out


def test_a_fork_of_a_fork_has_the_label_of_the_turns_that_it_copies(run, server):
    parent = run("--turns", 4, "--label", "friend").log
    solo = run("--fork", parent, "--at-turn", 2, "--solo", "--label", "solo").log
    for turn, label, asides in [(1, "friend", 4), (2, "friend", 4), (3, "solo", 2)]:
        fork = run("--fork", solo, "--at-turn", turn)
        assert (fork.records[0]["label"], fork.end["asides"]) == (label, asides)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_fork_that_is_killed_as_it_copies_leaves_no_log(run, server, tmp_path):
    parent = run("--turns", 4).log
    if not (child := os.fork()):
        write = writer.LockedFile._write

        def write_half_and_die(file, data):
            write(file, data[: len(data) // 2])
            os.kill(os.getpid(), signal.SIGKILL)

        writer.LockedFile._write = write_half_and_die
        try:
            cli.main(["--fork", str(parent), "--at-turn", "3", "--solo"])
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert reader.logs_in(tmp_path) == [parent]
    assert len(list(tmp_path.glob("logs/.draft-*"))) == 1

    with contextlib.closing(writer.LockedFile(tmp_path / "logs/.draft-live", "xb")) as live:
        live.append(b"another run is writing this")
        run("--turns", 1)
    assert list(tmp_path.glob("logs/.draft-*")) == [live.path]


@pytest.mark.parametrize("locked", ["turns-", "transcript-"])
def test_a_log_that_cannot_be_written_to_is_named_with_the_cure(run, monkeypatch, locked):
    log = run("--turns", 1, script=DEATH).log
    before, open_locked = log.read_bytes(), writer._open_locked

    def read_only(path, mode):
        if path.name.startswith(locked):
            raise OSError(errno.EROFS, "Read-only file system", path)
        return open_locked(path, mode)

    monkeypatch.setattr(writer, "_open_locked", read_only)
    result = run("--resume", log, "--turns", 2)
    assert (result.status, log.read_bytes()) == (2, before)
    assert f"cannot write to {log.parent / locked}" in result.err
    assert "Read-only file system. Copy the log" in result.err
