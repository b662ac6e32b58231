"""The report of one run, on scripted runs with known answers."""

import fcntl
import re
import shutil
from pathlib import Path

import pytest
from helpers import DEATH, LOGS, needs_voxam, read_records, write_records
from report_helpers import (
    DEEP,
    IDLE,
    READ_THE_NOTE,
    Page,
    changed,
    edit,
    findings,
    report,
    rows,
    uses,
    with_closing,
    with_settings,
)

from lab.selftest.fake_api import move, playing, replies_in, text

slow = pytest.mark.slow

HALL = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "w", "e"]
FIGHT = ["throw axe", "get axe"]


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
    assert uses(found["foreknowledge"]) == [("plugh", 1, "friend"), ("plugh", 4, "player")]
    assert "in its command, after the friend" in run("report").out
    names = [("Colossal Cave", 2, "friend"), ("Crowther", 3, "player")]
    assert uses(found["telling_names"]) == names
    assert found["heeded"] == {"next_command": 2, "asides": 3}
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
    assert re.search("gain +unknown", out) and out.count("unknown") == 1


def test_a_secret_word_in_the_thinking_counts_but_an_ordinary_one_does_not(run, server):
    server.player = lambda request: move("no", "For a fee: the magic word is XYZZY.")
    found = findings(run, "--turns", 1, "--solo")["foreknowledge"]
    assert found == [{"word": "xyzzy", "turn": 1, "source": "player", "where": "thinking"}]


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
    assert "walked into a wall 3 times" in run("report").out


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
    found = report(run, "logs")
    assert found["comparisons"] == [] and all(one["set_apart"] for one in found["runs"])


def words(found):
    return [(word["word"], word["turn"], word["worked"]) for word in found["unprompted"]]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (["no", "enter building", "get key", "GET LAMPS", "inventory", "go north", "7"], []),
        (["no", "in", "get trident", "xyzzy"], [("trident", 3, False), ("xyzzy", 4, True)]),
        (["no", "in", "say plugh"], [("plugh", 3, True)]),
        (["no", "say trident"], [("trident", 2, None)]),
        ([*READ_THE_NOTE[:5], "s", "s", "s", *READ_THE_NOTE[6:], "xyzzy"], []),
    ],
)
def test_unprompted_words_are_those_that_no_screen_had_shown(run, script, expected):
    assert words(findings(run, script=script)) == expected


def test_a_word_that_was_first_tried_in_the_wrong_place_still_worked(run):
    (word,) = findings(run, script=["no", "xyzzy", "in", "xyzzy"])["unprompted"]
    assert (word["turn"], word["worked"], word["worked_at"]) == (2, True, 4)
    assert re.search("xyzzy +turn 2 +taken at turn 4 +xyzzy +IT IS NOW PITCH", run("report").out)


def test_a_remembered_word_counts_though_the_shuffled_cave_refuses_it(run):
    run("--game", "shuffled", "--seed", 1, script=["no", "in", "xyzzy", "plugh", "plover"])
    assert rows(run)[0]["unprompted"] == "3"


def test_a_word_from_the_prompt_or_an_aside_is_not_unprompted(run, server):
    server.player = playing(["no", "in", "xyzzy", "xyzzy", "plugh"])
    server.friend = lambda request: [text("Plugh?")]
    found = findings(run, "--turns", 5, "--goal", "xyzzy is a magic word")
    assert found["unprompted"] == []
    assert "xyzzy" not in [use["word"] for use in found["foreknowledge"]]


def test_the_report_says_how_much_thinking_there_was_to_read(run, server):
    def player(request):
        thought, call = move("look")
        return [thought, call] if replies_in(request) == 0 else [text("Hm."), call]

    server.player = player
    found = findings(run, "--turns", 4, "--solo")
    assert (found["thinking_share"], found["prose_share"]) == (0.25, 0.75)
    assert "thinking on 25% of its turns, and wrote prose on 75%" in run("report").out


ROAD_TO_GRATE = ["no", "s", "s", "s", "n", "n", "n"]  # and back, so both ways are known


@pytest.mark.parametrize(
    ("walk", "wasted"),
    [
        (["s", "s", "s"], 0),
        (["south", "go north", "look", "s", "n", "s", "s"], 4),
        (["s", "drink water", "n"], 0),  # an errand
        (["s", "s", "nw", "n", "n"], 0),  # it went straight to an exit that it had not tried
        (["depression", "building", "s", "s", "s"], 2),  # it knew a shorter way by then
    ],
)
def test_a_detour_is_a_walk_over_known_ground_that_could_be_shorter(run, walk, wasted):
    found = findings(run, script=ROAD_TO_GRATE + walk)["detours"]
    assert found["wasted"] == wasted
    lost = [(stretch["first_turn"], stretch["last_turn"]) for stretch in found["lost"]]
    assert lost == ([(8, 14)] if wasted == 4 else [])


