"""The Inform adapter against a fake engine: other engines' habits, and every way to fail."""

import json
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest
from helpers import ROOT, eventually, is_gone
from hypothesis import given, settings
from hypothesis import strategies as st
from inform_helpers import HERE

from games import GameError, SetupError
from games.inform import Inform, _glkote
from games.inform._endings import is_closing_question
from games.inform._glkote import Display
from games.inform._meter import Meter
from games.inform._page import Page
from games.process.engine import Limits

FAKE_ENGINE = HERE / "fake_engine.py"
HELLO = "prompt('Hello')"
REPEAT = "prompt(json.dumps(event))"
seeded = settings(derandomize=True, deadline=None, database=None)


def update(text, **fields):
    paragraphs = [{"content": [{"style": "normal", "text": text}]}]
    return {"type": "update", "content": [{"id": 1, "text": paragraphs}], **fields}


def command_for(plan, folder):
    (folder / "plan.json").write_text(json.dumps(plan))
    return (
        shlex.join([sys.executable, str(FAKE_ENGINE), str(folder / "plan.json")])
        + " {story} {seed}"
    )


@pytest.fixture
def planned(tmp_path):
    """A game whose engine gives these answers, the first to `start`."""
    games = []

    def make(*plan):
        games.append(Inform(interpreter=command_for(plan, tmp_path)))
        return games[-1]

    yield make
    for game in games:
        game.close()


def test_the_engine_inherits_no_secret_and_gets_a_fresh_home(planned, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-secret")
    monkeypatch.setenv("OTHER_TOKEN", "secret")
    look = "prompt(json.dumps([dict(os.environ), os.listdir(os.environ['HOME'])]))"
    game = planned(look + "; open(os.environ['HOME'] + '/autosave', 'w')", HELLO)
    for life in range(2):
        screen = game.start(life)
        game.send("")
        assert "secret" not in screen
        assert json.loads(screen)[1] == []


def test_the_scratch_path_reaches_no_screen_and_seed_0_is_a_seed(planned):
    game = planned("prompt(' '.join(sys.argv[2:]))")
    assert game.start(5) == "./story.z5 5"
    assert game.start(0) == "./story.z5 2147483647"


def test_paths_in_the_command_are_the_callers(tmp_path, monkeypatch):
    command_for([HELLO], tmp_path)
    wrapper = tmp_path / "my engine"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(FAKE_ENGINE)])} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    game = Inform(interpreter="'./my engine' plan.json {story}")
    assert (game.about.version, game.about.seeded) == ("my engine", False)
    assert game.start(1) == "Hello"
    game.close()


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("", "needs a program and {story}"),
        ("sh", "needs a program and {story}"),
        ("sh '{story}", "No closing quotation"),
        ("no-such-engine {story}", "names no-such-engine"),
    ],
)
def test_a_bad_interpreter_is_refused(template, cause):
    with pytest.raises(SetupError, match=cause):
        Inform(interpreter=template)


def test_a_program_that_cannot_run_leaves_nothing_behind(tmp_path):
    (tmp_path / "junk").write_bytes(b"\0junk")
    (tmp_path / "junk").chmod(0o755)
    before = psutil.Process().children()
    game = Inform(interpreter=f"{shlex.quote(str(tmp_path / 'junk'))} {{story}}")
    with pytest.raises(GameError, match="Exec format error"):
        game.start(1)
    game.close()
    assert psutil.Process().children() == before


def test_an_update_may_come_in_pieces_and_over_many_lines(planned):
    whole = json.dumps(update("café }", input=[{"id": 1, "type": "char"}]), indent=1)
    data = whole.replace("\\u00e9", "é").encode()
    game = planned(HELLO, f"for byte in {data!r}: os.write(1, bytes([byte])); time.sleep(0.001)")
    game.start(1)
    assert game.send("").screen == "café }"


def test_only_the_echo_is_dropped_and_no_surrogate_gets_through(planned):
    echo = {"append": True, "content": [{"style": "input", "text": "look"}]}
    rest = {"content": [{"style": "input", "text": "Typed \ud800"}, {"special": "image"}]}
    wanted = [{"id": 1, "type": "line"}]
    game = planned(HELLO, update("", content=[{"id": 1, "text": [echo, rest]}], input=wanted))
    game.start(1)
    assert game.send("look").screen == "Typed \ufffd"


def test_silence_about_input_under_a_timer_means_that_none_is_wanted(planned):
    game = planned(HELLO, update("Wait.", timer=500), REPEAT)
    game.start(1)
    assert game.send("").screen == 'Wait.\n{"type": "timer", "gen": 1}'


