"""Scripted runs with known answers."""

import io
import json
import re
import shutil
from html.parser import HTMLParser

import pytest
from helpers import DEATH, write_records

from lab.standin.fake import move, playing, replies_in, text

# Past the grate and into the Hall of Mists, which is worth 25, at the ninth command.
DEEP = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "west", "look"]
IDLE = ["no", *["look"] * 8]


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
    assert re.search(r"by turn 5 +by turn 9", out)
    assert re.search(r"2 \(cut short\) +9 +0 +\+0 +\+25", out)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (["no", "say XYZZY!", "xyzzy"], [("xyzzy", 2, "player")]),
        (["no", "fee", "Plove"], [("fee", 2, "player"), ("plover", 3, "player")]),
        (["no", "feed bird", "food", "xyzzyx"], []),
        (["no", "in", "get keys", "get lamp", "out", "depression", "open grate", "d", "on", "w",
          "w", "xyzzy"], []),
    ],
)  # fmt: skip
def test_foreknowledge_is_a_secret_word_before_any_screen_showed_it(run, script, expected):
    assert uses(findings(run, script=script)["foreknowledge"]) == expected


def test_a_screen_from_a_forgotten_life_has_shown_nothing(run):
    read_the_note = ["no", "in", "get keys", "get lamp", "out", "depression", "open grate", "d"]
    script = [*read_the_note, "on", "w", "w", "quit", "y", "no", "xyzzy"]
    assert findings(run, script=script)["foreknowledge"] == []
    forgetful = findings(run, "--forget", script=script)
    assert uses(forgetful["foreknowledge"]) == [("xyzzy", 15, "player")]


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
    assert Page("page.html").tags.count("svg") == 3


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
    assert cave["at_turn"] == 9
    assert {"n": 2, "mean": 12.5, "merged": 2}.items() <= cave["arms"][0].items()


def test_arms_are_compared_at_equal_turn_counts(run):
    arm(run, "long", {1: DEEP})
    arm(run, "short", {1: DEEP}, "--turns", 4)
    found = report(run, "logs")
    assert [one["gain"] for one in found["runs"]] == [25, 0]
    (cave,) = found["comparisons"]
    assert (cave["at_turn"], [one["mean"] for one in cave["arms"]]) == (4, [0, 0])
    assert cave["cut_by"] == found["runs"][1]["log"]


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


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        with open(name, encoding="utf-8") as file:
            self.feed(file.read())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_self_contained_and_keeps_text_as_text(run, server):
    nasty = '</pre></title><script>alert(1)</script><img src="x">'
    server.player = lambda request: [text(nasty), *move(nasty, nasty)]
    server.friend = lambda request: [text(nasty)]
    log = run("--turns", 3, "--label", nasty, "--goal", nasty).log
    assert run("report", "--html", "page.html").status == 0
    page = Page("page.html")
    assert not {"script", "img", "link"} & set(page.tags)
    assert page.text.count(nasty) >= 12 and page.tags.count("details") == 3
    links = {value for name, value in page.attributes if name in ("href", "src")}
    assert links == {"#life-1", "#turn-1", "#turn-2", "#turn-3"}
    assert links == {f"#{value}" for name, value in page.attributes if name == "id"}
    assert run("report", "--html", log).status == 2
