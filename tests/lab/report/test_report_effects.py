"""A study's effects: what is paired with what, and whether the figures are right."""

import re
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean, stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report_helpers import (
    DEEP,
    EXAMPLES,
    FRIEND,
    IDLE,
    READ_THE_NOTE,
    SHUFFLED,
    Page,
    arm,
    compared,
    edit,
    effect_means,
    effects,
    examined,
    example,
    made_up,
    report,
    rows,
    uses,
)

import agents
import harness
from games.cave import Cave
from lab.log import reader
from lab.report import study
from lab.report.study import counting
from lab.report.study.intervals import _t_975

slow = pytest.mark.slow
PLACEBO = {"friend": "placebo", "placebo": {"log": "donor", "same_map": False, "asides": []}}
T_FOR_FIVE_SEEDS = 2.776445


@pytest.mark.parametrize(
    ("degrees", "quantile"),
    [(1, 12.7062), (2, 4.3027), (3, 3.1824), (4, 2.7764), (9, 2.2622), (30, 2.0423), (999, 1.9623)],
)
def test_the_t_quantile_is_that_of_the_tables(degrees, quantile):
    assert _t_975(degrees) == pytest.approx(quantile, abs=1e-4)


def planted_gains():
    """Shuffling costs the big model 60 and the small one 20. A friend adds 10, and size 50."""
    dice = Random(1)
    gains = {}
    for seed in range(5):
        luck = dice.randint(0, 80)
        for big, shuffled, friend in product((0, 1), repeat=3):
            planted = 50 * big - shuffled * (20 + 40 * big) + 10 * friend
            gains[seed, big, shuffled, friend] = 60 + luck + planted + dice.randint(-6, 6)
    return gains


