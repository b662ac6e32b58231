"""The experiment: `play`, then the loop, then the tally that the loop's records add up to.

To see that the honesty rule holds, follow `reply` and `measures` through `Run._turn`. The screen
and the name of a notice go to the models. The measures go to the record alone.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Protocol

from agents import Friend, Json, JsonView, Move, prompt_tokens, prompts, words
from games import CanBeAsked, Game, GameError

# Tells a display what is going on, ahead of the record: a kind of text, and the text.
Watch = Callable[[str, str], None]

_STALLED_AFTER = 4  # replies in a row that make no move
_CUT_SHORT = ("api_error", "cost_unknown", "game_error")  # endings that are no result


def play(
    game: Game,
    player: Typist,
    friend: Friend | None = None,
    *,
    turns: int = 200,
    seed: int = 0,
    max_cost: float | None = None,
    restart: bool = True,
    forget: bool = False,
    record: Callable[[Json], None] = lambda record: None,
    watch: Watch = lambda kind, text: None,
) -> Run:
    """Play a whole run, close the game, and return the run with its `tally`, `records` and `end`.

    The run ends after `turns` commands, or once the replies' `cost` adds up to `max_cost`. A game
    that is over starts again, unless `restart` is false. With `forget`, nobody remembers an
    earlier life. `record` is given each life, model call and turn as it happens.
    """
    if friend is None:
        friend = Friend(prompts())  # with no model, it never speaks

    settings = {
        "turns": turns,
        "seed": seed,
        "max_cost": max_cost,
        "restart": restart,
        "forget": forget,
    }
    run = Run(game, player, friend, settings, Tally(), record, watch)
    try:
        run.end = run.with_closing_measure(run.play())
    finally:
        with suppress(Exception):  # a game that fails to tidy up must not cost the result
            game.close()
    return run


class Typist(Protocol):
    """Whoever holds the keyboard: a model, a script or a person. A subclass needs only `move`."""

    def see(self, screen: str, notice: str | None = None) -> None:
        """Read a screen. `notice` names a fixed notice, such as "restarted"."""
        return

    def hear(self, aside: str) -> None:
        """Hear what the friend said."""
        return

    def forget(self) -> None:
        """Forget all the earlier lives."""
        return

    def move(self) -> Move:
        """Choose the next command. Raises EOFError when there are no more."""


@dataclass
class Run:
    """The loop. Each step of it hands a record to `record`, and adds that record to `tally`."""

    game: Game
    player: Typist
    friend: Friend
    settings: JsonView  # turns, seed, max_cost, restart and forget, as `play` describes them
    tally: Tally
    record: Callable[[Json], None]
    watch: Watch

    records: list[Json] = field(default_factory=list, init=False, repr=False)
    end: Json = field(default_factory=dict, init=False)  # why and how it ended; set by `play`

    _life: int = 0
    _thinking: list[str] = field(default_factory=list)  # of each reply in the turn under way
    _unfinished: Json | None = None  # a turn that the game has answered, and the friend has not

    def play(self) -> Json:
        """Play until the run ends, and return its `end` record."""
        try:
            while True:
                end = self.tally.ending(self.settings)
                if end:
                    return end
                self._step()
        except EOFError:  # the typist's; a game's would be a GameError by now
            return self.tally.end("script_end")
        except GameError as error:
            return self.tally.end("game_error", str(error))

    def with_closing_measure(self, end: Json) -> Json:
        """If the run ended in mid-life with no score known, ask the game, and add it to `end`.

        No model sees the answer. Asking may type into the game, so no turn can follow.
        """
        is_mid_life = self.tally.turns > 0 and not self.tally.game_over
        is_wanted = is_mid_life and self.tally.score is None and end["reason"] not in _CUT_SHORT
        if not is_wanted or not isinstance(self.game, CanBeAsked):
            return end

        self.watch("wait", "the game is being asked for the score")
        self.tally.add_closing(_closing_measure(self.game))
        return self.tally.end(end["reason"], end["detail"])

    def _step(self) -> None:
        if self._unfinished:
            self._finish_turn(self._unfinished)
        elif self._life == 0 or self.tally.game_over:
            self._start_life()
        else:
            command = self._next_command()
            if command is not None:
                self._turn(command)

    def _start_life(self) -> None:
        """Start the game, and show both seats its opening screen."""
        self._life += 1
        seed = _life_seed(self.settings["seed"], self._life)

        self.watch("wait", "the game is starting")
        with _blaming_the_game():
            if self.settings["forget"]:
                self.game.close()  # a saved game is a memory too
            screen = self.game.start(seed)
            measures = self.game.measure()

        for seat in (self.player, self.friend):
            if self.settings["forget"]:
                seat.forget()
            elif self._life > 1:
                seat.see("", "restarted")
            seat.see(screen)

        life = {"type": "life", "life": self._life, "seed": seed, "screen": screen}
        self._record(life | asdict(measures))

    def _next_command(self) -> str | None:
        """Ask the player. A model's reply may hold no command."""
        self.watch("wait", "the player is thinking")
        move = self.player.move()
        if isinstance(move, str):
            raise TypeError(f"move() gave {move!r}. Return agents.Move({move!r}) instead.")

        command, call = move
        if call:
            self._thinking.append(words(call["reply"], "thinking"))
            self._record_call("player", command, call)
        return command

    def _turn(self, command: str) -> None:
        """Type the command, and show both seats the game's answer."""
        self.watch("command", command)
        self.watch("wait", "the game is answering")
        with _blaming_the_game():
            reply = self.game.send(command)
            measures = self.game.measure()
        self.watch("screen", reply.screen)

        self.player.see(reply.screen, reply.notice)
        self.friend.see_typed(command)
        self.friend.see(reply.screen, reply.notice)

        self._finish_turn({"command": command, **asdict(reply), **asdict(measures)})

    def _finish_turn(self, played: Json) -> None:
        """Let the friend speak to the player, and record the turn."""
        self.watch("wait", "the friend is looking")
        aside, call = self.friend.speak()
        if aside:
            self.player.hear(aside)
        if call:
            self._record_call("friend", played["command"], call)

        if call and _failed_for_good(call["reply"]):
            # The run ends here. A resume asks the friend again, so that no aside is lost.
            self._unfinished = played
            return

        turn = {
            "type": "turn",
            "turn": self.tally.turns + 1,
            "life": self._life,
            **played,
            "thinking": "\n\n".join(thought for thought in self._thinking if thought),
            "aside": aside,
            "spent": self.tally.cost,
        }
        self._unfinished = None
        self._thinking = []
        self._record(turn)

    def _record_call(self, role: str, command: str | None, call: Json) -> None:
        turn = self.tally.turns + 1
        self._record({"type": "call", "role": role, "turn": turn, "command": command, **call})

    def _record(self, record: Json) -> None:
        """Hand a record on, and see that it is counted just once: the limits depend on it."""
        self.records.append(record)
        counted = self.tally.record_count
        self.record(record)
        if self.tally.record_count == counted:  # a caller's `record` may have added it already
            self.tally.add(record)


