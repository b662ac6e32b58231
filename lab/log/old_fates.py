"""Deaths and wins, for the records of releases that had no `won`. The file itself is left alone."""

from .records import LifeRecord, Record, Settings, TurnRecord

# Both caves print this at their one winning ending. They repeat no such sentence of the player's.
_CAVES = ("cave", "shuffled")
_CAVE_IS_WON = "FRIENDLY ELVES CARRY THE CONQUERING ADVENTURER OFF INTO THE SUNSET."


def fill_in(run: Settings, rest: list[Record]) -> None:
    """Give each life and turn its `won`, and in a story its `deaths`."""
    shown = [record for record in rest if record["type"] == "life" or record["type"] == "turn"]
    if all("won" in record for record in shown):
        return

    if run["game"] == "inform":
        _read_the_screens(shown)
    for record in shown:
        if run["game"] in _CAVES:
            record.setdefault("won", _CAVE_IS_WON in record["screen"])
        victory = record["counts"].get("victory")  # as Survival told it
        record.setdefault("won", None if victory is None else bool(victory))


def _read_the_screens(shown: list[LifeRecord | TurnRecord]) -> None:
    from games.inform.fate import Fate, fate_after  # here, so that no other log loads the adapter

    fate = Fate()
    for record in shown:
        if record["type"] == "life":
            fate = Fate()
        elif record["notice"] != "not_typed":
            fate = fate_after(fate, record["command"], record["screen"], record["game_over"])

        if "won" not in record:  # a resumed log may go on in today's format
            record["deaths"] = fate.deaths
            record["won"] = fate.won