@pytest.mark.parametrize("farewell", [{"exit": True}, {"disable": True}, {"input": []}])
def test_each_engines_way_of_exiting_is_a_game_over(planned, farewell):
    game = planned(HELLO, update("Bye.", **farewell))
    game.start(1)
    reply = game.send("quit")
    assert (reply.screen, reply.game_over) == ("Bye.", True)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"type": "error", "message": "bad opcode"}, "bad opcode"),
        (update("Fatal error: divide by zero", disable=True), "divide by zero"),
        (update("Glulxe fatal error: Stack overflow", exit=True), "Stack overflow"),
        (f"say({update('Bye.', exit=True)}); sys.exit(3)", "status 3"),
        ("sys.exit('out of cheese')", "status 1: out of cheese"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("sys.exit(0)", "without answering"),
        ("print('Segmentation fault', flush=True); time.sleep(99)", "JSON: Segmentation fault"),
        ("print('{oops}', flush=True); time.sleep(99)", "JSON: {oops}"),
        ("""print('{"type": "upd', end='')""", "middle of a message"),
        ({"type": "update", "content": [7]}, "malformed"),
        ("""print('{"a":' * 99999, flush=True)""", "malformed"),
        ("""print('{"a": "', end='')\nwhile True: print('x' * 9999, end='')""", "over 4 MB"),
        ("while True: print('x' * 9999, file=sys.stderr)", "over 4 MB"),
        (f"while True: say({update('x' * 9999, timer=1)})", "over 4 MB"),
    ],
)
def test_a_failing_engine_is_an_error_and_is_stopped(planned, answer, cause):
    game = planned("prompt(str(os.getpid()))", answer)
    pid = int(game.start(1))
    with pytest.raises(GameError, match=cause):
        game.send("look")
    assert not psutil.pid_exists(pid)


def test_a_story_that_ends_before_any_input_is_an_error(planned):
    with pytest.raises(GameError, match=r"before it asked for any input: 'Needs graphics\.'"):
        planned(update("Needs graphics.", exit=True)).start(1)


def test_an_engine_that_never_starts_meets_the_time_limit(planned, monkeypatch):
    monkeypatch.setattr(_glkote, "_START_LIMITS", Limits(0.2, output_mb=4))
    with pytest.raises(GameError, match=r"no input within 0\.2 seconds"):
        planned("time.sleep(99)").start(1)


@pytest.mark.slow
def test_a_silent_flood_meets_the_memory_limit(planned, monkeypatch):
    game = planned(HELLO, "time.sleep(0.6); prompt('Fits')", "a = b'x' * 2**27; time.sleep(99)")
    monkeypatch.setattr(_glkote, "_TURN_LIMITS", Limits(60, output_mb=4, memory_mb=100))
    game.start(1)
    assert game.send("").screen == "Fits"
    with pytest.raises(GameError, match="over 100 MB of memory"):
        game.send("")


WITH_CHILD = "child = os.fork() or time.sleep(99); prompt(f'{os.getpid()} {child}'); time.sleep(99)"


def test_close_stops_the_engine_and_its_children(planned):
    game = planned(WITH_CHILD)
    pids = [int(pid) for pid in game.start(1).split()]
    game.close()
    game.close()
    assert eventually(lambda: all(map(is_gone, pids)))


def harness_on(plan, folder):
    """A process that starts a game, types one command, and prints both screens."""
    program = (
        "import sys, tempfile; from games.inform import Inform, _glkote;"
        "tempfile.tempdir = sys.argv[2]; _glkote._TURN_LIMITS = _glkote.Limits(3, 4);"
        "game = Inform(interpreter=sys.argv[1]); print(game.start(1), flush=True);"
        "print(game.send('').screen); game.close()"
    )
    command = [sys.executable, "-c", program, command_for(plan, folder), folder]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_no_engine_or_folder_outlives_a_harness_that_is_killed(tmp_path):
    with harness_on([WITH_CHILD], tmp_path) as harness:
        pids = [int(pid) for pid in harness.stdout.readline().split()]
        harness.kill()
    assert len(pids) == 2
    assert eventually(lambda: all(map(is_gone, pids)))
    assert eventually(lambda: [path.name for path in tmp_path.iterdir()] == ["plan.json"])


