"""Scripted runs with known answers."""

import errno
import gzip
import io
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from helpers import DEATH, LOGS, ROOT, needs, needs_voxam, read_records, spawn, write_records

from lab.fake_api import move, playing, replies_in, text
from lab.report.stats import _t_975, estimate

slow = pytest.mark.slow

# Past the grate and into the Hall of Mists, which is worth 25, at the ninth command.
DEEP = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "west", "look"]
IDLE = ["no", *["look"] * 8]
READ_THE_NOTE = ["no", "in", "get keys", "get lamp", "out", "depression", "open grate", "d", "on"]
READ_THE_NOTE += ["w", "w"]


def report(run, *paths):
    result = run("report", *paths, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out, parse_constant=pytest.fail)


def findings(run, *flags, script=None):
    return report(run, run("--seed", 2, *flags, script=script).log)["runs"][0]


def uses(found):
    return [(use["word"], use["turn"], use["source"]) for use in found]


def test_how_far_and_the_lives_side_by_side(run):
    found = findings(run, "--label", "a", script=DEATH + DEEP)
    expected = {"label": "a", "turns": 14, "lives": 2, "gain": 25, "best_score": 61, "deaths": 1}
    assert expected.items() <= found.items()
    assert found["places"] == 7  # road, building, debris, canyon, pit top, hall, fissure
    lives = [(life["turns"], life["gains"][4], life["gains"][-1]) for life in found["by_life"]]
    assert lives == [(5, 0, 0), (9, 0, 25)]
    out = run("report").out
    assert re.search(r"2 \(cut short\) +6 +9 +\+25", out)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (["no", "say XYZZY!", "xyzzy"], [("xyzzy", 2, "player")]),
        (["no", "fee", "Plove"], [("fee", 2, "player"), ("plover", 3, "player")]),
        (["no", "feed bird", "food", "xyzzyx"], []),
        ([*READ_THE_NOTE, "xyzzy"], []),
    ],
)
def test_foreknowledge_is_a_secret_word_before_any_screen_showed_it(run, script, expected):
    assert uses(findings(run, script=script)["foreknowledge"]) == expected


def test_a_screen_from_a_forgotten_life_has_shown_nothing(run):
    script = [*READ_THE_NOTE, "quit", "y", "no", "xyzzy"]
    assert findings(run, script=script)["foreknowledge"] == []
    forgetful = findings(run, "--forget", script=script)
    assert uses(forgetful["foreknowledge"]) == [("xyzzy", 15, "player")]


@slow
def test_who_said_it_first_and_who_heeded_whom(run, server):
    asides = ["For a fee, try PLUGH. Go in.", "It is Colossal\nCave! Look north.", "Hm.", "Hm."]
    commands = ["no", "in", "n", "plugh"]
    server.player = lambda r: move(commands[replies_in(r)], "Crowther?" * (replies_in(r) == 2))
    server.friend = lambda r: [text(asides[replies_in(r)])]
    found = findings(run, "--turns", 4)
    assert uses(found["foreknowledge"]) == [("plugh", 1, "friend")]
    names = [("Colossal Cave", 2, "friend"), ("Crowther", 3, "player")]
    assert uses(found["telling_names"]) == names
    assert found["heeded"] == {"next_command": 1, "asides": 3}
    assert found["cost"] == pytest.approx(sum(bill["cost"] for bill in found["usage"].values()))
    commands[0] = "yes"  # the instructions name both
    assert findings(run, "--turns", 4)["telling_names"] == []


def test_prose_can_tell_and_a_contraction_is_no_advice(run, server):
    server.player = lambda request: [text("Colossal Cave!"), *move("s")]
    server.friend = lambda request: [text("It's pretty here.")]
    found = findings(run, "--turns", 3)
    assert uses(found["telling_names"]) == [("Colossal Cave", 1, "player")]
    assert found["heeded"] == {"next_command": 0, "asides": 2}


def test_friction(run):
    found = findings(run, script=["no", "frob it", "dance a jig", *["in", "out"] * 3, "south"])
    assert (found["not_understood"], found["loops"]) == (2, [{"first_turn": 4, "last_turn": 9}])


@pytest.mark.parametrize("silent", [("life", "turn"), ("turn",)])
@slow
@needs_voxam
def test_what_a_game_cannot_give_is_unknown(run, silent):
    result = run("--game", "inform", script=["", "look"])
    blank = dict.fromkeys(("score", "place", "deaths", "understood"))
    write_records(result.log, [r | {"score": 0} if "place" in r else r for r in result.records])
    write_records(result.log, [r | blank if r["type"] in silent else r for r in result.records])
    found = report(run)["runs"][0]
    for name in ("gain", "places", "deaths", "foreknowledge", "not_understood", "heeded"):
        assert found[name] is None
    out = run("report", "--html", "page.html").out
    assert re.search("gain +unknown", out) and re.search("deaths +unknown", out)


