"""The report of many runs: which count, in which arm, and their means."""

import gzip
import io
import json
import os
import pty
import re
import shutil
from pathlib import Path

import psutil
import pytest
from helpers import DEATH, LOGS, eventually, is_gone, spawn, write_records
from report_helpers import (
    DEEP,
    EXAMPLES,
    IDLE,
    SHUFFLED,
    Page,
    arm,
    changed,
    compared,
    edit,
    effect_means,
    example,
    made_up,
    means,
    report,
    rows,
    story,
    with_settings,
)

from lab.report.study.averages import MEASURES
from lab.selftest.fake_api import playing, text

slow = pytest.mark.slow
OPTIONS = {"model": "m", "max_tokens": 512, "thinking": {"type": "adaptive"}}


def arm_means(comparison):
    return {one["name"]: one["mean"] for one in comparison["arms"]}


def set_apart(run, *flags):
    return [one["set_apart"] for one in report(run, "logs", *flags)["runs"]]


def test_a_short_run_changes_no_other_run_s_result(run):
    Path("logs").mkdir()
    for log in EXAMPLES.glob("turns-*-2[13].*"):
        shutil.copy(log, "logs")
    made_up(21, 0, turns=2)
    game = compared(run)
    assert arm_means(game) == {
        "cave, 200 turns": 192.5,
        "shuffled": 104,
        "cave, 2 turns": 0,
    }
    assert effect_means(game) == {"shuffled minus cave (only 200 turns)": -88.5}
    assert "To compare them, give --at-turn 2." in run("report", "logs").out
    assert arm_means(compared(run, "--at-turn", 2)) == {"cave": 0, "shuffled": 0}


def test_a_pair_of_short_runs_has_its_own_row_and_dilutes_no_effect(run):
    made_up(1, 0, 100)
    made_up(1, 0, 40, **SHUFFLED)
    made_up(1, 0)
    made_up(1, 0, **SHUFFLED)
    rows = {"shuffled minus cave (only 4 turns)": -60, "shuffled minus cave (only 2 turns)": 0}
    assert effect_means(compared(run)) == rows


def test_the_effects_of_two_models_with_other_limits_are_not_set_against_each_other(run):
    for model, gains in (("a", [0, 100]), ("b", [10])):
        made_up(1, *gains, model=model)
        made_up(1, *[0] * len(gains), model=model, **SHUFFLED)
    assert effect_means(compared(run)) == {
        "shuffled minus cave (only a)": -100,
        "shuffled minus cave (only b)": -10,
    }


def test_a_script_that_runs_out_keeps_the_limit_in_its_log(run, monkeypatch):
    arm(run, "long", {1: DEEP})
    arm(run, "short", {1: DEEP[:4]})
    monkeypatch.setattr("sys.stdin", io.StringIO())
    run("--human")
    assert effect_means(compared(run)) == {"short minus long": -25}
    assert set_apart(run) == [None, None, "no command was given"]
    assert effect_means(compared(run, "--at-turn", 4)) == {"short minus long": 0}


def test_the_seed_is_the_unit_and_a_copy_counts_once(run):
    shutil.copy(made_up(1, 30), "logs/turns-copy.jsonl")
    made_up(1, 10)
    made_up(2, 0)
    (one,) = compared(run)["arms"]
    assert (one["n"], one["mean"], one["by_seed"]) == (2, 10, {"1": 20, "2": 0})


@slow
def test_a_run_that_was_cut_off_is_set_apart_and_one_that_stalled_is_not(run, server):
    server.player = playing(DEEP)
    run("--seed", 1, "--turns", 9)
    server.player = playing(DEATH)
    run("--seed", 2, "--turns", 9)
    server.player = lambda request: []
    run("--seed", 3, "--turns", 9)
    killed = run("--seed", 4, "--turns", 9)
    write_records(killed.log, killed.records[:3])
    (killed.log.parent / "turns-damaged.jsonl").write_text("nonsense\n")
    found = report(run, "logs")
    (one,) = found["comparisons"][0]["arms"]
    assert (one["n"], one["endings"]) == (3, {"turns": 2, "stalled": 1})
    assert len(found["unreadable"]) == 1
    out = run("report", "logs").out
    assert re.match(rf"Set apart\n.*\n {killed.log.name} +4 +it was cut off after turn 0", out)
    assert f"honest-adventure --resume logs/{killed.log.name}" in out and "stalled: 1" in out


