"""Arms side by side. The seed is the unit, and each game stands alone but for its control."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from itertools import combinations
from statistics import fmean

from games.catalogue import GAMES

from ..log.endings import ending
from ..log.reader import Log
from . import findings
from .arms import choices, identity, marked, what_differs
from .measures import MEASURES, Measure, Reading
from .results import Arm, Comparison, Difference, Estimate, RunResult
from .stats import estimate

MOST_ARMS = 10  # past this many, not every pair is sure to get a difference
_MOST_DIFFERENCES = math.comb(MOST_ARMS, 2)
# A request's options are bound to differ between arms that differ in these choices.
_FOLLOWS_FROM = {"options": ["player", "effort", "thinking"], "friend_options": ["friend"]}
# Each control, with the game that it is set beside.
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

    groups = _grouped(runs, lambda run: (run["game"], identity(run)))
    groups.sort(key=lambda group: (group[0]["label"] or "", group[0]["arm"]))
    examples = [group[0] for group in groups]  # a run of each arm, for the choices that made it
    arms = [_arm(_name(group[0], examples), group, logs, at_turn) for group in groups]

    differences = []
    for first, second, thing in _pairs(examples):
        differences.append(_difference(arms[first], arms[second], thing))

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
        differences=differences,
    )


def _name(run: RunResult, examples: list[RunResult]) -> str:
    """The name of the run's arm, with the game if this comparison holds two that it could mean."""
    games = {other["game"] for other in examples if other["label"] == run["label"]}
    if len(games) == 1:
        return run["arm"]
    if not run["label"] and all(other["arm"] == run["arm"] for other in examples):
        return run["game"]
    return f"{run['arm']} in {run['game']}"


def _common_length(runs: list[RunResult]) -> tuple[int, str | None]:
    """The fewest turns that any run was allowed, and that run's log if others were allowed more."""
    allowed = {}
    for run in runs:
        turns = _turns_allowed(run)
        # A run that never began its first turn must not cut all the others to nothing.
        if turns and not run["replaced_by"]:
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
    replaced = [run["log"] for run in whole if run["replaced_by"]]
    runs = []
    counted = []  # the same runs, whole
    for run in whole:
        cut = None if run["replaced_by"] else _cut(run, logs[run["log"]], at_turn)
        if cut:
            runs.append(cut)
            counted.append(run)
    marks = list(dict.fromkeys(mark for run in counted or whole for mark in run["marks"]))

    families = _grouped(runs, lambda run: (run["seed"], run["began"]))
    measures = {key: _estimate(families, measure) for key, measure in MEASURES.items()}
    gains = _values(families, MEASURES["gain"].of)
    gain_unknown = sum(run["gain"] is None for run in runs)
    setup = _settings_seen(counted or whole)
    return {
        **measures["gain"],
        "label": whole[0]["label"],
        "name": marked(name, marks),
        "arm": whole[0]["arm"],
        "game": whole[0]["game"],
        "title": whole[0]["about"]["title"],
        "marks": marks,
        "gains": [{"seed": seed, "gain": gain} for seed, gain in gains],
        "measures": measures,
        "curve": _curve(families) if gains else [],
        "blind": all(run["blind"] for run in whole),
        "setup": {setting: sorted(values - {""}) for setting, values in setup.items()},
        "mixed": [setting for setting, values in setup.items() if len(values) > 1],
        "notes": list(dict.fromkeys(note for run in runs for note in run["notes"])),
        "endings": dict(Counter(run["ending"] for run in runs)),
        "second_life": sum(run["lives"] > 1 for run in runs),
        "set_apart": len(whole) - len(runs) - len(replaced),
        "replaced": replaced,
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


def _total_cost(runs: list[RunResult]) -> float | None:
    """What the logs add up to, so a fork's cost includes the turns that it copied."""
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
    """The mean of the values on each seed."""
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


def _pairs(examples: list[RunResult]) -> list[tuple[int, int, str | None]]:
    """The indexes of the arms that differ in at most one thing, and that thing."""
    chosen = [choices(run) | {"game": run["game"]} for run in examples]
    pairs = []
    for a, b in combinations(range(len(chosen)), 2):
        things = what_differs([chosen[a], chosen[b]])
        if len(things) <= 1:
            pairs.append((a, b, things[0] if things else None))
    if len(pairs) <= _MOST_DIFFERENCES:
        return pairs

    # Too many to read. For each thing, set an arm against only the first that differs in it.
    first_pairs: dict[tuple[int, str | None], tuple[int, int, str | None]] = {}
    for a, b, thing in pairs:
        first_pairs.setdefault((b, thing), (a, b, thing))
    return list(first_pairs.values())


def _difference(first: Arm, second: Arm, thing: str | None) -> Difference:
    """The second arm minus the first, over the seeds that both played."""
    measures = {key: _gap(first["measures"][key], second["measures"][key]) for key in MEASURES}
    return {
        **measures["gain"],
        "label": second["label"],
        "minus": first["label"],
        "arms": [second["name"], first["name"]],
        "name": f"{second['name']} minus {first['name']}",
        "measures": measures,
        "differs_in": _differs_in(first, second, thing),
        "gains": [{"seed": seed, "gain": gap} for seed, gap in measures["gain"]["by_seed"].items()],
    }


def _gap(first: Estimate, second: Estimate) -> Estimate:
    """One measure of the second arm minus the first's, seed by seed."""
    gaps = {}
    for seed, value in first["by_seed"].items():
        if seed in second["by_seed"]:
            gaps[seed] = second["by_seed"][seed] - value
    return estimate(gaps, "only one shared seed" if gaps else "no shared seed to count")


def _differs_in(first: Arm, second: Arm, thing: str | None) -> dict[str, str]:
    """The settings that differ, apart from those that only follow from the chosen thing."""
    differences = {}
    for setting, ours in second["setup"].items():
        theirs = first["setup"].get(setting)
        # A setting that one arm lacks, such as the friend's model, follows from another too.
        if ours and theirs and ours != theirs and thing not in _FOLLOWS_FROM.get(setting, []):
            differences[setting] = f"{' or '.join(ours)} against {' or '.join(theirs)}"
    return differences
