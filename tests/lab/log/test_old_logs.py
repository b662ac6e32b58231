"""Logs outlive the code: each frozen one, and what a later change of ours must not break."""

import dataclasses
import gzip
import json
import shutil

import pytest
from helpers import DEATH, LOGS, read_records, turns_in, write_records

import agents
import games
from lab.log import known_prompts, reader
from lab.selftest.fake_api import move, text

FROZEN = sorted(LOGS.glob("turns-*.jsonl"))
OF_THE_CAVES = ["2", "2-shuffled", "3", "3-shuffled", "4", "4-shuffled", "5", "5-shuffled"]


@pytest.fixture
def log(tmp_path):
    return shutil.copyfile(LOGS / "turns-format-3.jsonl", tmp_path / "turns-0.jsonl")


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: path.stem)
def test_a_frozen_log_replays_and_reports_with_no_game(run, frozen, monkeypatch):
    monkeypatch.setattr("games.catalogue.open_game", None)
    turns = read_records(frozen)[-1]["turns"]
    assert turns_in(run("replay", frozen).out) == list(range(1, turns + 1))
    found = run("report", frozen, "--json", "--html", "page.html")
    assert json.loads(found.out)["runs"][0]["turns"] == turns


@pytest.mark.parametrize("name", OF_THE_CAVES)
def test_an_old_cave_resumes_in_its_own_words_and_passes_an_audit(run, server, tmp_path, name):
    frozen = LOGS / f"turns-format-{name}.jsonl"
    log, old = shutil.copyfile(frozen, tmp_path / "turns-0.jsonl"), read_records(frozen)
    turns, script = old[-1]["turns"] + 1, old[0]["script"]
    server.player = lambda request: move("i")
    resumed = run("--resume", log, "--turns", turns, script=script and [*script, "i"])
    assert (resumed.status, resumed.end["turns"]) == (0, turns)
    assert log.read_bytes().startswith(frozen.read_bytes())
    assert script or server.requests[0]["system"] == old[0]["prompts"]["player"]
    assert run("audit", log).out.startswith(f"PASSED: turns {turns}")


@pytest.mark.parametrize("name", ["1", "1-mishaps"])
def test_a_log_that_another_release_played_differently_is_not_checked(run, server, tmp_path, name):
    frozen = LOGS / f"turns-format-{name}.jsonl"
    log = shutil.copyfile(frozen, tmp_path / "turns-0.jsonl")
    for command in (
        ["audit", log],
        ["--resume", log, "--turns", 99],
        ["--fork", log, "--at-turn", 3],
    ):
        result = run(*command)
        said = result.out + result.err
        assert result.status == 2 and "FAILED" not in said and "PASSED" not in said
        assert "use honest-adventure 0.1.0" in said and "At turn 1: what the" in said
    assert (log.read_bytes(), server.requests) == (frozen.read_bytes(), [])
    assert reader.logs_in(tmp_path) == [log]


def test_only_the_release_that_wrote_a_turn_answers_for_it(run, server, log):
    turns = read_records(log)[-1]["turns"]
    records = run("--resume", log, "--turns", turns + 1).records
    played = [record for record in records if record["type"] == "turn"]
    for turn, verdict in [(played[-1], "FAILED at"), (played[0], "not checked")]:
        turn["score"] = 350
        write_records(log, records)
        assert run("audit", log).out.startswith(verdict)


def test_an_old_log_with_thinking_in_tags_shows_it_and_still_passes(run, server):
    server.player = lambda request: [text("<think>Hm.</think>"), move("no")[1]]
    result = run("--solo", "--turns", 2)
    first, *rest = [
        record | {"thinking": ""} if record["type"] == "turn" else record
        for record in result.records
    ]
    write_records(result.log, [first | {"format": 3}, *rest])
    assert [turn["thinking"] for turn in reader.read(result.log).turns] == ["Hm.", "Hm."]
    assert run("audit", result.log).status == 0


def test_a_log_of_the_scripted_demo_opens(run):
    demo = LOGS / "turns-format-3-demo.jsonl"
    assert "lines written in advance, not a model" in run("replay", demo).out
    assert "no model played" in run("report", demo).out


@pytest.mark.parametrize(
    ("measures", "gain"),
    [
        ([{"score": None}, {"score": 3}, {"score": 10}], 7),  # a title screen hid the start
        ([{"score": None}, {"score": 3, "score_in_prose": True}, {"score": 10}], None),
        ([{"score": None}, {"score": None}, {"score": 10, "game_over": True}], None),
    ],
)
def test_an_old_log_keeps_its_starting_score(log, measures, gain):
    first, *rest = read_records(log)
    screens = [record for record in rest if record["type"] in ("life", "turn")]
    write_records(log, [first, *(a | b for a, b in zip(screens, measures, strict=False))])
    assert reader.read(log).tally().gain == gain


@pytest.mark.parametrize(("solo", "goal"), [(False, None), (True, "Win.")])
def test_todays_words_are_the_last_in_the_list(solo, goal):
    run = {"friend": "nobody" if solo else "model", "goal": goal}
    assert known_prompts.of_each_release(run, "Keys.")[-1] == agents.prompts("Keys.", solo, goal)


