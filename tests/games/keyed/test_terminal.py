"""The terminal driver, against small programs that misbehave in one way each."""

import os
import signal
import subprocess
import sys
import threading
import warnings
from contextlib import ExitStack, closing

import psutil
import pytest
from helpers import ROOT, eventually, is_gone
from hypothesis import given
from hypothesis import strategies as st

from games import SetupError
from games.keyed import _pauses
from games.keyed.keys import NAMED_KEYS, parse_keys
from games.keyed.terminal import Terminal
from games.process import Deadline

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to tell a pause")
PATIENCE = 60  # only a failing test waits this long
PRELUDE = """
import curses, os, select, sys, time, tty
tty.setraw(0)
def say(text): os.write(1, text.encode())
def key(): return os.read(0, 99)
def work(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
"""


def python(code):
    return [sys.executable, "-S", "-c", PRELUDE + code]


@pytest.fixture
def opened():
    with ExitStack() as stack:

        def start(argv, **options):
            terminal = stack.enter_context(closing(Terminal(argv, **options)))
            assert terminal.settle(Deadline(PATIENCE))
            return terminal

        yield start


def typed(terminal, command):
    for key in parse_keys(command):
        terminal.press(key)
        assert terminal.settle(Deadline(PATIENCE))
    return terminal.text()


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("", []),
        ("aB ", [b"a", b"B", b" "]),
        ("y<enter><ESC><Up>", [b"y", b"\r", b"\x1b", b"\x1b[A"]),
        ("<<up>>", [b"<", b"\x1b[A", b">"]),
        ("<no>", [b"<", b"n", b"o", b">"]),
        ("é🙂", ["é".encode(), "🙂".encode()]),
        *((f"a{bad}", None) for bad in "\0\x03\x13\x1b\x1c\n\r\t\x7f\x9b\u2028\ud800"),
    ],
)
def test_key_notation(command, keys):
    assert parse_keys(command) == keys


@given(st.lists(st.sampled_from([*NAMED_KEYS, "<", ">"]) | st.characters()).map("".join))
def test_any_text_is_refused_or_typed_whole_with_no_stray_control_byte(command):
    keys = parse_keys(command)
    assert (keys is None) == (not command.isprintable())
    if keys is not None:
        names = {key: name for name, key in NAMED_KEYS.items()}
        spelt = "".join(names.get(key) or key.decode() for key in keys)
        assert spelt.isprintable()
        assert spelt.replace("<space>", " ") == command.replace("<space>", " ")


def test_curses_knows_the_named_keys(opened):
    code = """
window = curses.initscr(); window.keypad(True)
curses.noecho(); curses.nonl(); curses.set_escdelay(10)
while True: window.addstr(curses.keyname(window.getch()) + b" "); window.refresh()
"""
    terminal = opened(python(code), columns=200)
    screen = typed(terminal, "".join(name for name in NAMED_KEYS if name != "<space>"))
    names = "BTAB BACKSPACE DC UP DOWN LEFT RIGHT HOME END PPAGE NPAGE F(1)"
    assert screen.split() == ["^M", "^[", "^I", *(f"KEY_{name}" for name in names.split())]


def test_the_screen_is_what_a_terminal_would_draw(opened):
    output = r"gone\x1b[2J\x1b[Hone   \x1b[3;3H\x1b[44m two \x1b[0m \x1b[34;7mthree\x1b[0m 日本"
    terminal = opened(python(f"say('{output}'); key()"))
    assert terminal.text() == "one\n\n   two  three 日本"
    assert terminal.highlights("blue") == [(" two ", 2, 2), ("three", 2, 8)]


