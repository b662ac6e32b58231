"""The one table of the ways in which a run can end."""

import copy
from typing import Literal, NamedTuple

from agents import Json, JsonView
from harness import Tally


class Ending(NamedTuple):
    words: str

    # Where the ending came from:
    #   limit    the researcher set it
    #   play     the player's own play ended the run
    #   server   it follows from a logged reply
    #   machine  it can only be taken on trust
    source: Literal["limit", "play", "server", "machine"]

    status: int = 0  # the exit status, unless a signal brings its own
    resumable: bool = True
    go_on_with: str = ""  # the flag without which a resume would stop at once

    @property
    def from_outside(self) -> bool:
        """Whether the run was cut short by something that is no part of the experiment."""
        return self.source in ("server", "machine")


ENDINGS = {
    "turns": Ending("all turns were played", "limit", go_on_with="--turns N"),
    "budget": Ending("the budget is spent", "limit", go_on_with="--max-cost USD"),
    "script_end": Ending("there are no more commands", "play"),
    "game_over": Ending("the game is over", "play", resumable=False),
    "life_turns": Ending("its one life ran out of turns", "play", resumable=False),
    "context_full": Ending("the player's context is full", "play", resumable=False),
    "stalled": Ending("the player stopped making moves", "play", status=1),
    "refused": Ending("the model refused", "server", status=1, resumable=False),
    "api_error": Ending("the API failed", "server", status=1),
    "cost_unknown": Ending(
        "a reply had no count or no price, so no budget can be kept",
        "server",
        status=1,
        go_on_with="--max-cost none",
    ),
    "game_error": Ending("the game failed", "machine", status=1),
    "interrupted": Ending("the run was interrupted", "machine", status=1),
    "harness_error": Ending("this is a bug in honest-adventure", "machine", status=1),
}
_UNKNOWN = Ending("unknown", "machine", status=1)


def ending(reason: str | None) -> Ending:
    """The row for a log's reason. A log with none, or with one that we lack, was cut off."""
    return ENDINGS.get(reason or "", _UNKNOWN)


def had_its_chance(reason: str | None) -> bool:
    """Whether a run that ended so has reached its limit of turns, or was ended by its own play."""
    return reason == "turns" or ending(reason).source == "play"


def ending_after(tally: Tally, logged: JsonView) -> Json:
    """A logged ending, with the totals that follow from this tally and its own closing measure.

    The tally is left as it was, since a resume goes on as if the game had never been asked.
    """
    final = copy.deepcopy(tally)
    final.add_closing(logged.get("closing"))
    return final.end(logged["reason"], logged["detail"])
