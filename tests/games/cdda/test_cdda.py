"""The adapter, against two releases of the game, and a small fake for what they won't do.

0.F-3 is the installed `cataclysm`. CDDA_0H names 0.H, which .ci/cdda-0H.sh unpacks.
"""

import os
import random
import re
import signal
import string
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from helpers import ROOT, eventually, is_gone, needs, program
from hypothesis import given
from hypothesis import strategies as st

from agents import prompt_tokens
from games import CanBeAsked, ClosingMeasure, GameError, Measures, SetupError, cdda
from games.cdda import Cdda, _executable, _meter
from games.cdda._way_out import WayOut
from games.keyed.keys import NAMED_KEYS
from lab.selftest.fake_api import playing

pytestmark = pytest.mark.slow
SEED = 1  # in both releases, a character with a watch, beside another survivor
DEBUG_ROUTES = ("debug menu", "debug mode", "view scent", "scent type", "temperature map",
                "visibility map", "lighting map", "radiation map")  # fmt: skip
FAKE = """
import os, sys, tty
tty.setraw(0)
def show(text): os.write(1, ("\\x1b[2J\\x1b[H" + text.replace("\\n", "\\r\\n")).encode())
def blue(text): return "\\x1b[44m" + text + "\\x1b[0m"
entries = ["Custom", "Play Now!", "Preset", "Tutorial", "Play Now!  (Usual Scenario)"]
typed, chosen = "", 0
while not typed.endswith("\\r"):
    chosen = typed.count("\\x1b[B") % 5
    menu = [blue(entry) if n == chosen else entry for n, entry in enumerate(entries)]
    show("\\n".join([*menu, "[New Game] Version: 0.Z (Later)"]))
    typed += os.read(0, 9).decode()
assert chosen == 4
show("k - Toggle blinking\\n   Focus: 1\\n   Place:  a hut  ##\\n"
     "   Date: Spring, day 61\\n   Time: 9:00:00 AM")
typed = ""
while True:
    typed += (key := os.read(0, 9).decode())
    if key == "x": sys.exit(0)
    if key == "d": show("Debug Functions - Using these will cheat not only the game")
    if key == "b": show("FFF " + blue("#") + "\\n日" + blue(" FFF ") + " " + blue("rock"))
    while key == "w": pass
    if key == "t": show(typed)
"""


@dataclass(frozen=True)
class Release:
    version: str
    path: str | None
    place: str
    wait: str  # for 30 minutes
    option: str
    quicksave: str
    debug_entry: str  # before a key is bound to it
    suicide: str


OLD = Release(
    version="0.F-3",
    path=program("cataclysm"),
    place="evac shelter B-05",
    wait="|w2",
    option="<esc>1<tab><down><right><esc>Y",
    quicksave="<esc>8",
    debug_entry="<esc>9",
    suicide="QYY",
)
NEW = Release(
    version="0.H",
    path=os.environ.get("CDDA_0H"),
    place="evac shelter A-23",
    wait="|w4",
    option="<esc>2<enter>x<enter><esc>Y",
    quicksave="<esc>b",
    debug_entry="<esc>d",
    suicide="?abandon+aQ<esc>YQYY",
)
NEEDS_NEW = pytest.mark.skipif(not NEW.path, reason="needs Cataclysm 0.H, named by CDDA_0H")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(OLD, id=OLD.version, marks=needs("cataclysm")),
        pytest.param(NEW, id=NEW.version, marks=NEEDS_NEW),
    ],
)
def release(request):
    return request.param


def route(release):
    commands = {
        "colours": "<colours>",
        "five turns": ".....",
        "nothing": "",
        "menu": "<esc>",
        "next item": "<down>",
        "overmap": "<esc>m",
        **{f"overmap {n}": "<colours>" for n in range(12)},
        "long wait": f"<esc>{release.wait}",
        "debug entry": release.debug_entry,
    }
    for name in DEBUG_ROUTES:
        commands[f"bind {name}"] = f"?{name}+a`<esc>Y<colours>"
        commands[f"press {name}"] = "`<colours>"
        commands[f"unbind {name}"] = f"?{name}-aY<esc>Y"
    return commands | {
        "option": release.option,
        "quicksave": release.quicksave,
        "forgery": "?[MOTD]  [New Game] In memory of: Survived: Place: home",
        "death": f"<esc>{release.suicide}<esc><esc><esc><esc>",
    }