def test_every_colour_is_named_where_it_changes(opened):
    output = r"a \x1b[1mb \x1b[33mc\x1b[0;33m d\x1b[1;30;44m e \x1b[0m f\r\n\r\n"
    output += r"  \x1b[31;7mg\x1b[0;1;31mh\x1b[0;5;30;43mi"
    terminal = opened(python(f"say('{output}'); key()"), rows=3)
    assert terminal.in_colour().splitlines() == [
        "[colours, row by row]",
        " 1 [grey]a [white]b [yellow]c [brown]d[dark grey on blue] e [grey] f",
        " 2",
        " 3   [black on red]g[light red]h[black on yellow]i[grey]",
        "[cursor: row 3, column 6]",
    ]


@pytest.mark.parametrize(
    ("output", "cursor"), [(r"ab\x1b[?25l", "hidden"), ("abcde", "row 1, column 5")]
)
def test_the_cursor_is_given_as_a_person_sees_it(opened, output, cursor):
    terminal = opened(python(f"say('{output}'); key()"), columns=5)
    assert terminal.in_colour().endswith(f"[cursor: {cursor}]")


def test_half_of_a_wide_character_may_be_overwritten(opened):
    assert opened(python(r"say('日本\rx'); key()")).text() == "x本"


def test_a_program_plays_on_past_sequences_that_are_unknown_here(opened):
    terminal = opened(python(r"say('a\x1b[?1001rb\x1b[?4m'); key(); say('c\x1b[1;1Cd'); key()"))
    assert typed(terminal, "x") == "abc d"


def test_the_program_is_told_the_size(opened):
    terminal = opened(python("say(str(tuple(os.get_terminal_size()))); key()"), columns=50, rows=9)
    assert terminal.text() == "(50, 9)"


@pytest.mark.slow
def test_silent_work_is_waited_for(opened):
    terminal = opened(python("key(); say('working '); work(0.3); say('done'); key()"))
    assert typed(terminal, "x") == "working done"


PAUSES = {
    "sleep": "time.sleep(0.2)",
    "many naps": "for _ in range(40): time.sleep(0.005)",
    "an empty select": "select.select([], [], [], 0.2)",
    "a select on a pipe": "select.select([os.pipe()[0]], [], [], 0.2)",
    "a poll on a pipe": "p = select.poll(); p.register(os.pipe()[0]); p.poll(200)",
    "an event loop": "import asyncio; asyncio.run(asyncio.sleep(0.2))",
    "a lock": "import threading; threading.Event().wait(0.2)",
    "a child": "os.popen('sleep 0.2').read()",
}
WAITS = {
    "a select": "select.select([0], [], [])",
    "a select with a time limit": "while not select.select([0], [], [], 0.1)[0]: pass",
    "a poll": "p = select.poll(); p.register(os.pipe()[0]); p.register(0, select.POLLIN); p.poll()",
    "an epoll": "p = select.epoll(); p.register(0, select.EPOLLIN); p.poll()",
    "its own terminal": "select.select([os.open('/dev/tty', os.O_RDONLY)], [], [])",
    "a thread": "import threading; threading.Thread(target=key).start(); time.sleep(999)",
}
NAPS_BETWEEN_LOOKS = """
while True:
    if select.select([0], [], [], 0)[0]: say(key().decode())
    time.sleep(0.005)
"""


@pytest.fixture
def endless_patience(monkeypatch):
    monkeypatch.setattr(_pauses, "_PATIENCE_SECONDS", 999)


@pytest.fixture
def little_patience(monkeypatch):
    monkeypatch.setattr(_pauses, "_PATIENCE_SECONDS", 0.2)


@on_linux
@pytest.mark.parametrize("pause", PAUSES.values(), ids=PAUSES)
def test_a_pause_is_waited_out(opened, pause):
    terminal = opened(python(f"key(); say('hit')\n{pause}\nsay(', dead'); key()"))
    assert typed(terminal, "x") == "hit, dead"


@on_linux
@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)
def test_a_wait_for_a_key_is_no_pause(opened, endless_patience, wait):
    assert opened(python(f"say('ready')\n{wait}\nsay(' too late')")).text() == "ready"


