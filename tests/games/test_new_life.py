"""`start` in the middle of a life gives a clean new one, and leaves nothing of the old behind."""

import os
import tempfile
from contextlib import closing

import psutil
import pytest
from helpers import ROOT, is_gone, needs, program

from games import About, CanBeAsked, Measures
from games.cave import Cave
from games.cdda import Cdda
from games.keyed import Keyed
from games.shuffled import Shuffled
from games.survival import Survival

SEED = 1
CDDA_0H = os.environ.get("CDDA_0H")
slow = pytest.mark.slow
needs_0h = pytest.mark.skipif(not CDDA_0H, reason="needs Cataclysm 0.H, named by CDDA_0H")

# It keeps what is typed in a file, and has a helper that a hang-up would not stop.
DIARY = """
nohup sleep 300 > /dev/null 2>&1 &
echo Dear diary
while read line; do echo "$line" >> diary; cat diary; done
"""


class Diary(Keyed):
    about = About("Diary", "1")

    def command(self, seed):
        return ["/bin/sh", "-c", DIARY]

    def read(self, screen):
        return Measures(score=len(screen))


# Each life stops with something under way: a question, a menu, or half a line.
IN_THE_CAVE = ["no", "in", "north", "get lamp", "quit"]
IN_THE_SHELTER = [".....", "?debug menu+a`<esc>Y", "i"]
GAMES = [
    pytest.param(Cave, IN_THE_CAVE, id="cave"),
    pytest.param(lambda: Shuffled(SEED), IN_THE_CAVE, id="shuffled"),
    pytest.param(Survival, ["take all", "north", "drink"], id="survival"),
    pytest.param(Diary, ["one<enter>", "tw"], id="keyed"),
    pytest.param(
        lambda: Cdda(program("cataclysm")),
        IN_THE_SHELTER,
        id="0.F-3",
        marks=[slow, needs("cataclysm")],
    ),
    pytest.param(lambda: Cdda(CDDA_0H), IN_THE_SHELTER, id="0.H", marks=[slow, needs_0h]),
    pytest.param(lambda: Survival("."), ["saves", "go north"], id="another survival"),
]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder in which games make their own. The working folder holds another Survival."""
    package = tmp_path / "terminal_survival"
    package.mkdir()
    (package / "game.py").write_text((ROOT / "tests/games/survival/other_game.py").read_text())
    monkeypatch.chdir(tmp_path)

    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def play_a_life(game, commands):
    """All that the player and the log get from a new life."""
    seen = [(game.start(SEED), game.measure())]
    for command in commands:
        reply = game.send(command)
        assert not reply.game_over
        seen.append((reply, game.measure()))
    return seen


def processes():
    return {process.pid for process in psutil.Process().children(recursive=True)}


@pytest.mark.parametrize(("open_game", "commands"), GAMES)
def test_a_life_that_is_cut_short_leaves_nothing_to_the_next(open_game, commands, scratch):
    not_the_games = processes()
    descriptors = psutil.Process().num_fds()

    with closing(open_game()) as game:
        first_life = play_a_life(game, commands)

        def starts_afresh():
            old_processes = processes() - not_the_games
            old_folders = list(scratch.iterdir())
            assert play_a_life(game, commands) == first_life
            assert all(is_gone(pid) for pid in old_processes)
            assert not any(folder.exists() for folder in old_folders)

        starts_afresh()
        if isinstance(game, CanBeAsked):
            assert game.closing_measure().score == 0
            starts_afresh()

    assert processes() <= not_the_games
    assert list(scratch.iterdir()) == []
    assert psutil.Process().num_fds() <= descriptors
