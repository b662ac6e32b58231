"""The Inform adapter on the real engines, with the shipped story and a probe story."""

import gzip
import hashlib
import importlib.util
import json
import os
import struct
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest
from helpers import ROOT, needs_voxam
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from inform_helpers import PROBE, compile_story, needs_emglken, needs_inform6, on_each_engine

from games import GameError, Reply, SetupError
from games.inform import Inform, _emglken, _glkote
from games.inform._story import read_story
from games.process.engine import Limits

SHIPPED = ROOT / "games/inform/stories/icehouse.z5"
WIN = ["", "take lantern", "n", "take tongs", "n", "take ice", "s", "s", "give ice to cook"]
DEATH = ["", "n", "n"]


def blorb(*chunks):
    """A Blorb whose index names its first chunk as the story."""
    index = struct.pack(">I4sII", 1, b"Exec", 0, 36)
    body = b"".join(
        struct.pack(">4sI", kind, len(data)) + data + b"\0" * (len(data) % 2)
        for kind, data in [(b"RIdx", index), *chunks]
    )
    return b"FORM" + struct.pack(">I", len(body) + 4) + b"IFRS" + body


@pytest.fixture(scope="module")
def probes(tmp_path_factory):
    """The probe story in each format. No name gives the format away."""
    folder = tmp_path_factory.mktemp("probes")
    switches = {"z3": "-v3", "z4": "-v4", "z5": "-v5", "z8": "-v8", "ulx": "-G"}
    built = {kind: compile_story(PROBE, folder / f"{kind}.dat", v) for kind, v in switches.items()}
    for kind, inner, chunk in [("zblorb", "z5", b"ZCOD"), ("gblorb", "ulx", b"GLUL")]:
        built[kind] = folder / f"{kind}.dat"
        built[kind].write_bytes(blorb((chunk, built[inner].read_bytes())))
    return built


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where scratch folders are made, deep enough that a stray `../..` would stay in view."""
    folder = tmp_path / "a" / "b"
    folder.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def started(scratch):
    games = []

    def start(story=None, interpreter=None):
        games.append(Inform(story, interpreter))
        assert interpreter or "emglken" in games[-1].about.version  # it did not fall back
        games[-1].start(1)
        return games[-1]

    yield start
    for game in games:
        game.close()


def play(game, commands):
    return [game.send(command) for command in commands]


def prose(reply):
    return reply.screen.split("\n\n", 1)[1].removesuffix("\n\n>")


@on_each_engine("z5")
def test_the_shipped_story_is_won(started, kind, interpreter):
    game = started(None, interpreter)
    assert (game.measure().score, game.measure().start_score) == (None, None)  # a title page
    trace = [(game.send(command), game.measure()) for command in WIN]
    assert [reply.game_over for reply, _ in trace] == [False] * 8 + [True]
    assert [measures.score for _, measures in trace] == [0, 2, 2, 2, 2, 5, 5, 5, 10]
    assert {measures.start_score for _, measures in trace} == {0}
    assert [measures.place for _, measures in trace[1:5]] == [
        "Kitchen",
        "Yard",
        "Yard",
        "Ice House",
    ]
    assert "*** You have won ***" in trace[-1][0].screen


@on_each_engine("z5")
@pytest.mark.slow
def test_a_death_ends_the_life_and_the_story_starts_afresh(started, kind, interpreter):
    game = started(None, interpreter)
    opening = game.start(1)
    assert opening.endswith("[Press any key.]")
    last = play(game, DEATH)[-1]
    assert last.game_over
    assert "*** You have died ***" in last.screen
    with pytest.raises(GameError, match="not running"):
        game.send("undo")
    assert game.start(2) == opening


@on_each_engine("z5")
@pytest.mark.slow
@needs_inform6
def test_the_build_is_that_of_the_source(started, tmp_path, kind, interpreter):
    def screens(story):
        replies = play(started(story, interpreter), ["", "x cook", "ask cook about ice", *WIN[1:]])
        lines = "\n".join(reply.screen for reply in replies).splitlines()
        return [line for line in lines if "Serial number" not in line]  # it names the compiler

    rebuilt = compile_story(SHIPPED.with_suffix(".inf"), tmp_path / "rebuilt.z5", "-v5")
    assert screens(rebuilt) == screens(None)


@needs_voxam
@needs_inform6
def test_about_names_the_story_and_the_engine(probes):
    about = Inform(None, "voxam").about
    assert (about.title, about.seeded) == ("The Ice House", True)
    assert about.version.startswith("voxam 2.")
    assert about.sha256 == hashlib.sha256(SHIPPED.read_bytes()).hexdigest()
    assert Inform(probes["z3"]).about.title == "z3.dat"


@on_each_engine("z3", "z4", "z5", "z8", "zblorb", "ulx", "gblorb")
@pytest.mark.slow
@needs_inform6
def test_each_format_is_told_by_content_and_plays(started, probes, kind, interpreter):
    assert read_story(probes[kind]).suffix == f".{kind}"
    game = started(probes[kind], interpreter)
    reply = game.send("earn")
    assert " ".join(reply.screen.splitlines()[0].split()) == "Cell Score: 8 Moves: 1"
    assert prose(reply) == "Earned."  # and no echo
    assert (game.measure().score, game.measure().place) == (8, "Cell")
    goodbye = game.send("quit")
    assert (prose(goodbye), goodbye.game_over) == ("Goodbye.", True)


@on_each_engine("z5", "ulx")
@pytest.mark.slow
@needs_inform6
def test_a_menu_is_worked_by_keys(started, probes, kind, interpreter):
    game = started(probes[kind], interpreter)
    assert game.send("menu").screen == "Pick one\n* Apples\nPears"
    assert game.measure().score is None
    assert game.send("<down>").screen == "Pick one\nApples\n* Pears"
    assert game.send("z") == Reply("Pick one\nApples\n* Pears")  # a key that changes nothing
    keys = play(game, ["xyz", " ", "SPACE", "<", "/"])
    assert [prose(reply) for reply in keys] == [f"Key {code}." for code in (120, 32, 32, 60, 47)]
    reply = game.send("")
    assert prose(reply) == "Picked 1."
    assert "Apples" not in reply.screen
    assert game.measure().score == 7


@on_each_engine("ulx")
@pytest.mark.slow
@needs_inform6
def test_timers_run_at_once_and_text_windows_stay_apart(started, probes, kind, interpreter):
    game = started(probes[kind], interpreter)
    assert prose(game.send("timer")) == "Tick 1.\nTick 2.\nTick 3."
    reply = game.send("window")
    assert prose(reply) == "Before, and after.\n\n>\n\nNeed to restart, restore or quit?"
    assert not reply.game_over


@on_each_engine("z3", "z5", "ulx")
@pytest.mark.slow
@needs_inform6
def test_one_command_is_one_line(started, probes, kind, interpreter):
    game = started(probes[kind], interpreter)
    assert prose(game.send("a\r\nquit\n")) == "Heard [a quit]"
    assert prose(game.send("x" * 5000 + " quit")) == f"Heard [{'x' * 40}]"
    last = game.send("")
    assert prose(last) == "Nothing."
    assert "Moves: 3" in last.screen


@on_each_engine("z5")
@pytest.mark.slow
@needs_inform6
def test_what_zcode_cannot_hold_becomes_a_question_mark(started, probes, kind, interpreter):
    heard = "Heard [à o??]" if interpreter else "Heard [à ???]"  # voxam first takes an accent off
    assert prose(started(probes[kind], interpreter).send("à ő😀\ud800")) == heard


@on_each_engine("z5")
@pytest.mark.slow
def test_any_text_gets_an_answer(started, kind, interpreter):
    game = started(None, interpreter)
    game.send("")

    @settings(max_examples=30, derandomize=True, deadline=None, database=None)
    @given(st.text(st.characters(), max_size=200))
    def check(text):
        reply = game.send(f"zzz {text}")
        assert reply.screen.encode().endswith(b"\n\n>")
        assert (reply.game_over, game.measure().understood) == (False, False)

    check()


@on_each_engine("z5")
@pytest.mark.slow
@needs_inform6
def test_an_engines_own_commands_are_not_typed(started, probes, kind, interpreter):
    game = started(probes[kind], interpreter)
    game.send("earn")
    for command in ["/undo", "  /debug", "\n/notes"]:
        assert game.send(command) == Reply("", notice="not_typed")
    assert (game.measure().score, game.measure().understood) == (8, None)
    assert "Moves: 2" in game.send("a/b").screen


@on_each_engine("z5", "ulx")
@pytest.mark.slow
@needs_inform6
def test_a_seed_repeats(started, probes, kind, interpreter):
    game = started(probes[kind], interpreter)

    def dice(seed):
        game.start(seed)
        return game.send("numbers").screen

    first = [dice(seed) for seed in (0, 1, 2**31 - 2)]
    assert len(set(first)) == 3
    assert dice(0) == first[0]


@on_each_engine("z3", "z5", "ulx")
@pytest.mark.slow
@needs_inform6
def test_saves_outlast_a_life_but_not_close(started, probes, scratch, kind, interpreter):
    game = started(probes[kind], interpreter)
    assert prose(play(game, ["earn", "save"])[-1]) == "File name:"
    assert prose(game.send("mine")) == "Done."
    game.start(2)
    play(game, ["restore", "Mine"])
    assert game.measure().score == 8
    game.close()
    assert list(scratch.iterdir()) == []
    game.start(3)
    assert prose(play(game, ["restore", "mine"])[-1]) == "Failed."


@on_each_engine("z5", "ulx")
@pytest.mark.slow
@needs_inform6
def test_no_file_name_leaves_the_scratch_folder(
    started, probes, scratch, tmp_path, kind, interpreter
):
    game = started(probes[kind], interpreter)
    names = ["../../out", str(tmp_path / "out"), "..", "", "~", "a\0b", "x" * 999, f"story.{kind}"]
    for name in names:
        assert prose(play(game, ["save", name])[-1]) == "Done."
    (folder,) = {story.parent for story in scratch.glob(f"*/story.{kind}")}
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {folder}
    assert (folder / f"story.{kind}").read_bytes() == probes[kind].read_bytes()


@on_each_engine("z5")
@pytest.mark.slow
def test_script_writes_in_the_scratch_folder(started, scratch, kind, interpreter):
    game = started(None, interpreter)
    start = ["", "script"] if interpreter else ["", "script", "../mine"]  # Bocfel asks for a name
    assert "Start of a transcript" in play(game, start)[-1].screen
    assert play(game, ["take lantern", "unscript", "quit", "y"])[-1].game_over
    (transcript,) = scratch.glob("*/story.scr" if interpreter else "*/mine.txt")
    assert "Taken." in transcript.read_text()


@on_each_engine("z5")
@pytest.mark.slow
@needs_inform6
def test_cheats_are_flagged_in_a_debug_build_alone(started, tmp_path, kind, interpreter):
    debug = compile_story(SHIPPED.with_suffix(".inf"), tmp_path / "debug.z5", "-v5", "-D")
    commands = ["", "purloin ice", "x tree", "look. TREE", "look"]
    for story, flagged in [(debug, [1, 3]), (None, [])]:
        game = started(story, interpreter)
        flags = [game.send(command) and game.measure().flags for command in commands]
        assert flags == [("debug_verb",) if n in flagged else () for n in range(len(commands))]


@pytest.mark.parametrize("switches", [["-v3"], ["-v8"], ["-G"], ["-G", "$DICT_CHAR_SIZE=4"]])
@needs_inform6
def test_a_debug_build_is_known_by_its_dictionary(tmp_path, switches):
    assert read_story(compile_story(PROBE, tmp_path / "a.dat", *switches, "$#CHEATS")).debug_build
    assert not read_story(compile_story(PROBE, tmp_path / "b.dat", *switches)).debug_build


@on_each_engine("z5")
@pytest.mark.slow
def test_understood_is_what_the_screen_shows(started, kind, interpreter):
    game = started(None, interpreter)
    commands = ["", "frobnicate", "take moon", "take lantern", "version"]
    verdicts = [game.send(command) and game.measure().understood for command in commands]
    assert verdicts == [None, False, None, True, None]


@on_each_engine("z5")
@pytest.mark.slow
def test_failed_is_told_by_the_librarys_stock_answers(started, kind, interpreter):
    game = started(None, interpreter)
    expected = [
        ("", None),
        ("frobnicate", True),
        ("take moon", True),
        ("up", True),
        ("take lantern", False),
        ("take lantern", True),
        ("/undo", None),
        ("examine lantern", None),
        ("north", False),
    ]
    assert [(line, game.send(line) and game.measure().failed) for line, _ in expected] == expected


@on_each_engine("z5", "ulx")
@pytest.mark.slow
@needs_inform6
def test_a_crash_is_an_error_and_no_game_over(started, probes, kind, interpreter):
    with pytest.raises(GameError, match=rf"{kind}.dat: .*zero.*--interpreter"):
        started(probes[kind], interpreter).send("crash")


@on_each_engine("z5")
@pytest.mark.slow
@needs_inform6
def test_an_endless_loop_meets_the_time_limit(started, probes, monkeypatch, kind, interpreter):
    monkeypatch.setattr(_glkote, "_TURN_LIMITS", Limits(0.3, output_mb=4))
    with pytest.raises(GameError, match=r"no input within 0\.3 seconds"):
        started(probes[kind], interpreter).send("loop")


@pytest.mark.slow
@needs_voxam
@needs_inform6
def test_a_story_that_the_engine_refuses_points_to_another(started, probes, tmp_path):
    data = bytearray(probes["ulx"].read_bytes())
    data[4:8] = b"\0\x09\0\0"  # a version of Glulx that does not exist
    (tmp_path / "future.ulx").write_bytes(data)
    with pytest.raises(GameError, match=r"future\.ulx: .*version.*--interpreter"):
        started(tmp_path / "future.ulx", "voxam")


@needs_inform6
def test_bad_files_are_refused_by_name_and_cause(probes, tmp_path):
    whole = {kind: path.read_bytes() for kind, path in probes.items()}
    contents = [
        (b"", "is empty"),
        (b"<!DOCTYPE html>" * 20, "is not a Z-code or Glulx story"),
        (b"\5" + bytes(999), "is not a Z-code or Glulx story"),
        (b"PK\3\4" + bytes(99), "is an archive"),
        (blorb((b"PNG ", b"odd")), "holds no Z-code or Glulx story"),
        (blorb((b"ZCOD", whole["z5"][:900])), "is truncated"),
        *[(data[:size], "is truncated") for data in whole.values() for size in (20, -600)],
    ]
    path = tmp_path / "bad.z5"
    for data, cause in contents:
        path.write_bytes(data)
        with pytest.raises(SetupError, match=rf"bad\.z5 .*{cause}"):
            Inform(path)


def test_what_is_no_ordinary_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(2**28 + 1)
    causes = {
        "gone": "No such file",
        "": "is a folder",
        "pipe": "not an ordinary",
        "huge": "256 MB",
    }
    for name, cause in causes.items():
        with pytest.raises(SetupError, match=cause):
            Inform(tmp_path / name)


@settings(derandomize=True, database=None, suppress_health_check=list(HealthCheck), deadline=None)
@given(data=st.data())
@needs_inform6
def test_a_damaged_header_is_read_or_refused_by_name(probes, tmp_path, data):
    story = bytearray(probes[data.draw(st.sampled_from(sorted(probes)))].read_bytes())
    for at, value in data.draw(st.dictionaries(st.integers(0, 80), st.integers(0, 255))).items():
        story[at] = value
    path = tmp_path / "damaged"
    path.write_bytes(story[: data.draw(st.none() | st.integers(0, len(story)))])
    try:
        assert read_story(path).data == path.read_bytes()
    except SetupError as error:
        assert str(error).startswith(f"{path} is ")


def test_a_missing_engine_is_refused_unless_another_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"Python 3\.12 or newer.*`inform` extra"):
        Inform(None, "voxam")
    assert Inform(interpreter="/bin/sh {story}").about.version == "sh"


@needs_voxam
def test_the_adapter_does_not_import_the_engine():
    check = "import sys, games.inform; games.inform.Inform(); print('voxam' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT) == b"False\n"


@pytest.mark.slow
@needs_voxam
def test_the_command_line_plays_on_through_a_death(run):
    result = run("--game", "inform", "--seed", 0, script=DEATH + WIN)
    assert (result.status, result.end["reason"]) == (0, "script_end")
    endings = [(turn["life"], turn["score"]) for turn in result.turns if turn["game_over"]]
    assert endings == [(1, 0), (2, 10)]
    assert (result.end["start_score"], result.end["gain"]) == (0, 10)


@pytest.mark.slow
@needs_voxam
def test_the_example_run_still_gets_its_screens_and_scores():
    with gzip.open(ROOT / "docs/examples/turns-icehouse-friend.jsonl.gz") as log:
        records = [record for record in map(json.loads, log) if "screen" in record]
    played = []
    with closing(Inform(None, "voxam")) as game:
        for record in records:
            if record["type"] == "life":
                screen = game.start(record["seed"])
            else:
                screen = game.send(record["command"]).screen
            played.append((screen, game.measure().score))
    assert played == [(record["screen"], record["score"]) for record in records]
    assert len(played) > 20


@pytest.mark.slow
@needs_emglken
@needs_inform6
def test_the_command_line_ends_a_crash_as_a_game_error(run, probes):
    result = run("--game-path", probes["ulx"], script=["earn", "crash", "earn"])
    assert (result.status, result.end["reason"]) == (1, "game_error")
    assert [turn["game_over"] for turn in result.turns] == [False]
    assert "--interpreter voxam" in result.end["detail"]


@on_each_engine("z5")
@pytest.mark.slow
def test_the_manual_shows_a_real_screen_and_the_real_install_command(started, kind, interpreter):
    manual = (ROOT / "docs" / "inform.md").read_text()
    screen = play(started(None, interpreter), ["", "take lantern"])[-1].screen
    assert f"```text\n{screen}\n```" in manual
    assert f"\n{_emglken.INSTALL_COMMAND}\n" in manual


@needs_voxam
def test_a_story_may_be_given_as_a_string():
    assert Inform(str(SHIPPED)).about.title == "icehouse.z5"