def games_under(parent):
    """The keeper and a launcher's shell carry the game's arguments too, but have children."""
    family = parent.children(recursive=True)
    return [one for one in family if not one.children() and "--competitive" in one.cmdline()]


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

    def __init__(self, game, commands):
        self.about = game.about
        self.opening = game.start(SEED)
        self.opening_measures = game.measure()
        self.sidebar = game._sidebar_column
        [self.process] = games_under(psutil.Process())
        self.environment = self.process.environ()
        self.folder = Path(self.process.cwd())
        self.replies = {}
        self.measures = {}
        for name, command in commands.items():
            self.replies[name] = game.send(command)
            self.measures[name] = game.measure()
            time.sleep(0.1)  # so that the run through the command line goes at another pace
        self.screens = {name: reply.screen for name, reply in self.replies.items()}


@pytest.fixture(scope="module")
def tour(release, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(home))
        patch.setenv("ANTHROPIC_API_KEY", "sk-test")
        with closing(Cdda(Path(release.path))) as game:
            played = Tour(game, route(release))
    played.home = home
    return played


def test_a_life_opens_in_the_shelter(release, tour):
    assert (tour.about.version, tour.about.frames) == (release.version, True)
    assert "You have survived the initial wave" in tour.opening
    assert "8:00:00 AM" in tour.opening
    assert tour.opening_measures == Measures(score=0, place=release.place, deaths=0)
    assert all(len(row) <= 100 for row in tour.opening.splitlines())


def test_nothing_of_the_users_is_given_touched_or_left(tour):
    assert "sk-test" not in tour.environment.values()
    assert Path(tour.environment["HOME"]).resolve() == tour.folder.resolve()
    assert list(tour.home.iterdir()) == []
    assert not tour.folder.exists()
    assert not tour.process.is_running()


def test_no_key_is_dropped_and_a_long_action_is_waited_out(tour):
    assert "8:00:05 AM" in tour.screens["five turns"]
    assert tour.replies["nothing"] == tour.replies["five turns"]
    assert "You finish waiting." in tour.screens["long wait"]
    assert tour.measures["long wait"].score == 30


def test_colours_tell_the_player_from_a_stranger(tour):
    plain, _, coloured = tour.screens["colours"].partition("\n[colours, row by row]\n")
    assert (plain, tour.measures["colours"]) == (tour.opening, tour.opening_measures)
    assert "[white]@" in coloured and "[light magenta]@" in coloured
    *rows, cursor = coloured.splitlines()
    without_names = [re.sub(r"\[[a-z ]+\]", "", row)[3:].rstrip() for row in rows]
    assert ("\n".join(without_names).rstrip(), cursor) == (plain, "[cursor: hidden]")


def test_the_last_line_gives_the_selection(tour):
    assert tour.screens["menu"].lower().endswith("\n[highlighted: 0 view help]")
    assert re.search(r"\n\[highlighted: . Display keybindings menu\]$", tour.screens["next item"])
    assert "[highlighted" not in tour.opening


def test_the_overmap_does_not_blink(tour):
    [screen] = {screen for name, screen in tour.screens.items() if name.startswith("overmap ")}
    assert "@" in screen
    assert tour.measures["overmap"].score is None


def test_no_debug_route_does_anything(tour):
    assert tour.screens["debug entry"] == tour.screens["long wait"]
    for name in DEBUG_ROUTES:
        assert tour.measures[f"bind {name}"].place  # back on the map
        assert tour.screens[f"press {name}"] == tour.screens[f"bind {name}"], name


def test_changed_settings_are_flagged_on_their_turns(release, tour):
    expected = {name: ("key bindings changed",) for name in route(release) if "bind " in name}
    expected["option"] = ("options changed",)
    if "?" in release.suicide:
        expected["death"] = ("key bindings changed",)
    assert {name: m.flags for name, m in tour.measures.items() if m.flags} == expected