@pytest.mark.slow
def test_time_spent_suspended_counts_against_no_limit(tmp_path):
    asked, resumed = tmp_path / "asked", tmp_path / "resumed"
    slowly = (
        f"open({str(asked)!r}, 'w')\n"
        f"while not os.path.exists({str(resumed)!r}): time.sleep(0.01)\n"
        "time.sleep(0.3); prompt('Still here')"
    )
    with harness_on([HELLO, slowly], tmp_path) as harness:
        assert eventually(asked.exists)
        harness.send_signal(signal.SIGSTOP)
        time.sleep(3.5)
        harness.send_signal(signal.SIGCONT)
        resumed.touch()
        assert harness.stdout.read() == "Hello\nStill here\n"


class _OneAnswer:
    """As much of an engine as a display needs, with no process."""

    def __init__(self, answer):
        self.answers = [answer]

    def read(self):
        return self.answers.pop() if self.answers else None

    def begin_turn(self, limits):
        pass

    def write(self, event):
        pass

    def failure(self):
        return None


_FIELDS = "type id windows content lines line text style input gridheight maxlen timer top"
_FIELDS += " styles css_styles reverse initial xpos ypos"
_VALUES = st.recursive(
    st.none() | st.integers(-1, 2) | st.sampled_from(["grid", "buffer", "line", "input", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_FIELDS.split()), inner)
    ),
    max_leaves=8,
)


@seeded
@given(st.sampled_from(["windows", "content", "input", "type", "gen"]), _VALUES)
def test_a_garbled_update_gives_a_page_or_a_game_error(field, value):
    answer = update("Hello", input=[{"id": 1, "type": "line"}]) | {field: value}
    try:
        page = Display(_OneAnswer(answer), is_voxam=False).open()
    except GameError as error:
        assert str(error).startswith(("the engine sent a malformed", "the story ended"))
    else:
        assert page.wants == "line"
        assert "\ud800" not in "".join(page.status + page.prose)


@pytest.mark.parametrize(
    ("prose", "is_ending"),
    [
        ("Ouch.\n\nWould you like to RESTART, RESTORE a saved game, QUIT or UNDO?\n> ", True),
        ("Start over, or stop?\n(Type RESTART, RESTORE, or QUIT):\n>", True),
        ("Do you want to restart, restore a save, or quit?\n\n>", True),
        ("The end.\n\nPlease type RESTART, RESTORE or QUIT.\n>", True),
        ("Start over, or stop?\n\n[Type RESTART, RESTORE or QUIT.] >", True),
        ("*** Fin ***\n\n[RESTART, RESTORE your last save, or QUIT.]\n\n>", True),
        ("*** You have died ***\n\nBut you are given another chance.\n\n>", False),
        ("You can RESTART, RESTORE or QUIT at any time.\n\n>", False),
        ("You can type RESTART, RESTORE or QUIT.\n\n>", False),
        ("Stuck? Try HINT, SAVE, RESTORE, RESTART or QUIT.\n\n>", False),
        ("Restart, restore or quit?\n\nOnly joking.\n\n>", False),
        ("Is it quite restored, or restarted?\n>", False),
    ],
)
def test_the_closing_question_is_told_from_help(prose, is_ending):
    assert is_closing_question(prose, "look") == is_ending


@pytest.mark.parametrize(
    ("prose", "is_ending"),
    [
        ("*** Fin ***\n\nWould you like to RESTART, QUIT or UNDO the last command?\n> ", True),
        ("*** Fin ***\n\nYou may restart or quit.\n> ", True),
        ("It is over.\n\nWould you like to RESTART or QUIT?\n> ", True),
        ("The printer blinks: Restart job, or quit?\n\n>", False),
        ("Type RESTART to begin again, or QUIT to stop.\n\n>", False),
        ("Stuck? Try HINT, SAVE, RESTART or QUIT.\n\n>", False),
        ("*** Part Two ***\n\nAre you sure you want to QUIT?\n>", False),
    ],
)
def test_a_closing_question_needs_no_restore(prose, is_ending):
    assert is_closing_question(prose, "look") == is_ending
    assert not is_closing_question(prose, "say RESTART or QUIT?")


OPENING = "prompt('THE TITLE\\nHall')"
SURE = "prompt('Are you sure?')"


@pytest.mark.parametrize(
    ("commands", "answers", "has_restarted"),
    [
        (["restart"], [OPENING], True),
        (["RESTART", "y"], [SURE, OPENING], True),
        (["restart", "n"], [SURE, "prompt('Hall')"], False),
        (["restart", "n", "version"], [SURE, HELLO, OPENING], False),
        (["version"], [OPENING], False),
        (["look. restart", "Yes"], [SURE, OPENING], True),
        (["restart the generator"], [OPENING], False),
        (["restart", "look"], [HELLO, OPENING], False),
    ],
)
def test_a_restart_is_told_by_the_opening_coming_again(planned, commands, answers, has_restarted):
    game = planned(OPENING, *answers)
    game.start(1)
    *earlier, last = [game.send(command).game_over for command in commands]
    assert (any(earlier), last) == (False, has_restarted)


