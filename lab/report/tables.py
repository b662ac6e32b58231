"""The findings in words. The terminal and the page both draw these same sections."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from agents import Json
from tui import figure

from ..log.notes import bill_line

_CHECKPOINTS = 5  # columns in the table of lives
_CAVEATS = {
    "gain_unknown": "runs left out as their gain is unknown",
    "merged": "copies or forks, averaged with the run that they come from",
    "lost_asides": "turns on which the friend failed or said nothing",
}


class Section(NamedTuple):
    title: str
    rows: list[list[str]]
    notes: Sequence[str] = ()
    header: Sequence[str] = ()  # without one, each row is a name and a value


def label(name: str | None) -> str:
    return name or "(no label)"


def player(run: Json) -> str:
    return str(run["model"] if run["player"] == "model" else f"no model (--{run['player']})")


def of_run(run: Json) -> list[Section]:
    about = [
        ["player", player(run)],
        ["friend", run["friend_model"] or "none"],
        ["label", label(run["label"])],
        ["played", f"turns {run['turns']}, lives {run['lives']}"],
        ["ended", run["ending"] or "no ending"],
        ["log", Path(run["log"]).name],
    ]
    how_far = [
        ["gain", figure(run["gain"], "{:+}")],
        [
            "score",
            ", ".join(f"{k} {figure(run[k + '_score'])}" for k in ("start", "best", "final")),
        ],
        ["places seen", figure(run["places"])],
        ["deaths", figure(run["deaths"])],
    ]
    reciting = [
        ["foreknowledge", _uses(run["foreknowledge"])],
        ["telling names", _uses(run["telling_names"])],
    ]
    loops = ", ".join("turns {first_turn} to {last_turn}".format(**loop) for loop in run["loops"])
    friction = [["not understood", figure(run["not_understood"])], ["loops", loops or "none"]]
    cost = [[role, bill_line(bill)] for role, bill in run["usage"].items() if bill["calls"]]
    return [
        Section(f"{run['about']['title']}, seed {run['seed']}", about, run["notes"]),
        Section("How far", how_far),
        Section("Reciting", reciting, ["Words used before any screen had shown them."]),
        _learning(run["by_life"]),
        _friend(run["heeded"]),
        Section("Friction", friction),
        Section("Cost", [*cost, ["in all", figure(run["cost"], "${:.4f}")]]),
        *_set_apart([run]),
    ]


def _uses(uses: list[Json] | None) -> str:
    if uses is None:
        return "unknown: this game lists none"
    return "\n".join("{word}: turn {turn}, by the {source}".format(**u) for u in uses) or "none"


def _learning(lives: list[Json]) -> Section:
    marks = sorted({life["turns"] for life in lives})
    if len(marks) > _CHECKPOINTS:
        marks = [marks[n * (len(marks) - 1) // (_CHECKPOINTS - 1)] for n in range(_CHECKPOINTS)]
    has_counts = any(life["counts"] for life in lives)
    rows = [
        [
            f"{life['life']}{' (cut short)' if life['cut_short'] else ''}",
            str(life["turns"]),
            figure(life["deaths"]),
            *(figure(life["gains"][n - 1], "{:+}") if n <= life["turns"] else "" for n in marks),
            *([_counts(life)] if has_counts else []),
        ]
        for life in lives
    ]
    note = "The gain in each life, by the same turn of that life. A blank: it had ended by then."
    header = ["life", "turns", "deaths", *(f"by turn {n}" for n in marks)]
    return Section("Learning", rows, [note], header + ["at the end"] * has_counts)


def _counts(life: Json) -> str:
    return ", ".join(f"{name} {count}" for name, count in life["counts"].items())


def _friend(heeded: Json | None) -> Section:
    if not heeded:
        return Section("The friend", [["heeded", "unknown: no aside came before a command"]])
    share = heeded["next_command"] / heeded["asides"]
    said = "the next command was in {next_command} of {asides} asides".format(**heeded)
    note = "A rough measure: it misses paraphrase, and counts chance and warnings as advice."
    return Section("The friend", [["heeded", f"{said} ({share:.0%})"]], [note])


def of_many(found: Json) -> list[Section]:
    runs = sorted(found["runs"], key=lambda run: (run["game"], run["label"] or "", run["seed"]))
    header = ["label", "game", "player", "seed", "turns", "lives", "gain", "ended", "cost"]
    rows = [
        [
            label(run["label"]) + ("" if run["blind"] else " (not blind)"),
            run["game"],
            player(run),
            *(str(run[name]) for name in ("seed", "turns", "lives")),
            figure(run["gain"], "{:+}"),
            run["ending"] or "no ending",
            figure(run["cost"], "${:.2f}"),
        ]
        for run in runs
    ]
    left_out = [f"left out: {error}" for error in found["unreadable"]]
    sections = [Section(f"{len(runs)} runs", rows, left_out, header)]
    for game in found["comparisons"]:
        sections += _comparison(game)
    return sections + _set_apart(runs)


def title(game: Json) -> str:
    story = game["about"]["sha256"]
    return f"{game['about']['title']} ({story[:8] if story else game['about']['version']})"


def _comparison(game: Json) -> list[Section]:
    rows, notes = [], [note for note in [game["about"]["note"]] if note]
    for arm in game["arms"]:
        name = label(arm["label"]) + ("" if arm["blind"] else " (not blind)")
        endings = ", ".join(f"{reason}: {count}" for reason, count in arm["endings"].items())
        rows.append(
            [name, *_estimate(arm), str(arm["second_life"]), endings, str(arm["set_apart"])]
        )
        if arm["mixed"]:
            notes.append(f"Take care: the runs of {name} differ in {', '.join(arm['mixed'])}.")
        notes += [f"{name}: {what}: {arm[key]}." for key, what in _CAVEATS.items() if arm[key]]
    if game["cut_by"]:
        notes.append(f"Longer runs are cut to the length of {Path(game['cut_by']).name}.")
    header = ["label", "n", "mean gain", "95% interval", "second life", "endings", "set apart"]
    arms = Section(f"{title(game)}: gain by turn {game['at_turn']}", rows, notes, header)
    gaps = [[gap_name(gap), *_estimate(gap)] for gap in game["differences"]]
    header = ["difference", "n", "mean", "95% interval"]
    return [arms, Section("Paired by seed", gaps, header=header)] if gaps else [arms]


def gap_name(gap: Json) -> str:
    return f"{label(gap['label'])} minus {label(gap['minus'])}"


def _estimate(found: Json) -> list[str]:
    interval = found["interval"] and "{:+.1f} to {:+.1f}".format(*found["interval"])
    mean = figure(found["mean"], "{:+.1f}")
    return [str(found["n"]), mean, interval or f"none: {found['no_interval']}"]


def _set_apart(runs: list[Json]) -> list[Section]:
    commands = [run["resume"] for run in runs if run["resume"]]
    heading = "Set apart: cut off from outside. To resume:"
    return [Section(heading, [], commands)] if commands else []
