"""Logs of a Glulx story are read with no game, and play back on their engine."""

import json

import pytest
from helpers import LOGS
from inform_helpers import FERRY, needs_emglken

ON_VOXAM = LOGS / "glulx" / "turns-revision-2-voxam.jsonl"


def test_a_glulx_log_replays_and_reports_with_no_game(run, monkeypatch):
    monkeypatch.setattr("games.catalogue.open_game", None)
    assert "You land a fish of 794 grams." in run("replay", ON_VOXAM).out
    assert json.loads(run("report", ON_VOXAM, "--json").out)["runs"][0]["turns"] == 14


FISHING = ["", "fish", "keep", "mine", "fish", "load", "mine"]


@pytest.mark.slow
@needs_emglken
def test_a_run_on_glulxe_gets_a_result_resumes_and_passes_an_audit(run):
    first = run("--game-path", FERRY, "--seed", 5, "--turns", 7, script=FISHING)
    assert "a fish of 629 grams" in first.turns[1]["screen"]  # other dice would spoil old logs
    assert first.end["best_score"] == 1
    assert not any("scored" in turn["screen"] for turn in first.turns)

    resumed = run("--resume", first.log, "--turns", 9, script=[*FISHING, "fish", "fish"])
    assert (resumed.status, resumed.end["best_score"]) == (0, 3)
    assert run("audit", first.log).out.startswith("PASSED: turns 9")
