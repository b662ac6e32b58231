import io
import re

import pytest
from helpers import DEATH, LOGS, ROOT
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

import tui
from lab.selftest.fake_api import move, playing, text

NASTY = "[/bold] [melee] crowbar :smile: \x1b[2J\x1b]0;title\x07 \x9b31m \u202e"


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_text_from_a_model_is_shown_as_harmless_text(run, server):
    server.player = lambda request: [text(NASTY), *move(NASTY, NASTY)]
    server.friend = lambda request: [text(NASTY)]
    result = run("--turns", 1)
    for output in (result.out, result.transcript.read_text(), run("replay", result.log).out):
        assert output.count(r"[/bold] [melee] crowbar :smile: \x1b[2J") == 4
        assert not re.search("[\x1b\x07\x9b\u202e]", output)
    assert result.turns[0]["command"] == NASTY


def test_the_status_line_has_all_that_lab_knows(run, server, watched):
    result = run("--turns", 3, "--goal", "Win.")
    shown = " ".join(result.out.split())
    assert re.search(
        r"turn 3 of 3 · life 1 · score 36 · context 0% full · cost \S+ · not blind", shown
    )
    for fact in ("gain +0", "tokens in", "cache share", "mean latency", result.log.name):
        assert fact in shown


@pytest.mark.parametrize("width", [30, 50, 200])
def test_it_fits_the_width(run, watched, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    shown = run("replay", LOGS / "turns-format-3-demo.jsonl").out
    assert max(map(cell_len, shown.splitlines())) == min(width, 100)


def opening(screen):
    measures = {"score": None, "deaths": None, "won": None}
    return {"type": "life", "life": 1, "notice": None, "screen": screen, **measures}


def reply(thinking):
    reply = {"content": move("no", thinking), "error": None}
    return {"type": "call", "role": "player", "command": "no", "reply": reply}


def preview(show):
    out = io.StringIO()
    tui.console(out, 60).print(show)
    return out.getvalue()


@given(st.text("ab 世\n\t", max_size=200), st.integers(8, 40))
def test_a_speech_loses_no_word_and_never_overflows(said, width):
    out = io.StringIO()
    tui.Show(tui.console(out, width)).record(reply(said))
    shown = out.getvalue().replace("┆", " ")
    assert "".join(shown.split()) == "".join(said.split())
    assert len(shown.split()) >= len(said.split())  # a long word is folded, but none are joined
    assert all(cell_len(line) <= width for line in shown.splitlines())


@pytest.mark.parametrize(("width", "whole"), [(104, True), (60, False)])
def test_a_frame_is_never_rewrapped_and_is_cropped_only_if_need_be(width, whole):
    row = "#. " * 33 + "@"
    out = Terminal()
    show = tui.Show(tui.console(out, width))
    show.has_frames = True
    show.record(opening(row))
    assert out.getvalue().count("\n") == 5
    assert (row in out.getvalue(), "cropped" in out.getvalue()) == (whole, not whole)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_no_color(monkeypatch, no_color):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    out = Terminal()
    tui.Show(tui.console(out)).record(opening("hello"))
    assert ("\x1b[36m" in out.getvalue()) == (not no_color)


def test_a_status_line_gives_up_padding_rather_than_wrap():
    out = io.StringIO()
    tui.Show(tui.console(out, 80)).record(opening("West of House".ljust(71) + "Score: 0"))
    assert re.search(r"^│ West of House +Score: 0 │$", out.getvalue(), re.MULTILINE)


def test_a_gain_and_a_death_stand_out(run, watched):
    deep = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "west"]
    result = run("--seed", 2, "--turns", 13, script=DEATH + deep)
    news = re.findall(r"turn (\d+) of 13 .*(✝ died|★ \+\d+)", result.out)
    assert news == [("4", "✝ died"), ("12", "★ +25")]


