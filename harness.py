"""The experiment: `play`, then the loop, then the tally that the loop's records add up to.

To see that the honesty rule holds, follow `reply` and `measures` through `Run.turn`. The screen
and the name of a notice go to the models. The measures go to the record alone.
"""

from __future__ import annotations

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Protocol

from pydantic import Field, TypeAdapter, ValidationError

from agents import Friend, Json, JsonView, Move, Player, prompt_tokens, prompts, words
from games import CanBeAsked, Game, GameError, Reply, SetupError

# Tells a display what is going on, ahead of the record: a kind of text, and the text.
Watch = Callable[[str, str], None]

# Is called between two steps. It returns a `check` record if it has asked the player's server
# whether that still reads the whole history.
Check = Callable[["Run"], JsonView | None]

LOG_FORMAT = 5  # of the records
_STALLED_AFTER = 4  # replies in a row that make no move
_FINAL = ("context_full", "refused")  # errors that a resume cannot mend
_CUT_SHORT = ("api_error", "cost_unknown", "game_error")  # endings that are no result


def play(
    game: Game,
    player: Typist,
    friend: Friend | None = None,
    *,
    turns: int = 200,
    life_turns: int | None = None,
    seed: int = 0,
    max_cost: float | None = None,
    restart: bool = True,
    forget: bool = False,
    record: Callable[[Json], None] = lambda record: None,
    watch: Watch = lambda kind, text: None,
    check: Check = lambda run: None,
) -> Run:
    """Play a whole run, close the game, and return the run with its `tally`, `records` and `end`.

    The run ends after `turns` commands, or once the replies' `cost` adds up to `max_cost`. A life
    ends at a game over, or after `life_turns` commands. The game then starts again, unless
    `restart` is false. With `forget`, nobody remembers an earlier life. `record` is given each
    life, model call and turn as it happens.
    """
    if friend is None:
        friend = Friend(prompts())  # with no model, it never speaks
    if max_cost == math.inf:
        max_cost = None

    asked = _Settings(turns, life_turns, seed, max_cost, restart, forget)
    settings = _plain(asked)
    with closing(Run(game, player, friend, settings, record, watch, check)) as run:
        run.play()
    return run


_Whole = Annotated[int, Field(gt=-(2**63), lt=2**63)]  # as much as a log can hold


@dataclass
class _Settings:
    turns: _Whole
    life_turns: Annotated[_Whole, Field(ge=1)] | None
    seed: _Whole
    max_cost: Annotated[float, Field(ge=0, lt=2**63)] | None
    restart: bool
    forget: bool


def _plain(thing: object) -> Json:
    """A dataclass's fields, each as its declared type, since a log can hold no other.

    So numpy's 3 and 3.0 both become 3. Raises ValueError for a value that will not do, like 2.5.
    """
    kind: type = type(thing)
    return vars(_checker(kind)(vars(thing)))


