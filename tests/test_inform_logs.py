"""Logs of a Glulx story replay on the engine and the revision that wrote them."""

import json
import shutil

import pytest
from helpers import LOGS, needs_voxam, read_records
from test_inform import needs_glulxe

FERRY = LOGS / "glulx" / "ferry.ulx"
ON_VOXAM = LOGS / "glulx" / "turns-revision-2-voxam.jsonl"


def test_a_glulx_log_replays_and_reports_with_no_game(run, monkeypatch):
    monkeypatch.setattr("games.catalogue.open_game", None)
    assert "You land a fish of 794 grams." in run("replay", ON_VOXAM).out
    assert json.loads(run("report", ON_VOXAM, "--json").out)["runs"][0]["turns"] == 14


@pytest.mark.slow
@needs_voxam
def test_a_released_glulx_log_resumes_by_its_own_rules_and_passes_an_audit(run, tmp_path):
    log = shutil.copyfile(ON_VOXAM, tmp_path / "turns-0.jsonl")
    assert run("audit", log, "--game-path", FERRY).out.startswith("PASSED: turns 14, lives 2")

    script = [*read_records(log)[0]["script"], "dive"]
    resumed = run("--resume", log, "--game-path", FERRY, "--turns", 15, script=script)
    assert log.read_bytes().startswith(ON_VOXAM.read_bytes())
    last = resumed.turns[-1]
    assert "dive\n*** You have drowned ***" in last["screen"]
    assert (last["game_over"], last["score"], resumed.end["best_score"]) == (False, None, None)
    assert run("audit", log, "--game-path", FERRY).out.startswith("PASSED: turns 15")


FISHING = ["", "fish", "keep", "mine", "fish", "load", "mine"]


@pytest.mark.slow
@needs_glulxe
def test_a_run_on_glulxe_gets_a_result_resumes_and_passes_an_audit(run):
    first = run("--game-path", FERRY, "--seed", 5, "--turns", 7, script=FISHING)
    assert "a fish of 629 grams" in first.turns[1]["screen"]  # other dice would spoil old logs
    assert first.end["best_score"] == 1
    assert not any("scored" in turn["screen"] for turn in first.turns)

    resumed = run("--resume", first.log, "--turns", 9, script=[*FISHING, "fish", "fish"])
    assert (resumed.status, resumed.end["best_score"]) == (0, 3)
    assert run("audit", first.log).out.startswith("PASSED: turns 9")


@pytest.mark.slow
@needs_glulxe
def test_a_run_on_glulxe_is_never_checked_against_voxam(run, monkeypatch):
    log = run("--game-path", FERRY, script=FISHING).log
    on_voxam = run("audit", log, "--interpreter", "voxam")
    assert (on_voxam.status, "Leave out --interpreter" in on_voxam.err) == (2, True)

    monkeypatch.setenv("PATH", "")
    for result in (run("audit", log), run("--resume", log, script=[*FISHING, "fish"])):
        assert (result.status, "FAILED" in result.out) == (2, False)
        assert "played on Glulxe" in result.err and "Install Node.js" in result.err
