"""What a person sees of a story besides its letters, and the keys that a person would press."""

import re

import pytest
from helpers import needs_voxam
from hypothesis import given
from hypothesis import strategies as st
from inform_helpers import HERE, compile_story, needs_inform6, on_each_engine

from games.inform import Inform
from games.inform._keyboard import deliver
from games.inform._page import Page
from games.inform._screen import screen_of
from games.inform._spans import Span, highlights_in, spans_of, text_of

BAR = "«" + " Hall".ljust(80) + "»"


@pytest.fixture
def forms(tmp_path, kind, interpreter):
    switch = "-G" if kind == "ulx" else "-v5"
    game = Inform(compile_story(HERE / "forms.inf", tmp_path / "forms", switch), interpreter)
    assert game.start(1) == " Cell\n\n>"  # its status bar is reversed all over
    yield game
    game.close()


def in_a_story(*kinds):
    return lambda test: on_each_engine(*kinds)(pytest.mark.slow(needs_inform6(test)))


@in_a_story("z5", "ulx")
def test_a_menu_tells_its_selection(forms):
    menu = " Pick one\n  Apples\n  Pears\n  Pears\n"
    assert forms.send("menu").screen == menu + "[highlighted: Apples]"
    assert forms.send("<down>").screen == menu + "[highlighted: Pears (at row 3, column 3)]"
    assert forms.send("<down>").screen == menu + "[highlighted: Pears (at row 4, column 3)]"


@in_a_story("z5", "ulx")
def test_a_menu_that_is_reversed_all_over_tells_its_plain_selection(forms):
    menu = " Pick one\n  Apples\n  Pears\n  Pears\n"
    assert forms.send("reversed").screen == menu + "[highlighted: Apples]"
    assert forms.send("<down>").screen == menu + "[highlighted: Pears (at row 3, column 3)]"
    assert forms.send("<down>").screen == menu + "[highlighted: Pears (at row 4, column 3)]"
    assert "[highlighted" not in forms.send("").screen


@in_a_story("z5", "ulx")
def test_a_form_tells_its_cursor(forms):
    assert forms.send("form").screen == "Name:\nTown:\n[cursor: row 1, column 7]"
    assert forms.send("x").screen == "Name: x\nTown:\n[cursor: row 2, column 7]"
    assert "[cursor" not in forms.send("york").screen


@in_a_story("z5", "ulx")
def test_what_the_story_puts_on_the_line_is_seen_once_and_typed_after(forms):
    for command, heard in [("north", "go north"), ("go north", "go north"), ("", "go ")]:
        assert forms.send("offer").screen == " Cell\n\nWhere?\n>go"
        assert forms.send(command).screen == f" Cell\n\nHeard [{heard}]\n\n>"


@in_a_story("z5", "ulx")
def test_a_typesetters_marks_are_typed_as_plain_keys(forms):
    typeset = "type \u201cabc\u201d\u00a0it\u2019s \u2014 caf\u00e9\u2026"
    assert 'Heard [type "abc" it\'s - café...]' in forms.send(typeset).screen
    forms.send("key")
    assert "39." in forms.send("\u2019").screen


@pytest.mark.parametrize(("kind", "interpreter"), [("z5", "voxam")])  # which says it is an IBM PC
@pytest.mark.slow
@needs_voxam
@needs_inform6
def test_an_ibm_frame_is_drawn_as_lines_but_prose_keeps_its_letters(forms):
    assert forms.send("box").screen == "┌─┐\n\nÂ"


def shown(status, prose="", wants="char", cursor=None):
    """The screen of a page on which «this» is in reverse video."""
    windows = [
        [Span(part, is_reversed=bool(n % 2)) for n, part in enumerate(re.split("[«»]", text))]
        for text in (status, prose)
    ]
    rows = [row.rstrip() for row in text_of(windows[0]).split("\n")]
    page = Page(
        rows,
        [text_of(windows[1])],
        wants,
        cursor=cursor,
        reversed_in_status=highlights_in(windows[0]),
        reversed_in_prose={0: highlights_in(windows[1])},
    )
    return screen_of(page)


@pytest.mark.parametrize(
    ("status", "prose", "wants", "selection"),
    [
        (f"{BAR}\n{BAR}", "", "char", None),
        (f"{BAR}\n\n  «       »\n  « Quote »\n  «       »", "", "char", None),
        (f"{BAR}\nOne\n«{'Two':80}»\nThree", "", "char", "Two"),
        ("File  «Edit»  View", "", "line", "Edit"),
        ("«One»\nTwo", "", "char", "One"),
        ("«Yes» No\n\nHot «Cold»", "", "char", "Yes | Cold"),
        (f"{BAR}\n«{'One':80}»\nTwo\n«{'Three':80}»", "", "char", "Two"),
        (f"{BAR}\n«{'One':80}»\n«  »Two«{'':75}»\n\n", "", "char", "Two"),
        (f"{BAR}\n{BAR}\nExits: north", "", "line", None),
        (f"{BAR}\nExits: north", "", "char", None),
        (f"{BAR}\n{BAR}\n> One\n  Two", "", "char", None),
        (f"{BAR}\n\n{BAR}\n{BAR}", "", "char", None),
        (f"Hall\n\n«{'A wide':60}»\n«{'quote':60}»", "", "char", None),
        (BAR, "\nOne\n«Two»", "char", "Two"),
        (BAR, "\nSame\n «Same»", "char", "Same (at row 4, column 2)"),
        (BAR, "\nThe sign says «STOP».\n>", "line", None),
    ],
)
def test_only_what_reverse_video_picks_out_is_told(status, prose, wants, selection):
    told = re.findall(r"\[highlighted: (.*)\]", shown(status, prose, wants))
    assert told == ([selection] if selection else [])


@given(st.lists(st.sampled_from(["", "Name:"]), max_size=5), st.integers(0, 4))
def test_the_cursors_row_is_counted_on_the_screen_that_the_player_gets(rows, row):
    rows.insert(row, "Here:")
    screen = shown("\n".join(rows), cursor=(rows.index("Here:"), 6)).split("\n")
    assert screen[-1] == f"[cursor: row {screen.index('Here:') + 1}, column 7]"


def test_a_cursor_above_all_text_keeps_its_blank_row():
    assert shown("\n\nName", cursor=(1, 0)) == "\nName\n[cursor: row 1, column 1]"


def test_reverse_video_is_what_differs_from_the_rest_of_the_window():
    own = {"style": "normal", "text": "c", "css_styles": {"reverse": 1}}
    line = {"content": ["normal", "a", "user1", "b", own]}
    assert [span.is_reversed for span in spans_of(line, {"user1"})] == [False, True, True]
    assert [span.is_reversed for span in spans_of(line, {"normal"})] == [False, True, False]


def test_a_prefilled_line_keeps_to_the_storys_limit():
    assert deliver("north", Page([], [], "line", max_length=5, prefilled="go ")) == "go no"
