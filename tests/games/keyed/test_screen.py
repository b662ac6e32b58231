"""What a program's output draws, and the words for it."""

import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games.keyed._screen import Screen

# What a program writes, and what a person then sees.
DRAWINGS = {
    "lines, by shifting out": ("\x1b)0\x0etqu\x0f tqu", "├─┤ tqu"),
    "lines, by changing the set": ("\x1b(0x~x\x1b(B x é", "│·│ x é"),
    "a colour of the palette": ("gold\x1b]P3ffd700 12\x1b]R", "gold 12"),
    "a message for another terminal": ("a\x1bP+q544e\x1b\\b\x1b_Gi=1\x1b\\c", "abc"),
    "a setting of another terminal": ("a\x1b[<ub\x1b[=1;1uc\x1b[>4;2md", "abcd"),
    "a style with colons": ("\x1b[4:3mwavy\x1b[m", "wavy"),
    "an emoji's mark": ("sun \u2600\ufe0f up", "sun \u2600\ufe0f up"),
    "a joiner": ("a\u200db c", "a\u200db c"),
    "a mark on a wide character": ("日\ufe00本", "日\ufe00本"),
    "a mark in the last column": ("x" * 19 + "e\u0301\rab", "ab" + "x" * 17 + "é"),
    "a private setting, saved and restored": ("a\x1b[?1001sb\x1b[?1001rc", "abc"),
    "a question about a style": ("a\x1b[?4mb", "ab"),
    "more numbers than are needed": ("a\x1b[1;1Cb\x1b[1;5;9Hc", "a b c"),
    "an erasure of no known kind": ("ab\x1b[7J\x1b[7Kc", "abc"),
    "a sequence with a mark before its letter": ("a\x1b[!pb\x1b[2 qc\x1b[?25$pd", "abcd"),
    "a change of width": ("a\x1b[?3hb\x1b[96hc", "abc"),
    "rows counted from no region": ("\x1b[?6h\x1b[2da", "\na"),
    "a number of any length": ("a\x1b[" + "9" * 5000 + "Cb", "ab"),
    "a sequence that another breaks off": ("a\x1b[1\x1b[Cb\x1b]0;title\x1b[Cc", "a b c"),
    "a cursor that is restored twice": ("a\x1b[sbbb\x1b[ucc\x1b[ud", "adcb"),
    "the next line": ("a\x1bEb", "a\nb"),
    "a stray control character": ("one\x01 two", "one two"),
}


def drawn(*pieces):
    screen = Screen(20, 3)
    for piece in pieces:
        screen.draw(piece)
    return screen.text()


@pytest.mark.parametrize(("output", "seen"), DRAWINGS.values(), ids=DRAWINGS)
def test_what_pyte_alone_draws_wrongly_is_drawn_as_a_person_sees_it(output, seen):
    assert drawn(output.encode()) == seen


@given(
    st.lists(st.sampled_from([output for output, _ in DRAWINGS.values() if len(output) < 99])),
    st.integers(1, 9),
)
def test_it_does_not_matter_where_the_output_is_cut(outputs, size):
    whole = "".join(outputs).encode()
    pieces = [whole[start : start + size] for start in range(0, len(whole), size)]
    assert drawn(*pieces) == drawn(whole)


NUMBERS = st.sampled_from(["", "0", "1", "2", "3", "4", "5", "6", "7", "20", "38", "48", "99999"])
WELL_FORMED = st.builds(
    "\x1b[{}{}{}".format,
    st.sampled_from(["", "", "?", ">"]),
    st.lists(NUMBERS, max_size=5).map(";".join),
    st.sampled_from(string.ascii_letters + "@`"),
)
SHORT = st.sampled_from(string.printable).map("\x1b{}".format)
SCRAPS = st.text("\x1b\x1b[]P?;:$ 19²mH\a\b\t\r\n\x0e\x18\x9b\x9d日\u0301", max_size=8)
PIECES = (WELL_FORMED | SHORT | SCRAPS).map(str.encode) | st.binary(max_size=4)


