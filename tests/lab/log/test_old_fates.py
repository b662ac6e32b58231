"""A log from before `won` shows its deaths and wins."""

import subprocess
import sys

import pytest
from helpers import LOGS, ROOT, needs_voxam, read_records, write_records

from games.cave import Cave
from games.shuffled import Shuffled
from lab.log import reader
from tests.players.cave_solver import solve


def fates(path):
    shown = [record for record in reader.read(path).rest if "screen" in record]
    return [(record["deaths"], record["won"]) for record in shown]


def test_the_example_story_shows_its_wins_and_its_death():
    log = reader.read(ROOT / "docs/examples/turns-icehouse-friend.jsonl.gz")
    told = [(turn["deaths"], turn["won"]) for turn in log.turns if turn["game_over"]]
    assert told == [(0, True), (0, True), (1, False), (0, True), (0, True)]
    assert {(turn["deaths"], turn["won"]) for turn in log.turns if not turn["game_over"]} == {
        (0, False)
    }


@pytest.mark.slow
@needs_voxam
def test_an_old_log_of_a_story_gets_what_the_adapter_tells_today(run):
    log = run("--game", "inform", script=["", "n", "/undo", "n", "", "quit", "y", "", "n"]).log
    today = fates(log)
    assert (1, False) in today

    records = read_records(log)
    records[0]["format"] = 3
    for record in records:
        if "won" in record and record["life"] < 3:  # the rest is as if resumed today
            del record["won"]
            record["deaths"] = None
    write_records(log, records)
    assert fates(log) == today


@pytest.mark.slow
@pytest.mark.parametrize("game", ["cave", "shuffled"])
@pytest.mark.parametrize("wins", [True, False])
def test_an_old_log_of_a_cave_tells_its_win_from_its_other_ending(run, game, wins):
    win = solve(Cave() if game == "cave" else Shuffled(4), 4)
    assert win.lives == 1  # so it threw the dice that the run's first life will
    script = win.commands if wins else [*win.commands[:-3], "blast"]
    log = run("--game", game, "--seed", 4, "--turns", len(script), script=script).log
    today = fates(log)
    assert [won for _, won in today] == [False] * len(script) + [wins]

    records = read_records(log)
    for record in records:
        record.pop("won", None)
    write_records(log, records)
    assert fates(log) == today


def test_survivals_count_of_victories_is_its_win(tmp_path):
    records = read_records(LOGS / "turns-format-3-survival.jsonl")
    turns = [record for record in records if record["type"] == "turn"]
    turns[-1]["counts"]["victory"] = 1
    write_records(tmp_path / "log", records)
    assert [won for _, won in fates(tmp_path / "log")] == [False, False, True]


def test_a_log_of_another_game_keeps_its_deaths_and_loads_no_adapter():
    log = LOGS / "turns-format-3.jsonl"
    assert set(fates(log)) == {(0, False), (1, False)}
    assert {won for _, won in fates(LOGS / "turns-format-3-cdda.jsonl")} == {None}
    check = (
        "import pathlib, sys; from lab.log import reader; reader.read(pathlib.Path(sys.argv[1]));"
        "print('games.inform' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", check, log], cwd=ROOT) == b"False\n"