def test_a_death_ends_the_command_at_the_tombstone_and_typed_text_does_not(tour):
    assert [name for name, reply in tour.replies.items() if reply.game_over] == ["death"]
    assert "In memory of:" in tour.screens["death"]
    death = tour.measures["death"]
    assert (death.score, death.deaths, death.counts) == (30, 1, {"kills": 0})
    assert tour.measures["forgery"].place != "home"


@given(minutes=st.integers(0, 363 * 1440), kills=st.integers(0, 9999))
def test_the_watch_and_the_tombstone_tell_the_same_time(tour, minutes, kills):
    day, minute = divmod(60 * 1440 + 8 * 60 + minutes, 1440)
    season, day = divmod(day % 364, 91)
    date = f"{('Spring', 'Summer', 'Autumn', 'Winter')[season]}, day {day + 1}"
    clock = f"{minute // 60 % 12 or 12}:{minute % 60:02}:59 {'AP'[minute // 720]}M"
    sidebar = tour.opening.replace("Spring, day 61", date).replace("8:00:00 AM", clock)
    assert _meter.read_sidebar(sidebar, tour.sidebar).score == minutes

    units = [f"{minutes // 1440}d", f"{minutes // 60 % 24}h", f"{minutes % 60}m"]
    span = " ".join(units).removeprefix("0d 0h ").removeprefix("0d ")
    stone = tour.screens["death"].replace("30m", span).replace("Kills: 0", f"Kills: {kills}")
    assert _meter.read_tombstone(stone) == Measures(minutes, deaths=1, counts={"kills": kills})


def test_what_cannot_be_read_is_unknown(tour, tmp_path):
    unwatched = tour.opening.replace("8:00:00 AM", "Morning")
    assert _meter.read_sidebar(unwatched, tour.sidebar).score is None
    translated = tour.screens["death"].replace("Survived:", "Überlebt:")
    assert _meter.read_tombstone(translated) == Measures(deaths=1)
    assert _meter.read_save(tmp_path) == Measures()


def test_200_turns_with_the_friend_through_a_resume_a_death_and_a_save(release, tour, run, server):
    commands = route(release)
    looks = ["i", "<esc>", "m", "<esc>", "@", "<esc>", "<esc>", "<esc>"] * 18
    rest = [""] * (199 - len(commands) - len(looks))
    server.player = playing([*commands.values(), *looks, *rest, "SYn"])
    path = ("--game-path", release.path)
    log = run("--game", "cdda", *path, "--seed", SEED, "--turns", 6).log
    assert run("audit", log, *path).out.startswith("PASSED: turns 6")
    result = run("--resume", log, *path, "--turns", 200)

    assert (result.status, result.end["reason"], len(result.turns)) == (0, "turns", 200)
    assert result.records[0]["about"]["version"] == release.version
    first, second = result.of("life")
    assert first["screen"] == tour.opening != second["screen"]
    for name, turn in zip(commands, result.of("turn", life=1), strict=True):
        expected = asdict(tour.replies[name]) | asdict(tour.measures[name])
        expected["flags"] = list(expected["flags"])
        assert {field: turn[field] for field in expected} == expected, name

    saved = result.turns[-1]
    assert re.search(r"\[highlighted: .*Load\]$", saved["screen"])  # the n was not typed
    assert (saved["game_over"], saved["score"], saved["deaths"]) == (True, 0, 0)
    assert saved["counts"] == {"kills": 0}

    calls = result.of("call", role="friend")
    assert all(turn["aside"] for turn in result.turns)
    assert any(call["forgot"] for call in calls)
    window = server.models["claude-haiku-4-5"].window
    assert max(prompt_tokens(call["reply"]["usage"]) for call in calls) < window
    assert server.rejections == []
    assert games_under(psutil.Process()) == []


def test_unbarred_the_debug_menu_is_flagged_and_500_random_keys_do_no_harm(release):
    class Unbarred(Cdda):
        def command(self, seed):
            return [word for word in super().command(seed) if word != "--competitive"]

    keys = [*string.printable[:95], *NAMED_KEYS, *["<esc>"] * 20]
    with closing(Unbarred(Path(release.path))) as game:
        screens = {game.start(3)}
        game.send("?debug menu+a`<esc>Y`<esc>?debug menu-aY<esc>Y")
        assert "debug menu" in game.measure().flags

        for key in random.Random(3).choices(keys, k=500):
            reply = game.send(key)
            assert reply.notice is None
            screens.add(game.start(3) if reply.game_over else reply.screen)
        assert len(screens) > 50

        os.kill(game._terminal._child.pid, signal.SIGKILL)
        with pytest.raises(GameError, match="exited with status -9 in mid-life"):
            game.send(".")


