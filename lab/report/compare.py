"""Arms side by side. The seed is the unit, and each game stands alone but for its control."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean

from games.catalogue import GAMES

from ..log import reader
from ..log.endings import ending
from . import findings
from .measures import MEASURES, Reading
from .results import Arm, Comparison, Difference, Run
from .stats import estimate

MOST_ARMS = 10  # for comparing every pair, and for one chart
_CONTROLS = {name: entry.control_for for name, entry in GAMES.items() if entry.control_for}


def _grouped(runs: Iterable[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _game(run: Run) -> Hashable:
    game, about = _CONTROLS.get(run["game"], run["game"]), run["about"]
    named = None if game in _CONTROLS.values() else (about["title"], about["note"])
    return game, about["sha256"] or (about["version"], named)


def by_game(runs: list[Run], at_turn: int | None) -> list[Comparison]:
    controls_last = sorted(runs, key=lambda run: run["game"] in _CONTROLS)
    return [_compare(group, at_turn) for group in _grouped(controls_last, _game)]


def _compare(runs: list[Run], chosen: int | None) -> Comparison:
    capped = {run["log"]: run["turns"] for run in runs if ending(run["ending"]).source == "limit"}
    allowed = {r["log"]: r["turn_limit"] for r in runs if ending(r["ending"]).source == "play"}
    # A run that never began its first turn must not cut all the others to nothing.
    allowed = {log: turns for log, turns in (allowed | capped).items() if turns}
    at_turn = chosen or min(allowed.values(), default=0)
    is_cut = not chosen and at_turn < max(allowed.values(), default=0)
    has_control = len({run["game"] for run in runs}) > 1
    groups = _grouped(runs, lambda run: run["label"] or (run["game"],))
    arms = [_arm(group, at_turn, has_control) for group in groups]
    arms.sort(key=lambda arm: arm["label"] or "")
    pairs = combinations(arms, 2) if len(arms) <= MOST_ARMS else [(arms[0], b) for b in arms[1:]]
    notes = defaultdict(list)
    for arm in arms:
        for note in arm["notes"]:
            notes[note].append(arm["name"])
    return Comparison(
        game=runs[0]["game"], about=runs[0]["about"], at_turn=at_turn,
        cut_by=min(allowed, key=allowed.__getitem__) if is_cut else None,
        notes=notes, arms=arms, differences=[_difference(a, b) for a, b in pairs],
    )  # fmt: skip


def _cut(run: Run, at_turn: int) -> Run | None:
    """The findings had the run stopped at this turn, or None if it was not let play so far."""
    how = ending(run["ending"])
    if at_turn and (run["turns"] > at_turn or (run["turns"] == at_turn and how.from_outside)):
        log = reader.read(Path(run["log"])).first_turns(at_turn)
        log.rest.append({"type": "end", "reason": "turns", "detail": None})
        return findings.of_run(log, "")
    is_whole = how.source == "play" or (how.source == "limit" and run["turns"] == at_turn)
    return run if is_whole else None


def _values(families: list[list[Run]], of: Reading) -> list[tuple[int, float]]:
    """A seed and a value for each family: a run with its copies and forks, which count once."""
    known = [(runs[0]["seed"], [v for v in map(of, runs) if v is not None]) for runs in families]
    return [(seed, fmean(values)) for seed, values in known if values]


def _by_seed(values: list[tuple[int, float]]) -> dict[int, float]:
    seeds = defaultdict(list)
    for seed, value in values:
        seeds[seed].append(value)
    return {seed: fmean(same) for seed, same in seeds.items()}


def _gain_by(turn: int, run: Run) -> int | None:
    """Gains are the best so far, so the last one holds for a run that ended sooner."""
    gains = run["gains"]
    return None if run["gain"] is None else (gains and gains[min(turn, len(gains)) - 1]) or 0


def name(runs: list[Run], with_game: bool = False) -> str:
    unlabelled = f"{runs[0]['game']} (no label)" if with_game else "(no label)"
    marks = " (placebo)" * any(run["placebo"] for run in runs)
    marks += " (not blind)" * any(not run["blind"] for run in runs)
    return (runs[0]["label"] or unlabelled) + marks


def _arm(whole: list[Run], at_turn: int, has_control: bool) -> Arm:
    runs = [cut for run in whole if (cut := _cut(run, at_turn))]
    families = _grouped(runs, lambda run: (run["seed"], run["began"]))
    measures, setup = {}, defaultdict[str, set[str]](set)
    for key, measure in MEASURES.items():
        values = _values(families, measure.of)
        why = ("no run to count", "only one run", "every run has the same seed")
        measures[key] = estimate(_by_seed(values), why[min(len(values), 2)], measure.is_share)
    for setting, value in (item for run in runs for item in run["setup"].items()):
        setup[setting].add(value)
    gains, unknown = _values(families, MEASURES["gain"].of), sum(r["gain"] is None for r in runs)
    turns = range(1, max(len(run["gains"]) for run in runs) + 1) if gains else ()
    curve = [fmean(_by_seed(_values(families, partial(_gain_by, n))).values()) for n in turns]
    costs = [run["cost"] for run in whole if run["cost"] is not None]
    return {
        **measures["gain"], "label": whole[0]["label"], "name": name(whole, has_control),
        "gains": [{"seed": seed, "gain": gain} for seed, gain in gains],
        "measures": measures, "curve": curve, "blind": all(run["blind"] for run in whole),
        "setup": {setting: sorted(setup[setting] - {""}) for setting in setup},
        "mixed": [setting for setting in setup if len(setup[setting]) > 1],
        "notes": list(dict.fromkeys(note for run in runs for note in run["notes"])),
        "endings": dict(Counter(run["ending"] for run in runs)),
        "second_life": sum(run["lives"] > 1 for run in runs), "set_apart": len(whole) - len(runs),
        "gain_unknown": unknown, "merged": len(runs) - unknown - len(gains),
        "lost_asides": sum(run["lost_asides"] for run in runs),
        "spent": sum(costs) if len(costs) == len(whole) else None,
    }  # fmt: skip


def _difference(a: Arm, b: Arm) -> Difference:
    """b minus a, on the seeds that both have."""
    measures = {}
    for key in MEASURES:
        first, second = a["measures"][key]["by_seed"], b["measures"][key]["by_seed"]
        gaps = {seed: second[seed] - first[seed] for seed in first if seed in second}
        why = "only one shared seed" if gaps else "no shared seed to count"
        measures[key] = estimate(gaps, why)
    # A setting that one arm lacks, such as the friend's model, follows from another.
    differs_in = {
        setting: f"{' or '.join(ours)} against {' or '.join(theirs)}"
        for setting, ours in b["setup"].items()
        if ours and (theirs := a["setup"].get(setting)) and ours != theirs
    }
    return {
        **measures["gain"], "label": b["label"], "minus": a["label"], "measures": measures,
        "name": f"{b['name']} minus {a['name']}", "differs_in": differs_in,
        "gains": [{"seed": seed, "gain": gap} for seed, gap in measures["gain"]["by_seed"].items()],
    }  # fmt: skip
