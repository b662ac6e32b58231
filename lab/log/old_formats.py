"""Brings a record from an earlier release up to today's format. The file itself is left alone."""

from typing import Any


def upgrade(record: dict[str, Any], run: dict[str, Any]) -> None:
    """Fill in the fields that the record lacks. `run` is the log's first record.

    A resumed log mixes formats, so this goes by the fields and not by the format's number.
    Nothing has been checked yet, so any field may hold anything.
    """
    if record is run:
        _upgrade_settings(record, run)
        record.setdefault("thinking", "on")  # new in format 3
    elif isinstance(record.get("settings"), dict):
        _upgrade_settings(record["settings"], run)

    if isinstance(record.get("about"), dict):
        record["about"].setdefault("revision", 1)
    if isinstance(record.get("reply"), dict):
        record["reply"].setdefault("rules", 1)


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