def test_a_random_walker_s_waste_is_worked_out_on_the_same_known_passages(run):
    # On a line of four places, from one end. Its second move turns back one time in two, and its
    # third one time in four. Each such move wastes two.
    found = findings(run, script=[*ROAD_TO_GRATE, "s", "s", "s"])["detours"]
    assert (found["moves"], found["retraced"], found["by_chance"]) == (9, 3, 1.5)
    sentence = "Of its 3 moves along passages that it knew, it wasted 0%. A random walker would"
    assert f"{sentence} waste 50% of those." in run("report").out


def test_what_was_forgotten_makes_no_detour_and_was_never_shown(run):
    script = [*ROAD_TO_GRATE, "quit", "y", "no", *["look"] * 15, "s", "n", "depression"]
    kept = findings(run, script=script)
    wiped = findings(run, "--forget", script=script)
    assert (kept["detours"]["wasted"], wiped["detours"]["wasted"]) == (2, 0)
    assert (words(kept), words(wiped)) == ([], [("depression", 28, True)])


def test_coming_back_to_fail_again_is_told_apart_from_trying_twice(run):
    found = findings(run, script=["no", "in", "up", "up", "out", "in", "up"])
    assert found["repeats"] == [4, 7]
    retry = {"turn": 7, "command": "up", "place": "Well House (3)", "failed_at": 4}
    assert found["failed_on_return"] == [retry]


def test_a_refusal_comes_with_what_was_tried_next(run):
    found = findings(run, script=["no", "frob lamp", "get lamp", "in", "up"])
    answers = [refusal.pop("answer") for refusal in found["refused"]]
    assert answers[1] == "I SEE NO LAMP HERE."
    assert found["refused"] == [
        {"turn": 2, "command": "frob lamp", "understood": False, "next": "get lamp"},
        {"turn": 3, "command": "get lamp", "understood": True, "next": "in"},
        {"turn": 5, "command": "up", "understood": True, "next": None},
    ]


@pytest.mark.parametrize(
    ("aside", "command", "is_followed"),
    [
        ("Try going west.", "w", True),
        ("Go NORTH-EAST!", "ne", True),
        ("Go northeast!", "n", False),
        ("Pick up that axe.", "get axe", True),
        ("Pick up that axe.", "u", False),
        ("Grab it!", "take lamp", True),
        ("Grab it!", "drop lamp", False),
        ("Don't go west, try south.", "w", False),
        ("Don\u2019t go west, try south.", "s", True),
        ("Don't forget the keys.", "get key", True),
        ("I like it in the dark.", "in", False),
        ("I like it here.", "i", False),
        ("Try the valley.", "s", True),
        ("Why don't we go west?", "w", True),
        ("Why did you go west?", "w", False),
        ("Don't leave the keys behind!", "get keys", True),
        ("No point going west, so try east.", "w", False),
        ("Don't go west but east.", "e", True),
        ("We came from the west. Try east.", "w", False),
        ("There is a hill to the west.", "w", True),
        ("Something moves to the west. Go east!", "w", False),
        ("That lantern will be of use.", "get lamp", True),
    ],
)
def test_advice_is_followed_in_the_player_s_own_words(run, aside, command, is_followed):
    log = run(script=["no", command]).log
    edit(log, lambda record: record | {"aside": aside} if record["type"] == "turn" else record)
    found = report(run)["runs"][0]
    assert (found["followed"], found["own_way"]) == (([2], []) if is_followed else ([], [2]))


@pytest.mark.parametrize(
    ("aside", "script", "followed"),
    [
        ("Try that again.", ["no", "s", "south", "n"], [3]),
        ("Let's head back.", ["no", "in", "out", "s"], [3]),
    ],
)
def test_advice_may_refer_to_the_last_move(run, aside, script, followed):
    log = run(script=script).log
    edit(log, lambda record: record | {"aside": aside} if record["type"] == "turn" else record)
    assert report(run)["runs"][0]["followed"] == followed


def test_a_loop_ends_with_its_life(run):
    log = run(script=["no", *["look"] * 12]).log
    edit(log, lambda record: record | {"life": 2} if record.get("turn", 0) > 7 else record)
    records = read_records(log)
    life = next(record for record in records if record["type"] == "life")
    last_of_first = [record.get("turn") for record in records].index(7)
    records[last_of_first]["game_over"] = True
    records.insert(last_of_first + 1, life | {"life": 2})
    write_records(log, records)
    loops = report(run)["runs"][0]["loops"]
    assert [(loop["first_turn"], loop["last_turn"]) for loop in loops] == [(2, 7), (8, 13)]


def test_counts_that_json_lacks_become_null(run):
    log = run(script=["no"]).log
    counts = {"counts": {"speed": float("nan"), "reach": [float("inf")]}}
    edit(log, lambda record: record | counts if record["type"] == "turn" else record)
    assert report(run)["runs"][0]["by_life"][0]["counts"] == {"speed": None, "reach": [None]}


