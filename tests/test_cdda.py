"""The adapter, against the real game, and against a small fake for what the real one won't do."""

import os
import random
import signal
import string
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import psutil
import pytest
from helpers import ROOT, eventually, is_gone, needs
from hypothesis import given, settings
from hypothesis import strategies as st

from agents import prompt_tokens
from games import GameError, Measures, Reply, SetupError, cdda
from games.cdda import Cdda
from games.terminal import _NAMED_KEYS
from lab.standin.fake import playing

pytestmark = [pytest.mark.slow, needs("cataclysm")]
SEED = 1  # a character with a watch, beside another survivor
TOUR = {
    "five turns": ".....",
    "nothing": "",
    "control byte": "i\x13",
    "too many keys": "i" * 501,
    "menu": "<esc>",
    "next item": "<down>",
    "overmap": "<esc>m",
    **{f"overmap {n}": "" for n in range(12)},
    "long wait": "<esc>|w2",
    "bind debug key": "?Debug M+a`<esc>Y",
    "debug key": "`",
    "debug entry": "<esc>`",
    "option": "<esc>1<tab><down><right><esc>Y",
    "quicksave": "<esc>8",
    "forgery": "?[MOTD]  [New Game] In memory of: Survived:",
    "death": "<esc>QYY<esc><esc><esc><esc>",
}
FAKE = """
import os, sys, time, tty
tty.setraw(0)
def show(text): os.write(1, ("\\x1b[2J\\x1b[H" + text).encode())
show("[New Game] [Play Now!  (Fixed Scenario)] Place: Toggle Blinking")
typed = ""
while True:
    typed += (key := os.read(0, 9).decode())
    if key == "w":
        show("working")
        while not os.path.exists(sys.argv[0] + ".release"): pass
    if key == "x": sys.exit(0)
    if key == "d": show("Debug Functions - Using these will cheat not only the game")
    if key == "a": show(" ".join(sys.argv[1:]))
    if key == "t": show(typed.rpartition("\\x1b")[2])
"""


def games_under(parent):
    return [child for child in parent.children(recursive=True) if child.name() == "cataclysm"]


def executable(path, code):
    path.write_text(f'#!/bin/sh\nexec \'{sys.executable}\' -S "$0.py" "$@"\n')
    path.with_suffix(".py").write_text(code)
    path.chmod(0o755)
    return path


@pytest.fixture
def fake(tmp_path):
    with closing(Cdda(executable(tmp_path / "game", FAKE))) as game:
        game.start(0)
        yield game


class Tour:
    """One life of the real game, played once for all the tests that look at it."""

    def __init__(self, game):
        self.about = game.about
        self.opening, self.opening_measures = game.start(SEED), game.measure()
        [self.process] = games_under(psutil.Process())
        self.environment, self.folder = self.process.environ(), Path(self.process.cwd())
        self.replies, self.measures = {}, {}
        for name, command in TOUR.items():
            self.replies[name], self.measures[name] = game.send(command), game.measure()
            time.sleep(0.1)  # so that the run through the command line goes at another pace
        self.screens = {name: reply.screen for name, reply in self.replies.items()}


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch, closing(Cdda()) as game:
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(home))
        patch.setenv("ANTHROPIC_API_KEY", "sk-test")
        played = Tour(game)
    played.home = home
    return played


def test_a_life_opens_in_the_shelter(tour):
    assert (tour.about.version, tour.about.frames) == ("0.F-3", True)
    assert "You have survived the initial wave" in tour.opening
    assert tour.opening_measures == Measures(score=0, place="evac shelter B-05", deaths=0)
    assert all(len(row) <= 100 for row in tour.opening.splitlines())


def test_nothing_of_the_users_is_given_touched_or_left(tour):
    assert "sk-test" not in tour.environment.values()
    assert Path(tour.environment["HOME"]).resolve() == tour.folder.resolve()
    assert list(tour.home.iterdir()) == []
    assert not tour.folder.exists()
    assert not tour.process.is_running()


def test_no_key_is_dropped_and_a_long_action_is_waited_out(tour):
    assert "Time : 8:00:05 AM" in tour.screens["five turns"]
    assert "You finish waiting." in tour.screens["long wait"]
    assert tour.measures["long wait"].score == 30


