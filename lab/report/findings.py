"""What one log shows."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, pairwise

import agents
from games.catalogue import GAMES, Entry, Secrets
from harness import Tally

from ..log import caveats, records
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import Record, TurnRecord
from .results import Life, Run, Use

Played = list[records.LifeRecord | TurnRecord]
_LONGEST_CYCLE, _SHORTEST_LOOP = 4, 6


def of_run(log: Log, prog: str) -> Run:
    run, turns, entry = log.settings, log.turns, GAMES.get(log.run["game"], Entry("unknown"))
    played = [r for r in log.rest if r["type"] == "life" or r["type"] == "turn"]
    (tally, gains), lives, setup = _progress(log.rest), list(_lives(played)), _setup(log)
    reason, secrets = log.end["reason"] if log.end else None, entry.secrets or Secrets()
    can_resume = ending(reason).from_outside and played and run["player"] != "demo"
    uses = [*_uses(log, secrets.words, "thinking", "command", "aside")]
    uses += _uses(log, secrets.when_typed, "command")
    names = list(_uses(log, {name: [name] for name in secrets.names}, "thinking", "aside"))
    places = {(entry.new_world and r["life"], r["place"]) for r in played if r["place"]}
    understood = [turn["understood"] for turn in turns]
    blanks = {name: f"YOUR_{name.upper()}" for name in caveats.programs(run)}
    return Run(
        log=str(log.path), label=run["label"], game=run["game"], about=run["about"],
        seed=run["seed"], player=run["player"], model=run["model"], effort=run["effort"],
        friend_model=run["friend_model"], placebo="placebo" in setup["friend"], blind=run["blind"],
        goal=run["goal"], forget=run["forget"], restart=run["restart"], setup=setup,
        began=str(run.get("time")), notes=caveats.caveats(log), ending=reason,
        resume=caveats.resume_command(prog, log.path, blanks, reason) if can_resume else None,
        turn_limit=run["turns"], turns=tally.turns, lives=tally.lives, gain=tally.gain,
        start_score=tally.start_score, best_score=tally.best_score, final_score=tally.score,
        places=len(places) or None, deaths=_total([life["deaths"] for life in lives]),
        walls=_total([life["counts"].get("walls") for life in lives]),
        scores=[turn["score"] for turn in turns], gains=gains,
        foreknowledge=sorted(uses, key=lambda use: use["turn"]) if entry.secrets else None,
        telling_names=names if secrets.names else None, by_life=lives,
        repeats=_repeats(played, entry.new_world), lost_asides=caveats.lost_asides(log),
        heeded=_heeded(turns), loops=list(_loops(turns)),
        not_understood=_total([not known for known in understood if known is not None]),
        cost=tally.cost, usage={role: asdict(bill) for role, bill in tally.bills.items()},
    )  # fmt: skip


def _total(counts: Sequence[object]) -> int | None:
    known = [count for count in counts if isinstance(count, int) and abs(count) < 2**63]
    return sum(known) if known else None


def _setup(log: Log) -> dict[str, str]:
    """All that runs must share to be pooled. What a fork or a resume changed has each value."""
    run, sittings = log.run, log.settings_history
    # The goal and the paragraph about asides follow from settings that are named here already.
    paired, solo = agents.prompts("", False, run["goal"]), agents.prompts("", True, None)
    implied = set(paired["player"].split("\n")) - set(solo["player"].split("\n"))
    lines = [line for line in run["prompts"]["player"].split("\n") if line not in implied]
    words = json.dumps({**run["prompts"], "player": lines}, sort_keys=True)
    values: dict[str, Sequence[object]] = {
        "game": [run["game"]], "player": [run["player"]], "model": [run["model"]],
        "effort": [run["effort"] or "default"], "friend": [s["friend"] for s in sittings],
        "friend_model": [s["friend_model"] for s in sittings], "goal": [run["goal"] or "none"],
        "forget": [s["forget"] for s in sittings], "restart": [run["restart"]],
        "prompts": [f"{zlib.crc32(words.encode()):08x}"], "engine": [run["about"]["version"]],
        "interpreter": [run["interpreter"] or "default"],
        f"{run['game']} revision": [run["about"]["revision"]],
        "rules": [call["reply"]["rules"] for call in log.calls],
        "server": [s["endpoint"] for s in sittings],
    }  # fmt: skip
    told = {name: [str(v) for v in values[name] if v is not None] for name in values}
    return {name: ", then ".join(dict.fromkeys(told[name])) for name in told}


def _progress(part: Sequence[Record]) -> tuple[Tally, list[int | None]]:
    """The tally of these records, and the gain after each of their turns."""
    tally, gains = Tally(), []
    for record in part:
        tally.add(record)
        if record["type"] == "turn":
            gains.append(tally.gain)
    return tally, gains


def _lives(played: Played) -> Iterator[Life]:
    for number, group in groupby(played, key=lambda record: record["life"]):
        tally, gains = _progress(life := list(group))
        if turns := [record for record in life if record["type"] == "turn"]:
            deaths = max((t["deaths"] for t in turns if t["deaths"] is not None), default=None)
            yield Life(
                life=number, first_turn=turns[0]["turn"], turns=len(turns), gains=gains,
                deaths=deaths, counts=turns[-1]["counts"], cut_short=not tally.game_over,
            )  # fmt: skip


def _has(text: str, *phrases: str) -> bool:
    """Whether any phrase stands in the text as whole words, in any case and across line ends."""
    choices = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in phrases)
    return bool(re.search(rf"(?<!\w)(?:{choices})(?!\w)", text, re.IGNORECASE))


def _texts(log: Log) -> Iterator[tuple[int, str, str]]:
    """All that was said or shown, in order: its turn, its kind and its words."""
    settings: records.ChangeableSettings = log.run
    for r in log.rest:
        if r["type"] == "fork" or r["type"] == "resume":
            settings = r["settings"]
        elif r["type"] == "life":
            yield 0, "only screen" if settings["forget"] else "screen", r["screen"]
        elif r["type"] == "call" and r["role"] == "player":  # a model may muse in its prose too
            yield r["turn"], "thinking", agents.words(r["reply"], "text")
        elif r["type"] == "turn":
            yield from ((r["turn"], kind, r[kind]) for kind in ("thinking", "command", "screen"))
            # A placebo knows nothing: like a screen, it only puts words before the player.
            yield r["turn"], "screen" if settings["placebo"] else "aside", r["aside"] or ""


def _uses(log: Log, words: dict[str, list[str]], *kinds: str) -> Iterator[Use]:
    """Each word's first use in a text of these kinds, if no screen had shown it by then."""
    unused, shown = dict(words), set[str]()
    for turn, kind, text in _texts(log):
        if kind == "only screen":  # neither model has the earlier ones any more
            shown.clear()
        for word in [w for w in unused if text and w not in shown and _has(text, *words[w])]:
            if kind.endswith("screen"):
                shown.add(word)
            elif kind in kinds:
                del unused[word]
                source = "friend" if kind == "aside" else "player"
                yield Use(word=word, turn=turn, source=source, where=kind)


