"""The names of saved games, and when a life goes on from one that an earlier life saved."""

import re

FILE_PROMPT = "File name:"  # the protocol leaves this dialog to the display
_LONGEST_NAME = 50


def file_name(line: str) -> str:
    """A plain name, since an engine writes wherever a path points. `../My.sav` gives `my_sav`."""
    last_part = re.split(r"[/\\]", line.strip())[-1]
    name = re.sub(r"[^\w-]", "_", last_part.lower())
    return name[:_LONGEST_NAME] or "default"


class SavedGames:
    """The names under which the player has saved. The files are the engine's business."""

    def __init__(self) -> None:
        self._of_this_life: set[str] = set()
        self._of_earlier_lives: set[str] = set()

    def begin_a_life(self) -> None:
        self._of_earlier_lives |= self._of_this_life
        self._of_this_life = set()

    def note_saving(self, name: str) -> None:
        self._of_this_life.add(name)
        self._of_earlier_lives.discard(name)

    def is_of_an_earlier_life(self, name: str) -> bool:
        return name in self._of_earlier_lives