@on_linux
@pytest.mark.slow
def test_one_sleep_is_waited_out_however_long_it_is(opened, little_patience):
    assert opened(python("time.sleep(1); say('awake'); key()")).text() == "awake"


@on_linux
def test_a_program_that_naps_between_looks_is_waited_for_only_once(
    opened, little_patience, monkeypatch
):
    terminal = opened(python(NAPS_BETWEEN_LOOKS))
    monkeypatch.setattr(_pauses, "_PATIENCE_SECONDS", 999)
    assert typed(terminal, "ab") == "ab"


@on_linux
@pytest.mark.slow
def test_pauses_are_waited_out_again_after_an_animation_that_outlasted_our_patience(
    opened, little_patience
):
    animation = "while not select.select([0], [], [], 0)[0]: time.sleep(0.005)"
    terminal = opened(python(f"{animation}\nkey(); key(); time.sleep(0.2); say('done'); key()"))
    assert typed(terminal, "xx") == "done"


@on_linux
@pytest.mark.slow
def test_a_program_that_cannot_be_looked_into_is_known_by_its_reads(opened, monkeypatch):
    monkeypatch.setattr("games.keyed._sleep._CALLS", {})
    code = "key(); time.sleep(0.2); say('done'); key(); say('!'); select.select([0], [], [])"
    terminal = opened(python(code))
    assert typed(terminal, "x") == "done"
    monkeypatch.setattr(_pauses, "_PATIENCE_SECONDS", 0.2)
    assert typed(terminal, "x") == "done!"


ESCAPE_DELAYS = {
    "the default of curses": "w = curses.initscr(); w.keypad(True); w.refresh(); w.getch()",
    "one of its own": "key(); select.select([0], [], [], 0.3)",
    "a timed read": "import termios as t; key(); a = t.tcgetattr(0); a[6][t.VMIN] = 0; "
    "a[6][t.VTIME] = 3; t.tcsetattr(0, 0, a); key()",
}


@pytest.mark.parametrize("delay", ESCAPE_DELAYS.values(), ids=ESCAPE_DELAYS)
def test_the_delay_after_esc_is_waited_out(opened, delay):
    terminal = opened(python(f"{delay}\nsay('closed'); select.select([0], [], [])"))
    assert typed(terminal, "<esc>").endswith("closed")


@on_linux
def test_an_esc_that_is_plainly_ignored_is_not_waited_for(opened, monkeypatch):
    monkeypatch.setattr(_pauses, "_ESCAPE_SECONDS", 999)
    assert typed(opened(python("say('same')\nwhile True: key()")), "<esc>") == "same"


@pytest.mark.slow
def test_a_key_is_waited_for_until_it_is_read(opened, monkeypatch):
    monkeypatch.setattr(_pauses.Pauses, "is_pausing", lambda self: False)  # as on macOS
    code = "select.select([0], [], []); time.sleep(0.5); say(key().decode()); key()"
    terminal = opened(python(code))
    assert typed(terminal, "x") == "x"


@pytest.mark.slow
def test_a_wrapper_script_is_looked_through_and_killed_with_its_child(opened):
    child = python("work(0.2); say(str(os.getpid())); key(); work(0.2); say(' done'); key()")
    terminal = opened(["/bin/sh", "-c", '"$@"; true', "sh", *child])
    pid = int(terminal.text())
    assert typed(terminal, "x").endswith(" done")
    terminal.close()
    assert eventually(lambda: is_gone(pid))


@pytest.mark.slow
def test_a_child_that_starts_just_after_the_processes_are_listed_is_waited_for(opened, monkeypatch):
    children = psutil.Process.children
    listings = []

    def list_too_early_once(process, recursive):
        listings.append(children(process, recursive=bool(listings)))
        eventually(lambda: listings[0][0].status() == psutil.STATUS_SLEEPING)
        return listings[-1]

    monkeypatch.setattr(psutil.Process, "children", list_too_early_once)
    child = python("work(0.3); say('done'); key()")
    assert opened(["/bin/sh", "-c", '"$@"; true', "sh", *child]).text() == "done"


