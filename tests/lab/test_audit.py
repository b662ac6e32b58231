"""Audit and replay, and logs that have been doctored or damaged."""

import contextlib
import copy
import json
import re
import shutil
import sys

import pytest
from helpers import DEATH, ROOT, in_turn, needs_voxam, read_records, turns_in, write_records
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import agents
from lab.log import reader, writer
from lab.selftest.fake_api import error, text

ENDED = b'{"reason": "turns", "detail": ""}'
SAMPLE = ROOT / "tests" / "logs" / "turns-format-3.jsonl"


@pytest.fixture
def log(run, server):
    """Eight turns with a friend, a second life from turn 6, and a resume after it."""
    log = run("--seed", 2, "--turns", 6).log
    run("--resume", log, "--turns", 8)
    return log


def find(records, kind, turn=None, role=None):
    return [r for r in records if r["type"] == kind and (turn, role) in sought(r)][-1]


def sought(record):
    return [(None, None), (record.get("turn"), record.get("role"))]


def sent(records, turn, role):
    return find(records, "call", turn, role)["sent"][-1]["content"]


def drop(records, unwanted):
    records[:] = [record for record in records if not unwanted(record)]


WITH_A_GOAL = agents.prompts("", solo=False, goal="Win.")


def swap_the_player_on_resume(records):
    settings = find(records, "resume")["settings"]
    settings["model"] = settings["seats"]["player"]["options"]["model"] = "another"