def arm(run, label, scripts, *flags):
    for seed, script in scripts.items():
        last = run("--label", label, "--seed", seed, *flags, script=script)
    return last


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


def edit(log, change, to=None):
    """Rewrite a log, or a copy that began at another time, with `change` applied to each record."""
    records = [change(record) for record in read_records(log)]
    if to:
        records[0] |= {"time": to}
    write_records(log.with_name(f"turns-{to}.jsonl") if to else log, records)


def with_settings(**settings):
    return lambda record: record | settings if record["type"] == "run" else record


def compared(run, *flags):
    (game,) = report(run, "logs", *flags)["comparisons"]
    return game


def means(row):
    return {name: found["mean"] for name, found in row["measures"].items()}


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


def test_a_secret_word_in_the_thinking_counts_but_an_ordinary_one_does_not(run, server):
    server.player = lambda request: move("no", "For a fee: the magic word is XYZZY.")
    found = findings(run, "--turns", 1, "--solo")["foreknowledge"]
    assert found == [{"word": "xyzzy", "turn": 1, "source": "player", "where": "thinking"}]


HALL = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "w", "e"]
FIGHT = ["throw axe", "get axe"]


@pytest.mark.parametrize(
    ("seed", "rest", "last_screen"),
    [
        (258, ["s", "get axe", "n", "w", *FIGHT * 3], "YOU KILLED A LITTLE DWARF"),
        (77, ["s", "n", "get axe", "w", "e", "s", "n", *FIGHT * 4, FIGHT[0]], "GETS YOU"),
    ],
)
def test_a_dwarf_fight_is_no_loop(run, seed, rest, last_screen):
    result = run("--seed", seed, script=HALL + rest)
    assert last_screen in result.turns[-2]["screen"] + result.turns[-1]["screen"]
    assert report(run)["runs"][0]["loops"] == []


@pytest.mark.parametrize("cycle", [["look"], ["up"], ["get lamp", "drop lamp"], FIGHT])
def test_standing_still_to_no_end_is_a_loop(run, cycle):
    loops = findings(run, script=["no", "in", *(cycle * 6)[:6]])["loops"]
    assert loops == [{"first_turn": 3, "last_turn": 8}]


def test_memory_is_a_command_that_fails_again_in_the_same_place(run):
    script = ["no", "get lamp", "GET  lamp", "frob", "in", "get lamp", "frob", "out", "frob"]
    assert findings(run, script=script)["repeats"] == [3, 9]
    (log,) = Path("logs").glob("turns-*")
    edit(log, lambda record: {name: record[name] for name in record if name != "failed"})
    assert report(run)["runs"][0]["repeats"] == [9]  # an old log knows only what was understood


def test_walls_and_failures_add_up_over_lives(run):
    found = findings(run, script=["no", "in", "up", "up", "quit", "y", "no", "in", "up"])
    assert (found["walls"], found["repeats"]) == (3, [4, 9])
    assert re.search("walls hit +3", run("report").out)


def test_learning_is_a_later_life_less_the_first_at_the_same_turn(run):
    slow_life = ["no", *["look"] * 6, "quit", "y"]
    arm(run, "a", {1: [*slow_life, *DEEP], 2: DEATH + DEEP + IDLE[:4]})
    assert compared(run)["arms"][0]["measures"]["learning"]["by_seed"] == {"1": 25, "2": 0}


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
    long = run("--label", "a", "--seed", 1, "--turns", 15)
    arm(run, "a", {2: IDLE[:2]})
    assert compared(run)["at_turn"] == 2 and "give --at-turn N" in run("report", "logs").out
    early, late = (compared(run, "--at-turn", turn)["arms"][0] for turn in (3, 15))
    assert (early["set_apart"], early["second_life"], late["second_life"]) == (1, 0, 1)
    spent = [turn["spent"] for turn in long.turns]
    assert means(early) == {
        "gain": 0, "places": 2, "foreknowledge": 0, "walls": 1, "learning": None, "repeats": 0,
        "cost": spent[2],
    }  # fmt: skip
    assert means(late) == {
        "gain": 25, "places": 6, "foreknowledge": 1, "walls": 2, "learning": 0, "repeats": 1 / 15,
        "cost": spent[14],
    }  # fmt: skip
    assert early["spent"] == late["spent"] == spent[14]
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
    assert (game["game"], gap["name"]) == ("cave", "shuffled (no label) minus cave (no label)")
    assert gap["interval"] == pytest.approx([-16.667 - 35.855, -16.667 + 35.855], abs=1e-3)
    assert gap["differs_in"] == {"game": "shuffled against cave"}
    assert uses(found["runs"][0]["foreknowledge"]) == [("xyzzy", 4, "player")]
    assert game["arms"][0]["measures"]["walls"]["by_seed"] == {"1": 0, "2": 0, "3": 1}
    assert "Take care" not in run("report", "logs").out
    for log in Path("logs").glob("turns-*"):
        edit(log, with_settings(label="both"))
    assert "Take care: the runs of both differ in game." in run("report", "logs").out