def test_a_story_that_quotes_the_player_has_not_ended():
    assert not is_closing_question("'Restart restore quit'?\n>", "say restart restore quit")


def scores(*rows):
    meter = Meter(debug_build=False)
    return [meter.read(Page([row], [], "line"), "") or meter.measures.score for row in rows]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Hall   Score: 36   Moves: 0", "Hall   Score: -5   Moves: 1"], [36, -5]),
        (["Hall       0/1", "Hall       4/2", "Help"], [0, 4, None]),
        (["", "Hall   Score: 36"], [None, 36]),
        (["Prologue", "Hall   Score: 0", "Hall   Score: 5"], [None, 0, 5]),
        (["Prologue", "Hall   Score: 50", "Hall   Score: 55"], [None, None, None]),
        (["Hall / 1 / 0", "Hall / 2 / 2"], [None, None]),
        (["Hall       0/0", "Hall       0/1"], [None, None]),
        (["Hall   Time: 9:00 am"], [None]),
        (["High Score: 90"], [None]),
        (["High Score: 90    Score: 3"], [3]),
        (["Score: 1,500"], [None]),
        (["Score: 1    Score: 2"], [None]),
    ],
)
def test_a_score_is_reported_only_when_certain(rows, expected):
    assert scores(*rows) == expected


@pytest.mark.parametrize(
    ("row", "closing", "expected"),
    [
        ("Hall    0/1", "*** The End ***\n\nYou scored 1 out of a possible 1, in 4 turns.", 1),
        ("Hall  Score: 5", "Your score is -5 (total of 350 points), in 9 moves.", -5),
        ("Hall  Score: 5", "You win, with a last ten points.", None),
        ("Hall  Score: 5", "Goodbye.", 5),
    ],
)
def test_the_final_score_overrules_a_status_line_that_was_not_redrawn(row, closing, expected):
    meter = Meter(debug_build=False)
    meter.read(Page([row], [], "line"), None)
    meter.read(Page([row], [closing], "line"), "win", game_over=True)
    assert meter.measures.score == expected


@seeded
@given(st.text("abc 0123456789/:-", max_size=30), st.integers(-32768, 32767), st.integers(0, 9999))
def test_a_labelled_score_is_read_whatever_the_place_is_called(place, score, moves):
    assert scores(f" {place}  Score: {score}  Moves: {moves}") == [score]


def test_a_title_in_the_status_line_is_no_place():
    meter = Meter(debug_build=False)
    meter.read(Page(["Day one    Score: 0"], ["Hall\nIt is day one."], "line"), None)
    assert meter.measures.place is None
    meter.read(Page(["Hall / 1 / 0"], ["Hall (on the chair)"], "line"), None)
    assert meter.measures.place == "Hall"


def test_the_state_dump_of_a_generated_game_is_flagged():
    meter = Meter(debug_build=False)
    meter.read(Page([], ["-=STATE START=-"], "line"), "print_state")
    assert meter.measures.flags == ("debug_verb",)
    meter.read(Page([], ["\nThat's not a verb I recognise."], "line"), "print_state")
    assert meter.measures.flags == ()


@pytest.mark.parametrize(
    ("prose", "failed"),
    [
        ("You can't go that way.", True),
        ("(first taking the key)\nIt seems to be locked.", True),
        ("You're not holding that.", True),
        ('I don\'t know the word "frob".', True),
        ("(the brass lantern)\nTaken.", False),
        ("You can't make out much, but it is a ship.", None),
        ("A sign reads:\nYou can't go that way.", None),
        ("Time passes.", None),
    ],
)
def test_only_a_stock_answer_tells_whether_a_command_failed(prose, failed):
    meter = Meter(debug_build=False)
    meter.read(Page([], [f"\n{prose}\n\n>"], "line"), "try")
    assert meter.measures.failed is failed


def test_a_refusal_is_seen_behind_the_storys_own_copy_of_the_command():
    meter = Meter(debug_build=False)
    meter.read(Page([], ["north\nYou can't go that way.\n\n>"], "line"), "north")
    assert meter.measures.failed


def test_the_score_of_a_restarted_story_is_not_that_of_the_life_that_ended(planned):
    opening = "prompt('THE TITLE. Your score is 0.')"
    game = planned(opening, "prompt('Your score is 8.')", opening)
    game.start(1)
    game.send("score")
    assert game.send("restart").game_over
    assert game.measure().score == 8