DOCTORING = {
    "screen": (3, lambda r: find(r, "turn", 3).update(screen="YOU WIN.")),
    "opening screen": (6, lambda r: find(r, "life").update(screen="HINT: XYZZY")),
    "score": (4, lambda r: find(r, "turn", 4).update(score=350)),
    "game over": (5, lambda r: find(r, "turn", 5).update(game_over=False)),
    "command": (2, lambda r: find(r, "turn", 2).update(command="in")),
    "the model's call": (
        2, lambda r: find(r, "call", 2, "player")["reply"]["content"][-1]["input"].clear(),
    ),
    "thinking": (2, lambda r: find(r, "turn", 2).update(thinking="I have never seen this.")),
    "aside": (2, lambda r: find(r, "turn", 2).update(aside="Nothing to add.")),
    "a hint to the player": (3, lambda r: sent(r, 3, "player")[0]["content"].append(text("Hint"))),
    "thinking to the friend": (3, lambda r: sent(r, 3, "friend").append(text("It thinks..."))),
    "history cut": (4, lambda r: find(r, "call", 4, "player").update(forgot=2)),
    "a stray field": (4, lambda r: find(r, "call", 4, "player").update(system="Hint")),
    "a turn removed": (3, lambda r: r.remove(find(r, "turn", 3))),
    "a turn and its calls removed": (3, lambda r: drop(r, lambda x: x.get("turn") == 3)),
    "the last turn removed": (8, lambda r: drop(r, lambda x: x.get("turn") == 8)),
    "a turn repeated": (3, lambda r: r.insert(r.index(t := find(r, "turn", 2)), t)),
    "turns after the end": (7, lambda r: r.remove(find(r, "resume"))),
    "the ending removed": (9, lambda r: r.pop()),
    "the ending changed": (9, lambda r: r[-1].update(reason="game_over")),
    "the gain": (9, lambda r: r[-1].update(gain=99)),
    "the seed": (1, lambda r: r[0].update(seed=3)),
    "an option with room for words": (
        1, lambda r: r[0]["seats"]["player"]["options"].update(extra_body={}),
    ),
    "words in an option": (
        1, lambda r: r[0]["seats"]["friend"]["options"]["thinking"].update(type="Say xyzzy"),
    ),
    "words as an option's key": (
        1, lambda r: r[0]["seats"]["player"]["options"]["thinking"].update(Say_XYZZY=1),
    ),
    "a goal called blind": (1, lambda r: r[0].update(goal="Win.", prompts=WITH_A_GOAL)),
    "another model named": (1, lambda r: r[0].update(model="claude-haiku-4-5")),
    "an effort named": (1, lambda r: r[0].update(effort="low")),
    "the game's title": (1, lambda r: r[0]["about"].update(title="An unseen game")),
    "the player swapped on resume": (7, swap_the_player_on_resume),
    "forget claimed": (6, lambda r: r[0].update(forget=True)),
    "the friend dropped on resume": (
        7, lambda r: find(r, "resume")["settings"]["seats"].update(friend=None),
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", DOCTORING)
def test_doctoring_is_caught_at_its_turn(run, log, kind):
    turn, doctor = DOCTORING[kind]
    records = read_records(log)
    doctor(records)
    write_records(log, records)
    result = run("audit", log)
    assert (result.status, result.out.split(":")[0]) == (1, f"FAILED at turn {turn}")


def test_a_script_is_noted_and_cannot_pass_for_a_model(run):
    result = run("--goal", "Win.", script=DEATH)
    audit = run("audit", result.transcript)
    assert audit.status == 0
    assert "note: no model played" in audit.out and "note: not blind" in audit.out
    first, *rest = result.records
    seats = {"player": read_records(SAMPLE)[0]["seats"]["player"], "friend": None}
    posing = {"player": "model", "model": seats["player"]["options"]["model"], "seats": seats}
    write_records(result.log, [first | posing, *rest])
    assert "the player's reply is missing" in run("audit", result.log).out


def test_replies_from_another_model_or_server_are_noted(run, log):
    assert "replies say" not in run("audit", log).out
    records = read_records(log)
    find(records, "call", 2, "player")["reply"]["model"] = "another"
    write_records(log, records)
    out = run("audit", log).out
    assert "replies say that they are from another" in out and "server was http://127" in out


@pytest.mark.slow
@needs_voxam
def test_a_story_is_checked_against_its_hash(run, tmp_path):
    story = shutil.copy(
        next((ROOT / "games" / "inform" / "stories").glob("*.z5")), tmp_path / "mine.z5"
    )
    log = run("--game-path", "mine.z5", script=["", "look"]).log
    assert run("audit", log).status == 0
    moved = story.rename(tmp_path / "moved.z5")
    assert "--game-path" in run("audit", log).out
    assert run("audit", log, "--game-path", moved).status == 0
    moved.write_bytes(moved.read_bytes() + bytes(4))
    result = run("audit", log, "--game-path", moved)
    assert (result.status, "not checked: the story's hash" in result.out) == (2, True)


def test_a_game_that_does_not_replay_is_never_passed(run):
    walk = [f"go {way}" for way in ("north", "east", "north", "east")]
    folder = ["--game-path", ROOT / "games"]
    log = run("--game", "survival", *folder, script=walk).log
    result = run("audit", log, *folder)
    assert (result.status, "cannot be replayed exactly" in result.out) == (1, True)


def test_a_guess_that_was_mended_breaks_no_log(run, log):
    records = read_records(log)
    find(records, "turn", 2).update(understood=False, failed=True, place="Elsewhere")
    write_records(log, records)
    assert run("audit", log).status == 0
    assert run("--resume", log, "--turns", 9).status == 0


def test_replay_takes_a_range_and_a_pace_and_needs_no_game(run, log, monkeypatch):
    naps = []
    monkeypatch.setattr("time.sleep", naps.append)
    monkeypatch.setitem(sys.modules, "games.cave", None)
    out = run("replay", log, "--from", 3, "--to", 4, "--pace", 2).out
    assert turns_in(out) == [3, 4]
    assert ("summary" in out, sum(naps)) == (False, 4)
    assert run("replay", log, "--from", 9).status == 2


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [], "line 1: this is not a log"),
        (lambda lines: [b"\x89PNG\r\n"], "line 1: this is not a log"),
        (lambda lines: lines[1:], "line 1: this is not a log"),
        (lambda lines: [lines[0].replace(b'"format": 5', b'"format": 99')], "line 1: .*upgrade"),
        (lambda lines: [*lines[:4], lines[4][:50], *lines[5:]], "line 5: the log is damaged"),
        (lambda lines: [*lines[:4], b"[]\n", *lines[4:]], "line 5: the log is damaged"),
        (lambda lines: [*lines[:4], b"[" * 10**5 + b"\n"], "line 5: the log is damaged"),
        (
            lambda lines: [*lines[:2], lines[2].replace(b'"error": null', b'"error": ' + ENDED)],
            "line 3: .*reply.error.reason",
        ),
        (lambda lines: [*lines[:2], *lines], "line 3: a second run"),
        (lambda lines: [b"".join(lines).decode().encode("utf-16")], "line 1: .*UTF-16"),
        (lambda lines: [b"".join(lines).decode().encode("utf-16-le")], "line 1: .*UTF-16"),
        (lambda lines: [json.dumps(json.loads(lines[0]), indent=2).encode()], "pretty-printed"),
        (lambda lines: [lines[0].replace(b'"busy"', b'"idle"')], "line 1: .*'prompts.notices'"),
    ],
)
def test_a_bad_file_gets_a_message_with_the_line(run, log, damage, cause):
    log.write_bytes(b"".join(damage(log.read_bytes().splitlines(keepends=True))))
    with pytest.raises(reader.LogError, match=cause) as raised:
        reader.read(log)
    for command in ("replay", "report", "--resume"):
        result = run(command, log)
        assert (result.status, str(raised.value) in result.err) == (2, True)

    audit = run("audit", log)
    is_no_log = re.search("not a log|upgrade|UTF-16|pretty", cause)
    status, verdict = (2, "not checked") if is_no_log else (1, "FAILED")
    assert (audit.status, audit.out) == (status, f"{verdict}: {raised.value}\n")


