"""What every keyed adapter gets, against a small fake and the example in the docs."""

import re
import subprocess
import sys
import tempfile
import time
import types
from contextlib import closing

import psutil
import pytest
from helpers import ROOT, needs

from games import About, GameError, Measures, Reply, SetupError, keyed
from games.catalogue import GAMES, Entry
from games.keyed import Keyed
from games.keyed.keys import MAX_KEYS, NAMED_KEYS
from games.keyed.terminal import Terminal

FAKE = """
import os, sys, tty
tty.setraw(0)
def show(text): os.write(1, ("\\x1b[2J\\x1b[H" + text).encode())
show("seed " + sys.argv[1])
typed = ""
while True:
    typed += (key := os.read(0, 9).decode())
    if key == "w":
        show("working")
        while not os.path.exists("release"): pass
    if key in "01": show("bye"); sys.exit(int(key))
    if key == "h": show(str(os.path.samefile(os.environ["HOME"], ".")) + str(os.listdir()))
    if key == "t": show(typed)
"""


class Fake(Keyed):
    about = About("Fake", "1")

    def __init__(self, code=FAKE):
        self.code = code

    def command(self, seed):
        return [sys.executable, "-S", "-c", self.code, str(seed)]

    def read(self, screen):
        return Measures(score=len(screen))


@pytest.fixture
def fake():
    with closing(Fake()) as game:
        game.start(0)
        yield game


def test_a_life_opens_on_the_first_screen_in_an_empty_home(fake):
    assert (fake.start(7), fake.measure().score) == ("seed 7", 6)
    assert (fake.send("h"), fake.measure().score) == (Reply("True[]"), 6)


def test_a_refused_command_types_nothing(fake):
    for command in ("a\x13", "a" * 501):
        assert fake.send(command) == Reply("seed 0", notice="not_typed")
    assert fake.send("t") == Reply("t")


@pytest.mark.parametrize("command", ["at<colours>", "a<COLOURS>t", "<colors>at"])
def test_colours_types_nothing_and_adds_to_that_frame_alone(fake, command):
    screen = fake.send(command).screen
    assert screen.startswith("at\n[colours, row by row]\n 1 [grey]at\n 2\n")
    assert screen.endswith("24\n[cursor: row 1, column 3]")
    assert fake.measure().score == len("at")
    assert fake.send("t") == Reply("att")


def test_a_clean_exit_ends_a_life_and_any_other_the_run(fake):
    assert fake.send("0t") == Reply("bye", game_over=True)
    fake.start(0)
    with pytest.raises(GameError, match=r"(?s)exited with status 1 in mid-life.*bye"):
        fake.send("1")


