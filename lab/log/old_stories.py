"""What earlier releases did not measure in a story, read from its commands and screens."""

import re

from agents import Json
from games import RESTORED
from games.inform.fate import Fate, fate_after
from games.inform.saves import FILE_PROMPT, SavedGames, file_name
from games.inform.score import ProseScore
from harness import Tally

_SAVES = re.compile(r"\bsave\b", re.IGNORECASE)
_RESTORES = re.compile(r"\b(restore|load|r)\b", re.IGNORECASE)  # R is the key on a title page


def find_fates_and_maxima(records: list[Json]) -> None:
    """A story's records had no `deaths` or `won` until format 4, and no `max_score` until 5."""
    prose = ProseScore()
    fate = Fate()
    for record in records:
        if record["type"] == "life":
            fate = Fate()
        elif record["type"] == "turn" and record["notice"] != "not_typed":
            prose.note_line(record["command"])
            stated = prose.read(record["screen"])
            if stated.maximum:
                record.setdefault("max_score", stated.maximum)
            has_every_point = stated.maximum is not None and stated.score == stated.maximum
            turn = (record["command"], record["screen"], record["game_over"])
            fate = fate_after(fate, *turn, has_every_point)

        if record["type"] in ("life", "turn") and "won" not in record:  # a resumed log may have it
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