@pytest.mark.parametrize("prefix", [[], ["nohup"]])
def test_killing_the_harness_leaves_no_game_and_no_folder(release, tmp_path, prefix):
    (tmp_path / "script").write_text(".\n")
    flags = ["--game", "cdda", "--game-path", release.path, "--script", tmp_path / "script"]
    command = [*prefix, sys.executable, "-m", "lab", *flags, "--log-dir", tmp_path]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=ROOT, env=environment, **quiet) as harness:
        # Until it is loading, and deaf to its terminal.
        eventually(lambda: any(tmp_path.glob("*/save/*/worldoptions.json")))
        games = games_under(psutil.Process(harness.pid))
        harness.send_signal(signal.SIGKILL)
    assert len(games) == 1 and eventually(lambda: is_gone(games[0].pid))
    assert eventually(lambda: not any(tmp_path.glob("honest-adventure-*")))


def menus_left_open(release):
    """A command for each kind of screen that a run may end on."""
    return {
        "the map": "",
        "a text field": "mNS Save and quit",
        "a changed option": release.option.removesuffix("<esc>Y"),
        "a key that is being bound": "?abandon+a",
        "a conversation": "Ct",
        "a question": "S",
        "the game's menu": "<esc>",
    }


def test_the_closing_measure_gets_out_of_any_menu_and_reads_the_save(release):
    with closing(Cdda(Path(release.path))) as game:
        game.start(SEED)
        game.send(release.wait + release.quicksave)
        for name, command in menus_left_open(release).items():
            way_out = WayOut()
            screen = game.send(command).screen
            for _ in range(10):
                if "Save and quit?" not in screen:
                    screen = game.send(way_out.next_key(screen)).screen
            assert "Save and quit?" in screen, name
            game.send("N")

        # Time has passed since the quicksave, and more would pass if this question got a yes.
        assert "keep trying?" in game.send("$Y3").screen
        assert game.closing_measure() == ClosingMeasure(60, {"kills": 0})


@pytest.mark.parametrize(
    ("screen", "keys"),
    [
        ("│ Stop waiting? │\n│ [Y]es [N]o [I]gnore this distraction │", ["Y", "<esc>"]),
        ("│ Stop reading? │\n│ (Y)es (N)o (I)gnore further distractions │", ["Y", "<esc>"]),
        ("│ Cancel auto move? │\n│ [Y]es [N]o │", ["Y", "<esc>"]),
        ("│ Commit suicide? │\n│ [Y]es [N]o │", ["<esc>", "N"]),
        ("│ x Save and Quit   │", ["x", "<esc>"]),
        ("│ Your response:\n│  a: Stay.\n│  b: Bye.\n│ L: Look at", ["<esc>", "b", "a"]),
    ],
)
def test_the_way_out_stops_what_is_under_way_and_tries_another_key_when_stuck(screen, keys):
    way_out = WayOut()
    assert [way_out.next_key(screen) for _ in keys] == keys


def test_a_game_that_cannot_be_left_is_given_up_on(fake):
    assert isinstance(fake, CanBeAsked)
    with pytest.raises(GameError, match='stuck on the way to "Save and quit"'):
        fake.closing_measure()


def test_a_busy_or_a_closed_game_is_not_asked(fake, monkeypatch):
    monkeypatch.setattr("games.keyed._COMMAND_SECONDS", 0.05)
    assert fake.send("w").notice == "busy"
    assert fake.closing_measure() is None
    fake.close()
    assert fake.closing_measure() is None


@pytest.mark.parametrize(
    ("system", "cure"), [("darwin", "Homebrew.*osx-terminal-only"), ("linux", "apt install")]
)
def test_a_tiles_build_is_refused_with_what_to_get(tmp_path, monkeypatch, system, cure):
    monkeypatch.setattr(_executable, "sys", SimpleNamespace(platform=system))
    says_so = executable(tmp_path / "cataclysm", "print('Cataclysm: 0.I\\n\\n+tiles, +sound')")
    is_named_so = executable(tmp_path / "cataclysm-tiles", "raise SystemExit('no display')")
    for path in (says_so, is_named_so):
        with pytest.raises(SetupError, match=f"is a tiles build.*{cure}"):
            Cdda(path)


