"""What one log shows. None stands for whatever the game cannot tell."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import groupby, pairwise

import agents
from agents import Json
from games.catalogue import GAMES
from harness import Tally

from ..log.endings import ending as how_it_ends
from ..log.notes import lost_asides, notes, resume_command
from ..log.reader import Log

_LONGEST_CYCLE, _SHORTEST_LOOP = 4, 6
_SETTINGS = (
    "label", "game", "about", "seed", "player", "model", "effort", "friend_model", "blind", "goal",
    "forget", "restart",
)  # fmt: skip


def of_run(log: Log, prog: str) -> Json:
    settings, turns, entry = dict(log.settings), _of(log, "turn"), GAMES.get(log.run["game"])
    tally, gains = _progress(_of(log, "life", "call", "turn"))
    ending = log.end and log.end["reason"]
    lives = _lives(log)
    deaths = [life["deaths"] for life in lives if life["deaths"] is not None]
    understood = [turn["understood"] for turn in turns if turn["understood"] is not None]
    return {
        "log": str(log.path),
        **{name: settings[name] for name in _SETTINGS},
        "began": str(log.run.get("time")),
        "notes": notes(log),
        "ending": ending,
        "resume": resume_command(prog, log.path, log.run, ending)
        if how_it_ends(ending).from_outside
        else None,
        "turn_limit": settings["turns"],
        **{name: getattr(tally, name) for name in ("turns", "lives", "gain", "best_score")},
        "start_score": tally.start_score,
        "final_score": tally.score,
        "places": _places(_of(log, "life", "turn"), bool(entry and entry.new_world)),
        "deaths": sum(deaths) if deaths else None,
        "scores": [turn["score"] for turn in turns],
        "gains": gains,
        **_reciting(log),
        "by_life": lives,
        "lost_asides": lost_asides(log),
        "heeded": _heeded(turns),
        "not_understood": understood.count(False) if understood else None,
        "loops": _loops(turns),
        "cost": tally.cost,
        "usage": {role: asdict(bill) for role, bill in tally.bills.items()},
    }


def _of(log: Log, *types: str) -> list[Json]:
    return [dict(record) for record in log.rest if record["type"] in types]


def _progress(records: list[Json]) -> tuple[Tally, list[int | None]]:
    """The tally of these records, and the gain after each of their turns."""
    tally, gains = Tally(), []
    for record in records:
        tally.add(record)
        if record["type"] == "turn":
            gains.append(tally.gain)
    return tally, gains


def _places(records: list[Json], new_worlds: bool) -> int | None:
    seen = {(r["life"] if new_worlds else 0, r["place"]) for r in records if r["place"]}
    return len(seen) or None


def _has(text: str, *phrases: str) -> bool:
    """Whether any phrase stands in the text as whole words, in any case and across line ends."""
    choices = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
    return bool(re.search(rf"(?<!\w)(?:{choices})(?!\w)", text, re.IGNORECASE))


def _reciting(log: Log) -> Json:
    entry = GAMES.get(log.run["game"])
    if not entry or not entry.secrets:
        return {"foreknowledge": None, "telling_names": None}
    secrets = [
        *_first_uses(log, entry.secrets.words, ("command", "aside")),
        *_first_uses(log, entry.secrets.when_typed, ("command",)),
    ]
    names = {name: [name] for name in entry.secrets.names}
    secrets.sort(key=lambda use: use["turn"])
    return {
        "foreknowledge": secrets,
        "telling_names": list(_first_uses(log, names, ("thinking", "aside"))) if names else None,
    }


def _first_uses(log: Log, words: dict[str, list[str]], fields: tuple[str, ...]) -> Iterator[Json]:
    """Each word's first use in one of these fields, if no screen had shown it by then."""
    unused, shown = dict(words), set[str]()
    for record in _of(log, "life", "call", "turn"):
        if record["type"] == "call":  # a model that does not think has only its prose to muse in
            prose = agents.words(record["reply"], "text") if record["role"] == "player" else ""
            record = {"turn": record["turn"], "thinking": prose}
        elif record["type"] == "life" and log.run["forget"]:
            shown.clear()  # neither model has those screens any more
        for field in ("thinking", "command", "screen", "aside"):  # the order within a turn
            if not record.get(field) or field not in (*fields, "screen"):
                continue
            for word in [w for w in unused if w not in shown and _has(record[field], *words[w])]:
                if field == "screen":
                    shown.add(word)
                else:
                    del unused[word]
                    source = "friend" if field == "aside" else "player"
                    yield {"word": word, "turn": record["turn"], "source": source}


def _lives(log: Log) -> list[Json]:
    lives = []
    for life, group in groupby(_of(log, "life", "turn"), key=lambda record: record["life"]):
        records = list(group)
        tally, gains = _progress(records)
        if turns := [record for record in records if record["type"] == "turn"]:
            deaths = [turn["deaths"] for turn in turns if turn["deaths"] is not None]
            lives.append(
                {
                    "life": life,
                    "first_turn": turns[0]["turn"],
                    "turns": len(turns),
                    "gains": gains,
                    "deaths": max(deaths, default=None),
                    "counts": turns[-1]["counts"],
                    "cut_short": not tally.game_over,
                }
            )
    return lives


def _heeded(turns: list[Json]) -> Json | None:
    """How many asides held the command that came next in the same life."""
    pairs = [(a, b) for a, b in pairwise(turns) if a["aside"] and a["life"] == b["life"]]
    # "It's" is one word, and no advice to go south.
    whole = partial(re.compile(r"(?<=\w)['\u2019](?=\w)").sub, "")
    hits = sum(
        _has(whole(a["aside"]), whole(b["command"])) for a, b in pairs if b["command"].strip()
    )
    return {"next_command": hits, "asides": len(pairs)} if pairs else None


def _loops(turns: list[Json]) -> list[Json]:
    """Stretches in which a short cycle of commands goes round three times and changes nothing."""
    steps = [
        (t["life"], t["command"].strip().lower(), t["place"] or t["screen"], t["score"])
        for t in turns
    ]
    looping = [False] * len(steps)
    for cycle in range(1, _LONGEST_CYCLE + 1):
        streak, needed = 0, max(3 * cycle, _SHORTEST_LOOP)
        for at in range(cycle, len(steps)):
            streak = streak + 1 if steps[at] == steps[at - cycle] else 0
            if streak + cycle >= needed:
                looping[at + 1 - needed : at + 1] = [True] * needed
    stretches = groupby(zip(looping, turns, strict=True), key=lambda pair: pair[0])
    numbers = [[turn["turn"] for _, turn in stretch] for is_loop, stretch in stretches if is_loop]
    return [{"first_turn": loop[0], "last_turn": loop[-1]} for loop in numbers]
