"""People copy, back up, resume, fork and extend a study's logs. None of that changes its answer."""

import gzip
import shutil
from itertools import product
from pathlib import Path
from random import Random

import pytest
from helpers import read_records, write_records
from report_helpers import DEEP, FRIEND, IDLE, compared, effect_means, made_up, report, rows

from lab.selftest.fake_api import error, move, playing, replies_in

pytestmark = pytest.mark.slow

TURNS = 9
ARMS = [["--solo"], []]
FULL = error(400, "invalid_request_error", "prompt is too long")
REFUSAL = {"content": [], "stop_reason": "refusal"}
OUTAGE = error(402, "billing_error", "pay up")


def failing(commands, at=None, reply=None):
    """A player that gives this reply in place of a move, from that turn on."""

    def player(request):
        turn = replies_in(request) + 1
        return reply if at and turn >= at else move(commands[turn - 1])

    return player


def a_study(dice):
    """For each run: its flags, and its player. Some stall, fill their window or are refused."""
    runs = []
    for seed, arm in product(range(3), ARMS):
        fate = dice.choice([(), (), (dice.randint(1, TURNS), dice.choice([[], FULL, REFUSAL]))])
        runs.append((["--seed", seed, *arm], failing(dice.choice([DEEP, IDLE]), *fate)))
    return runs


def answer(run, folder, *flags):
    """Less any lower limit, at which a backup stands for a run that was later refused."""
    (game,) = report(run, folder, *flags)["comparisons"]
    limit = flags[-1] if flags else TURNS
    arms = [one["by_seed"] for one in game["arms"] if one["settings"]["turns"] == limit]
    rows = [row for row in game["effects"] if row["covers"] in (None, f"only {limit} turns")]
    return arms, [row | {"covers": None} for row in rows]


