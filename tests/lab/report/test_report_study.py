"""The report of many runs."""

import gzip
import io
import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import DEATH, LOGS, write_records
from report_helpers import (
    DEEP,
    EXAMPLES,
    IDLE,
    READ_THE_NOTE,
    Page,
    arm,
    changed,
    compared,
    edit,
    example,
    means,
    report,
    rows,
    uses,
    with_settings,
)

import agents
from lab.fake_api import playing, text
from lab.report.measures import MEASURES
from lab.report.stats import _t_975, estimate

slow = pytest.mark.slow
WITH_FRIEND = agents.prompts("", solo=False, goal=None)
OPTIONS = {"model": "m", "max_tokens": 512}


@slow
def test_means_and_paired_differences_with_their_intervals(run):
    arm(run, "a", {1: IDLE, 2: IDLE, 3: DEEP, 9: IDLE})
    arm(run, "b", {1: DEEP, 2: DEEP, 3: DEEP})
    arm(run, "b", {1: ["look"]}, "--game", "survival")
    cave, survival = report(run, "logs", "logs")["comparisons"]
    (a, b), (gap,) = cave["arms"], cave["differences"]
    assert (a["n"], a["mean"], b["n"], survival["arms"][0]["n"]) == (4, 6.25, 3, 1)
    assert a["interval"] == pytest.approx([6.25 - 19.890, 6.25 + 19.890], abs=1e-3)
    assert (b["interval"], b["no_interval"]) == (None, "no variance")
    assert survival["arms"][0]["no_interval"] == "only one run"
    assert (gap["label"], gap["n"]) == ("b", 3)
    assert gap["interval"] == pytest.approx([16.667 - 35.855, 16.667 + 35.855], abs=1e-3)
    assert "-19.2 to +52.5" in run("report", "logs", "--html", "page.html").out
    assert "-19.2 to +52.5" in Page("page.html").text
    assert a["curve"] == [0] * 6 + [6.25] * 3


def test_one_repeated_seed_gives_no_interval(run):
    for label, script in (("a", IDLE), ("a", DEEP), ("b", DEEP)):
        arm(run, label, {1: script})
    (cave,) = report(run, "logs")["comparisons"]
    assert cave["arms"][0]["no_interval"] == "every run has the same seed"
    gap = cave["differences"][0]
    assert (gap["n"], gap["mean"], gap["no_interval"]) == (1, 12.5, "only one shared seed")


def test_copies_and_forks_count_once_and_an_empty_run_cuts_nothing(run, monkeypatch):
    arm(run, "a", {1: IDLE})
    log = arm(run, "a", {2: DEEP}).log
    run("--fork", log, "--at-turn", 3)
    shutil.copy(log, "logs/turns-0.jsonl")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    run("--human", "--label", "stray")
    (cave,) = report(run, "logs")["comparisons"]
    assert (cave["at_turn"], cave["arms"][1]["set_apart"]) == (9, 1)
    assert {"n": 2, "mean": 12.5, "merged": 2}.items() <= cave["arms"][0].items()


def test_arms_are_compared_at_equal_turn_counts(run):
    arm(run, "long", {1: DEEP})
    arm(run, "short", {1: DEEP}, "--turns", 4)
    found = report(run, "logs")
    assert [one["gain"] for one in found["runs"]] == [25, 0]
    (cave,) = found["comparisons"]
    assert (cave["at_turn"], [one["mean"] for one in cave["arms"]]) == (4, [0, 0])
    assert cave["cut_by"] == found["runs"][1]["log"]


