"""The runs that the selftest plays: the real cave, with a player and a friend that are scripted."""

import io
import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agents import Json

from ..log import reader, writer
from ..run.invocation import Flags, Invocation
from ..run.new import new_run
from ..run.stopping import BY_SIGNAL
from .fake_api import FakeApi, move, text

# A run of the default length, and a short one for each flag that changes what a model is sent
_RUNS: list[Flags] = [
    {"turns": 200},
    {"turns": 40, "forget": True},
    {"turns": 20, "solo": True},
    {"turns": 20, "life_turns": 6},
]

# One life, which gains points and ends. The empty command prints nothing.
_COMMANDS = ["no", "in", "take lamp", "", "xyzzy", "on", "pit", "down", "west", "quit", "yes"]


class Exchange(NamedTuple):
    request: Json  # as the fake API received it
    reply: list[Json]  # the blocks that it answered with


class Trial(NamedTuple):
    flags: Flags
    player: list[Exchange]
    friend: list[Exchange]
    log: reader.Log
    transcript: str


def play_all() -> list[Trial]:
    return [_play(flags) for flags in _RUNS]


def _play(flags: Flags) -> Trial:
    player: list[Exchange] = []
    friend: list[Exchange] = []
    replies = _player_replies()

    def as_player(request: Json) -> list[Json]:
        player.append(Exchange(request, next(replies)))
        return player[-1].reply

    def as_friend(request: Json) -> list[Json]:
        friend.append(Exchange(request, [text(f"Aside {len(friend)}.")]))
        return friend[-1].reply

    client = FakeApi(as_player, as_friend).client()
    with tempfile.TemporaryDirectory() as folder:
        all_flags = {**flags, "seed": 2, "log_dir": Path(folder)}
        status = new_run(Invocation(all_flags, out=io.StringIO(), client=client))
        if status > BY_SIGNAL:  # it was meant for the whole selftest
            raise KeyboardInterrupt(status - BY_SIGNAL)
        (path,) = reader.logs_in(Path(folder))
        transcript = writer.transcript_path(path).read_text(encoding="utf-8")
        return Trial(flags, player, friend, reader.read(path), transcript)


def _player_replies() -> Iterator[list[Json]]:
    """Life after life of the same commands. Now and then a reply has no call, or two."""
    for number, command in enumerate(itertools.cycle(_COMMANDS), 1):
        reply = move(command, f"Private thought {number}.")
        if number % 7 == 0:
            yield [text(f"Private prose {number}.")]
        if number % 9 == 0:
            _thought, second_call = move("score")
            reply.append(second_call)
        yield reply