def test_a_refused_command_types_nothing(tour):
    before = tour.screens["five turns"]
    assert tour.replies["nothing"] == Reply(before)
    assert tour.replies["control byte"] == Reply(before, notice="not_typed")
    assert tour.replies["too many keys"] == Reply(before, notice="not_typed")


def test_the_last_line_gives_the_selection(tour):
    assert tour.screens["menu"].endswith("\n[highlighted: 0 View Help]")
    assert tour.screens["next item"].endswith("\n[highlighted: ? Display keybindings menu]")
    assert "[highlighted" not in tour.opening


def test_the_overmap_does_not_blink(tour):
    [screen] = {screen for name, screen in tour.screens.items() if name.startswith("overmap")}
    assert "@" in screen
    assert tour.measures["overmap"].score is None


def test_the_debug_menu_cannot_be_reached_and_changed_settings_are_flagged(tour):
    assert (
        tour.screens["debug key"] == tour.screens["debug entry"] == tour.screens["bind debug key"]
    )
    flags = {name: measures.flags for name, measures in tour.measures.items() if measures.flags}
    assert flags == {"bind debug key": ("key bindings changed",), "option": ("options changed",)}


def test_a_death_ends_the_command_at_the_tombstone(tour):
    assert [name for name, reply in tour.replies.items() if reply.game_over] == ["death"]
    assert "In memory of:" in tour.screens["death"]
    assert tour.measures["death"] == Measures(score=30, deaths=1, counts={"kills": 0})


def test_200_turns_with_the_friend_through_a_death_and_a_restart(tour, run, server):
    looks = ["i", "<esc>", "m", "<esc>", "@", "<esc>", "<esc>", "<esc>"] * 25
    server.player = playing([*TOUR.values(), *looks[:168], *[""] * (31 - len(TOUR)), "SYn"])
    result = run("--game", "cdda", "--seed", SEED, "--turns", 200)

    assert (result.status, result.end["reason"], len(result.turns)) == (0, "turns", 200)
    first, second = result.of("life")
    assert first["screen"] == tour.opening != second["screen"]
    for name, turn in zip(TOUR, result.of("turn", life=1), strict=True):
        expected = asdict(tour.replies[name]) | asdict(tour.measures[name])
        expected["flags"] = list(expected["flags"])
        assert {field: turn[field] for field in expected} == expected, name

    saved = result.turns[-1]
    assert saved["screen"].endswith("[highlighted: Load]")  # the n was not typed
    assert (saved["game_over"], saved["score"], saved["deaths"]) == (True, 0, 0)
    assert saved["counts"] == {"kills": 0}

    calls = result.of("call", role="friend")
    assert all(turn["aside"] for turn in result.turns)
    assert any(call["forgot"] for call in calls)
    window = server.models["claude-haiku-4-5"].window
    assert max(prompt_tokens(call["reply"]["usage"]) for call in calls) < window
    assert server.rejections == []
    assert games_under(psutil.Process()) == []


def test_1000_random_keys_and_then_a_crash():
    keys = [*string.printable[:95], *_NAMED_KEYS, *["<esc>"] * 20]
    with closing(Cdda()) as game:
        screens = {game.start(3)}
        for key in random.Random(3).choices(keys, k=1000):
            reply = game.send(key)
            assert reply.notice is None
            screens.add(game.start(3) if reply.game_over else reply.screen)
        assert len(screens) > 100

        [process] = games_under(psutil.Process())
        process.kill()
        assert eventually(lambda: is_gone(process.pid))
        with pytest.raises(GameError, match="exited with status -9"):
            game.send(".")


@pytest.mark.parametrize("prefix", [[], ["nohup"]])
def test_killing_the_harness_leaves_no_game(tmp_path, prefix):
    (tmp_path / "script").write_text(".\n")
    flags = ["--game", "cdda", "--script", tmp_path / "script", "--log-dir", tmp_path]
    command = [*prefix, sys.executable, "-m", "lab", *flags]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, **quiet) as harness:
        deadline = time.monotonic() + 60
        while not any(tmp_path.glob("*/save/*/worldoptions.json")) and time.monotonic() < deadline:
            time.sleep(0.05)  # until it is loading, and deaf to its terminal
        games = games_under(psutil.Process(harness.pid))
        harness.send_signal(signal.SIGKILL)
    assert len(games) == 1 and eventually(lambda: is_gone(games[0].pid))