def test_what_is_under_way_is_previewed_until_its_record_is_printed(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    out = Terminal()
    show = tui.Show(tui.console(out, 60))
    show.watch("wait", "waiting")
    for piece in ("The last", " line."):
        show.watch("thinking", piece)
    assert "The last line." in preview(show)

    show.record(reply("The last line."))
    show.watch("command", "look")
    show.watch("screen", "A room.")
    assert re.search("> look.*A room.*waiting", preview(show), re.DOTALL)
    assert "The last line." not in preview(show)
    assert re.findall(r"\?25([hl])", out.getvalue())[-1] == "h"  # the cursor is not hidden
    show.watch("done", "")


def test_a_preview_fits_the_terminal_and_drops_a_reply_that_broke_off():
    show = tui.Show(tui.console(Terminal(), 60))
    show.watch("thinking", "On and on. " * 5000 + "The end.")
    assert len(preview(show).splitlines()) <= 25 and "The end." in preview(show)
    show.watch("warning", "retrying")
    assert "The end." not in preview(show)


@pytest.mark.parametrize(
    ("line", "styled"),
    [
        (
            "Try **the grate**, *not* `xyzzy`.",
            {"the grate": "bold", "not": "italic", "xyzzy": "code"},
        ),
        ("_Careful_ now", {"Careful": "italic"}),
        ("`**` and `a_b_c`", {"**": "code", "a_b_c": "code"}),
        ("* a list, 2 * 3 * 4, snake_case_name, 2*3*4, **unclosed", {}),
        ("[a link](http://x) <b>tag</b> ![img](x)", {}),
    ],
)
def test_bold_italics_and_code_are_found_and_nothing_else(line, styled):
    assert {text: style for text, style in tui.styled_parts(line) if style} == styled


@given(st.text("ab *_`"))
def test_styling_drops_only_marks(line):
    kept = "".join(text for text, _ in tui.styled_parts(line))
    assert re.sub("[*_`]", "", kept) == re.sub("[*_`]", "", line)


def test_a_terminal_styles_a_models_words_and_never_a_screen_or_a_command(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    terminal = Terminal()
    show = tui.Show(tui.console(terminal, 60))
    for piece in ("Go *", "*north", "** now."):
        show.watch("aside", piece)
    show.watch("command", "say *hi*")
    show.watch("screen", "**You have died**")
    tui.console(terminal, 60).print(show)
    assert "\x1b[1;35mnorth\x1b[0m" in terminal.getvalue()
    assert "say *hi*" in terminal.getvalue() and "**You have died**" in terminal.getvalue()


def test_a_player_that_shows_no_thinking_is_remarked_on_once(run, server):
    assert "no thinking" not in run("--solo", "--turns", 12).out
    server.player = lambda request: move("no", thinking="")
    first = run("--solo", "--turns", 9)
    resumed = run("--resume", first.log, "--turns", 21)
    assert [result.out.count("has shown no thinking") for result in (first, resumed)] == [0, 1]
    assert "--effort" in resumed.out
    assert "no thinking" not in run("--resume", resumed.log, "--turns", 22).out
    assert "no thinking" not in run(script=["no"] * 11).out


def test_a_brief_replay_gives_a_line_to_each_turn(run):
    out = run("replay", "--brief", ROOT / "docs/examples/turns-shuffled-22-friend.jsonl.gz").out
    rows = [line for line in out.splitlines() if re.match(r" *\d+  ", line)]
    assert len(rows) == 150 and len(out.splitlines()) < 180
    assert any("Hall of Mists" in row and "+25" in row for row in rows)


def test_a_brief_line_shows_prose_where_there_is_no_thinking(run, server):
    thought = "I reason\nin **prose**. \x1b[2J" + "And so on. " * 40
    server.player = lambda request: [text(thought), playing(DEATH)(request)[1]]
    log = run("--seed", 2, "--turns", 5).log
    out = run("replay", log, "--brief", "--from", 4, "--to", 4).out
    (row,) = [line for line in out.splitlines() if "west" in line]
    assert re.search(r"^ *4  \w.* west +-10 ✝ +I reason in prose\. .*…  A scripted aside\.$", row)
    assert "\x1b" not in out and "xyzzy" not in out
