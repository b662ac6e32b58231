"""The adapter: over our own game, and over other packages with the same interface."""

import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import ROOT, eventually, is_gone
from hypothesis import given, settings
from hypothesis import strategies as st

from games import GameError, Reply, SetupError
from games.process.engine import Limits
from games.survival import Survival
from games.terminal_survival.game import GameSession

DATA = Path(__file__).parent


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home and working folder, and a temporary folder that can be watched."""
    for name in ("home", "temp"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    return tmp_path / "home"


@pytest.fixture
def folder(tmp_path):
    package = tmp_path / "other copy" / "terminal_survival"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    shutil.copy(DATA / "other_game.py", package / "game.py")
    return package.parent


@pytest.fixture
def other(folder):
    game = Survival(folder)
    game.start(0)
    yield game
    game.close()


def started(seed=0):
    game = Survival()
    game.start(seed)
    return game


def recorded_win():
    """The seed, the opening screen, and each command with its screen.

    The game's author, a model, played it from the screens alone. It knew the rules, not the map.
    """
    header, text = (DATA / "win.txt").read_text(encoding="utf-8").split("\n", 1)
    opening, *turns = text.removesuffix("\n").split("\n\n> ")
    return int(header.removeprefix("seed ")), opening, [turn.split("\n", 1) for turn in turns]


def test_the_log_is_told_that_the_game_is_ours():
    about = Survival().about
    assert about.seeded
    assert "own implementation" in about.note
    assert "do not compare" in about.note


def test_the_player_gets_the_messages_and_nothing_else():
    game = Survival()
    session = GameSession.placeholder(7)
    assert game.start(7) == "\n".join(session.export_state()["messages"])
    for command in ("take all", "go north", "", "status"):
        assert game.send(command) == Reply("\n".join(session.process_command(command).messages))


def test_the_manual_shows_what_is_really_printed(run, watched):
    page = (ROOT / "docs" / "survival.md").read_text()
    shown = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]
    assert "--game survival --seed 1 --human" in page
    assert shown in run("--game", "survival", "--seed", 1, script=["look"]).out


def test_the_manuals_python_runs():
    page = (ROOT / "docs" / "survival.md").read_text()
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "games")}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert output == "['You take: [melee] knife, dollars (13).']\n"


def test_measures():
    game = started()
    first = game.measure()
    assert (first.score, first.place, first.deaths) == (0, "bus (0, 0)", 0)
    assert (first.understood, first.failed) == (None, None)
    vitals = {"health": 100, "hunger": 70, "thirst": 70}
    assert first.counts == vitals | {"kills": 0, "victory": 0, "distance": 0}
    game.send("go north")
    game.send("go south")
    assert (game.measure().counts["distance"], game.measure().counts["hunger"]) == (1, 68)


@pytest.mark.parametrize(
    ("command", "understood", "failed"),
    [
        ("xyzzy", False, True),
        ("", False, True),
        ("go sideways", False, True),
        ("take medkit", True, True),
        ("attack", True, True),
        ("y", True, True),
        ("no", True, True),
        ("drive", True, True),
        ("exit bus", True, True),
        ("take knife", True, False),
        ("read note", True, False),
        ("north", True, False),
        ("admin", None, None),
    ],
)
@pytest.mark.parametrize("before", ["look", "xyzzy"])
def test_what_became_of_the_last_command(before, command, understood, failed):
    game = started()
    game.send(before)
    game.send(command)
    assert (game.measure().understood, game.measure().failed) == (understood, failed)


def test_walking_away_scores_nothing_but_is_counted():
    game = started()
    for _ in range(25):
        game.send("north")
    assert (game.measure().score, game.measure().counts["distance"]) == (0, 25)


def test_the_score_climbs_with_each_step_of_the_recorded_win():
    seed, _, turns = recorded_win()
    game = started(seed)
    scores = []
    for command, _ in turns:
        game.send(command)
        scores.append(game.measure().score)
    steps = [score for score, _ in itertools.groupby(scores)]
    assert steps == [0, 10, 15, 30, 35, 50, 55, 70, 80, 100]
    game.start(seed)
    assert game.measure().score == 0


def test_a_death_ends_the_life_and_the_next_is_fresh():
    game = started()
    opening = game.measure()
    last = next(reply for _ in range(200) if (reply := game.send("wait")).game_over)
    assert "YOU DIED" in last.screen
    assert game.measure().deaths == 1
    game.start(0)
    assert game.measure() == opening


def test_an_exit_is_a_game_over_but_no_death():
    game = started()
    assert not game.send("exit the bus").game_over
    assert game.send("quit").game_over
    assert (game.measure().deaths, game.measure().won) == (0, False)


def test_the_recorded_win():
    """If a screen has changed on purpose, old logs no longer replay: raise the game's version."""
    seed, opening, turns = recorded_win()
    game = Survival()
    assert game.start(seed) == opening
    for number, (command, screen) in enumerate(turns, 1):
        assert game.send(command) == Reply(screen, game_over=number == len(turns))
        assert game.measure().won is (number == len(turns))
    assert game.measure().counts["victory"] == 1
    assert (game.measure().score, game.measure().deaths) == (100, 0)


