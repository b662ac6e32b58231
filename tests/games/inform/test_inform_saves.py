"""A saved game must not pass for learning."""

import json
import shutil

import pytest
from helpers import LOGS, needs_voxam

pytestmark = [pytest.mark.slow, needs_voxam]  # they play on Bocfel if it is there

SAVE = ["", "take lantern", "save", "a"]
RESTORE = ["", "restore", "a", "look"]
QUIT = ["quit", "y"]
FLAG = "restored_earlier_life"


def reported(run, log):
    return json.loads(run("report", log, "--json").out)["runs"][0]


@pytest.mark.parametrize("arm", [[], ["--forget"]])
def test_under_life_turns_no_saved_game_outlasts_its_life(run, arm):
    result = run("--game", "inform", "--life-turns", 4, *arm, script=SAVE + RESTORE)
    assert [life["gain"] for life in reported(run, result.log)["by_life"]] == [2, 0]
    assert result.end["flags"] == []


@pytest.mark.parametrize("arm", [[], ["--forget"]])
def test_otherwise_a_restore_works_in_every_arm_and_is_flagged(run, arm):
    result = run("--game", "inform", *arm, script=SAVE + QUIT + RESTORE + QUIT)
    found = reported(run, result.log)
    assert ([life["gain"] for life in found["by_life"]], found["learning"]) == ([2, 2], None)
    assert [turn["turn"] for turn in result.turns if turn["flags"] == [FLAG]] == [9]
    assert "an earlier life's saved game" in run("report", result.log).out
    assert run("audit", result.log).status == 0


@pytest.mark.parametrize(
    "script",
    [
        SAVE + RESTORE[1:],
        SAVE + QUIT + SAVE + RESTORE[1:],
        [*SAVE, *QUIT, "", "restore", "b"],
    ],
    ids=["the same life", "saved anew", "no such file"],
)
def test_no_other_restore_is_flagged(run, script):
    assert run("--game", "inform", script=script).end["flags"] == []


def test_an_old_log_gets_the_flag_and_still_passes(run, tmp_path):
    log = shutil.copyfile(LOGS / "turns-format-4-restore.jsonl", tmp_path / "turns-0.jsonl")
    found = reported(run, log)
    assert (found["flags"], found["learning"]) == ([FLAG], None)
    assert run("audit", log).out.startswith("PASSED")