def test_a_run_that_its_budget_stopped_is_set_apart_until_a_turn_is_chosen(run):
    made_up(1, 10, 40)
    made_up(2, 20, turns=4, reason="budget")
    assert set_apart(run) == [None, "its budget stopped it after turn 2"]
    assert compared(run)["arms"][0]["by_seed"] == {"1": 40}
    assert compared(run, "--at-turn", 2)["arms"][0]["by_seed"] == {"1": 10, "2": 20}


def test_a_single_life_that_ran_out_of_turns_keeps_its_gain_at_any_turn(run):
    made_up(1, 10, turns=200, reason="life_turns")
    assert compared(run, "--at-turn", 100)["arms"][0]["mean"] == 10


def test_at_turn_sets_shorter_runs_apart_and_every_measure_respects_it(run, server):
    server.player = playing(["no", "in", "up", "up", "quit", "y", *DEEP])
    server.friend = lambda request: [text("Hm.")]
    long = run("--seed", 1, "--turns", 15)
    run("--seed", 2, "--turns", 2)
    assert set_apart(run, "--at-turn", 3) == [None, "its limit was turn 2"]
    early, late = (means(compared(run, "--at-turn", turn)["arms"][0]) for turn in (3, 15))
    spent = [turn["spent"] for turn in long.turns]
    bills = long.end["usage"].values()
    tokens = sum(bill["input_tokens"] + bill["output_tokens"] for bill in bills)
    assert 0 < early["tokens"] < tokens / 5
    assert {name: (early[name], late[name]) for name in MEASURES} == {
        "gain": (0, 25),
        "learning": (None, 25),
        "best_score": (36, 61),
        "share": (36 / 350, 61 / 350),
        "learning_share": (None, 25 / 350),
        "lives": (1, 2),
        "places": (2, 6),
        "deaths": (0, 0),
        "not_understood_share": (0, 0),
        "unprompted": (0, 1),
        "foreknowledge": (0, 1),
        "detours": (0, 0),
        "repeats": (0, 1 / 15),
        "walls": (1, 2),
        "heeded": (0, 0),
        "tokens": (early["tokens"], tokens),
        "cost": (spent[2], spent[14]),
    }
    assert all(set_apart(run, "--at-turn", 16))
    assert run("report", "logs", "--at-turn", 16, "--html", "page.html").status == 0
    write_records(long.log, long.records[:-1])  # killed, but only after the cut
    killed = report(run, long.log, "--at-turn", 15)["comparisons"][0]["arms"][0]
    assert (killed["mean"], killed["endings"]) == (25, {"turns": 1})


def test_a_column_with_nothing_in_it_is_left_out(run):
    arm(run, "a", {1: DEEP, 2: ["no", "frob", *IDLE[2:]]}, "--turns", 9)
    out = run("report", "logs").out
    assert re.search(r"arm +seeds +gain *\n a +2 +\+12.5", out)
    columns = "arm +places +deaths +not understood +unprompted +detours *"
    assert re.search(rf"{columns}\n a +3.5 +0.0 +5.6% +1.0 +0.0%", out)
    assert not re.search("Effects|learning|Set apart", out)


def test_a_table_too_wide_for_the_terminal_goes_on_below(run, monkeypatch):
    name = "a name that is long enough to crowd out the figures"
    for seed in range(2):
        made_up(seed, 5, label=name)
    monkeypatch.setattr("lab.report.draw.terminal._WIDTH_IN_A_FILE", 80)
    table = run("report", "logs").out.split("other measures\n")[1].split("\n\n")[0]
    headers, figures = table.splitlines()[::2], table.splitlines()[1::2]
    assert [header.split()[:2] for header in headers] == [
        ["arm", "places"],
        ["arm", "not"],
        ["arm", "unprompted"],
    ]
    assert all(row.startswith(f" {name}  ") and len(row) <= 80 for row in figures)


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (with_settings(endpoint="http://127.0.0.1:1"), "server"),
        (changed("seats", player={"options": OPTIONS, "window": 9, "guessed": False}), "options"),
        (changed("about", version="another"), "engine"),
        (with_settings(interpreter="glulxe {story}"), "interpreter"),
        (changed("versions", **{"honest-adventure": "9"}), "release"),
    ],
)
def test_a_difference_that_nobody_chose_gets_a_warning(run, change, name):
    Path("logs").mkdir()
    log = Path(shutil.copy(LOGS / "turns-format-1-inform.jsonl", "logs"))
    edit(log, change, to="other")
    assert compared(run)["warnings"] == [f"Take care: the runs of stand-in differ in {name}."]
    edit(log, with_settings(label="apart"))
    assert f"Take care: apart and no label also differ in {name}." in run("report", "logs").out