def back_up(folder, dice):
    """Copy some of the logs, under names that sort before and after theirs, packed or not."""
    for log in sorted(Path(folder).glob("turns-2*.jsonl")):
        name = dice.choice([None, f"old/turns-{dice.random()}", f"old/{log.stem} (1)"])
        if name is None:
            continue
        copy = Path(folder, f"{name}.jsonl")
        copy.parent.mkdir(exist_ok=True)
        copy.with_name(f"{copy.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
        if dice.random() < 0.5:
            shutil.copy(log, copy)


@pytest.mark.parametrize("seed", range(8))
def test_steps_outages_backups_and_names_change_no_effect(run, server, seed):
    dice = Random(seed)
    study = a_study(dice)
    for flags, server.player in study:
        run("--once", "--turns", TURNS, "--log-dir", "direct", *flags)

    for turns in [*sorted(dice.sample(range(1, TURNS), 2)), TURNS]:
        for flags, player in study:
            command = ["--once", "--turns", turns, "--log-dir", "handled", *flags]
            if dice.random() < 0.3:
                server.player = lambda request: OUTAGE
                run(*command)
                back_up("handled", dice)
            server.player = player
            assert run(*command).status != 2
        back_up("handled", dice)

    assert run("audit", *Path("handled").glob("turns-*")).status == 0
    for log in list(Path("handled").glob("turns-*")):
        log.rename(log.with_name(f"turns-{dice.random()}.jsonl"))
    for flags in ([], ["--at-turn", 7]):
        assert answer(run, "handled", *flags) == answer(run, "direct", *flags)


@pytest.fixture
def stalled(run, server):
    """Both arms gain 25 on two seeds, but one run stalls before it has."""
    server.player = playing(DEEP)
    for flags in (["--seed", 1, "--solo"], ["--seed", 1], ["--seed", 2]):
        run("--once", "--turns", TURNS, *flags)
    server.player = failing(DEEP, 4, [])
    log = run("--once", "--turns", TURNS, "--seed", 2, "--solo").log
    assert effect_means(compared(run)) == {"friend minus solo": 12.5}
    server.player = playing(DEEP * 2)
    return log


def counted_logs(run):
    return [row["log"] for row in rows(run, "logs") if row["arm"]]


def test_a_backup_of_a_stalled_log_does_not_count_once_it_is_resumed(run, stalled):
    shutil.copy(stalled, "logs/turns-0-backup.jsonl")
    run("--resume", stalled)
    assert effect_means(compared(run)) == {"friend minus solo": 0}
    backup = rows(run, "logs")[0]
    assert (backup["arm"], backup["set_apart"]) == ("", f"{stalled.name} stands for this run")


def test_of_two_rescues_and_a_copy_the_furthest_stands(run, server, stalled):
    server.player = failing(DEEP, 6, [])
    run("--fork", stalled, "--at-turn", 3)
    server.player = playing(DEEP)
    rescue = run("--fork", stalled, "--at-turn", 3).log
    shutil.copy(stalled, stalled.with_stem(f"{stalled.stem} (1)"))
    assert effect_means(compared(run)) == {"friend minus solo": 0}
    assert counted_logs(run)[3:] == [f"logs/{rescue.name}"]


def test_once_extends_the_log_that_stands_for_a_run(run, stalled):
    rescue = run("--fork", stalled, "--at-turn", 3).log
    for seed, arm in product((1, 2), ARMS):
        run("--once", "--turns", TURNS + 1, "--seed", seed, *arm)
    assert read_records(rescue)[-1]["turns"] == TURNS + 1
    assert (effect_means(compared(run)), compared(run)["missing"]) == ({"friend minus solo": 0}, {})


def test_a_fork_that_did_no_more_leaves_the_first_and_a_label_keeps_one_apart(run):
    parent = run("--turns", TURNS, script=DEEP).log
    run("--fork", parent, "--at-turn", 2)
    assert counted_logs(run) == [f"logs/{parent.name}"]
    run("--fork", parent, "--at-turn", 2, "--label", "again")
    assert effect_means(compared(run)) == {"again minus no label": 0}
    assert len(compared(run, "--at-turn", 2)["arms"]) == 1  # until then, it was its parent


def test_once_notes_a_raised_limit_one_time_and_pays_nothing(run, server):
    server.player = failing(DEEP, 3, FULL)
    run("--once", "--seed", 1, "--turns", 5)
    server.requests.clear()
    for turns in (9, 9, 7):
        result = run("--once", "--seed", 1, "--turns", turns)
    assert [record["type"] for record in result.records[-3:]] == ["end", "limit", "end"]
    (found,) = report(run)["runs"]
    assert (found["turn_limit"], found["ending"], server.requests) == (9, "context_full", [])


def test_an_audit_takes_no_limit_that_was_never_reached(run):
    result = run("--turns", 2, script=DEEP)
    write_records(result.log, [*result.records, {"type": "limit", "turns": 9}, result.end])
    assert "turns are missing" in run("audit", result.log).out


def test_at_turn_keeps_no_failure_of_an_arm_whose_limit_was_lower(run):
    for seed in range(2):
        made_up(seed, 27, 27, turns=40, reason="stalled", **FRIEND)
    made_up(0, 0, turns=25, reason="stalled")
    game = compared(run, "--at-turn", 30)
    assert (game["effects"], game["missing"]) == ([], {"solo": ["0", "1"]})


def test_the_total_cost_counts_what_was_paid_and_nothing_twice(run, server):
    server.player = playing(DEEP)
    parent = run("--turns", 6)
    shutil.copy(parent.log, "logs/turns-0-backup.jsonl")
    whole = run("--resume", parent.log, "--turns", 7).end["cost"]
    fork = run("--fork", parent.log, "--at-turn", 3, "--solo")
    paid = whole + fork.end["cost"] - fork.turns[2]["spent"]
    paid += run("--max-cost", 0.001).end["cost"]
    for flags in ([], ["--at-turn", 2]):
        assert report(run, "logs", *flags)["cost"] == pytest.approx(paid)
    assert f"were set apart\n${paid:.2f}" in run("report", "logs").out


def test_a_study_has_no_note_that_only_repeats_a_setting_or_a_port(run, server):
    for seed in (1, 2):
        run("--game", "shuffled", "--seed", seed, "--turns", 3, "--life-turns", 2, "--forget")
    assert list(compared(run)["notes"]) == ["the server was a local one, not Anthropic's own"]


@pytest.mark.parametrize("flags", [["--label", "again"], ["--friend-model", "scripted"]])
def test_forks_of_one_seed_take_no_seed_from_an_effect(run, server, flags):
    for seed, game in product((1, 2), ("cave", "shuffled")):
        log = run("--seed", seed, "--game", game, script=IDLE[:2]).log
        if seed == 1 and (game == "cave" or "--label" not in flags):
            run("--fork", log, "--at-turn", 1, *flags)
    main, *_ = compared(run)["effects"]
    assert (main["setting"], main["n"]) == ("game", 2)


def test_once_extends_a_log_and_not_its_backup(run):
    logs = [run("--once", "--seed", seed, "--turns", 1, script=IDLE).log for seed in range(6)]
    shutil.copytree("logs", "backup")
    shutil.move("backup", "logs")
    for seed in range(6):
        run("--once", "--seed", seed, "--turns", 2, script=IDLE)
    assert [read_records(log)[-1]["turns"] for log in logs] == [2] * 6