@slow
def test_only_runs_cut_off_from_outside_are_set_apart(run, server):
    server.player = playing(DEEP)
    run("--label", "a", "--seed", 1, "--turns", 9)
    server.player = playing(DEATH)
    run("--label", "a", "--seed", 2, "--turns", 9)
    server.player = lambda request: []
    run("--label", "a", "--seed", 3, "--turns", 9)
    killed = run("--label", "a", "--seed", 4, "--turns", 9)
    write_records(killed.log, killed.records[:3])
    (killed.log.parent / "turns-damaged.jsonl").write_text("nonsense\n")
    found = report(run, "logs")
    (cave,) = found["comparisons"]
    expected = {"n": 3, "set_apart": 1, "second_life": 1, "endings": {"turns": 2, "stalled": 1}}
    assert (cave["at_turn"], len(found["unreadable"])) == (9, 1)
    assert expected.items() <= cave["arms"][0].items()
    assert f"honest-adventure --resume logs/{killed.log.name}" in run("report", "logs").out


@pytest.mark.parametrize(
    ("degrees", "quantile"),
    [(1, 12.7062), (2, 4.3027), (3, 3.1824), (4, 2.7764), (9, 2.2622), (30, 2.0423), (999, 1.9623)],
)
def test_the_t_quantile_is_that_of_the_tables(degrees, quantile):
    assert _t_975(degrees) == pytest.approx(quantile, abs=1e-4)


@pytest.mark.parametrize(("hits", "interval"), [(0, [0, 0.2775]), (5, [0.2366, 0.7634])])
def test_a_share_has_wilsons_interval(hits, interval):
    found = estimate({seed: seed < hits for seed in range(10)}, "", is_share=True)
    assert found["interval"] == pytest.approx(interval, abs=1e-4)


def test_learning_is_a_measure_of_each_arm(run):
    slow_life = ["no", *["look"] * 6, "quit", "y"]
    arm(run, "a", {1: [*slow_life, *DEEP], 2: DEATH + DEEP + IDLE[:4]})
    assert compared(run)["arms"][0]["measures"]["learning"]["by_seed"] == {"1": 25, "2": 25}


def test_a_repeated_seed_weighs_the_same_in_an_arm_as_in_a_difference(run):
    arm(run, "a", {1: IDLE, 2: IDLE})
    arm(run, "b", {1: DEEP, 2: IDLE})
    arm(run, "b", {1: DEEP})
    game = compared(run)
    b, gap = game["arms"][1], game["differences"][0]
    assert (b["n"], len(b["gains"]), b["mean"], gap["mean"]) == (2, 3, 12.5, 12.5)
    assert b["curve"][-1] == 12.5


def test_at_turn_sets_shorter_runs_apart_and_every_column_respects_it(run, server):
    server.player = playing(["no", "in", "up", "up", "quit", "y", *DEEP])
    server.friend = lambda request: [text("Hm.")]
    long = run("--label", "a", "--seed", 1, "--turns", 15)
    short = run("--label", "a", "--seed", 2, "--turns", 2).end["cost"]
    assert compared(run)["at_turn"] == 2 and "give --at-turn N" in run("report", "logs").out
    early, late = (compared(run, "--at-turn", turn)["arms"][0] for turn in (3, 15))
    assert (early["set_apart"], early["second_life"], late["second_life"]) == (1, 0, 1)
    spent = [turn["spent"] for turn in long.turns]
    assert means(early) == {
        "gain": 0,
        "best_score": 36,
        "places": 2,
        "foreknowledge": 0,
        "walls": 1,
        "learning": None,
        "repeats": 0,
        "unprompted": 0,
        "detours": 0,
        "heeded": 0,
        "cost": spent[2],
    }
    assert means(late) == {
        "gain": 25,
        "best_score": 61,
        "places": 6,
        "foreknowledge": 1,
        "walls": 2,
        "learning": 25,
        "repeats": 1 / 15,
        "unprompted": 1,
        "detours": 0,
        "heeded": 0,
        "cost": spent[14],
    }
    assert early["spent"] == late["spent"] == spent[14] + short
    assert compared(run, "--at-turn", 16)["arms"][0]["set_apart"] == 2
    assert run("report", "logs", "--at-turn", 16, "--html", "page.html").status == 0
    write_records(long.log, long.records[:-1])  # killed, but only after the cut
    killed = report(run, long.log, "--at-turn", 15)["comparisons"][0]["arms"][0]
    assert (killed["mean"], killed["endings"]) == (25, {"turns": 1})