def test_a_busy_game_gets_no_keys_until_it_rests(fake, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(keyed, "_COMMAND_SECONDS", 0.1)
        assert fake.send("wa").notice == "busy"
        assert fake.send("b").notice == "busy"
    (fake._folder / "release").touch()
    assert fake.send("ct") == Reply("wct")


def test_a_life_that_is_cut_short_while_busy_leaves_the_next_its_full_patience(fake, monkeypatch):
    monkeypatch.setattr(keyed, "_COMMAND_SECONDS", 0.05)
    for _life in range(2):
        assert [fake.send("w").notice for _ in range(2)] == ["busy"] * 2
        assert fake.start(7) == "seed 7"


def test_a_game_that_stays_busy_has_hung(fake, monkeypatch):
    monkeypatch.setattr(keyed, "_COMMAND_SECONDS", 0.05)
    assert [fake.send("w").notice for _ in range(2)] == ["busy"] * 2
    with pytest.raises(GameError, match="stuck for 3 commands"):
        fake.send("")


def test_time_spent_suspended_counts_against_no_limit(fake, monkeypatch):
    clock = time.monotonic
    press = Terminal.press
    lost = []

    def press_and_be_suspended(terminal, key):
        press(terminal, key)
        lost.append(3600)

    monkeypatch.setattr(time, "monotonic", lambda: clock() + sum(lost))
    monkeypatch.setattr(Terminal, "press", press_and_be_suspended)
    assert fake.send("abt") == Reply("abt")


@pytest.mark.parametrize(
    ("code", "seconds", "message"),
    [
        ("while True: pass", 0.2, "was stuck in its start-up"),
        ("raise SystemExit('no data')", 60, r"(?s)exited with status 1 in its start-up.*no data"),
    ],
)
def test_a_start_up_that_fails_says_how(monkeypatch, code, seconds, message):
    monkeypatch.setattr(keyed, "_LOAD_SECONDS", seconds)
    with closing(Fake(code)) as game, pytest.raises(GameError, match=message):
        game.start(0)


@pytest.mark.parametrize("argv", [["absent-game"], ["/bin/sh", "-c", "exec absent-game"]])
def test_a_missing_program_is_a_mistake_in_the_set_up(run, server, monkeypatch, argv):
    monkeypatch.setattr(Fake, "command", lambda self, seed: argv)
    with closing(Fake()) as game, pytest.raises(SetupError, match="absent-game"):
        game.start(0)

    monkeypatch.setitem(sys.modules, "games.fake", types.SimpleNamespace(Fake=Fake))
    monkeypatch.setitem(GAMES, "fake", Entry("fake.Fake"))
    result = run("--game", "fake")
    assert (result.status, server.requests) == (2, [])
    assert "absent-game" in result.err and "Install the program" in result.err


@pytest.mark.parametrize("during", ["start", "send"])
def test_close_cleans_up_after_ctrl_c_and_start_may_follow(tmp_path, monkeypatch, during):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    children = psutil.Process().children()
    with closing(Fake()) as game:
        game.close()
        game.start(0)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Terminal, "settle", interrupt)
            if during == "start":
                game.start(0)
            else:
                game.send("a")
        game.close()
        assert (list(tmp_path.iterdir()), psutil.Process().children()) == ([], children)
        with pytest.raises(GameError, match="not been started"):
            game.send("t")
        game.start(0)
        assert game.send("t") == Reply("t")


def test_the_keyboard_sentence_names_every_key_and_no_game():
    assert all(name in Keyed.keyboard for name in [*NAMED_KEYS, "<colours>"])
    assert f"up to {MAX_KEYS} in" in Keyed.keyboard
    assert not {"cataclysm", "game", "move", "menu"} & set(Keyed.keyboard.lower().split())


def add_from_the_docs(name, monkeypatch):
    """Add a sample game as the page says to, and return the page."""
    page = (ROOT / "docs/adding-a-game.md").read_text()
    [code] = [block for block in page.split("```") if f"class {name.title()}" in block]
    module = types.ModuleType(f"games.{name}")
    exec(code.removeprefix("python"), vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    row = re.search(f'`"{name}": (.*?),`', page)[1]
    monkeypatch.setitem(GAMES, name, eval(row, {"Entry": Entry}))
    return page


def test_the_first_example_in_the_docs_prints_what_they_say(run, watched, monkeypatch, tmp_path):
    page = add_from_the_docs("guess", monkeypatch)
    prepare, play = re.search(r"```sh\n(.*)\n./adventure.sh (.*)\n```", page).groups()
    subprocess.run(prepare, shell=True, cwd=tmp_path, check=True)
    printed = " ".join(run(*play.split()).out.split())
    for line in re.search(r"```text\n(.*?)\n```", page, re.DOTALL)[1].splitlines():
        assert " ".join(line.split()) in printed


@pytest.mark.slow
@needs("robots")
def test_the_keyed_example_in_the_docs_plays(run, monkeypatch):
    add_from_the_docs("robots", monkeypatch)
    result = run("--game", "robots", script=["", "qy", "w" * 20])
    looked, left, eaten = result.turns
    assert (looked["score"], looked["game_over"], "@" in looked["screen"]) == (0, False, True)
    assert (left["game_over"], left["life"]) == (True, 1)
    assert (eaten["game_over"], eaten["life"]) == (True, 2)
    assert (result.status, result.end["reason"]) == (0, "script_end")
