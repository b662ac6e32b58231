"""Frozen logs of a Glulx story replay on the engine and the revision that wrote them."""

import json
import shutil

import pytest
from helpers import LOGS, needs_voxam, read_records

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