def test_another_release_is_started_and_read_by_what_it_says(fake):
    assert (fake.about.version, fake.measure()) == ("0.Z", Measures(0, "a hut", deaths=0))
    fake.send("")
    assert fake.measure().score == 60
    assert fake.send("t").screen.startswith("mk")


def test_a_selection_whose_text_is_ambiguous_gets_its_position(fake):
    assert fake.send("b").screen.endswith("\n[highlighted: FFF (at row 2, column 3) | rock]")


def test_even_a_clean_exit_is_no_game_over(fake):
    with pytest.raises(GameError, match="exited with status 0"):
        fake.send("x")


def test_a_debug_menu_is_flagged_on_its_turn_even_if_it_was_closed(fake):
    flags = []
    for command in ("dt", "t", "d"):
        fake.send(command)
        flags.append(fake.measure().flags)
    assert flags == [("debug menu",), (), ("debug menu",)]


def test_asking_whether_a_life_is_over_changes_nothing(fake):
    before = dict(vars(fake))
    assert not fake.is_over("Debug Functions - Using these will cheat not only the game")
    assert vars(fake) == before


def test_an_unpacked_release_is_told_where_its_data_is(fake, tmp_path):
    assert "--basepath" not in fake.command(7)
    (tmp_path / "data").mkdir()
    assert fake.command(7)[-2:] == ["--basepath", str(tmp_path.resolve())]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("print('Solitaire', flush=True); input()", "screen that is not known.*Solitaire"),
        ("raise SystemExit('no data')", "exited with status 1 in its start-up.*no data"),
    ],
)
def test_what_has_no_known_menu_is_refused_with_its_screen(tmp_path, monkeypatch, code, message):
    monkeypatch.setattr(cdda, "_WRONG_SCREEN_SECONDS", 0.1)
    children = psutil.Process().children()
    with pytest.raises(SetupError, match=f"(?s)game cannot be played.*{message}") as refusal:
        Cdda(executable(tmp_path / "game", code))
    assert "0.F-3 and 0.H" in str(refusal.value)
    assert psutil.Process().children() == children


@pytest.mark.parametrize(
    ("fault", "status", "logs"), [("import os", 2, 0), ("assert chosen == 4", 1, 1)]
)
def test_no_request_is_made_for_a_game_that_cannot_start(
    run, server, tmp_path, fault, status, logs
):
    path = executable(tmp_path / "game", FAKE.replace(fault, f"1 / 0\n{fault}"))
    result = run("--game", "cdda", "--game-path", path)
    assert (result.status, server.requests) == (status, [])
    assert "0.F-3 and 0.H" in " ".join((result.out + result.err).split())
    assert len(list(tmp_path.rglob("*.jsonl"))) == logs


def test_the_game_is_looked_for_in_order(tmp_path, monkeypatch):
    def placed_in(folder):
        (tmp_path / folder).mkdir()
        path = tmp_path / folder / "cataclysm"
        path.write_bytes(b"\0")
        path.chmod(0o755)
        return path

    def found(game_path=None):
        return _executable.find(game_path).parent.name

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CDDA_PATH", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(_executable, "_USUAL_FOLDERS", (str(tmp_path / "usual"),))
    with pytest.raises(SetupError, match=r"not found.*--game-path"):
        Cdda()
    placed_in("usual")
    assert found() == "usual"
    placed_in("path")
    assert found() == "path"
    monkeypatch.setenv("CDDA_PATH", str(placed_in("variable")))
    assert found() == "variable"
    assert found(placed_in("flag").relative_to(tmp_path)) == "flag"

    with pytest.raises(SetupError, match="--game-path is flag, which is no executable"):
        Cdda(Path("flag"))
    with pytest.raises(SetupError, match="cataclysm cannot be run: Exec format error"):
        Cdda(Path("flag/cataclysm"))
    monkeypatch.setenv("CDDA_PATH", "absent")
    with pytest.raises(SetupError, match="CDDA_PATH is absent"):
        Cdda()
