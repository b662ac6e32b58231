"""The one table of the ways in which a run can end."""

from typing import Literal, NamedTuple


class Ending(NamedTuple):
    words: str
    # A limit is the researcher's own. After an ending in play, the run has had its chance. The
    # server's endings follow from a logged reply; the machine's can only be taken on trust.
    source: Literal["limit", "play", "server", "machine"]
    status: int = 0  # a signal has its own
    resumable: bool = True
    go_on_with: str = ""  # the flag without which a resume would stop at once

    @property
    def from_outside(self) -> bool:
        return self.source in ("server", "machine")


ENDINGS = {
    "turns": Ending("all turns were played", "limit", go_on_with="--turns N"),
    "budget": Ending("the budget is spent", "limit", go_on_with="--max-cost USD"),
    "script_end": Ending("there are no more commands", "limit"),
    "game_over": Ending("the game is over", "play", resumable=False),
    "context_full": Ending("the player's context is full", "play", resumable=False),
    "stalled": Ending("the player stopped making moves", "play", 1),
    "refused": Ending("the model refused", "play", 1, resumable=False),
    "api_error": Ending("the API failed", "server", 1),
    "cost_unknown": Ending(
        "the server did not count a reply, so no budget can be kept",
        "server", 1, go_on_with="--max-cost none",
    ),
    "game_error": Ending("the game failed", "machine", 1),
    "interrupted": Ending("the run was interrupted", "machine", 1),
    "harness_error": Ending("this is a bug in honest-adventure", "machine", 1),
}  # fmt: skip


def ending(reason: str | None) -> Ending:
    """A log with no ending was cut off, and so, for all we know, was one with a stranger's."""
    return ENDINGS.get(reason or "", Ending("unknown", "machine", 1))