def test_the_recorded_win_went_only_where_an_earlier_screen_had_pointed():
    _, shown, turns = recorded_win()
    reached = set()
    for _, screen in turns:
        for line in screen.splitlines():
            kind, _, rest = line.partition(", ")
            if kind in {"Terminal", "Camp", "Mast", "Chapel"} - reached:
                assert rest.partition(".")[0] in shown
                reached.add(kind)
        shown += screen
    assert len(reached) == 4


REPLAY = """
import json, sys
from games.survival import Survival
from games.terminal_survival.agent import HybridAgent
from games.terminal_survival.game import GameSession
for seed in (0, 1, 2, 3, 2**31 - 1):
    session = GameSession.placeholder(seed)
    game = Survival()
    HybridAgent(session).run(200)
    print(game.start(seed))
    for command in json.loads(sys.argv[1]) + session.save.commands:
        print(game.send(command), game.measure())
"""


@pytest.mark.slow
def test_the_same_bytes_in_any_process():
    commands = json.dumps(["use", "give", "look water bandage", "sell", "help", "i", "status"])
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", REPLAY, commands],
            env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONHASHSEED": hash_seed},
        )
        for hash_seed in ("0", "1", "2")
    }
    assert len(outputs) == 1
    assert b"You have killed" in outputs.pop()


@pytest.mark.parametrize(
    "spelling",
    [
        "admin",
        "  ADMIN",
        "\tAdMiN",
        "/admin",
        "the admin",
        "look; admin",
        "look\nadmin",
        'ad""min',
        "ad\\min",
        "ad\u200bmin",
        "\uff41\uff44\uff4d\uff49\uff4e",
        "adm\u0131n",
        "ADM\u0130N",
        "\u00e1dmin",
        "_admin_",
    ],
)
def test_no_spelling_of_admin_is_typed(spelling):
    game = started()
    before = game.send("look")
    assert game.send(f"{spelling} spawn item medkit") == Reply("", notice="not_typed")
    assert game.measure().understood is None
    assert game.send("look") == before


@pytest.mark.parametrize("command", ["read mind", "play badminton", "load minigun"])
def test_innocent_words_are_typed(command):
    assert started().send(command).notice is None


@pytest.mark.slow
@settings(max_examples=100)
@given(st.text(max_size=4), st.lists(st.text(max_size=1), min_size=5, max_size=5), st.booleans())
def test_admin_never_gets_through(prefix, gaps, upper):
    word = "".join(letter + gap for letter, gap in zip("admin", gaps, strict=True))
    reply = started().send(f"{prefix}{word.upper() if upper else word} spawn item medkit")
    assert "Spawned" not in reply.screen


@pytest.mark.parametrize(
    "command", ["", "x" * 5000, "go\nnorth", "\U0001f9ed", "take \ud800", "\0"]
)
def test_any_command_gets_a_printable_answer(command):
    assert started().send(command).screen.encode()


def test_our_game_writes_nothing_and_ignores_the_users_save(home, tmp_path):
    GameSession.load().process_command("go north")
    before = {path: path.read_bytes() for path in home.iterdir()}
    game = started()
    assert game.measure().place == "bus (0, 0)"
    for command in ("save", "load", "go east", "quit"):
        game.send(command)
    assert before
    assert {path: path.read_bytes() for path in home.iterdir()} == before
    assert not list((tmp_path / "temp").iterdir())


def test_an_exception_in_our_game_is_a_game_error(run, monkeypatch):
    monkeypatch.setattr(GameSession, "step", lambda self, text: sys.exit(3))
    end = run("--game", "survival", script=["look"]).end
    assert (end["reason"], "SystemExit" in end["detail"]) == ("game_error", True)


def test_close_is_safe_at_any_time(folder, tmp_path):
    for game in (Survival(), Survival(folder)):
        game.close()
        assert game.start(1)
        game.close()
        game.close()
        with pytest.raises(GameError, match="not running"):
            game.send("look")
        assert not list((tmp_path / "temp").iterdir())


def test_another_copy_is_driven_by_the_published_names(other):
    assert not other.about.seeded
    assert other.about.note is None
    assert other.start(5) == "Welcome.\nBegun: 1"
    assert other.send("go north") == Reply("1: go north")
    measures = other.measure()
    assert (measures.score, measures.place, measures.understood) == (1, "road (0, 1)", None)
    assert (measures.counts["distance"], measures.failed) == (1, None)
    assert other.send("Admin spawn npc trader").notice == "not_typed"
    assert other.send("\ud800 caf\u00e9").screen == "2: ? caf\u00e9"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "deaths", "victory"), [("die", 1, 0), ("win", 0, 1), ("leave", 0, 0)]
)
def test_each_ending_of_another_copy(other, command, deaths, victory):
    assert other.send(command).game_over
    assert (other.measure().deaths, other.measure().counts["victory"]) == (deaths, victory)
    assert other.measure().won is bool(victory)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("raise", "KeyError"),
        ("sys.exit", "SystemExit"),
        ("vanish", "ended unexpectedly"),
        ("prompt", "EOFError"),
        ("flood", "over 1 MB"),
    ],
)
def test_a_fault_in_another_copy_is_a_game_error(other, command, cause):
    with pytest.raises(GameError, match=cause):
        other.send(command)
    assert other.start(0).startswith("Welcome.")


