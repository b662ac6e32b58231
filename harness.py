"""The run loop: turns, lives, endings, and the records that describe them.

Follow `reply` and `measures` through `_turn`. The screen and the name of a notice go to the
models; the measures go to the record alone.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Protocol

from agents import Friend, Json, JsonView, Move, prompt_tokens, words
from games import Game, GameError

# Tells the display what is going on, ahead of the record: a kind of text, and the text.
Watch = Callable[[str, str], None]

_STALLED_AFTER = 4  # replies in a row that make no move


class Typist(Protocol):
    """Whoever holds the keyboard: a model, a script or a person."""

    def see(self, screen: str, notice: str | None = None) -> None: ...
    def hear(self, aside: str) -> None: ...
    def forget(self) -> None: ...
    def move(self) -> Move:
        """Raises EOFError when there are no more commands."""


@dataclass
class Bill:
    """What one role has used. The cost is None once any price is unknown."""

    calls: int = 0
    input_tokens: int = 0  # cached ones too
    cached_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    cost: float | None = 0

    def add(self, reply: JsonView) -> None:
        if reply["error"] and not reply["usage"]:
            return
        self.calls += 1
        self.input_tokens += prompt_tokens(reply["usage"])
        self.cached_tokens += reply["usage"].get("cache_read_input_tokens") or 0
        self.output_tokens += reply["usage"].get("output_tokens") or 0
        self.seconds = round(self.seconds + reply["seconds"], 3)
        self.cost = _plus(self.cost, reply["cost"])


def _plus(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else round(a + b, 8)


def _is_lasting(reply: JsonView) -> bool:
    """Whether the next request would fail too. Any other fault costs the friend one aside."""
    return bool(reply["error"] and reply["error"].get("lasting"))


@dataclass
class Tally:
    """Where a run stands. It is the sum of its records, so a log gives it back exactly."""

    turns: int = 0
    lives: int = 0  # those in which a turn was played
    game_over: bool = False
    start_score: int | None = None
    best_score: int | None = None
    score: int | None = None
    scored_turns: int = 0
    asides: int = 0
    flags: list[str] = field(default_factory=list)
    bills: dict[str, Bill] = field(default_factory=lambda: {"player": Bill(), "friend": Bill()})
    misses: int = 0  # the player's replies since its last move
    error: Json | None = None  # why the last request failed, if that ends the run

    def add(self, record: JsonView) -> None:
        in_prose = record.get("score_in_prose", False)
        if record["type"] == "call":
            self.bills[record["role"]].add(record["reply"])
            if record["role"] == "player":
                self.misses = self.misses + 1 if record["command"] is None else 0
            if record["role"] == "player" or _is_lasting(record["reply"]):
                self.error = record["reply"]["error"]
        elif record["type"] == "resume":
            self.misses, self.error = 0, None
        elif record["type"] == "life":
            self.game_over = False
            self._add_score(record["score"], is_final=self.turns > 0 or in_prose)
        elif record["type"] == "turn":
            self.turns, self.lives = record["turn"], record["life"]
            self.game_over, self.score = record["game_over"], record["score"]
            self.scored_turns += self.score is not None
            self.asides += bool(record["aside"])
            self.flags = sorted({*self.flags, *record["flags"]})
            self._add_score(record["score"], is_final=self.game_over or in_prose)

    def _add_score(self, score: int | None, is_final: bool) -> None:
        if score is None:
            return
        # A title screen can hide the starting score for a while, but a closing score is not it.
        if self.best_score is None and not is_final:
            self.start_score = score
        self.best_score = score if self.best_score is None else max(self.best_score, score)

    @property
    def gain(self) -> int | None:
        if self.best_score is None or self.start_score is None:
            return None
        # A game that has told no score since its start may have gone far.
        return self.best_score - self.start_score if self.scored_turns or not self.turns else None

    @property
    def cost(self) -> float | None:
        return _plus(self.bills["player"].cost, self.bills["friend"].cost)

    def ending(self, settings: JsonView) -> Json | None:
        """The ending that is due now, if any."""
        if self.game_over and not settings["restart"]:
            return self.end("game_over")
        if self.turns >= settings["turns"]:
            return self.end("turns")
        if self.error:
            return self.end(self.error["reason"], self.error["detail"])
        if (cap := settings["max_cost"]) is not None and (self.cost is None or self.cost >= cap):
            return self.end("cost_unknown" if self.cost is None else "budget")
        if self.misses >= _STALLED_AFTER:
            return self.end("stalled", f"{self.misses} replies in a row made no move")
        return None

    def end(self, reason: str, detail: str | None = None) -> Json:
        names = ("turns", "lives", "asides", "score", "best_score", "start_score", "gain", "flags")
        totals = {name: getattr(self, name) for name in (*names, "cost")}
        bills = {role: asdict(bill) for role, bill in self.bills.items()}
        return {"type": "end", "reason": reason, "detail": detail, **totals, "usage": bills}


@dataclass
class Run:
    game: Game
    player: Typist
    friend: Friend
    settings: JsonView  # the `run` record
    tally: Tally
    record: Callable[[Json], None]  # writes a record down, and adds it to the tally
    watch: Watch
    _life: int = 0
    _thinking: list[str] = field(default_factory=list)  # of every reply in this turn
    _unfinished: Json | None = None  # a turn that still waits for the friend

    def play(self) -> Json:
        """Play until the run ends, and return its `end` record."""
        try:
            while not (end := self.tally.ending(self.settings)):
                if self._unfinished:
                    self._finish_turn(self._unfinished)
                elif self._life == 0 or self.tally.game_over:
                    self._start_life()
                elif (command := self._next_command()) is not None:
                    self._turn(command)
        except EOFError:  # the typist's, as the game's is a GameError by now
            return self.tally.end("script_end")
        except GameError as error:
            return self.tally.end("game_error", str(error))
        return end

    def _start_life(self) -> None:
        self._life += 1
        self.watch("wait", "the game is starting")
        seed = _life_seed(self.settings["seed"], self._life)
        with _blaming_the_game():
            if self.settings["forget"]:
                self.game.close()  # a saved game is a memory too
            screen, measures = self.game.start(seed), self.game.measure()
        for seat in (self.player, self.friend):
            if self.settings["forget"]:
                seat.forget()
            elif self._life > 1:
                seat.see("", "restarted")
            seat.see(screen)
        life = {"type": "life", "life": self._life, "seed": seed, "screen": screen}
        self.record(life | asdict(measures))

    def _next_command(self) -> str | None:
        self.watch("wait", "the player is thinking")
        command, call = self.player.move()
        if call:
            self._thinking.append(words(call["reply"], "thinking"))
            self._record_call("player", command, call)
        return command

    def _turn(self, command: str) -> None:
        self.watch("command", command)
        self.watch("wait", "the game is answering")
        with _blaming_the_game():
            reply, measures = self.game.send(command), self.game.measure()
        self.watch("screen", reply.screen)

        self.player.see(reply.screen, reply.notice)
        self.friend.see_typed(command)
        self.friend.see(reply.screen, reply.notice)
        self._finish_turn({"command": command, **asdict(reply), **asdict(measures)})

    def _finish_turn(self, played: Json) -> None:
        self.watch("wait", "the friend is looking")
        aside, call = self.friend.speak()
        if aside:
            self.player.hear(aside)
        if call:
            self._record_call("friend", played["command"], call)
        # The run ends here, and a resume asks the friend again, so that no aside is lost.
        self._unfinished = played if call and _is_lasting(call["reply"]) else None
        if self._unfinished:
            return
        thinking, self._thinking = "\n\n".join(filter(None, self._thinking)), []
        turn = {"type": "turn", "turn": self.tally.turns + 1, "life": self._life}
        said = {"thinking": thinking, "aside": aside, "spent": self.tally.cost}
        self.record(turn | played | said)

    def _record_call(self, role: str, command: str | None, call: Json) -> None:
        turn = self.tally.turns + 1
        self.record({"type": "call", "role": role, "turn": turn, "command": command, **call})


@contextmanager
def _blaming_the_game() -> Iterator[None]:
    try:
        yield
    except GameError:
        raise
    except (Exception, SystemExit) as error:
        raise GameError(f"the adapter failed with {error!r}") from error


def _life_seed(seed: int, life: int) -> int:
    """Hashed rather than counted up, so that runs on neighbouring seeds share no life."""
    if life == 1:
        return seed
    return int.from_bytes(hashlib.sha256(f"{seed}/{life}".encode()).digest()[:4]) >> 1