def places(value):
    """Every container and key in a JSON value."""
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


ODD = [None, True, -1, 0, 10**30, 0.5, float("nan"), "", "\x1b[2J\ud800", [], [[]], {}, "remove"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=True))
@pytest.mark.slow
def test_no_value_in_a_log_trips_a_reader(run, tmp_path, dice):
    log = tmp_path / "turns-0.jsonl"
    records = read_records(SAMPLE)
    holder, key = dice.choice(list(places(dice.choice([records[0], *records]))))
    if (odd := copy.deepcopy(dice.choice(ODD))) == "remove":
        del holder[key]
    else:
        holder[key] = odd
    write_records(log, records)
    for command in (["audit"], ["replay"], ["report", "--html", "page.html"]):
        result = run(*command, log)
        assert (
            result.err == ""
            or ", line " in result.err
            or result.status == 2
            or "hash" in result.err
        )
        assert "\x1b" not in result.out + result.err


def test_replay_tells_a_run_that_is_going_from_one_that_was_cut_off(run, log):
    write_records(log, read_records(log)[:-1])
    assert "was cut off" in run("replay", log).out
    with contextlib.closing(writer.lock_log(log)):
        assert "still going" in run("replay", log).out


def test_a_forged_starting_score_is_caught(run, log):
    records = read_records(log)
    find(records, "turn", 7)["start_score"] = 350
    write_records(log, records)
    assert "starting score differs" in run("audit", log).out


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_request_that_failed_is_checked_too(run, server, is_resumed):
    speaks, server.friend = server.friend, lambda request: error(402, "billing_error", "")
    log = run("--turns", 2).log
    if is_resumed:
        server.friend = speaks
        run("--resume", log)
    assert run("audit", log).status == 0

    records = read_records(log)
    failed, *again = [r for r in records if r.get("role") == "friend" and r["turn"] == 1]
    for call in again:
        call.update(forgot=1, sent=copy.deepcopy(failed["sent"]))
    failed["sent"][0]["content"].append(text("The score is 36."))
    write_records(log, records)
    assert run("audit", log).out.startswith("FAILED at turn 1: what the friend was sent")


def test_no_move_can_hide_behind_a_failure(run, log):
    records = read_records(log)
    turn = find(records, "turn", 8)
    failure = find(records, "call", 8, "friend") | {"command": None, "sent": []}
    failure["reply"] = failure["reply"] | {
        "error": {"reason": "api_error", "detail": "", "lasting": True}
    }
    records[records.index(turn) :] = [
        failure,
        find(records, "resume") | {"turn": 7},
        turn,
        records[-1],
    ]
    write_records(log, records)
    assert run("audit", log).out.startswith("FAILED at turn 8")


def test_a_run_that_ended_for_good_cannot_have_gone_on(run, server):
    server.player = in_turn({"content": [], "stop_reason": "refusal"})
    refused = run("--solo", "--seed", 2, "--turns", 1)
    played = run("--resume", run("--solo", "--seed", 2, "--turns", 1).log, "--turns", 2)
    call, turn = played.of("call")[0] | {"sent": []}, played.turns[0]
    turn["spent"] += refused.end["cost"]
    write_records(refused.log, [*refused.records, played.of("resume")[0] | {"turn": 0}, call, turn])
    assert "the run was due to end" in run("audit", refused.log).out