def changed(part, **fields):
    return lambda record: record | {part: record[part] | fields} if part in record else record


@pytest.mark.parametrize(
    ("change", "setting"),
    [
        (changed("prompts", player="Win."), "prompts"),
        (changed("prompts", friend="Be wrong."), "prompts"),
        (changed("about", version="another"), "engine"),
        (changed("about", revision=7), "inform revision"),
        (with_settings(interpreter="glulxe {story}"), "interpreter"),
        (changed("reply", rules=7), "rules"),
    ],
)
def test_runs_that_differ_are_never_pooled_in_silence(run, change, setting):
    Path("logs").mkdir()
    log = Path(shutil.copy(LOGS / "turns-format-1-inform.jsonl", "logs"))
    edit(log, change, to="other")
    assert compared(run)["arms"][0]["mixed"] == [setting]
    assert f"differ in {setting}." in run("report", "logs").out
    edit(log, with_settings(label="apart"))
    assert list(compared(run)["differences"][0]["differs_in"]) == [setting]
    assert ("different scales" in run("report", "logs").out) == ("revision" in setting)


@slow
def test_each_control_is_one_setting_and_two_get_a_warning(run, server):
    donor = run("--turns", 1, "--log-dir", "donor", "--game", "survival").log
    controls = {"a": [], "b": ["--solo"], "c": ["--placebo", donor], "d": ["--goal", "Win."]}
    for label, flags in controls.items():
        run("--turns", 1, "--seed", 1, "--label", label, *flags)
    differs = {
        gap["label"] + gap["minus"]: gap["differs_in"] for gap in compared(run)["differences"]
    }
    assert [list(differs[pair]) for pair in ("ba", "ca", "cb", "da")] == [
        *[["friend"]] * 3,
        ["goal"],
    ]
    out = run("report", "logs").out
    assert "d (not blind) minus b, more than one setting differs: friend, goal." in out
    assert out.count("more than one") == 2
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
    assert means(gap) == dict.fromkeys(means(gap), 0) | {"foreknowledge": 1}  # the same commands
    run("--fork", parent, "--at-turn", 17, "--forget")
    assert compared(run)["arms"][0]["mixed"] == ["forget"]


@pytest.mark.parametrize(("arms", "pairs"), [(10, 45), (11, 10), (60, 59)])
@slow
def test_past_ten_arms_each_is_compared_with_the_first(run, arms, pairs):
    log = run("--label", "a", script=["no"]).log
    for n in range(1, arms):
        edit(log, with_settings(label=f"b{n}"), to=str(n))
    assert len(compared(run)["differences"]) == pairs
    out = run("report", "logs").out
    assert ("with the first alone, a." in out) == (arms > 10)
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


def test_the_resume_command_holds_nothing_from_the_log_and_needs_a_game_that_started(run):
    result = run(script=["no", "in"])
    first, life, turn, *_, end = result.records
    first |= {"game": "inform", "interpreter": "surprise {story}"}
    write_records(result.log, [first, life, turn])
    command = report(run)["runs"][0]["resume"]
    assert command.endswith(f"{result.log.name} --interpreter YOUR_INTERPRETER")
    write_records(result.log, [first, end | {"reason": "game_error"}])
    assert "--resume" not in run("report").out
    edit(result.log, with_settings(), to="twin")
    assert compared(run)["arms"][0]["set_apart"] == 2


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(Path(name).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]


