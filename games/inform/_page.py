"""What a story's windows show, at the moment when the engine stops to wait."""

from dataclasses import dataclass, field
from typing import Literal

from games.highlights import Highlight

COLUMNS = 80
ROWS = 50


@dataclass(frozen=True)
class Page:
    status: list[str]  # every row of every grid window
    prose: list[str]  # what each text window gained this turn, less the echo of the command
    wants: Literal["line", "char", "file"] | None  # None once the engine has exited
    file_is_to: Literal["save", "restore"] | None = None  # None for another file, like a transcript
    has_restarted: bool = False  # as far as the engine says
    max_length: int = 0  # of the line that it wants
    question: str = ""  # the prose of the window that wants it
    prefilled: str = ""  # what the story has put on that line already
    cursor: tuple[int, int] | None = None  # its row and column, if input is taken in the status
    reversed_in_status: list[Highlight] = field(default_factory=list)  # what is in reverse video
    reversed_in_prose: dict[int, list[Highlight]] = field(default_factory=dict)  # by its index