def test_a_folder_may_be_given_as_a_string(folder):
    assert not Survival(str(folder)).about.seeded


@pytest.mark.slow
def test_long_commands_and_long_complaints_clog_no_pipe(other):
    assert other.send("x" * 300_000).screen == "1: " + "x" * 300_000
    assert other.send("grumble").screen == "500000"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["hang", "stammer"])
def test_a_hang_in_another_copy_is_a_game_error(other, monkeypatch, command):
    monkeypatch.setattr("games.survival._guest._LIMITS", Limits(0.2, output_mb=1))
    with pytest.raises(GameError, match=r"no input within 0\.2 seconds"):
        other.send(command)


@pytest.mark.slow
def test_so_is_a_copy_that_has_stopped_reading(other, monkeypatch):
    os.kill(int(other.send("where").screen.split()[0]), signal.SIGSTOP)
    monkeypatch.setattr("games.survival._guest._LIMITS", Limits(0.2, output_mb=1))
    with pytest.raises(GameError, match=r"no input within 0\.2 seconds"):
        other.send("x" * 300_000)


@pytest.mark.slow
def test_time_spent_suspended_is_not_a_hang(other, monkeypatch):
    clock = itertools.chain([0, 0], itertools.repeat(3600))
    monkeypatch.setattr("games.process.time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert other.send("dawdle").screen == "At last."


HANGS = """
import pathlib, sys
from games.survival import Survival
game = Survival(pathlib.Path(sys.argv[1]))
game.start(0)
print(game.send("where").screen, flush=True)
game.send("hang")
"""


@pytest.mark.slow
def test_a_hung_copy_does_not_outlive_kill_9(folder):
    argv = [sys.executable, "-c", HANGS, folder]
    with subprocess.Popen(argv, cwd=ROOT, stdout=subprocess.PIPE, text=True) as harness:
        pid, scratch = harness.stdout.readline().strip().split(" ", 1)
        hanging = eventually(Path(scratch, "hanging").exists)
        harness.kill()
    assert hanging
    assert eventually(lambda: is_gone(int(pid)) and not Path(scratch).exists())


@pytest.mark.slow
def test_another_copy_never_meets_the_users_save(folder, home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    for place in (home, folder, folder / "terminal_survival"):
        (place / "save.json").write_text("the user's")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    game = Survival(folder)
    for _ in range(2):
        game.start(0)
        assert game.send("saves").screen == "[]"
        assert "autosave" in game.send("saves").screen
    game.close()
    assert files() == before


@pytest.mark.slow
def test_our_game_can_be_given_as_a_folder():
    game = Survival(ROOT / "games")
    assert game.start(0).startswith("TERMINAL SURVIVAL")
    assert "knife" in game.send("take all").screen
    game.close()


PLAYS_ANOTHER_COPY = """
import pathlib, sys
from games.survival import Survival
game = Survival(pathlib.Path(sys.argv[1]))
game.start(0)
print(game.send("go north").screen)
game.close()
"""


@pytest.mark.slow
def test_another_copy_runs_on_a_python_that_cannot_find_this_project(folder, tmp_path):
    """That happens on macOS, where Python may skip the .pth file of an editable install."""
    venv.create(tmp_path / "bare", symlinks=True)
    python = tmp_path / "bare" / "bin" / "python"
    elsewhere = subprocess.run([python, "-I", "-c", "import games"], capture_output=True, text=True)
    assert "No module named 'games'" in elsewhere.stderr

    # The adapter is found in the working folder, which the guest does not share.
    argv = [python, "-c", PLAYS_ANOTHER_COPY, folder]
    assert subprocess.check_output(argv, cwd=ROOT, text=True) == "1: go north\n"


@pytest.mark.parametrize("wrong", ["missing", ".", "other copy/terminal_survival", "x" * 5000])
def test_a_wrong_folder_is_named(folder, tmp_path, wrong):
    with pytest.raises(SetupError, match=r"no terminal_survival package in .* Give --game-path"):
        Survival(tmp_path / wrong)


@pytest.mark.parametrize(
    ("source", "cause"), [("", "GameSession"), ("def", "SyntaxError"), ("import nope", "nope")]
)
def test_a_broken_copy_is_refused_up_front(folder, tmp_path, source, cause):
    (folder / "terminal_survival" / "game.py").write_text(source)
    with pytest.raises(SetupError, match=cause):
        Survival(folder)
    assert not list((tmp_path / "temp").iterdir())