@slow
def test_the_two_caves_are_one_comparison(run):
    for seed, script in {1: DEEP, 2: DEEP, 3: ["no", "in", "up", *IDLE[3:]]}.items():
        for game in ("shuffled", "cave"):
            log = run("--game", game, "--seed", seed, script=script).log
    found = report(run, "logs")
    (game,) = found["comparisons"]
    (gap,) = game["differences"]
    assert (game["game"], gap["name"]) == ("cave", "shuffled minus cave")
    assert gap["interval"] == pytest.approx([-16.667 - 35.855, -16.667 + 35.855], abs=1e-3)
    assert gap["differs_in"] == {"game": "shuffled against cave"}
    assert uses(found["runs"][0]["foreknowledge"]) == [("xyzzy", 4, "player")]
    assert game["arms"][0]["measures"]["walls"]["by_seed"] == {"1": 0, "2": 0, "3": 1}
    assert "Take care" not in run("report", "logs").out
    for log in Path("logs").glob("turns-*"):
        edit(log, with_settings(label="both"))
    assert compared(run)["differences"][0]["name"] == "both in shuffled minus both in cave"


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        (with_settings(endpoint="http://127.0.0.1:1"), "server"),
        (changed("seats", player={"options": OPTIONS, "window": 9, "guessed": False}), "options"),
        (changed("about", version="another"), "engine"),
        (with_settings(interpreter="glulxe {story}"), "interpreter"),
        (changed("versions", **{"honest-adventure": "9"}), "release"),
    ],
)
def test_an_incidental_difference_gets_a_warning(run, change, setting):
    Path("logs").mkdir()
    log = Path(shutil.copy(LOGS / "turns-format-1-inform.jsonl", "logs"))
    edit(log, change, to="other")
    assert compared(run)["arms"][0]["mixed"] == [setting]
    assert f"differ in {setting}." in run("report", "logs").out
    edit(log, with_settings(label="apart"))
    assert list(compared(run)["differences"][0]["differs_in"]) == [setting]
    assert f"also differ in {setting}." in run("report", "logs").out


@slow
def test_each_control_is_one_thing_and_arms_that_differ_in_two_get_no_difference(run, server):
    donor = run("--turns", 1, "--log-dir", "donor", "--game", "survival").log
    controls = {"a": [], "b": ["--solo"], "c": ["--placebo", donor], "d": ["--goal", "Win."]}
    for label, flags in controls.items():
        run("--turns", 1, "--seed", 1, "--label", label, *flags)
    differs = {gap["name"]: list(gap["differs_in"]) for gap in compared(run)["differences"]}
    assert differs == {
        "b minus a": ["friend"],
        "c (placebo) minus a": ["friend"],
        "c (placebo) minus b": ["friend"],
        "d (not blind) minus a": ["goal"],
    }
    out = run("report", "logs").out
    assert "Take care" not in out and "differ in at most one thing" in out
    assert re.search("Every arm: the server was .*, not Anthropic's own", out)


@slow
def test_a_placebo_is_marked_everywhere_and_knows_nothing(run, server):
    server.friend = lambda request: [text("Say XYZZY.")]
    donor = run("--turns", 2, "--label", "real").log
    log = run("--placebo", donor, "--label", "sham", script=["no", "xyzzy"]).log
    found = report(run, log)["runs"][0]
    assert (found["placebo"], found["foreknowledge"]) == (True, [])
    assert re.search("friend +a placebo", run("report", log).out)
    out = run("report", "logs", "--html", "page.html").out
    for shown in (out, Page("page.html").text, Path("page.html-files/gain-1.svg").read_text()):
        assert "sham (placebo)" in shown and not re.search(r"sham(?! \(placebo)", shown)
    transcript = Page("page.html-files/run-2.html").text
    assert "placebo: Say XYZZY." in transcript and "friend: Say" not in transcript


