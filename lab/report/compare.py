"""Arms side by side. The seed is the unit, and each game stands alone but for its control."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from itertools import combinations
from statistics import fmean

from games.catalogue import GAMES

from ..log.endings import ending
from ..log.reader import Log
from . import findings
from .measures import MEASURES, Measure, Reading
from .questions import learning
from .results import Arm, Comparison, Difference, Estimate, RunResult
from .stats import estimate

MOST_ARMS = 10  # for comparing every pair
_CONTROLS = {name: entry.control_for for name, entry in GAMES.items() if entry.control_for}

Family = list[RunResult]  # a run with its copies and forks, which together count once


def by_game(
    runs: list[RunResult], logs: Mapping[str, Log], at_turn: int | None
) -> list[Comparison]:
    """A comparison for each game or story. `logs` has each run's log, under its path."""
    controls_last = sorted(runs, key=lambda run: run["game"] in _CONTROLS)
    return [_compare(group, logs, at_turn) for group in _grouped(controls_last, _game)]


def _grouped(
    runs: Iterable[RunResult], key: Callable[[RunResult], Hashable]
) -> list[list[RunResult]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _game(run: RunResult) -> Hashable:
    """What two runs must share for their scores to mean the same."""
    game = _CONTROLS.get(run["game"], run["game"])
    about = run["about"]
    if about["sha256"]:
        return game, about["sha256"]
    if game in _CONTROLS.values():  # a control has a title and a note of its own
        return game, about["version"]
    return game, about["version"], about["title"], about["note"]


def _compare(runs: list[RunResult], logs: Mapping[str, Log], at_turn: int | None) -> Comparison:
    cut_by = None
    if at_turn is None:
        at_turn, cut_by = _common_length(runs)

    has_control = len({run["game"] for run in runs}) > 1
    arms = []
    for group in _grouped(runs, lambda run: run["label"] or (run["game"],)):
        arms.append(_arm(name(group, has_control), group, logs, at_turn))
    arms.sort(key=lambda arm: arm["label"] or "")

    notes = defaultdict(list)
    for arm in arms:
        for note in arm["notes"]:
            notes[note].append(arm["name"])

    return Comparison(
        game=runs[0]["game"],
        about=runs[0]["about"],
        at_turn=at_turn,
        cut_by=cut_by,
        notes=notes,
        arms=arms,
        differences=[_difference(first, second) for first, second in _pairs(arms)],
    )


def name(runs: list[RunResult], with_game: bool = False) -> str:
    text = runs[0]["label"] or "(no label)"
    if with_game and not runs[0]["label"]:
        text = f"{runs[0]['game']} {text}"
    if any(run["placebo"] for run in runs):
        text += " (placebo)"
    if not all(run["blind"] for run in runs):
        text += " (not blind)"
    return text


def _common_length(runs: list[RunResult]) -> tuple[int, str | None]:
    """The fewest turns that any run was allowed, and that run's log if others were allowed more."""
    allowed = {}
    for run in runs:
        # A run that never began its first turn must not cut all the others to nothing.
        if turns := _turns_allowed(run):
            allowed[run["log"]] = turns
    if not allowed:
        return 0, None
    shortest = min(allowed, key=lambda log: allowed[log])
    if allowed[shortest] == max(allowed.values()):
        return allowed[shortest], None
    return allowed[shortest], shortest


def _turns_allowed(run: RunResult) -> int | None:
    """None if the run was cut off from outside, which says nothing of the experiment."""
    source = ending(run["ending"]).source
    if source == "limit":
        return run["turns"]
    if source == "play":
        return run["turn_limit"]
    return None


def _cut(run: RunResult, log: Log, at_turn: int) -> RunResult | None:
    """The findings had the run stopped at this turn, or None if it was not let play so far."""
    how = ending(run["ending"])
    if at_turn and run["turns"] > at_turn:
        return findings.of_first_turns(log, at_turn)
    if at_turn and run["turns"] == at_turn and how.from_outside:
        return findings.of_first_turns(log, at_turn)
    if how.source == "play":  # it had its chance, and keeps what it got
        return run
    if how.source == "limit" and run["turns"] == at_turn:
        return run
    return None


def _arm(name: str, whole: list[RunResult], logs: Mapping[str, Log], at_turn: int) -> Arm:
    """`whole` are the arm's runs as they were played. Its measures are taken at the turn."""
    runs = []
    for run in whole:
        if cut := _cut(run, logs[run["log"]], at_turn):
            runs.append(cut)

    families = _grouped(runs, lambda run: (run["seed"], run["began"]))
    measures = {key: _estimate(families, measure) for key, measure in MEASURES.items()}
    gains = _values(families, MEASURES["gain"].of)
    gain_unknown = sum(run["gain"] is None for run in runs)
    setup = _settings_seen(runs)
    return {
        **measures["gain"],
        "label": whole[0]["label"],
        "name": name,
        "gains": [{"seed": seed, "gain": gain} for seed, gain in gains],
        "measures": measures,
        "curve": _curve(families) if gains else [],
        "blind": all(run["blind"] for run in whole),
        "setup": {setting: sorted(values - {""}) for setting, values in setup.items()},
        "mixed": [setting for setting, values in setup.items() if len(values) > 1],
        "notes": list(dict.fromkeys(note for run in runs for note in run["notes"])),
        "endings": dict(Counter(run["ending"] for run in runs)),
        "second_life": sum(run["lives"] > 1 for run in runs),
        "turns_compared": _turns_compared(runs),
        "set_apart": len(whole) - len(runs),
        "gain_unknown": gain_unknown,
        "merged": len(runs) - gain_unknown - len(gains),
        "lost_asides": sum(run["lost_asides"] for run in runs),
        "spent": _total_cost(whole),
    }


def _settings_seen(runs: list[RunResult]) -> dict[str, set[str]]:
    seen = defaultdict(set)
    for run in runs:
        for setting, value in run["setup"].items():
            seen[setting].add(value)
    return seen


def _turns_compared(runs: list[RunResult]) -> float | None:
    lengths = [turns for run in runs for _, turns in learning.leads(run)]
    return fmean(lengths) if lengths else None


def _total_cost(runs: list[RunResult]) -> float | None:
    costs = [run["cost"] for run in runs if run["cost"] is not None]
    return sum(costs) if len(costs) == len(runs) else None


def _estimate(families: list[Family], measure: Measure) -> Estimate:
    values = _values(families, measure.of)
    if not values:
        no_interval = "no run to count"
    elif len(values) == 1:
        no_interval = "only one run"
    else:
        no_interval = "every run has the same seed"
    return estimate(_by_seed(values), no_interval, measure.is_share)


def _values(families: list[Family], read: Reading) -> list[tuple[int, float]]:
    """The seed and the mean of each family that can tell."""
    values = []
    for family in families:
        known = [value for value in map(read, family) if value is not None]
        if known:
            values.append((family[0]["seed"], fmean(known)))
    return values


def _by_seed(values: list[tuple[int, float]]) -> dict[int, float]:
    on_seed = defaultdict(list)
    for seed, value in values:
        on_seed[seed].append(value)
    return {seed: fmean(same) for seed, same in on_seed.items()}


def _curve(families: list[Family]) -> list[float]:
    """The mean gain after each turn."""
    last_turn = max(len(run["gains"]) for family in families for run in family)
    curve = []
    for turn in range(1, last_turn + 1):
        values = _values(families, partial(_gain_after, turn))
        curve.append(fmean(_by_seed(values).values()))
    return curve


def _gain_after(turn: int, run: RunResult) -> int | None:
    """A gain is the best so far, so a run that has ended keeps its last."""
    if run["gain"] is None or turn >= len(run["gains"]):
        return run["gain"]
    return run["gains"][turn - 1] or 0


def _pairs(arms: list[Arm]) -> list[tuple[Arm, Arm]]:
    if len(arms) <= MOST_ARMS:
        return list(combinations(arms, 2))
    return [(arms[0], other) for other in arms[1:]]


def _difference(first: Arm, second: Arm) -> Difference:
    """The second arm minus the first, over the seeds that both played."""
    measures = {key: _gap(first["measures"][key], second["measures"][key]) for key in MEASURES}
    return {
        **measures["gain"],
        "label": second["label"],
        "minus": first["label"],
        "name": f"{second['name']} minus {first['name']}",
        "measures": measures,
        "differs_in": _differs_in(first, second),
        "gains": [{"seed": seed, "gain": gap} for seed, gap in measures["gain"]["by_seed"].items()],
    }


def _gap(first: Estimate, second: Estimate) -> Estimate:
    gaps = {}
    for seed, value in first["by_seed"].items():
        if seed in second["by_seed"]:
            gaps[seed] = second["by_seed"][seed] - value
    return estimate(gaps, "only one shared seed" if gaps else "no shared seed to count")


def _differs_in(first: Arm, second: Arm) -> dict[str, str]:
    differences = {}
    for setting, ours in second["setup"].items():
        theirs = first["setup"].get(setting)
        # A setting that one arm lacks, such as the friend's model, follows from another.
        if ours and theirs and ours != theirs:
            differences[setting] = f"{' or '.join(ours)} against {' or '.join(theirs)}"
    return differences