@contextmanager
def _blaming_the_game() -> Iterator[None]:
    """Turn whatever an adapter raises into a GameError."""
    try:
        yield
    except GameError:
        raise
    except (Exception, SystemExit) as error:
        raise GameError(f"the adapter failed with {error!r}") from error


def _closing_measure(game: CanBeAsked) -> Json | None:
    """The game's answer. If it fails, the score stays unknown, and the run is none the worse."""
    try:
        with _blaming_the_game():
            measure = game.closing_measure()
            if measure is None:
                return None
            if not isinstance(measure.score, int | None):
                raise GameError(f"the adapter gave the score {measure.score!r}")
            return asdict(measure)
    except GameError as error:
        return {"score": None, "counts": {}, "screen": "", "error": str(error)}


def _life_seed(seed: int, life: int) -> int:
    """The dice of one life. Later lives get a hash, so runs on neighbouring seeds share none."""
    if life == 1:
        return seed
    digest = hashlib.sha256(f"{seed}/{life}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1  # 31 bits, which every game accepts


def _failed_for_good(reply: JsonView) -> bool:
    """Whether the next request would fail too, as it would with a bad key."""
    return bool(reply["error"] and reply["error"].get("lasting"))


@dataclass
class Tally:
    """Where a run stands. It is the sum of the run's records, so a log gives it back exactly."""

    turns: int = 0
    lives: int = 0  # those in which a turn was played
    game_over: bool = False
    start_score: int | None = None
    best_score: int | None = None
    score: int | None = None  # after the last turn
    scored_turns: int = 0  # the turns after which the score was known
    asides: int = 0
    flags: list[str] = field(default_factory=list)  # such as a cheat that was used
    bills: dict[str, Bill] = field(default_factory=lambda: {"player": Bill(), "friend": Bill()})
    faults: list[str] = field(default_factory=list)  # of the player's replies since its last move
    error: Json | None = None  # why the last request failed, if that ends the run
    record_count: int = 0
    closing: JsonView | None = None  # what the game told when it was asked after the last turn

    @property
    def gain(self) -> int | None:
        """The best score in any life, less the starting score."""
        if self.best_score is None or self.start_score is None:
            return None
        if self.turns and not self.scored_turns:  # it may have gone far, and never said
            return None
        return self.best_score - self.start_score

    @property
    def cost(self) -> float | None:
        """Dollars, for both models together."""
        return _add_costs(self.bills["player"].cost, self.bills["friend"].cost)

    def ending(self, settings: JsonView) -> Json | None:
        """The `end` record, if the run must end now."""
        if self.game_over and not settings["restart"]:
            return self.end("game_over")
        if self.turns >= settings["turns"]:
            return self.end("turns")
        if self.error:
            return self.end(self.error["reason"], self.error["detail"])
        if settings["max_cost"] is not None:
            if self.cost is None:
                return self.end("cost_unknown")
            if self.cost >= settings["max_cost"]:
                return self.end("budget")
        if len(self.faults) >= _STALLED_AFTER:
            return self.end("stalled", self._why_stalled())
        return None

    def _why_stalled(self) -> str:
        counts = Counter(self.faults).items()
        faults = "; ".join(f"in {count}, {fault}" for fault, count in counts)
        return f"{len(self.faults)} replies in a row made no move: {faults}"

    def end(self, reason: str, detail: str | None = None) -> Json:
        """An `end` record: why the run ended, and its totals."""
        return {
            "type": "end",
            "reason": reason,
            "detail": detail,
            "turns": self.turns,
            "lives": self.lives,
            "asides": self.asides,
            "score": self.score,
            "best_score": self.best_score,
            "start_score": self.start_score,
            "gain": self.gain,
            "closing": self.closing,
            "flags": self.flags,
            "cost": self.cost,
            "usage": {role: asdict(bill) for role, bill in self.bills.items()},
        }

    def add(self, record: JsonView) -> None:
        """Count the run's next record."""
        self.record_count += 1
        if record["type"] == "call":
            self._add_call(record)
        elif record["type"] == "life":
            self._add_life(record)
        elif record["type"] == "turn":
            self._add_turn(record)
        elif record["type"] == "resume":  # whatever failed gets another chance
            self.faults = []
            self.error = None

    def add_closing(self, closing: JsonView | None) -> None:
        """Count a closing measure. Only a run's very last ending has one that counts."""
        self.closing = closing
        if closing and closing["score"] is not None:
            self.score = closing["score"]
            self.scored_turns += 1
            self._add_score(closing, may_be_earned=True)

    def _add_call(self, call: JsonView) -> None:
        reply = call["reply"]
        self.bills[call["role"]].add(reply)

        if call["role"] == "friend":
            if _failed_for_good(reply):  # any other failure costs just one aside
                self.error = reply["error"]
            return

        self.error = reply["error"]
        if call["command"] is None:
            self.faults.append(call.get("fault") or "it made no move")
        else:
            self.faults = []

    def _add_life(self, life: JsonView) -> None:
        self.game_over = False
        self._add_score(life, may_be_earned=self.turns > 0)

    def _add_turn(self, turn: JsonView) -> None:
        self.turns = turn["turn"]
        self.lives = turn["life"]
        self.game_over = turn["game_over"]
        self.score = turn["score"]
        self.flags = sorted({*self.flags, *turn["flags"]})
        if self.score is not None:
            self.scored_turns += 1
        if turn["aside"]:
            self.asides += 1
        self._add_score(turn, may_be_earned=self.game_over)

    def _add_score(self, measures: JsonView, may_be_earned: bool) -> None:
        """Keep the best score. The first to be seen is also the start, unless it was earned."""
        score = measures["score"]
        if score is None:
            return
        if self.best_score is not None:
            self.best_score = max(self.best_score, score)
            return

        # A title screen can hide the starting score for a few turns. But a score that is first
        # told at a death, in a later life or in the story's prose may have been earned.
        self.best_score = score
        if "start_score" in measures and measures["type"] == "turn":
            self.start_score = measures["start_score"]
        elif not may_be_earned and not measures.get("score_in_prose"):
            self.start_score = score


@dataclass
class Bill:
    """What the player or the friend has used."""

    calls: int = 0
    input_tokens: int = 0  # cached ones too
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = 0  # dollars; None once the cost of any reply is unknown

    def add(self, reply: JsonView) -> None:
        usages = [reply["usage"], *reply.get("discarded", [])]  # a reply that broke off is billed
        if reply["error"] and not any(usages):  # no model was reached
            return

        for usage in usages:
            self.input_tokens += prompt_tokens(usage)
            self.cached_tokens += usage.get("cache_read_input_tokens") or 0
            self.output_tokens += usage.get("output_tokens") or 0
        self.calls += 1
        self.seconds = round(self.seconds + reply.get("seconds", 0), 3)
        self.cost = _add_costs(self.cost, reply.get("cost"))


def _add_costs(a: float | None, b: float | None) -> float | None:
    if a is None or b is None:
        return None
    return round(a + b, 8)
