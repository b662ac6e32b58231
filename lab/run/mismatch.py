"""Where a log differs from its playback, and what that means."""

import difflib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from agents import JsonView
from games import Game, SetupError

from .. import __version__
from ..log.records import Settings

_LONGEST_DIFFERENCE = 40  # lines
_WIDEST_DIFFERENCE = 600  # characters


class Mismatch(Exception):
    """The log says something other than what the loop did."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)


def compare(logged: JsonView, replayed: JsonView, but: Collection[str] = ()) -> None:
    """Each field in the log must be as the replay made it, `but` for those that are named.

    A field that only the replay has was added after the log was written.
    """
    kind = replayed["type"]
    require(logged["type"] == kind, f"a {kind} record is missing or out of place")

    for name in logged:
        if name == "time" or name in but or logged[name] == replayed.get(name):
            continue
        made = json.loads(json.dumps(replayed.get(name)))  # as a log would give it back
        if name == "closing" and logged[name] and made:
            made = {field: made.get(field) for field in logged[name]}
        if logged[name] != made:
            what = f"'{name}' in the {kind} record differs from the replay"
            raise Mismatch(f"{what}\n{difference(logged[name], made)}")


@contextmanager
def at_turn(turn: int, settings: Settings, game: Game) -> Iterator[None]:
    """Give a mismatch its turn. If this is not what played that turn, the log is not to blame."""
    try:
        yield
    except Mismatch as mismatch:
        found = f"turn {turn}: {mismatch}"
        release = settings["versions"].get("honest-adventure", __version__)
        about = settings["about"]

        causes = []
        if release != __version__:
            causes.append(f"Release {release} wrote this log, so use honest-adventure {release}.")
        if about["version"] != game.about.version:
            causes.append(f"It was played on {about['version']}, not on {game.about.version}.")
            causes.append(about["note"] or "")
        if causes:
            why = " ".join(causes).strip()
            raise SetupError(f"this copy plays it differently. {why}\nAt {found}") from None

        if not about["seeded"]:
            found += "\nThis game is unseeded, so it cannot be replayed exactly."
        raise Mismatch(found) from None


def difference(logged: object, other: object, other_name: str = "replay") -> str:
    """A short diff of two values."""
    diff = difflib.unified_diff(_lines(logged), _lines(other), "log", other_name, lineterm="", n=1)
    shown = list(diff)[:_LONGEST_DIFFERENCE]
    return "\n".join(line[:_WIDEST_DIFFERENCE] for line in shown)


def _lines(value: object) -> list[str]:
    if isinstance(value, str):
        return value.split("\n")
    return json.dumps(value, indent=1, sort_keys=True).split("\n")