def test_even_a_clean_exit_is_no_game_over(fake):
    with pytest.raises(GameError, match="exited with status 0"):
        fake.send("x")


def test_a_debug_menu_is_flagged_on_its_turn_even_if_it_was_closed(fake):
    flags = [fake.send(command) and fake.measure().flags for command in ("dt", "t", "d")]
    assert flags == [("debug menu",), (), ("debug menu",)]


def test_an_unpacked_release_is_told_where_its_data_is(fake, tmp_path):
    assert "--basepath" not in fake.send("a").screen
    (tmp_path / "data").mkdir()
    fake.start(7)
    arguments = fake.send("a").screen.replace("\n", "")
    assert f"--basepath{tmp_path.resolve()}" in arguments.replace(" ", "")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "print('Version 9', flush=True); input()",
            r'(?s)stuck before it showed "\[New.*Version 9',
        ),
        ("raise SystemExit('no data')", r"(?s)exited with status 1 in.*no data"),
    ],
)
def test_another_start_up_fails_with_its_screen(tmp_path, monkeypatch, code, message):
    monkeypatch.setattr(cdda, "_WRONG_SCREEN_SECONDS", 0.1)
    with closing(Cdda(executable(tmp_path / "game", code))) as game:
        assert game.about.version == "unknown"
        with pytest.raises(GameError, match=message):
            game.start(0)


def test_the_game_is_looked_for_in_order(tmp_path, monkeypatch):
    def version_in(folder, version):
        (tmp_path / folder).mkdir()
        (path := tmp_path / folder / "cataclysm").write_bytes(b"\0%s\0" % version)
        path.chmod(0o755)
        return path

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CDDA_PATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(cdda, "_FOLDERS", (str(tmp_path / "usual"),))
    with pytest.raises(SetupError, match=r"not found.*apt install cataclysm-dda-curses"):
        Cdda()
    version_in("usual", b"0.A")
    assert Cdda().about.version == "0.A"
    version_in("path", b"0.B")
    assert Cdda().about.version == "0.B"
    monkeypatch.setenv("CDDA_PATH", str(version_in("variable", b"0.C-1")))
    assert Cdda().about.version == "0.C-1"
    assert Cdda(version_in("flag", b"0.D").relative_to(tmp_path)).about.version == "0.D"

    with pytest.raises(SetupError, match="--game-path is flag, which is no executable"):
        Cdda(Path("flag"))
    monkeypatch.setenv("CDDA_PATH", "absent")
    with pytest.raises(SetupError, match="CDDA_PATH is absent"):
        Cdda()


@settings(derandomize=True, database=None, deadline=None)
@given(minutes=st.integers(0, 363 * 1440), kills=st.integers(0, 9999))
def test_the_watch_and_the_tombstone_tell_the_same_time(tour, minutes, kills):
    day, minute = divmod(60 * 1440 + 8 * 60 + minutes, 1440)
    season, day = divmod(day % 364, 91)
    date = f"{('Spring', 'Summer', 'Autumn', 'Winter')[season]}, day {day + 1}"
    clock = f"{minute // 60 % 12 or 12}:{minute % 60:02}:59 {'AP'[minute // 720]}M"
    sidebar = tour.opening.replace("Spring, day 61", date).replace("8:00:00 AM", clock)
    assert cdda._read_sidebar(sidebar).score == minutes

    units = [f"{minutes // 1440}d", f"{minutes // 60 % 24}h", f"{minutes % 60}m"]
    span = " ".join(units[0 if minutes >= 1440 else 1 if minutes >= 60 else 2 :])
    stone = tour.screens["death"].replace("30m", span).replace("Kills: 0", f"Kills: {kills}")
    assert cdda._read_tombstone(stone) == Measures(minutes, deaths=1, counts={"kills": kills})


def test_what_cannot_be_read_is_unknown(tour, tmp_path):
    assert cdda._read_sidebar(tour.opening.replace("8:00:00 AM", "Morning")).score is None
    translated = tour.screens["death"].replace("Survived:", "Überlebt:")
    assert cdda._read_meter(translated, tmp_path) == Measures(deaths=1)
    assert cdda._read_save(tmp_path) == Measures()
