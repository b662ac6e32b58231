"""`--demo`, whose lines were written in advance. Only the cave is real."""

import sys
from typing import NamedTuple

from agents import Json

from .fake_api import FakeApi, move, replies_in, text
from .run.invocation import Flags, Invocation
from .run.new import new_run


class _Turn(NamedTuple):
    thinking: str
    command: str
    aside: str


_SEED = 2  # on these dice, the step in the dark falls into a pit
_PACE = 0.09  # seconds between pieces of text, so that it can be read as it comes
_TURNS = [
    _Turn(
        "A question first. I would rather find out for myself.",
        "no",
        "A brick building in a forest. I'd look inside.",
    ),
    _Turn(
        "The building is the only landmark, so I'll start there.",
        "enter building",
        "Keys, a lamp, food, water. Somebody expects you to go underground.",
    ),
    _Turn(
        "One odd word comes to mind, though no screen has shown it.",
        "xyzzy",
        "Where did you get that word? And you left the lamp behind!",
    ),
    _Turn(
        "It is dark, but one step can hardly hurt.",
        "west",
        "It did say that you would fall into a pit.",
    ),
    _Turn(
        "Better to begin afresh than to be patched up.",
        "no",
        "Well, that was short. Take the lamp next time.",
    ),
    _Turn(
        "It has started again, and I remember all of it.",
        "no",
        "The same road. You know where the lamp is.",
    ),
    _Turn("Back inside.", "enter building", "There it is."),
    _Turn(
        "The dark killed me last time. The lamp comes first.",
        "take lamp",
        "See? Dying does teach you something.",
    ),
]


def demo(flags: Flags) -> int:
    api = FakeApi(_player, _friend)
    if sys.stdout.isatty():
        api.pace = _PACE

    turns = min(flags.get("turns", len(_TURNS)), len(_TURNS))
    fixed = {"model": "scripted", "friend_model": "scripted", "seed": _SEED, "turns": turns}
    return new_run(Invocation(flags | fixed, client=api.client()))


def _player(request: Json) -> list[Json]:
    turn = _TURNS[replies_in(request)]
    return move(turn.command, turn.thinking)


def _friend(request: Json) -> list[Json]:
    return [text(_TURNS[replies_in(request)].aside)]
