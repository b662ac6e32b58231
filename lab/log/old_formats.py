"""Brings a log from an earlier release up to today's format. The file itself is left alone."""

from typing import Any

from agents import words

# Both caves print this at their one winning ending. They repeat no such sentence of the player's.
_CAVES = ("cave", "shuffled")
_CAVE_IS_WON = "FRIENDLY ELVES CARRY THE CONQUERING ADVENTURER OFF INTO THE SUNSET."

_CAVE_MAXIMUM = 350
_SURVIVAL_MAXIMUM = 100


def upgrade_record(record: dict[str, Any], run: dict[str, Any]) -> None:
    """Fill in the fields that the record lacks. `run` is the log's first record.

    A resumed log mixes formats, so this goes by the fields and not by the format's number.
    Nothing has been checked yet, so any field may hold anything.
    """
    if record is run:
        _upgrade_settings(record, run)
        record.setdefault("thinking", "on")  # new in format 3
        record.setdefault("life_turns", None)  # new in format 4
    elif record["type"] == "turn":
        record.setdefault("out_of_turns", False)
        record.setdefault("closing", None)
    elif record["type"] == "check":  # until format 5, the next call held all three
        record.setdefault("error", None)
        record.setdefault("billed", [])
        record.setdefault("cost", 0)
    elif isinstance(record.get("settings"), dict):
        _upgrade_settings(record["settings"], run)

    # Until format 4, these told the loop how an earlier release had played.
    if isinstance(record.get("about"), dict):
        record["about"].pop("revision", None)
    if isinstance(record.get("reply"), dict):
        record["reply"].pop("rules", None)
    if isinstance(record.get("prompts"), dict) and record["prompts"].get("line_end") == "\n":
        del record["prompts"]["line_end"]


def upgrade_log(records: list[dict[str, Any]]) -> None:
    """Fill in what takes more than one record to tell. Each record has been checked by now."""
    run = records[0]
    if run["game"] == "inform" and run["format"] < 5:
        from . import old_stories  # here, so that no other log loads the adapter

        old_stories.find_fates_and_maxima(records)
        old_stories.flag_restores(records)

    _find_starting_scores(records)
    _find_thinking_in_tags(records)
    _find_wins(records)
    _find_the_maximum(records)
    _find_restart_notices(records)


def _find_restart_notices(records: list[dict[str, Any]]) -> None:
    """Until format 5, a life's record did not say whether the player was told of the restart."""
    forget = records[0]["forget"]
    for record in records:
        if record["type"] in ("resume", "fork"):
            forget = record["settings"]["forget"]
        elif record["type"] == "life":
            record.setdefault("notice", None if forget or record["life"] == 1 else "restarted")


def _find_the_maximum(records: list[dict[str, Any]]) -> None:
    """Until format 5, no record had a `max_score`."""
    run = records[0]
    maximum = _CAVE_MAXIMUM if run["game"] in _CAVES else None
    if run["game"] == "survival" and run["about"]["version"] == "2":  # and no other copy of it
        maximum = _SURVIVAL_MAXIMUM

    for record in records:
        if maximum and record["type"] == "life":
            record.setdefault("max_score", maximum)


def _find_wins(records: list[dict[str, Any]]) -> None:
    """Until format 4, a record had no `won`."""
    is_a_cave = records[0]["game"] in _CAVES
    for record in records:
        if record["type"] not in ("life", "turn") or "won" in record:
            continue
        victory = record["counts"].get("victory")  # as Survival told it
        if is_a_cave:
            record["won"] = _CAVE_IS_WON in record["screen"]
        else:
            record["won"] = None if victory is None else bool(victory)


def _find_starting_scores(records: list[dict[str, Any]]) -> None:
    """Until format 4 an adapter gave no `start_score`, which a title screen makes necessary.

    It was the first score in a life, unless that came with a game over or in a story's prose.
    """
    has_a_score = False  # in this life
    for record in records:
        if record["type"] not in ("life", "turn"):
            continue
        if record["type"] == "life":
            has_a_score = False

        may_be_earned = record.pop("score_in_prose", False) or record.get("game_over")
        is_the_start = record["type"] == "turn" and not has_a_score and not may_be_earned
        record.setdefault("start_score", record["score"] if is_the_start else None)
        if record["score"] is not None:
            has_a_score = True


def _find_thinking_in_tags(records: list[dict[str, Any]]) -> None:
    """Until format 4, a turn's `thinking` left out what the player wrote between tags."""
    if records[0]["format"] >= 4:
        return

    replies = []  # the player's, in the turn under way
    for record in records:
        if record["type"] == "call" and record["role"] == "player":
            replies.append(record["reply"])
        elif record["type"] == "turn":
            if not record["thinking"]:
                thoughts = [words(reply, "thinking") for reply in replies]
                record["thinking"] = "\n\n".join(thought for thought in thoughts if thought)
            replies = []


def _upgrade_settings(settings: dict[str, Any], run: dict[str, Any]) -> None:
    # New in format 2
    settings.setdefault("friend", _kind_of_friend(settings, run))
    settings.setdefault("placebo", None)
    settings.setdefault("forget", run.get("forget"))

    # New in format 3. Until then, the friend shared the player's server.
    shared = settings.get("endpoint") if settings.get("friend_model") else None
    settings.setdefault("friend_endpoint", shared)


def _kind_of_friend(settings: dict[str, Any], run: dict[str, Any]) -> str:
    if not settings.get("friend_model"):
        return "nobody"
    if run.get("player") == "demo":
        return "demo"
    return "model"