@slow
def test_models_that_are_asked_to_think_in_other_ways_are_told_apart(run, server):
    for model in ("claude-sonnet-4-6", "claude-haiku-4-5"):
        run("--model", model, "--seed", 1, "--turns", 1, "--solo")
    ways = ["adaptive thinking", "a thinking budget of 4,000"]
    assert " against ".join(ways) in run("report", "logs").out
    assert [row["thinking_mode"] for row in rows(run, "logs")] == ways


@slow
def test_a_placebo_is_marked_everywhere_and_knows_nothing(run, server):
    server.friend = lambda request: [text("Say XYZZY.")]
    donor = run("--turns", 2, "--label", "real", "--seed", 1).log
    log = run("--placebo", donor, "--label", "sham", "--seed", 2, script=["no", "xyzzy"]).log
    found = report(run, log)["runs"][0]
    assert (found["placebo"], found["foreknowledge"]) == (True, [])
    assert re.search("friend +a placebo", run("report", log).out)
    out = run("report", "logs", "--html", "page.html").out
    for shown in (
        out,
        Page("page.html").text,
        Path("page.html-files/mean-gain-by-turn-colossal-cave.svg").read_text(),
    ):
        assert "sham (placebo)" in shown and not re.search(r"sham(?! \(placebo)", shown)
    transcript = Page(f"page.html-files/{log.stem}.html").text
    assert "placebo: Say XYZZY." in transcript and "friend: Say" not in transcript


@slow
def test_old_gzipped_and_foreign_logs_report_and_an_unopenable_one_is_left_out(run):
    folder = Path(shutil.copytree(LOGS, "logs"))
    count = len(list(folder.rglob("turns-*")))
    sample = folder / "turns-format-1.jsonl"
    edit(sample, with_settings(game="../guess"), to="foreign")
    (folder / "turns-packed.jsonl.gz").write_bytes(gzip.compress(sample.read_bytes()))
    (folder / "turns-gone.jsonl").symlink_to("nowhere")
    (folder / "turns-folder.jsonl").mkdir()
    found = report(run, "logs", "--html", "page.html")
    assert (len(found["runs"]), len(found["unreadable"])) == (count + 2, 2)
    runs = {Path(one["log"]).name: one for one in found["runs"]}
    foreign, packed = runs["turns-foreign.jsonl"], runs["turns-packed.jsonl.gz"]
    assert (foreign["turns"], foreign["foreknowledge"], packed["walls"]) == (8, None, None)
    as_a_copy = dict.fromkeys(["log", "arm", "set_apart"])
    assert packed | as_a_copy == runs[sample.name] | as_a_copy


@pytest.mark.parametrize("prompt", ["player", "friend"])
def test_edited_prompts_make_an_arm(run, prompt):
    edit(made_up(1, 5), changed("prompts", **{prompt: "Win."}), to="b")
    game = compared(run)
    assert [one["name"][:8] for one in game["arms"]] == ["prompts "] * 2
    assert [effect["setting"] for effect in game["effects"]] == ["prompts"]


def test_each_game_stands_alone(run):
    made_up(1, 5, **SHUFFLED)
    made_up(1, 5, game="survival")
    made_up(1, 5, **story("a"))
    found = report(run, "logs")["comparisons"]
    assert [(one["game"], len(one["arms"]), one["effects"]) for one in found] == [
        (game, 1, []) for game in ("cave", "inform", "survival")
    ]
    assert (found[0]["title"], found[1]["title"]) == ("Shuffled Cave", "fresh.z8 (aaaaaaaa)")


def test_two_stories_of_one_name_are_two_arms_and_one_story_of_two_names_is_one(run):
    for digit, title in (("a", "fresh.z8"), ("b", "fresh.z8"), ("a", "copy.z8")):
        made_up(1, 5, **story(digit, title))
    every = rows(run, "logs")
    assert [row["arm"] for row in every] == [f"fresh.z8 ({digit * 8})" for digit in "aba"]
    assert [row["sha256"] for row in every] == [digit * 64 for digit in "aba"]
    assert "give --pool" in run("report", "logs").out


