"""Thinking that comes as text is shown as thinking, even as it streams in."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import agents
from lab.api.voices import Voices
from lab.selftest.fake_api import move, text

SECRET = "This is Colossal Cave, and xyzzy works here."
WRITINGS = [
    f"<think>{SECRET}</think> Look inside?",
    f"{SECRET}\n</think>\n\nLook inside?",
    f"Look inside? <THINKING>{SECRET}",
]


def shown(voices, pieces):
    said = {"text": "", "thinking": "", "aside": ""}

    def watch(voice, words):
        said[voice] += words

    voices.show((("text", piece) for piece in pieces), watch)
    return said


def bare(words):
    return "".join(words.split())


PARTS = [
    "<think>",
    "</think>",
    "<Thinking>",
    "</thinking>",
    "<",
    "</",
    "<thi",
    ">",
    "a",
    "b ",
    "\n",
]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.integers(1, 12))
def test_the_show_agrees_with_the_log_however_the_text_is_cut(written, size):
    pieces = [written[at : at + size] for at in range(0, len(written), size)]
    voices = Voices("player")
    for _ in range(2):  # the second reply may be streamed, where the first was held back
        said = shown(voices, pieces)
        for kind in ("text", "thinking"):
            assert bare(said[kind]) == bare(agents.words({"content": [text(written)]}, kind))


def test_once_a_server_is_known_its_words_are_shown_as_they_come():
    voices, said = Voices("friend"), []
    shown(voices, ["Hm."])

    def pieces():
        yield "text", "Look <thi"
        assert said == ["Look "]
        yield "text", "nk>xyzzy</think>in"
        assert said == ["Look ", "in"]

    voices.show(pieces(), lambda voice, words: said.append(words))
    assert said == ["Look ", "in"]


@pytest.mark.parametrize("written", WRITINGS)
def test_the_friends_thinking_is_neither_shown_nor_passed_on(run, server, written):
    server.friend = lambda request: [text(written)]
    result = run("--turns", 3)
    assert result.out.count("Look inside?") == 3
    assert "Colossal Cave, and" not in result.out + json.dumps(server.requests)
    assert "think>" not in result.out


@pytest.mark.parametrize("written", WRITINGS)
def test_the_players_is_shown_once_with_no_tags(run, server, written):
    server.player = lambda request: [text(written), move("no")[1]]
    result = run("--solo", "--turns", 3)
    assert (result.out.count(SECRET), result.out.count("Look inside?")) == (3, 3)
    assert "think>" not in result.out