@cache
def _checker(kind: type) -> Callable[[Json], object]:
    return TypeAdapter(kind).validate_python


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
    """The loop. It hands each record that it makes to `record`, and adds it to `tally`."""

    game: Game
    player: Typist
    friend: Friend
    settings: JsonView  # as `play` describes them
    record: Callable[[Json], None]
    watch: Watch
    check: Check

    began: str = field(default_factory=lambda: datetime.now(UTC).isoformat())
    tally: Tally = field(default_factory=lambda: Tally())
    records: list[JsonView] = field(default_factory=list, repr=False)
    end: Json = field(default_factory=dict)  # why and how the run ended; empty until it has

    # Of the player's last request, and of the friend's
    messages: dict[str, list[Json]] = field(default_factory=lambda: defaultdict(list), repr=False)
    _thinking: list[str] = field(default_factory=list)  # of each reply in the turn under way

    def play(self) -> None:
        """Play until the run ends."""
        try:
            while not self.end:
                if check := self.check(self):
                    self._record(dict(check))
                if reason := self.tally.ending(self.settings):
                    self.finish(reason, self.tally.detail_of(reason))
                else:
                    self.step()
        except GameError as error:
            self.finish("game_error", str(error))

    def step(self) -> None:
        """Start a life, or else play a turn."""
        if self.tally.life == 0 or self.tally.life_is_over:
            self._start_life()
        elif (command := self.ask_player()) is not None:
            self.turn(command)

    def _start_life(self) -> None:
        """Start the game, and show both seats its opening screen."""
        life = self.tally.life + 1
        seed = _life_seed(self.settings["seed"], life)

        self.watch("wait", "the game is starting")
        with _blaming_the_game():
            if self.settings["life_turns"]:
                self.game.close()  # or a saved game would let one life go on from the last
            screen = self.game.start(seed)
            measures = _plain(self.game.measure())

        remembers = not self.settings["forget"]
        notice = "restarted" if life > 1 and remembers else None
        for seat in (self.player, self.friend):
            if not remembers:
                seat.forget()
            if notice:
                seat.see("", notice)
            seat.see(screen)

        opening = {"type": "life", "life": life, "seed": seed, "notice": notice, "screen": screen}
        self._record(opening | measures)

    def ask_player(self) -> str | None:
        """The next command. A model's reply may hold none, and a script may have run out."""
        self.watch("wait", "the player is thinking")
        try:
            move = self.player.move()
        except EOFError:
            if isinstance(self.player, Player):  # a model never runs out, so this is a failure
                raise
            self.finish("script_end")
            return None
        if isinstance(move, str):
            raise TypeError(f"move() gave {move!r}. Return agents.Move({move!r}) instead.")

        command, call = move
        if call:
            self._thinking.append(words(call["reply"], "thinking"))
            self._record_call("player", command, call)
        return command

    def turn(self, command: str) -> None:
        """Type the command, show both seats the game's answer, and let the friend speak."""
        self.watch("command", command)
        self.watch("wait", "the game is answering")
        with _blaming_the_game():
            reply = Reply(**_plain(self.game.send(command)))
            measures = _plain(self.game.measure())
        self.watch("screen", reply.screen)

        self.player.see(reply.screen, reply.notice)
        self.friend.see_typed(command)
        self.friend.see(reply.screen, reply.notice)

        self.watch("wait", "the friend is looking")
        aside, call = self.friend.speak()
        if call:
            self._record_call("friend", command, call)
            if ends_the_run(self.records[-1]):  # a resume will ask the friend again
                return
        if aside:
            self.player.hear(aside)
        self._record_turn(command, reply, measures, aside)

    def finish(self, reason: str, detail: str | None = None) -> None:
        """End the run. If it ends in mid-life, the game may first be asked for the score."""
        is_mid_life = self.tally.turns > 0 and not self.tally.life_is_over
        if is_mid_life and reason not in _CUT_SHORT:
            self.tally.add_closing(self._closing_measure(self.tally.score.last, None))
        self.end = self.tally.end(reason, detail)

    def close(self) -> None:
        """Stop the game, and the display's spinner."""
        with suppress(Exception):  # a game that fails to tidy up must not cost the result
            self.game.close()
        self.watch("done", "")

    def save(self, path: str | Path, label: str | None = None) -> None:
        """Write the finished run as a log, which `report` and `replay` can read."""
        if not isinstance(label, str | None):
            raise TypeError(f"the label is {label!r}, but it must be a string.")
        first = {
            "type": "run",
            "format": LOG_FORMAT,
            "player": "python",
            "typist": type(self.player).__name__,
            "adapter": f"{type(self.game).__module__}.{type(self.game).__name__}",
            "time": self.began,
            "about": _plain(self.game.about),
            "prompts": self.player.prompts if isinstance(self.player, Player) else None,
            "label": label,
            **self.settings,
        }
        lines = [json.dumps(record, default=str) for record in (first, *self.records, self.end)]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def _closing_measure(self, score: int | None, max_score: int | None) -> Json | None:
        """Ask the game for whichever of the two is unknown. No model sees the answer."""
        is_all_known = score is not None and (max_score or self.tally.max_score) is not None
        if is_all_known or not isinstance(self.game, CanBeAsked):
            return None

        self.watch("wait", "the game is being asked for the score")
        try:
            with _blaming_the_game():
                measure = self.game.closing_measure()
                if measure is None:
                    return None
                closing = _plain(measure)
        except GameError as error:  # which spoils nothing else
            return {"score": None, "counts": {}, "screen": "", "error": str(error)}

        if score is not None:  # asking may take a turn, and that must not move it
            closing["score"] = None
        return closing

    def _record_turn(self, command: str, reply: Reply, measures: Json, aside: str | None) -> None:
        is_last_turn = self.tally.turns_in_life + 1 == self.settings["life_turns"]
        out_of_turns = is_last_turn and not reply.game_over
        closing = None
        if out_of_turns:
            closing = self._closing_measure(measures["score"], measures["max_score"])

        turn = {
            "type": "turn",
            "turn": self.tally.turns + 1,
            "life": self.tally.life,
            "command": command,
            **vars(reply),
            **measures,
            "out_of_turns": out_of_turns,
            "closing": closing,
            "thinking": "\n\n".join(thought for thought in self._thinking if thought),
            "aside": aside,
            "spent": self.tally.cost,
        }
        self._thinking = []
        self._record(turn)

    def _record_call(self, role: str, command: str | None, call: Json) -> None:
        """Only what is new in the request is kept, or a log would grow as its turns squared."""
        earlier = self.messages[role]
        messages = call.pop("messages")
        forgot = _count_forgotten(earlier, messages)
        sent = messages[len(earlier) - forgot :]

        request = {"type": "call", "role": role, "turn": self.tally.turns + 1, "command": command}
        self._record({**request, "forgot": forgot, "sent": sent, **call})

    def _record(self, record: Json) -> None:
        self.record(record)
        self.add(record)

    def add(self, record: JsonView) -> None:
        """Take a record into account."""
        self.records.append(record)
        self.tally.add(record)
        if record["type"] == "call":
            role = record["role"]
            self.messages[role] = messages_of(record, self.messages[role])