def test_close_leaves_no_grandchild_even_of_a_program_that_has_ended(opened):
    code = """
import subprocess
say(str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"],
                         start_new_session=True).pid))
"""
    terminal = opened(python(code))
    pid = int(terminal.text())
    assert (terminal.exit_status, is_gone(pid)) == (0, False)
    terminal.close()
    assert is_gone(pid)


def test_the_program_runs_in_a_scratch_folder_which_may_be_furnished(opened):
    argv = python("say(str(os.listdir())); key()")
    assert opened(argv).text() == "[]"
    assert opened(argv, furnish=lambda folder: (folder / "chair").touch()).text() == "['chair']"


def test_without_linux_work_is_told_by_cpu_time(opened, monkeypatch):
    terminal = opened(python("key(); say('done'); key()"))
    readings = list(range(50))

    def cpu_times(process):
        return (readings.pop(0) if readings else 50, 0)

    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil.Process, "cpu_times", cpu_times)
    assert typed(terminal, "x") == "done"
    assert not readings


@pytest.mark.parametrize("forever", ["work(1)", "say('flood')"])
def test_a_program_that_never_rests_runs_out_of_time(opened, forever):
    terminal = opened(python(f"key()\nwhile True: {forever}"))
    terminal.press(b"x")
    assert not terminal.settle(Deadline(0.2))
    assert terminal.exit_status is None


def test_the_last_words_and_the_status_are_kept(opened):
    terminal = opened(python("key(); say('bye'); sys.exit(3)"))
    assert typed(terminal, "xx") == "bye"
    assert terminal.exit_status == 3
    terminal.close()
    terminal.close()


def test_a_file_that_cannot_run_says_why_and_leaves_nothing_open(tmp_path):
    (tmp_path / "text").touch()
    descriptors = psutil.Process().num_fds()
    for name, why in (("absent", "No such file"), ("text", "Permission denied")):
        with pytest.raises(SetupError, match=f"{name} cannot be run: {why}"):
            Terminal([str(tmp_path / name)])
    assert psutil.Process().num_fds() <= descriptors


def test_nothing_is_inherited_and_nothing_is_left_open(opened, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    code = "say(f'{os.getenv(\"ANTHROPIC_API_KEY\")} {os.getpid()}'); key()"
    with (tmp_path / "log").open("w") as log:
        os.set_inheritable(log.fileno(), True)
        descriptors = psutil.Process().num_fds()
        terminal = opened(python(code))
        key, pid = terminal.text().split()
        assert key == "None"
        assert psutil.Process(int(pid)).num_fds() == 3
        terminal.close()
        assert psutil.Process().num_fds() <= descriptors


def test_starting_beside_a_thread_gives_no_warning(opened):
    done = threading.Event()
    threading.Thread(target=done.wait, daemon=True).start()
    with warnings.catch_warnings(record=True, action="always") as seen:
        opened(python("key()"))
    done.set()
    assert [warning for warning in seen if "fork" in str(warning.message)] == []


@pytest.mark.parametrize("prefix", [[], ["nohup"]])
def test_the_program_dies_with_its_killed_parent(prefix):
    child = python("say(str(os.getpid()))\nwhile True: select.select([0], [], [], 1)")
    code = f"""
from games.keyed.terminal import Terminal
from games.process import Deadline
terminal = Terminal({child!r}); terminal.settle(Deadline({PATIENCE}))
print(terminal.text(), flush=True); input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*prefix, sys.executable, "-c", code], cwd=ROOT, **pipes) as parent:
        pid = int(parent.stdout.readline())
        parent.send_signal(signal.SIGKILL)
    assert eventually(lambda: is_gone(pid))