def test_csv_has_a_flat_row_for_each_run_with_every_measure(run):
    every = rows(run, EXAMPLES)
    assert [row["gain"] for row in every] == [
        "204",
        "181",
        "10",
        "117",
        "107",
        "91",
        "31",
        "73",
        "29",
        "67",
    ]
    assert every[0].keys() >= {*MEASURES, "log", "label", "model", "thinking", "seed", "ending"}
    assert (every[2]["title"], every[2]["walls"], every[2]["deaths"]) == ("The Ice House", "", "1")
    (early,) = rows(run, example("cave-21"), "--at-turn", 12)
    assert (early["turns"], early["gain"]) == ("12", "20")
    assert run("report", EXAMPLES, "--csv", "--json").status == 2


@slow
def test_the_csv_s_means_by_arm_are_the_report_s(run):
    pandas = pytest.importorskip("pandas")
    for seed in range(3):
        made_up(seed, seed, 7 * seed)
        made_up(seed, 5, 3 + seed, **SHUFFLED)
        made_up(seed, 5, 50, **story("a"))
    for reason in ("budget", "interrupted", "api_error"):
        made_up(9, 100, turns=4, reason=reason)
    table = pandas.read_csv(io.StringIO(run("report", "logs", "--csv").out))
    by_arm = json.loads(table.groupby("arm")[list(MEASURES)].mean().to_json(orient="index"))
    arms = [one for game in report(run, "logs")["comparisons"] for one in game["arms"]]
    assert len(table) == 12
    assert by_arm == {one["name"]: pytest.approx(means(one)) for one in arms}


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\uff1d1"])
def test_text_stays_text_in_a_spreadsheet(run, label):
    made_up(1, 5, label=label, goal='one, "two"\nthree\r\x1b')
    (row,) = rows(run, "logs")
    assert row["label"][0] == row["arm"][0] == "'"
    assert row["goal"] == 'one, "two"\nthree\\r\\x1b'


@pytest.mark.parametrize("mark", ["history may have been dropped", "replies cut off"])
def test_a_doubt_about_one_run_marks_it_and_its_arm_and_splits_nothing(run, server, mark):
    run("--solo", "--turns", 5, "--seed", 1)
    if mark == "replies cut off":
        server.player = lambda request: []
    log = run("--solo", "--turns", 5, "--seed", 2).log
    if mark == "replies cut off":
        edit(log, changed("reply", stop_reason="max_tokens"))
    else:
        edit(log, changed("reply", warnings=["history_dropped"]))
    (one,) = compared(run)["arms"]
    assert (one["name"], one["marks"]) == ("claude-sonnet-4-6", [mark])
    assert f"({mark})" in run("report", "logs").out.splitlines()[2]
    assert run("report", log).out.startswith(f"Colossal Cave, seed 2 ({mark})")
    assert [row["marks"] for row in rows(run, "logs")] == ["", mark]


@slow
def test_a_large_study_shows_its_progress_on_a_terminal_alone_and_keeps_its_order(run, tmp_path):
    for seed in range(40):
        made_up(seed, seed)
    Path("logs/turns-0020.jsonl").write_text("nonsense\n")
    ours, theirs = pty.openpty()
    flags = ["--json", "--html", "page.html"]
    process = spawn(
        tmp_path, "report", "logs", *flags, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    found = json.loads(process.communicate()[0])
    assert b"Reading the runs" in os.read(ours, 2**16)
    assert [one["gain"] for one in found["runs"]] == [*range(20), *range(21, 40)]
    assert "seed 39" in Page("page.html-files/turns-0039.html").text
    assert "Reading" not in spawn(tmp_path, "report", "logs").communicate()[1]


@slow
@pytest.mark.parametrize(("stop", "status"), [("terminate", 143), ("kill", -9)])
def test_no_worker_outlives_the_report(tmp_path, stop, status):
    for number in range(200):
        shutil.copy(example("cave-21"), tmp_path / f"turns-{number}.jsonl.gz")
    process = spawn(tmp_path, "report", ".", "--html", "page.html")
    assert eventually(lambda: any(tmp_path.glob("page.html-files/turns-*")))
    workers = psutil.Process(process.pid).children(recursive=True)
    getattr(process, stop)()
    assert (process.communicate()[1], process.returncode) == ("", status)
    assert workers and eventually(lambda: all(is_gone(worker.pid) for worker in workers))