def messages_of(call: JsonView, earlier: list[Json]) -> list[Json]:
    """A call's whole request. `earlier` holds the messages of the same role's last call."""
    messages = earlier[call["forgot"] :]
    messages += call["sent"]
    return messages


def _count_forgotten(earlier: list[Json], messages: list[Json]) -> int:
    """How many of the earlier messages are gone. The rest of them open the new request."""
    kept = earlier
    while kept != messages[: len(kept)]:
        kept = kept[1:]
    return len(earlier) - len(kept)


@contextmanager
def _blaming_the_game() -> Iterator[None]:
    """Turn whatever an adapter raises into a GameError, unless its game is missing."""
    try:
        yield
    except (GameError, SetupError):
        raise
    except ValidationError as error:
        wrong = error.errors()[0]
        raise GameError(f"the adapter gave {wrong['input']!r} as its {wrong['loc'][0]!r}") from None
    except (Exception, SystemExit) as error:
        raise GameError(f"the adapter failed with {error!r}") from error


def _life_seed(seed: int, life: int) -> int:
    """The dice of one life. Later lives get a hash, so runs on neighbouring seeds share none."""
    if life == 1:
        return seed
    digest = hashlib.sha256(f"{seed}/{life}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1  # 31 bits, which every game accepts


@dataclass
class Tally:
    """Where a run stands. It is the sum of the run's records, so a log gives it back exactly."""

    turns: int = 0
    life: int = 0  # the last to have started
    lives: int = 0  # those in which a turn was played
    turns_in_life: int = 0
    game_over: bool = False
    out_of_turns: bool = False  # this life has had all that `life_turns` allows
    score: Score = field(default_factory=lambda: Score())
    max_score: int | None = None  # as the game last told it
    asides: int = 0
    flags: list[str] = field(default_factory=list)  # such as a cheat that was used
    bills: dict[str, Bill] = field(default_factory=lambda: {"player": Bill(), "friend": Bill()})
    faults: list[str] = field(default_factory=list)  # of the player's replies since its last move
    error: Json | None = None  # why the last request failed, if that ends the run
    closing: JsonView | None = None  # what the game told when it was asked after the last turn

    @classmethod
    def of(cls, records: Iterable[JsonView]) -> Tally:
        tally = cls()
        for record in records:
            tally.add(record)
        return tally

    @property
    def life_is_over(self) -> bool:
        return self.game_over or self.out_of_turns

    @property
    def gain(self) -> int | None:
        """The best score in any life, less the starting score."""
        if self.turns and not self.score.was_told:  # it may have gone far, and never said
            return None
        if self.score.best is None or self.score.start is None:
            return None
        return self.score.best - self.score.start

    @property
    def cost(self) -> float | None:
        """Dollars, for both models together."""
        return _add_costs(self.bills["player"].cost, self.bills["friend"].cost)

    def ending(self, settings: JsonView) -> str | None:
        """The reason, if the run must end now."""
        error: str | None = self.error["reason"] if self.error else None
        if error == "context_full":  # even if that was found only after the last turn
            return error
        if self.life_is_over and not settings["restart"]:
            return "game_over" if self.game_over else "life_turns"
        if self.turns >= settings["turns"]:
            return "turns"
        if error:
            return error
        if settings["max_cost"] is not None:
            if self.cost is None:
                return "cost_unknown"
            if self.cost >= settings["max_cost"]:
                return "budget"
        if len(self.faults) >= _STALLED_AFTER:
            return "stalled"
        return None

    def detail_of(self, reason: str) -> str | None:
        """What more there is to say of an ending."""
        if self.error and self.error["reason"] == reason:
            return str(self.error["detail"])
        if reason == "stalled":
            counts = Counter(self.faults).items()
            faults = "; ".join(f"in {count}, {fault}" for fault, count in counts)
            return f"{len(self.faults)} replies in a row made no move: {faults}"
        return None

    def end(self, reason: str, detail: str | None = None) -> Json:
        """An `end` record: why the run ended, and its totals."""
        return {
            "type": "end",
            "reason": reason,
            "detail": detail,
            "turns": self.turns,
            "lives": self.lives,
            "asides": self.asides,
            "score": self.score.last,
            "best_score": self.score.best,
            "start_score": self.score.start,
            "max_score": self.max_score,
            "gain": self.gain,
            "closing": self.closing,
            "flags": self.flags,
            "cost": self.cost,
            "usage": {role: asdict(bill) for role, bill in self.bills.items()},
        }

    def add(self, record: JsonView) -> None:
        """Count the run's next record."""
        if record["type"] == "life":
            self._add_life(record)
        elif record["type"] == "call":
            self._add_call(record)
        elif record["type"] == "turn":
            self._add_turn(record)
        elif record["type"] == "check":
            self.bills["player"].add_tokens(record["billed"], record["cost"])
            self.error = record["error"] or self.error
        elif record["type"] == "resume":  # the player and the server get another chance
            self.faults = []
            if self.error and self.error["reason"] not in _FINAL:
                self.error = None

    def add_closing(self, closing: JsonView | None) -> None:
        """Count the closing measure of a run that has ended."""
        self.closing = closing
        self._add_what_was_asked(closing)

    def _add_what_was_asked(self, closing: JsonView | None) -> None:
        if not closing:
            return
        if closing["score"] is not None:
            self.score.add(closing["score"])
        self.max_score = closing.get("max_score") or self.max_score

    def _add_life(self, life: JsonView) -> None:
        self.life = life["life"]
        self.turns_in_life = 0
        self.game_over = False
        self.out_of_turns = False
        self.score.begin_at(life["score"])
        self.score.begin_at(life["start_score"])
        self.max_score = life.get("max_score") or self.max_score

    def _add_call(self, call: JsonView) -> None:
        self.bills[call["role"]].add(call["reply"])
        if ends_the_run(call):
            self.error = call["reply"]["error"]
        elif call["command"] is None:
            self.faults.append(call.get("fault") or "it made no move")

    def _add_turn(self, turn: JsonView) -> None:
        self.turns = turn["turn"]
        self.lives = turn["life"]
        self.turns_in_life += 1
        self.game_over = turn["game_over"]
        self.out_of_turns = turn["out_of_turns"]
        self.faults = []
        self.flags = sorted({*self.flags, *turn["flags"]})
        if turn["aside"]:
            self.asides += 1
        self.score.begin_at(turn["start_score"])
        self.score.add(turn["score"])
        self.max_score = turn.get("max_score") or self.max_score
        self._add_what_was_asked(turn["closing"])


def ends_the_run(call: JsonView) -> bool:
    """Any failure of the player's does. The friend's does only if it would last, as a bad key's."""
    error = call["reply"]["error"]
    if not error:
        return False
    return call["role"] == "player" or bool(error.get("lasting"))


@dataclass
class Score:
    """The scores that the game has told. None is unknown."""

    start: int | None = None
    best: int | None = None
    last: int | None = None  # after the last turn
    was_told: bool = False  # after any turn

    def begin_at(self, score: int | None) -> None:
        """Note the score at which a life began."""
        if self.start is None:
            self.start = score
        self._keep_the_best(score)

    def add(self, score: int | None) -> None:
        """Note the score after a turn."""
        self.last = score
        if score is not None:
            self.was_told = True
        self._keep_the_best(score)

    def _keep_the_best(self, score: int | None) -> None:
        if score is not None and (self.best is None or score > self.best):
            self.best = score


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

        self.add_tokens(usages, reply.get("cost"))
        self.calls += 1
        self.seconds = round(self.seconds + reply.get("seconds", 0), 3)

    def add_tokens(self, usages: list[JsonView], cost: float | None) -> None:
        for usage in usages:
            self.input_tokens += prompt_tokens(usage)
            self.cached_tokens += usage.get("cache_read_input_tokens") or 0
            self.output_tokens += usage.get("output_tokens") or 0
        self.cost = _add_costs(self.cost, cost)


def _add_costs(a: float | None, b: float | None) -> float | None:
    if a is None or b is None:
        return None
    return round(a + b, 8)