@settings(max_examples=150)
@given(st.lists(PIECES, min_size=10, max_size=40))
def test_no_output_raises_or_leaves_the_terminal_unable_to_draw(pieces):
    screen = Screen(6, 3)
    for piece in pieces:
        screen.draw(piece)
        screen.in_colour()
    assert [len(row) for row in screen.rows()] == [6] * 3
    screen.draw(b"\x1bcok")
    assert screen.text() == "ok"


@pytest.mark.parametrize("private", ["", "?"])
def test_every_letter_takes_any_count_of_numbers_and_prints_nothing(private):
    for letter in string.ascii_letters + "@`{|}~":
        for count in range(4):
            for number in ("0", "1", "3", "6", "9999"):
                numbers = ";".join([number] * count)
                assert drawn(f"\x1b[{private}{numbers}{letter}".encode()) == ""


def blue_cells(output):
    """A screen of 4 by 3, with # wherever the background is blue."""
    screen = Screen(4, 3)
    screen.draw(output.encode())
    rows = ["".join("#" if cell.bg == "blue" else "." for cell in row) for row in screen.rows()]
    return " ".join(rows)


@pytest.mark.parametrize(
    ("sequence", "painted"),
    [
        ("[2J", "#### #### ####"),
        ("[J", ".... .### ####"),
        ("[1J", "#### ##.. ...."),
        ("[K", ".... .### ...."),
        ("[2X", ".... .##. ...."),
        ("[2@", ".... .##. ...."),
        ("[2P", ".... ..## ...."),
        ("[L", ".... #### ...."),
        ("[M", ".... .... ####"),
        ("D\x1bD", ".... .... ####"),
        ("M\x1bM", "#### .... ...."),
        ("[2J\x1b[m\x1b[2J", ".... .... ...."),
    ],
)
def test_what_is_cleared_takes_the_background_colour(sequence, painted):
    assert blue_cells(f"\x1b[2;2H\x1b[44m\x1b{sequence}") == painted


def test_a_selection_outlasts_a_flash_and_is_not_spread_by_clearing():
    screen = Screen(9, 2)
    screen.draw(b"\x1b[34;7mthis\x1b[J\x1b[m\x1b[?5h\x1b[?5l")
    assert [highlight.text for highlight in screen.highlights("blue")] == ["this"]


DULL = ["black", "red", "green", "brown", "blue", "magenta", "cyan", "grey"]
BRIGHT = ["dark grey", "light red", "light green", "yellow"]
BRIGHT += ["light blue", "light magenta", "light cyan", "white"]


def mark(style):
    """What `<colours>` calls a character in this style."""
    screen = Screen(4, 1)
    screen.draw(f"\x1b[{style}mx".encode())
    return screen.in_colour().splitlines()[1].removeprefix(" 1 [").partition("]")[0]


def test_a_colour_has_one_name_however_it_is_asked_for():
    for number, (dull, bright) in enumerate(zip(DULL, BRIGHT, strict=True)):
        assert mark(f"3{number}") == mark(f"38;5;{number}") == dull
        assert mark(f"9{number}") == mark(f"38;5;{number + 8}") == bright
        assert mark(f"1;3{number}") == mark(f"1;9{number}") == bright
        assert mark(f"10{number}") == mark(f"48;5;{number + 8}") == f"grey on {bright}"


@pytest.mark.parametrize(
    ("levels", "name"),
    [("0;95;0", "green"), ("255;40;40", "light red"), ("150;90;0", "brown"), ("8;8;8", "black")],
)
def test_any_other_colour_gets_the_nearest_plain_name(levels, name):
    assert mark(f"38;2;{levels}") == name
    assert {mark(f"38;5;{number}") for number in range(256)} == {*DULL, *BRIGHT}
