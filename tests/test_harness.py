"""The three modules by themselves, as a user's own program would call them."""

import io
import threading

import pytest
from helpers import eventually

import agents
import harness
import tui
from games import About, Measures, Reply
from games.cave import Cave
from lab.selftest.fake_api import move, text


class Scores:
    """A game that gives these scores, one for each opening screen and turn. "die" ends a life."""

    keyboard = ""
    about = About("Scores", "1")

    def __init__(self, *scores):
        self.scores = iter(scores)
        self.closed = False

    def start(self, seed):
        return "Hello."

    def send(self, command):
        return Reply("Done.", game_over=command == "die")

    def measure(self):
        score = next(self.scores)
        return score if isinstance(score, Measures) else Measures(score)

    def close(self):
        self.closed = True


class Typing(harness.Typist):
    def __init__(self, *commands):
        self.commands = list(commands)

    def move(self):
        if not self.commands:
            raise EOFError
        return agents.Move(self.commands.pop(0))


def model(content, stop="tool_use", **more):
    """A `send` that always gives this reply, and keeps its requests."""

    def send(request):
        send.requests.append(request)
        assert len(send.requests) < 50, "the run does not stop"
        return {"content": content, "stop_reason": stop, "usage": {}, **more}

    send.requests = []
    return send


def player(**more):
    send = model([block | {"id": "1"} for block in move("no")], **more)
    return agents.Player(agents.prompts(), send), send.requests


@pytest.mark.parametrize("command", ["north", "no"])  # two letters would unpack as a Move does
def test_a_typist_that_returns_a_bare_command_is_told_the_cure(command):
    typist = Typing()
    typist.move = lambda: command
    with pytest.raises(TypeError, match=rf"Return agents.Move\('{command}'\)"):
        harness.play(Scores(0), typist)


def test_play_returns_the_finished_run_and_closes_the_game():
    game = Scores(3, 5, 4)
    run = harness.play(game, Typing("a", "b", "c"), turns=2)
    assert (run.end["reason"], run.tally.turns, run.tally.gain) == ("turns", 2, 2)
    assert [record["type"] for record in run.records] == ["life", "turn", "turn"]
    assert game.closed


def test_a_reply_with_no_cost_cannot_be_held_to_a_budget():
    assert harness.play(Cave(), player()[0], max_cost=1).end["reason"] == "cost_unknown"


@pytest.mark.parametrize("callback", ["record", "watch", "send"])
def test_an_eof_from_a_callback_is_a_failure_and_no_ending(callback):
    def broken(*arguments):
        if arguments[0] != "done":
            raise EOFError

    typist = agents.Player(agents.prompts(), broken) if callback == "send" else Typing("a")
    callbacks = {} if callback == "send" else {callback: broken}
    game = Scores(0, 0)
    with pytest.raises(EOFError):
        harness.play(game, typist, **callbacks)
    assert game.closed


def test_a_budget_that_is_met_exactly_is_spent():
    typist, requests = player(cost=0.25)
    run = harness.play(Cave(), typist, max_cost=0.5)
    assert (run.end["reason"], len(requests)) == ("budget", 2)


@pytest.mark.parametrize(
    ("commands", "scores", "start", "best", "gain"),
    [
        (["a", "b"], [None, Measures(3, start_score=3), 10], 3, 10, 7),  # after a title screen
        (["a", "b"], [None, 10, 20], None, 20, None),  # these may have been earned
        (["a", "die"], [None, None, 10], None, 10, None),
        (["a", "b"], [0, 10, None], 0, 10, 10),
        (["a", "b"], [36, 31, 31], 36, 36, 0),
        (["a", "b"], [5, None, None], 5, 5, None),  # it may have gone far since
    ],
)
def test_the_starting_score_is_never_one_that_may_have_been_earned(
    commands, scores, start, best, gain
):
    tally = harness.play(Scores(*scores), Typing(*commands), turns=2).tally
    assert (tally.score.start, tally.score.best, tally.gain) == (start, best, gain)


def friend_counted_at(tokens):
    """A friend with a window of 1,000, whose server has counted its history of three turns."""
    send = model([text("Hm.")], "end_turn", usage={"input_tokens": 10})
    friend = agents.Friend(agents.prompts(), send, window=1000)
    for turn in (1, 2, 3):
        if turn == 3:
            friend.join(model([text("Hm.")], "end_turn", usage={"input_tokens": tokens}), 1000)
        friend.see("A room.")
        friend.speak()
    return friend


@pytest.mark.parametrize(("tokens", "forgets"), [(799, False), (800, True)])
def test_the_friend_forgets_once_it_is_past_four_fifths_of_its_window(tokens, forgets):
    friend = friend_counted_at(tokens)
    friend.see("x")  # one token more
    _, call = friend.speak()
    assert (len(call["messages"]) < 7) == forgets


def test_a_friend_that_has_forgotten_all_has_all_its_room_again():
    friend = friend_counted_at(900)
    friend.forget()
    uncounted = model([text("Hm.")], "end_turn")
    friend.join(uncounted, 1000)
    for _ in range(2):
        friend.see("A room.")
        friend.speak()
    assert [len(request["messages"]) for request in uncounted.requests] == [1, 3]


def test_the_show_draws_the_whole_status_line_by_itself():
    out = io.StringIO()
    show = tui.Show(tui.console(out))
    typist, _ = player(usage={"input_tokens": 1200}, cost=0.5)
    harness.play(Scores(1, 3), typist, turns=1, record=show.record, watch=show.watch)
    assert "turn 1 · life 1 · score 3 ★ +2 · context 1,200 tokens · cost $0.5" in out.getvalue()


@pytest.mark.parametrize("scores", [(1, 3), (1,)], ids=["ends", "fails"])
def test_no_spinner_outlives_a_run(monkeypatch, scores):
    monkeypatch.setenv("TERM", "xterm")
    out = io.StringIO()
    out.isatty = lambda: True
    show = tui.Show(tui.console(out, 80))
    threads = set(threading.enumerate())
    harness.play(Scores(*scores), Typing("a"), record=show.record, watch=show.watch)
    assert "the game is starting" in out.getvalue()
    assert eventually(lambda: set(threading.enumerate()) <= threads, seconds=5)