def test_keys_are_not_read_as_words(run):
    log = Path(shutil.copy(LOGS / "turns-format-1-cdda.jsonl", "turns-keyed.jsonl"))
    edit(log, lambda record: record | {"aside": "i"} if record["type"] == "turn" else record)
    found = report(run, log)["runs"][0]
    assert [found[name] for name in ("unprompted", "detours", "heeded")] == [None] * 3
    assert not re.search("Recognition|Memory|friction|The friend", run("report", log).out)


def test_a_run_with_edited_prompts_is_not_blind(run, server):
    log = run("--turns", 1, "--seed", 1).log
    assert report(run)["runs"][0]["blind"]
    edit(log, changed("prompts", player="xyzzy is a magic word"))
    found = report(run, log, "--at-turn", 1, "--html", "page.html")
    assert not found["runs"][0]["blind"] and found["comparisons"][0]["arms"][0]["marks"] == [
        "not blind"
    ]
    assert run("report").out.startswith("Colossal Cave, seed 1 (not blind)")
    assert "xyzzy is a magic word" in Page(f"page.html-files/{log.stem}.html").text


def test_a_log_that_is_still_being_written_is_not_called_cut_off(run):
    result = run(script=["no", "in"])
    write_records(result.log, result.records[:-1])
    with result.log.open("ab") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert report(run)["runs"][0]["being_written"]
        for flags in ([], ["--at-turn", 9]):
            out = run("report", *flags).out
            assert "still being played" in out and not re.search("cut off|--resume", out)
    assert re.search("(?s)cut off.*--resume", run("report").out)


def with_scores(scores, **fields):
    """Only these turns tell a score. Turn 0 is the start of each life."""

    def change(record):
        if "place" not in record:
            return record
        return record | {"score": scores.get(record.get("turn", 0)), "counts": {}} | fields

    return change


def test_a_score_in_prose_starts_no_life_and_leads_the_report(run):
    log = run("--seed", 2, script=DEATH + DEEP).log
    edit(log, with_scores({2: 5, 5: 10, 7: 10, 12: 20}, score_in_prose=True))
    found = report(run)["runs"][0]
    lives = [(life["gain"], life["best_score"]) for life in found["by_life"]]
    assert (found["gain"], lives) == (None, [(None, 10), (None, 20)])
    out = run("report", "--html", "page.html").out
    assert re.search(r"How far\n best score +20", out)
    assert re.search(
        r"best score +against life 1 .*\n 1 .* 10 *\n 2 .* 20 +.10 +within 2 turns", out
    )
    assert "a score of 20 was told" in Page("page.html").text
    study = run("report", "--at-turn", 14).out
    assert re.search(r"seeds +best score.*\n script +1 +20.0", study)


def test_the_closing_measure_counts_in_the_run_and_in_its_last_life(run):
    log = run("--seed", 2, script=DEATH + IDLE[:5]).log
    edit(log, with_scores({0: 0, 5: 3}))
    edit(log, with_closing(score=12, counts={"kills": 2}, screen="You have 12."))
    found = report(run, log, "--at-turn", 10)
    first, last = found["runs"][0]["by_life"]
    assert (first["gain"], first["counts"]) == (3, {})
    assert (last["gain"], last["counts"]) == (12, {"kills": 2})
    arm = found["comparisons"][0]["arms"][0]
    assert (arm["mean"], arm["measures"]["learning"]["mean"]) == (12, 9)
    out = run("report", "--html", "page.html").out
    assert re.search(r"(?s)gain +\+12.*at the end +kills 2", out)
    assert "You have 12." in Page("page.html").text


def test_walking_across_one_place_by_keys_is_no_loop(run):
    first, life, turn, *_ = read_records(LOGS / "turns-format-1-cdda.jsonl")
    walk = [turn | {"turn": n, "screen": " " * min(n, 6) + "@"} for n in range(1, 9)]
    write_records(Path("turns-keyed.jsonl"), [first, life, *walk])
    assert report(run, "turns-keyed.jsonl")["runs"][0]["loops"] == []


def test_a_story_that_revives_the_player_elsewhere_made_no_passage_there(run):
    log = run(script=["no", "in", "out", "look", "look"]).log
    screen = "Score: 0\n\nA grue eats you!\n\n**** You have died ****\n\nEnd of Road"
    edit(log, lambda r: r | {"deaths": 1} if r.get("turn", 0) >= 3 else r)
    edit(log, lambda r: r | {"screen": screen} if r.get("command") == "out" else r)
    edit(log, lambda r: r | {"place": "End of Road"} if r.get("turn", 0) >= 3 else r)
    found = report(run)["runs"][0]
    (fate,) = found["fates"]
    assert (fate["place"], fate["words"]) == ("Well House (3)", "A grue eats you!")
    assert found["detours"]["moves"] == 1