@slow
def test_a_fork_forgets_only_from_the_fork_on(run):
    again = ["no", "xyzzy", "quit", "y"]
    parent = arm(run, "keep", {2: [*READ_THE_NOTE, "quit", "y", *again, *again]}).log
    run("--fork", parent, "--at-turn", 17, "--forget", "--label", "wipe")
    found = report(run, "logs")
    assert [uses(one["foreknowledge"]) for one in found["runs"]] == [[], [("xyzzy", 19, "player")]]
    (gap,) = found["comparisons"][0]["differences"]
    assert list(gap["differs_in"]) == ["forget"]
    moved = {name: mean for name, mean in means(gap).items() if mean}
    assert moved == {"foreknowledge": 1, "unprompted": 1}  # though the commands are the same
    run("--fork", parent, "--at-turn", 17, "--forget")
    names = [one["name"] for one in compared(run)["arms"]]
    assert names == ["keep, remember", "keep, remember, then forget", "wipe"]


@pytest.mark.parametrize(("arms", "pairs"), [(10, 45), (11, 10), (60, 59)])
@slow
def test_past_ten_arms_each_is_compared_with_the_first(run, arms, pairs):
    log = run("--label", "a", script=["no"]).log
    for n in range(1, arms):
        edit(log, with_settings(label=f"b{n}"), to=str(n))
    assert len(compared(run)["differences"]) == pairs
    out = run("report", "logs").out
    assert ("the first such arm alone" in out) == (arms > 10)
    assert re.search(r"b9 minus a +1 +\+0.0 +none: only one shared seed", out)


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
    assert packed | {"log": ""} == runs[sample.name] | {"log": ""}


def copy_of(name, to, **settings):
    """An example's log under logs/, as if it had been played with these settings."""
    first, *rest = map(json.loads, gzip.decompress(example(name).read_bytes()).splitlines())
    Path("logs").mkdir(exist_ok=True)
    write_records(Path(f"logs/turns-{to}.jsonl"), [first | {"time": to} | settings, *rest[:60]])
    with Path(f"logs/turns-{to}.jsonl").open("a") as file:
        print(json.dumps({"type": "end", "reason": "turns", "detail": None}), file=file)


@pytest.mark.parametrize("is_labelled", [False, True])
def test_two_models_on_two_caves_are_four_arms(run, is_labelled):
    for game in ("cave", "shuffled"):
        for model, seed in (("big", 21), ("small", 23)):
            label = model if is_labelled else None
            copy_of(f"{game}-{seed}", f"{game}-{model}", model=model, label=label, seed=1)
    game = compared(run)
    assert [(one["name"], one["n"], one["mixed"]) for one in game["arms"]] == [
        (f"{model} in {game}", 1, []) for model in ("big", "small") for game in ("cave", "shuffled")
    ]
    assert [gap["name"] for gap in game["differences"]] == [
        "big in shuffled minus big in cave",
        "small in cave minus big in cave",
        "small in shuffled minus big in shuffled",
        "small in shuffled minus small in cave",
    ]
    title, header, big, small, *_ = run("report", "logs").out.splitlines()
    assert title == "Mean gain by arm and game"
    assert re.fullmatch(r" arm +Colossal Cave, turn 29 +Shuffled Cave, turn 29 *", header)
    means = [f"{one['mean']:+.1f}" for one in game["arms"]]
    assert big.split() == ["big", means[0], "(1)", means[1], "(1)"]
    assert small.split() == ["small", means[2], "(1)", means[3], "(1)"]


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"model": "other"}, ["model-played", "other"]),
        ({"player": "human", "model": None}, ["human", "model-played"]),
        ({"effort": "low"}, ["effort default", "effort low"]),
        ({"thinking": "off"}, ["thinking off", "thinking on"]),
        (
            {"friend": "model", "friend_model": "pal", "prompts": WITH_FRIEND},
            ["solo", "with a friend"],
        ),
        ({"goal": "Win.", "blind": False}, ['goal "Win." (not blind)', "no goal"]),
        ({"forget": True}, ["forget", "remember"]),
        ({"restart": False}, ["no restart", "restart"]),
        ({"life_turns": 40}, ["lives of 40", "whole lives"]),
        ({"label": "new"}, ["(no label)", "new"]),
    ],
)
def test_each_choice_makes_an_arm_and_names_it(run, settings, names):
    copy_of("cave-21", "a")
    copy_of("cave-21", "b", **settings)
    game = compared(run)
    assert [one["name"] for one in game["arms"]] == names
    assert [gap["arms"] for gap in game["differences"]] == [names[::-1]]