def test_new_words_and_a_new_measure_break_no_old_log(run, server, log, monkeypatch):
    monkeypatch.setattr("agents._GO_ON", "Play on.")
    more = dataclasses.make_dataclass(
        "More", [("new", int, 7)], bases=(games.Measures,), frozen=True
    )
    monkeypatch.setattr("games.cave.Measures", more)
    assert run("audit", log).status == 0
    assert run("--resume", log, "--turns", 9).turns[-1]["new"] == 7


def test_other_request_options_are_no_damage(run, log):
    log.write_text(log.read_text().replace('"summarized"', '"omitted"'))
    assert [run(command, log).status for command in ("replay", "report", "audit")] == [0, 0, 0]


def test_options_with_room_for_words_are_read_but_never_sent(run, server, log):
    records = read_records(log)
    records[0]["seats"]["player"]["options"]["system"] = "Say xyzzy."
    write_records(log, records)
    assert run("replay", log).status == 0
    result = run("--fork", log, "--at-turn", 2)
    assert (result.status, "option 'system'" in result.err, server.requests) == (1, True, [])


def test_an_edited_prompt_gets_its_own_verdict_after_all_else_is_checked(run, server, monkeypatch):
    with monkeypatch.context() as edited:
        edited.setattr("agents._FRIEND", "Give hints.")
        log = run("--seed", 2, "--turns", 3).log
    result = run("audit", log)
    assert (result.status, result.out.split(",")[0]) == (1, "OTHER WORDS: turns 3")
    assert '- "friend": "Give hints."' in result.out and '+ "friend": "You are sit' in result.out
    log.write_text(log.read_text().replace("BRASS", "TIN"))
    assert run("audit", log).out.startswith("FAILED at turn 2")


@pytest.mark.parametrize(
    "edit",
    [
        lambda words: words["tool"].update(description="Try xyzzy."),
        lambda words: words["notices"].update(busy="Try xyzzy."),
        lambda words: words.update(player=words["player"] + " Try xyzzy."),
    ],
)
def test_no_word_of_a_log_escapes_the_audit(run, log, edit):
    records = read_records(log)
    edit(records[0]["prompts"])
    write_records(log, records)
    result = run("audit", log)
    assert (result.status, "Try xyzzy." in result.out) == (1, True)


def test_somebody_elses_game_replays_and_reports(run, log):
    log.write_text(log.read_text().replace('"game": "cave"', '"game": "terminal"'))
    assert [run(command, log).status for command in ("replay", "report")] == [0, 0]
    result = run("audit", log)
    assert (result.status, "has no game 'terminal'" in result.out) == (2, True)


def test_a_gzipped_log_opens_wherever_it_is_only_read(run, server, log, tmp_path):
    packed = tmp_path / "turns-0.jsonl.gz"
    packed.write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    for command in ("replay", "audit", "report"):
        assert [run(command, path).status for path in (packed, "transcript-0.log")] == [0, 0]
    assert (run("audit", ".").status, run("report", ".").status) == (0, 0)
    assert run("--fork", packed, "--at-turn", 2, "--turns", 3).end["turns"] == 3
    assert "gunzip" in run("--resume", packed, "--turns", 9).err
    packed.write_bytes(packed.read_bytes()[:-99])
    assert "cannot read" in run("replay", packed).err


def test_an_endless_line_is_refused_at_the_limit(run, log):
    with log.open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(reader.LogError, match=r"line 1: .*64 MB a line"):
        reader.read(log)


def test_audit_takes_several_logs_or_a_folder(run):
    logs = [run("--seed", seed, script=DEATH).log for seed in range(3)]
    assert run("audit", *logs[:2]).out.endswith("Of 2 logs: 2 passed\n")
    logs[0].write_text(logs[0].read_text().replace("BRASS", "TIN"))
    logs[1].write_text("nonsense\n")
    result = run("audit", "logs")
    assert (result.status, result.out.splitlines()[-1]) == (
        1,
        "Of 3 logs: 1 failed, 1 not checked, 1 passed",
    )


def test_an_edited_prompt_is_marked_wherever_the_run_is_shown(run, server, watched, monkeypatch):
    with monkeypatch.context() as edited:
        edited.setattr("agents._GO_ON", "xyzzy is a magic word")
        result = run("--turns", 1)
    first, *rest = result.records
    assert first["blind"] is False and result.out.count("NOT BLIND") == 2
    write_records(result.log, [first | {"blind": True}, *rest])  # as earlier releases logged it
    replayed = run("replay", result.log).out
    assert replayed.count("NOT BLIND") == 2 and "· not blind" in replayed
    assert "no release used these prompts" in run("report", result.log).out


def test_a_keyboard_sentence_is_known_only_for_its_own_game():
    first = reader.read(LOGS / "turns-format-2-inform.jsonl").run
    assert known_prompts.is_blind(first)
    assert not known_prompts.is_blind(first | {"game": "cave"})
    assert known_prompts.is_blind(first | {"game": "somebody else's"})


def test_a_log_that_unpacks_past_the_limit_is_refused_before_a_line_is_kept(log, monkeypatch):
    data = log.read_bytes()
    log.write_bytes(gzip.compress(data))
    monkeypatch.setattr("lab.log.reader._LARGEST_LOG", len(data))
    assert reader.read(log).turns

    monkeypatch.setattr("lab.log.reader._LARGEST_LOG", len(data) - 1)
    monkeypatch.setattr("lab.log.reader._parse", None)
    with pytest.raises(reader.LogError, match="over the limit of 2 GB"):
        reader.read(log)
