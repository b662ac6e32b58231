"""`--demo`, whose lines were written in advance. Only the cave is real."""

import sys

from .fake_api import FakeApi, move, replies_in, text
from .run.launch import Launch
from .run.settings import Flags

SEED = 2
# What the player thinks and types, and what the friend says of the screen that follows.
_LINES = [
    ("A question first. I would rather find out for myself.", "no",
     "A brick building in a forest. I'd look inside."),
    ("The building is the only landmark, so I'll start there.", "enter building",
     "Keys, a lamp, food, water. Somebody expects you to go underground."),
    ("One odd word comes to mind, though no screen has shown it.", "xyzzy",
     "Where did you get that word? And you left the lamp behind!"),
    ("It is dark, but one step can hardly hurt.", "west",
     "It did say that you would fall into a pit."),
    ("Better to begin afresh than to be patched up.", "no",
     "Well, that was short. Take the lamp next time."),
    ("It has started again, and I remember all of it.", "no",
     "The same road. You know where the lamp is."),
    ("Back inside.", "enter building", "There it is."),
    ("The dark killed me last time. The lamp comes first.", "take lamp",
     "See? Dying does teach you something."),
]  # fmt: skip
TURNS = len(_LINES)


def fake_api(paced: bool = False) -> FakeApi:
    return FakeApi(
        player=lambda request: move(*_LINES[replies_in(request)][1::-1]),
        friend=lambda request: [text(_LINES[replies_in(request)][2])],
        pace=0.09 if paced else 0,
    )


def demo(flags: Flags) -> int:
    turns = min(flags.get("turns", TURNS), TURNS)
    cast = {"model": "stand-in", "friend_model": "stand-in", "seed": SEED, "turns": turns}
    return Launch(flags | cast, client=fake_api(paced=sys.stdout.isatty()).client()).play()