def _typed(turn: TurnRecord) -> str:
    return " ".join(turn["command"].lower().split())


def _failed(turn: TurnRecord) -> bool:
    return bool(turn.get("failed")) or turn["understood"] is False


def _repeats(played: Played, new_worlds: bool) -> list[int] | None:
    """The turns whose command failed, as it had before in the place where it was typed."""
    placed = [(a["place"], b) for a, b in pairwise(played) if a["place"] and b["type"] == "turn"]
    failures: dict[object, list[int]] = {}
    for place, t in placed:
        if _failed(t):
            failures.setdefault((new_worlds and t["life"], place, _typed(t)), []).append(t["turn"])
    can_tell = any((t.get("failed"), t["understood"]) != (None, None) for _, t in placed)
    return sorted(n for turns in failures.values() for n in turns[1:]) if can_tell else None


def _heeded(turns: list[TurnRecord]) -> dict[str, int] | None:
    """How many asides held the command that came next in the same life."""
    pairs = [(a["aside"], b["command"]) for a, b in pairwise(turns) if a["life"] == b["life"]]
    apostrophe = re.compile(r"(?<=\w)['\u2019](?=\w)")  # "it's" is no advice to go south
    said = [(apostrophe.sub("", a), apostrophe.sub("", b)) for a, b in pairs if a]
    hits = sum(_has(aside, command) for aside, command in said if command.strip())
    return {"next_command": hits, "asides": len(said)} if said else None


def _loops(turns: list[TurnRecord]) -> Iterator[dict[str, int]]:
    """Stretches in which a short cycle of commands goes round three times and changes nothing."""
    steps = [(t["life"], _typed(t), t["place"] or t["screen"], t["score"]) for t in turns]
    looping = set[int]()
    for cycle in range(1, _LONGEST_CYCLE + 1):
        streak, needed = 0, max(3 * cycle, _SHORTEST_LOOP)
        for at in range(cycle, len(steps)):
            streak = streak + 1 if steps[at] == steps[at - cycle] else 0
            if streak + cycle >= needed:
                looping.update(range(at + 1 - needed, at + 1))
    for is_cycle, group in groupby(range(len(turns)), key=lambda at: at in looping):
        first, last = (stretch := list(group))[0], stretch[-1]
        if is_cycle and not _is_fight(turns[first : last + 1], turns[last + 1 : last + 2]):
            yield {"first_turn": turns[first]["turn"], "last_turn": turns[last]["turn"]}


def _is_fight(cycle: list[TurnRecord], after: list[TurnRecord]) -> bool:
    """Whether the player stood its ground with sound commands, until one got a new answer."""
    tries = cycle + [turn for turn in after if _typed(turn) in map(_typed, cycle)]
    seen, final = Counter(t["screen"] for t in tries), {_typed(t): t["screen"] for t in tries}
    stood = len({turn["place"] for turn in cycle}) == 1 and not all(map(_failed, cycle))
    return stood and any(seen[screen] == 1 for screen in final.values())
