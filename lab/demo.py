"""`--demo`: the opening of a run that a model played, replayed from its log."""

from pathlib import Path

from .replay import replay
from .run.invocation import Invocation

# A link to one of docs/examples, so that an installed copy has it too
_LOG = Path(__file__).with_name("demo.jsonl.gz")
_TURNS = 16  # by then it has tried a remembered magic word, and found the real one
_PACE = 3  # seconds a turn

_WHAT_IT_IS = """\
This is a recording, so it needs no key and writes no log. A Claude model chose
every move, and another was its friend. They played through a local relay and
not the hosted API, so their versions and costs are unknown. Nobody has told
them that this cave's map and magic words were shuffled.
"""


def demo(invocation: Invocation) -> int:
    print(_WHAT_IT_IS)
    pace = _PACE if invocation.out.isatty() else 0
    status = replay(_LOG, 1, invocation.flags.get("turns", _TURNS), pace, brief=False)
    print(f"To play it yourself: {invocation.prog} --game shuffled --human")
    return status