@pytest.fixture
def planted(run):
    gains = planted_gains()
    for (seed, big, shuffled, friend), gain in gains.items():
        settings = (SHUFFLED if shuffled else {}) | (FRIEND if friend else {})
        made_up(seed, gain // 2, gain, model="sonnet" if big else "haiku", **settings)
    return gains


def test_planted_effects_are_found_and_equal_those_of_a_factorial_design(run, planted):
    # In a full design, an effect on a seed is a weighted sum of its runs. This pairs nothing.
    def sign(level):
        return 1 if level else -1

    designs = {
        "shuffled minus cave": (-40, lambda big, shuffled, friend: sign(shuffled) / 4),
        "shuffled minus cave: haiku": (-20, lambda b, s, f: (1 - b) * sign(s) / 2),
        "shuffled minus cave: sonnet": (-60, lambda b, s, f: b * sign(s) / 2),
        "shuffled minus cave: sonnet minus haiku": (-40, lambda b, s, f: sign(b) * sign(s) / 2),
        "friend minus solo": (10, lambda b, s, f: sign(f) / 4),
        "friend minus solo: haiku": (10, lambda b, s, f: (1 - b) * sign(f) / 2),
        "friend minus solo: sonnet": (10, lambda b, s, f: b * sign(f) / 2),
        "friend minus solo: sonnet minus haiku": (0, lambda b, s, f: sign(b) * sign(f) / 2),
        "sonnet minus haiku": (30, lambda b, s, f: sign(b) / 4),
    }
    found = effects(compared(run))
    assert list(found) == list(designs)
    for name, (truth, weight) in designs.items():
        cells = list(product((0, 1), repeat=3))
        values = [sum(weight(*cell) * planted[seed, *cell] for cell in cells) for seed in range(5)]
        margin = T_FOR_FIVE_SEEDS * stdev(values) / 5**0.5
        assert list(found[name]["by_seed"].values()) == pytest.approx(values)
        low, high = found[name]["interval"]
        assert [low, high] == pytest.approx(
            [fmean(values) - margin, fmean(values) + margin], abs=1e-4
        )
        assert low < truth < high, name


@slow
def test_that_study_is_short_and_its_page_says_the_same(run, planted):
    out = run("report", "logs", "--html", "page.html").out
    assert len(out.splitlines()) <= 60
    low, high = effects(compared(run))["shuffled minus cave: sonnet minus haiku"]["interval"]
    assert re.search(rf"sonnet minus haiku +5 +\S+ +{low:.1f} to {high:.1f}", out)
    assert f"{low:.1f} to {high:.1f}" in Page("page.html").text
    assert "Effects on learning" in out


@cache
def a_real_run():
    return examined(reader.read(example("cave-21"))).result


def compare_all(results):
    """Each result becomes a run of its own, and no copy of another."""
    for number, result in enumerate(results):
        result.setdefault("number", number)
        if not result["forks"]:
            result["began"] = str(result["number"])
    return study.compare(counting.by_game(results, None, pool=False), None)


@slow
def test_with_no_effect_about_19_intervals_in_20_hold_zero():
    design = list(product(("a", "b"), ("cave", "shuffled"), ("nobody", "model")))
    dice = Random(0)
    holds_zero = []
    for _study in range(300):
        runs = []
        for seed in range(7):
            luck = dice.gauss(150, 40)
            for model, game, friend in design:
                if dice.random() > 0.03:  # some runs are missing
                    played = {"seed": seed, "gain": dice.gauss(luck, 15)}
                    chosen = {"model": model, "game": game, "friend": friend}
                    runs.append(a_real_run() | played | chosen)
        (game,) = compare_all(runs)
        intervals = [effect["interval"] for effect in game["effects"] if effect["interval"]]
        holds_zero += [low <= 0 <= high for low, high in intervals]
    assert len(holds_zero) > 2500 and 0.935 < fmean(holds_zero) < 0.965


FRIENDS = st.sampled_from([("nobody", None), ("placebo", None), ("model", "p"), ("model", "q")])
STAGES = st.builds(
    lambda pal, forget: {"friend": pal[0], "friend_model": pal[1], "forget": forget},
    FRIENDS,
    st.booleans(),
)
SETTINGS = st.fixed_dictionaries(
    {"gain": st.integers(0, 9), "lives": st.just(2)},
    optional={
        "label": st.sampled_from(["a", "b", "solo"]),
        "model": st.just("other"),
        "game": st.sampled_from(["shuffled", "survival"]),
        "about": st.just({"title": "Cave", "version": "another", "sha256": None}),
        "turn_limit": st.just(9),
    },
)
RUNS = st.tuples(SETTINGS, st.lists(STAGES, min_size=1, max_size=3, unique_by=str))


@given(st.lists(RUNS, min_size=1, max_size=12), st.randoms())
def test_any_arms_have_names_of_their_own_and_the_same_effects_in_any_order(chosen, dice):
    runs = []
    for number, (settings, (*earlier, last)) in enumerate(chosen):
        forks = [stage | {"turn": turn} for turn, stage in enumerate(earlier)]
        runs.append(a_real_run() | settings | last | {"forks": forks, "log": str(number)})
    found = compare_all(runs)
    names = [one["name"] for game in found for one in game["arms"]]
    assert len(set(names)) == len(names)
    for game in found:
        effects(game)  # which holds that no two rows have one name

    dice.shuffle(runs)
    assert [one["effects"] for one in compare_all(runs)] == [one["effects"] for one in found]


def test_on_fewer_than_four_seeds_each_seed_stands_in_for_the_interval(run):
    logs = sorted(EXAMPLES.glob("turns-*-2[13].*"))
    assert report(run, *logs)["comparisons"][0]["effects"] == [
        {
            "setting": "game",
            "of": "shuffled",
            "against": "cave",
            "model": None,
            "covers": None,
            "measure": "gain",
            "turns": [200],
            "n": 2,
            "mean": -88.5,
            "interval": None,
            "by_seed": {"21": -87, "23": -90},
        }
    ]
    assert "-87.0 on 21, -90.0 on 23" in run("report", *logs).out


def test_no_interval_goes_beyond_what_is_possible_or_claims_certainty(run):
    for seed, gain in enumerate([0, 0, 314, 314]):
        made_up(seed, gain)
        made_up(seed, 314 - gain, **SHUFFLED)
        made_up(seed, gain, **FRIEND)
    game = compared(run)
    assert game["arms"][0]["interval"] == [0, 314]
    assert [effect["interval"] for effect in game["effects"]] == [[-314, 314], None]
    assert "all seeds alike" in run("report", "logs").out


@pytest.mark.parametrize("labels", [(None, None), ("a", "z"), ("z", "a")])
@pytest.mark.parametrize(
    ("of", "against", "setting", "name"),
    [
        (SHUFFLED, {}, "game", "shuffled minus cave"),
        (FRIEND, {}, "friend", "friend minus solo"),
        (FRIEND, PLACEBO | {"prompts": FRIEND["prompts"]}, "friend", "friend minus placebo"),
        ({}, {"forget": True}, "forget", "remember minus forget"),
        ({"model": "other"}, {}, "model", "other minus model-played"),
        ({"player": "script", "model": None}, {}, "model", "script minus model-played"),
        ({"effort": "high"}, {"effort": "low"}, "effort", "effort high minus effort low"),
        ({}, {"thinking": "off"}, "thinking", "thinking on minus thinking off"),
        ({"goal": "Win."}, {}, "goal", 'goal "Win." minus no goal'),
        ({}, {"restart": False}, "restart", "restart minus no restart"),
        ({"life_turns": 10}, {"life_turns": 2}, "life_turns", "lives of 10 minus lives of 2"),
        (FRIEND | {"friend_model": "z"}, FRIEND, "friend_model", "z as friend minus pal as friend"),
    ],
)
def test_each_setting_has_an_effect_in_one_direction_whatever_the_labels(
    run, of, against, setting, name, labels
):
    made_up(1, 10, 30, label=labels[0], **of)
    made_up(1, 10, 25, label=labels[1], **against)
    game = compared(run)
    assert len({one["name"] for one in game["arms"]}) == 2
    assert effect_means(game) == effect_means(game, "learning") == {name: 5}
    assert (game["effects"][0]["setting"], game["warnings"]) == (setting, [])


def test_a_label_alone_has_an_effect_and_never_blocks_a_pairing(run):
    made_up(1, 50, label="b")
    made_up(1, 10, label="a")
    made_up(1, 4, label="a", **SHUFFLED)
    made_up(2, 30, label="b")
    made_up(2, 7, label="a", **SHUFFLED)
    found = effects(compared(run))
    assert found["b minus a (only cave)"]["by_seed"] == {"1": 40}
    assert found["shuffled minus cave (only a)"]["by_seed"] == {"1": -6}


def test_the_two_controls_of_a_friend_meet_only_in_its_absence(run):
    made_up(1, 10)
    made_up(1, 13, prompts=FRIEND["prompts"], **PLACEBO)
    assert effect_means(compared(run)) == {"placebo minus solo": 3}
    made_up(1, 20, **FRIEND)
    assert effect_means(compared(run)) == {"friend minus solo": 10, "friend minus placebo": 7}


def test_a_seed_that_lacks_one_of_a_rows_pairs_is_left_out_of_that_row(run):
    for seed, solo, friend in ((1, 10, 20), (2, 10, 50)):
        made_up(seed, solo)
        made_up(seed, friend, **FRIEND)
    made_up(1, 0, **SHUFFLED)
    made_up(1, 30, **SHUFFLED, **FRIEND)
    made_up(2, 99, **SHUFFLED)
    game = compared(run)
    assert effects(game)["friend minus solo"]["by_seed"] == {"1": 20}
    assert game["missing"] == {"shuffled, friend": ["2"]}
    assert "The design lacks 1 run: shuffled, friend on 2." in run("report", "logs").out


def test_if_no_seed_has_all_the_pairs_each_has_its_own_row(run):
    for seed, game in ((1, {}), (2, SHUFFLED)):
        made_up(seed, 10, **game)
        made_up(seed, 10 + seed, **game, **FRIEND)
    assert effect_means(compared(run)) == {
        "friend minus solo (only cave)": 1,
        "friend minus solo (only shuffled)": 2,
    }


@pytest.mark.parametrize(
    ("stopped", "name", "mean"),
    [
        ([], "friend minus solo", 13.5),
        (["dear"], "friend minus solo (only cheap)", 27),
    ],
)
def test_a_row_that_has_lost_an_arm_says_which_it_covers(run, stopped, name, mean):
    for seed, (model, helped) in product(range(3), {"cheap": 27, "dear": 0}.items()):
        made_up(seed, 0, model=model)
        made_up(
            seed, helped, model=model, reason="budget" if model in stopped else "turns", **FRIEND
        )
    assert effect_means(compared(run))[name] == mean
    assert re.search(rf" {re.escape(name)} +3 ", run("report", "logs").out)


def test_a_row_names_the_arms_that_it_lacks_if_no_setting_tells_them(run):
    for model, game in product("ab", ({}, SHUFFLED)):
        made_up(1, 0, model=model, **game)
        if (model, game) != ("b", SHUFFLED):
            made_up(1, 9 if game else 3, model=model, **game, **FRIEND)
    found = effect_means(compared(run))
    assert found["friend minus solo (without b, shuffled, solo)"] == 5
    assert found["friend minus solo: b (only cave)"] == 3
    assert found["friend minus solo: b minus a (only cave)"] == 0  # and not 3 less 6


@pytest.mark.parametrize(("seed", "settings"), [(2, FRIEND), (1, FRIEND | SHUFFLED)])
def test_a_setting_that_varies_and_cannot_be_paired_is_named(run, seed, settings):
    made_up(1, 10)
    made_up(seed, 20, **settings)
    game = compared(run)
    assert game["effects"] == []
    assert "friend is given, as no two runs on one seed differ in that alone" in game["warnings"][0]


def test_forget_has_no_effect_to_give_without_a_second_life(run):
    for forget in (False, True):
        made_up(1, 10, forget=forget)
    out = run("report", "logs").out
    assert "remember minus" not in out and "play with --life-turns N" in out
    assert compared(run)["effects"] == []


@pytest.mark.parametrize(("count", "rows"), [(5, 10), (6, 5)])
def test_past_five_choices_each_is_set_against_the_first(run, count, rows):
    for number in range(count):
        made_up(1, number, label=f"a{number}")
    found = effect_means(compared(run))
    assert (len(found), found["a4 minus a0"]) == (rows, 4)


class Diver(harness.Typist):
    commands = DEEP

    def __init__(self):
        self.left = iter(self.commands)

    def move(self):
        return agents.Move(next(self.left))


class Idler(Diver):
    commands = IDLE


def test_players_in_python_are_arms_by_their_class_beside_the_command_line_s_runs(run):
    for seed, player in product((1, 2), (Diver, Idler)):
        log = f"logs/turns-{player.__name__}-{seed}.jsonl"
        harness.play(Cave(), player(), turns=9, seed=seed).save(log)
    run("--seed", 1, "--turns", 9, script=DEEP)
    game = compared(run)
    assert game["warnings"] == [] and effect_means(game) == {
        "Idler in Python minus Diver in Python": -25,
        "script minus Diver in Python": 0,
        "script minus Idler in Python": 25,
    }
    edit(Path(log), lambda record: record | {"reason": "game_error"})
    out = run("report", log, "--html", "page.html").out
    assert "Idler, from Python" in out and not re.search("--python|thinking|--resume", out)
    assert "The player's prompt" not in Page("page.html").text


def test_the_examples_fork_is_paired_with_its_parent(run):
    (game,) = report(run, *EXAMPLES.glob("turns-shuffled-41-*"))["comparisons"]
    assert effect_means(game) == {"remember minus forget after turn 40": 42}
    assert effect_means(game, "learning") == {"remember minus forget after turn 40": 30}


@slow
def test_forks_at_two_turns_are_two_arms_and_each_is_paired_with_its_parent_alone(run, server):
    parent = run("--seed", 1, "--turns", 9, "--friend-model", "scripted", script=DEEP).log
    run("--seed", 1, "--turns", 9, "--friend-model", "scripted", script=IDLE)
    for turn in (1, 8):
        run("--fork", parent, "--at-turn", turn, "--solo")
    game = compared(run)
    assert [one["mean"] for one in game["arms"]] == [25, 25, 12.5]
    assert effect_means(game) == {f"friend minus solo after turn {turn}": 0 for turn in (1, 8)}
    assert [row["forked_at"] for row in rows(run, "logs")] == ["", "", "1", "8"]
    early = report(run, "logs", "--at-turn", 5)["runs"]
    assert [bool(one["set_apart"]) for one in early] == [False, False, False, True]


def test_friends_that_joined_at_a_fork_are_not_pooled_with_friends_for_a_whole_run():
    joined = [{"turn": 40, "friend": "nobody", "friend_model": None, "forget": False}]
    runs = []
    for name, forks, gain in [("p", [], 0), ("q", [], 10), ("p", joined, 5), ("q", joined, 7)]:
        chosen = {"friend": "model", "friend_model": name, "forks": forks}
        runs.append(a_real_run() | chosen | {"gain": gain})
    assert effect_means(*compare_all(runs)) == {
        "q as friend minus p as friend": 10,
        "q as friend after turn 40 minus p as friend after turn 40": 2,
    }


@slow
def test_a_fork_that_changed_two_things_is_still_paired_with_its_parent(run, server):
    parent = run("--life-turns", 2, "--friend-model", "scripted", script=DEEP).log
    run("--fork", parent, "--at-turn", 2, "--solo", "--forget")
    name = "friend and remember minus solo after turn 2 and forget after turn 2"
    assert (effect_means(compared(run)), compared(run)["warnings"]) == ({name: 0}, [])


@slow
def test_a_fork_forgets_only_from_the_fork_on(run):
    again = ["no", "xyzzy", "quit", "y"]
    parent = arm(run, "keep", {2: [*READ_THE_NOTE, "quit", "y", *again, *again]}).log
    run("--fork", parent, "--at-turn", 17, "--forget", "--label", "wipe")
    found = report(run, "logs")
    assert [uses(one["foreknowledge"]) for one in found["runs"]] == [[], [("xyzzy", 19, "player")]]
    assert effect_means(found["comparisons"][0]) == {"remember minus forget after turn 17": 0}
    run("--fork", parent, "--at-turn", 17, "--forget")
    names = [one["name"] for one in compared(run)["arms"]]
    assert names == ["keep, forget after turn 17", "keep, remember", "wipe"]


def test_an_arm_with_no_label_is_named_by_what_sets_it_apart(run):
    made_up(1, 5)
    made_up(1, 5, label="mine", model="other")
    assert [one["name"] for one in compared(run)["arms"]] == ["model-played", "mine"]