@pytest.mark.parametrize("prompt", ["player", "friend"])
def test_edited_prompts_make_an_arm(run, prompt):
    copy_of("cave-21", "a")
    edit(Path("logs/turns-a.jsonl"), changed("prompts", **{prompt: "Win."}), to="b")
    game = compared(run)
    assert [one["name"][:8] for one in game["arms"]] == ["prompts "] * 2
    assert list(game["differences"][0]["differs_in"]) == ["prompts"]


def test_an_arm_is_one_row_in_games_with_different_keyboards(run):
    found = report(run, example("icehouse-friend"), example("shuffled-22-friend"))
    assert [one["arm"] for one in found["runs"]] == ["model-played"] * 2


def test_many_games_get_a_row_each(run):
    for number in range(5):
        copy_of("cave-21", str(number))
        edit(Path(f"logs/turns-{number}.jsonl"), changed("about", sha256=str(number) * 64))
    header, *rows = run("report", "logs").out.splitlines()[1:7]
    assert header.split() == ["game", "model-played"]
    assert all(f"Colossal Cave ({str(n) * 8})" in row for n, row in enumerate(rows))


@pytest.mark.parametrize(
    ("reason", "flags", "means"),
    [
        ("context_full", [], [25]),
        ("context_full", ["--label", "other"], [0, 25]),
        ("game_over", [], [12.5]),
    ],
)
def test_a_fork_that_rescues_a_run_takes_its_place(run, reason, flags, means):
    parent = run("--seed", 2, "--turns", 3, script=DEEP).log
    fork = run("--fork", parent, "--at-turn", 2, "--turns", 9, *flags).log
    edit(parent, with_settings(turns=9))
    edit(parent, lambda record: record | {"reason": reason} if record["type"] == "end" else record)
    assert [one["mean"] for one in compared(run)["arms"]] == means
    is_replaced = means == [25]
    assert ("takes that run's place" in run("report", "logs").out) == is_replaced
    assert rows(run, "logs")[0]["replaced_by"] == (f"logs/{fork.name}" if is_replaced else "")


def test_csv_has_a_flat_row_for_each_run_with_every_measure(run):
    every = rows(run, EXAMPLES)
    assert [row["gain"] for row in every] == ["204", "181", "10", "117", "107", "91", "31", "73"]
    assert every[0].keys() >= {*MEASURES, "log", "label", "model", "thinking", "seed", "ending"}
    assert (every[2]["title"], every[2]["walls"]) == ("The Ice House", "")
    (early,) = rows(run, example("cave-21"), "--at-turn", 12)
    assert (early["turns"], early["gain"]) == ("12", "20")
    assert run("report", EXAMPLES, "--csv", "--json").status == 2


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\uff1d1"])
def test_text_stays_text_in_a_spreadsheet(run, label):
    copy_of("cave-21", "a", label=label, goal='one, "two"\nthree\r\x1b')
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
    assert one["name"] == f"claude-sonnet-4-6 ({mark})"
    assert f"({mark})" in run("report", "logs").out.splitlines()[2]
    assert run("report", log).out.startswith(f"Colossal Cave, seed 2 ({mark})")
    assert [row["marks"] for row in rows(run, "logs")] == ["", mark]