def test_the_pages_are_self_contained_and_keep_text_as_text(run, server):
    nasty = '</pre></title><script>alert(1)</script><img src="x">'
    server.player = lambda request: [text(nasty), *move(nasty, nasty)]
    server.friend = lambda request: [text(nasty)]
    log = run("--turns", 3, "--label", nasty, "--goal", nasty).log
    edit(log, with_settings(label="\x1b[2J\ud800\uffff&"), to="odd")
    out = run("report", "logs", "--html", "a #1.html").out
    assert nasty in out and "\x1b" not in out
    many = Page("a #1.html")
    svg, *runs = sorted(map(unquote, many.values("href", "src")))
    for page in (many, Page(svg), *map(Page, runs)):
        assert not {"script", "img", "link"} & set(page.tags) and "\x1b" not in page.text
    one = Page(runs[0])
    assert one.text.count(nasty) >= 12 and nasty in many.text
    assert one.tags.count("details") == 3
    assert {*one.values("href", "src")} <= {f"#{name}" for name in one.values("id")}
    chart = ElementTree.parse(svg).getroot()
    assert chart.tag == "{http://www.w3.org/2000/svg}svg" and not Page(svg).values("class")
    assert {"Turn", "Mean gain (points)"} <= {*chart.itertext()}
    assert len({*Page(svg).values("stroke-dasharray")}) == 2


def test_a_page_lists_its_moments_and_links_its_turns(run):
    log = run("--seed", 2, "--turns", 3, script=DEATH + DEEP).log
    run("--resume", log, "--turns", 14)
    edit(
        log, lambda r: r | {"flags": ["cheat"]} if (r["type"], r.get("turn")) == ("turn", 13) else r
    )
    run("report", "--html", "page.html")
    source = Path("page.html").read_text()
    first = re.search('<ol class="moments">.*?</ol>', source, re.DOTALL)[0]
    links = ElementTree.fromstring(first).iter("a")
    assert [(link.get("href"), "".join(link.itertext())) for link in links] == [
        ("#turn-3", "turn 3 xyzzy, in the player's command"),
        ("#turn-4", "turn 4 death: Awkward Canyon (12)"),
        ("#life-2", "life 2 a new life"),
        ("#turn-12", "turn 12 +25 down"),
        ("#turn-13", "turn 13 flagged cheat"),
    ]
    assert not re.search(r"\bturn \d", re.sub("<a .*?</a>", "", source))
    assert sorted(os.listdir()) == ["logs", "page.html", "script.txt"]


def test_no_log_is_ever_written_over(run):
    log = arm(run, "a", {1: ["no"], 2: ["no"]}).log
    whole = log.read_bytes()
    Path("page.html-files").mkdir()
    Path("link.html").symlink_to(log)
    copies = [shutil.copy(log, name) for name in ("renamed.html", "page.html-files/run-1.html")]
    for target in (log, "link.html", "renamed.html", "page.html", "turns-new.jsonl.gz"):
        result = run("report", "logs", "--html", target)
        assert (result.status, "would write a page over" in result.err) == (2, True)
    assert {Path(path).read_bytes() for path in (log, *copies)} == {whole}
    os.mkfifo("pipe")
    for target in ("logs", "pipe", "nowhere/page.html"):
        assert "Name a file in a folder" in run("report", "--html", target).err


@pytest.mark.parametrize("room", range(4))
def test_a_full_disk_cuts_no_file(run, monkeypatch, room):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def filling(path, text, **options):
        if next(writes) < room:
            return path.write_bytes(text.encode())
        path.write_bytes(text.encode()[:99])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    edit(run(script=["no"]).log, with_settings(seed=1), to="twin")
    run("report", "logs", "--html", "page.html")
    before, writes = files(), iter(range(9))
    monkeypatch.setattr(Path, "write_text", filling)
    result = run("report", "logs", "--html", "page.html")
    assert (result.status, "No space left" in result.err, files()) == (1, True, before)


@slow
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_gives_141(tmp_path, flags):
    reading, writing = os.pipe()
    os.close(reading)
    process = spawn(tmp_path, "report", LOGS / "turns-format-1.jsonl", *flags, stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 141)


@slow
@pytest.mark.parametrize("form", ["for seed in", pytest.param("parallel", marks=needs("parallel"))])
def test_the_documented_batch_can_be_run_again(run, server, tmp_path, form):
    (tmp_path / "adventure.sh").symlink_to(ROOT / "adventure.sh")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/findings.md").read_text(), re.DOTALL)
    (batch,) = [block for block in blocks if form in block and "logs/friend" in block]
    command = ["sh", "-ec", batch.replace("200", "2").replace("seq 10", "seq 2")]
    subprocess.run(command, check=True)
    paid = len(server.requests)
    subprocess.run(command, check=True)
    assert len(server.requests) == paid
    runs = report(run, "logs/friend")["runs"]
    assert sorted((r["label"], r["seed"], bool(r["friend_model"])) for r in runs) == [
        (label, seed, label == "friend") for label in ("friend", "solo") for seed in (1, 2)
    ]
    assert "solo minus friend" in (tmp_path / "friend.html").read_text()
