"""What earlier releases did not measure in a story, read from its commands and screens."""

import re

from agents import Json
from games import RESTORED
from games.inform.fate import Fate, fate_after
from games.inform.saves import FILE_PROMPT, SavedGames, file_name
from harness import Tally

_SAVES = re.compile(r"\bsave\b", re.IGNORECASE)
_RESTORES = re.compile(r"\b(restore|load|r)\b", re.IGNORECASE)  # R is the key on a title page


def find_fates(records: list[Json]) -> None:
    """Until format 4, a story's records had no `deaths` and no `won`."""
    fate = Fate()
    for record in records:
        if record["type"] == "life":
            fate = Fate()
        elif record["type"] != "turn":
            continue
        elif record["notice"] != "not_typed":
            fate = fate_after(fate, record["command"], record["screen"], record["game_over"])

        if "won" not in record:  # a resumed log may go on in today's format
            record["deaths"] = fate.deaths
            record["won"] = fate.won


def flag_restores(records: list[Json]) -> None:
    """Until format 5, restoring an earlier life's saved game raised no flag."""
    saves = SavedGames()
    asked_by = ""  # the last command, if the story answered it by asking for a file
    was_flagged = False
    for record in records:
        if record["type"] == "life":
            saves.begin_a_life()
            asked_by = ""
        elif record["type"] == "turn":
            name = file_name(record["command"])
            if _SAVES.search(asked_by):
                saves.note_saving(name)
            elif _RESTORES.search(asked_by) and saves.is_of_an_earlier_life(name):
                record["flags"] = sorted({*record["flags"], RESTORED})
                was_flagged = True
            asked_by = record["command"] if record["screen"].endswith(FILE_PROMPT) else ""
        elif record["type"] == "end" and was_flagged:
            record["flags"] = Tally.of(records[: records.index(record)]).flags
