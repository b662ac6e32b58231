"""Real programs that offer a shell, an editor or another file, and must not at our terminal."""

from contextlib import closing

import pytest
from helpers import needs, program

from games import About
from games.keyed import Keyed

# As a game would call on each helper.
SHELL = '"${SHELL:-/bin/sh}"'
EDITOR = "${EDITOR:-vi} text"
VISUAL = "${VISUAL:-vi} text"
PAGER = "${PAGER:-less} text"
BROWSER = "${BROWSER:-less} text"
TOUCH = "touch escaped<enter>"

# The programs that it needs, how it is started, and the keys that make the file `escaped`.
ESCAPES = {
    "SHELL": ("sh", SHELL, TOUCH),
    "EDITOR": ("vi", EDITOR, ":w escaped<enter>"),
    "VISUAL": ("vi", VISUAL, ":w escaped<enter>"),
    "BROWSER": ("less", BROWSER, f"!{TOUCH}"),
    "PAGER's shell": ("less more", PAGER, f"!{TOUCH}"),
    "PAGER's editor": ("less more vi", PAGER, "v:w escaped<enter>"),
    "less's shell": ("less", "less text", f"!{TOUCH}"),
    "less's pipe": ("less", "less text", f"|.{TOUCH}"),
    "less's log": ("less", "cat text | less", "sescaped<enter>"),
    "more's shell": ("more", "more text", f"!{TOUCH}"),
    "more's editor": ("more vi", "more text", "v:w escaped<enter>"),
    "vim's shell": ("vim", "vim -u NONE text", f":!{TOUCH}"),
    "a manual": ("man less more", "man -l text", f"!{TOUCH}"),
    "a game's instructions": ("wump less more", program("wump"), f"y<enter>!{TOUCH}"),
}


class Program(Keyed):
    about = About("Program", "1")

    def __init__(self, line, folder):
        (folder / "text").write_text("".join(f"line {number}\n\n" for number in range(100)))
        self.line = f"cd {folder}; {line}; cat > /dev/null"

    def command(self, seed):
        return ["/bin/sh", "-c", self.line]


def escapes(line, keys, folder):
    with closing(Program(line, folder)) as game:
        game.start(0)
        game.send(keys)
    return (folder / "escaped").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "keys"),
    [
        pytest.param(line, keys, id=name, marks=needs(*programs.split()))
        for name, (programs, line, keys) in ESCAPES.items()
    ],
)
def test_an_escape_that_works_at_a_bare_terminal_is_closed(line, keys, tmp_path, monkeypatch):
    assert not escapes(line, keys, tmp_path)
    monkeypatch.setattr("games.keyed.terminal._NO_SHELL", {})
    assert escapes(line, keys, tmp_path)


@needs("more")
def test_a_long_text_can_still_be_read_from_its_start(tmp_path):
    with closing(Program(PAGER, tmp_path)) as game:
        assert game.start(0).startswith("line 0\n")
        assert "line 20\n" in game.send("<space>").screen


def test_the_users_keys_and_helpers_are_not_passed_on(tmp_path, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "FRIEND_API_KEY", "SHELL", "PAGER", "LESSOPEN", "GIT_PAGER"):
        monkeypatch.setenv(name, "the user's")
    with closing(Program("env > variables", tmp_path)) as game:
        game.start(0)
    variables = (tmp_path / "variables").read_text()
    assert "TERM=linux" in variables
    assert "the user's" not in variables
