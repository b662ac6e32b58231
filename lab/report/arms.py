"""Which runs belong together. An arm is a label, together with all that the experimenter chose."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from ..log.endings import ending
from .results import RunResult

# These end a run for a reason that is no part of the game, and a fork can take it further.
_RESCUED_ENDINGS = {"context_full", "refused", "stalled"}


def choices(run: RunResult) -> dict[str, str]:
    """What the experimenter chose, but for the game, in the words that name an arm.

    A choice that does not apply, such as the effort of a script, is empty.
    """
    setup = run["setup"]
    return {
        "player": setup["model"] if run["player"] == "model" else run["player"],
        "effort": setup["effort"] and f"effort {setup['effort']}",
        "thinking": setup["thinking"] and f"thinking {setup['thinking']}",
        "friend": _friend(setup),
        "goal": f'goal "{run["goal"]}"' if run["goal"] else "no goal",
        "forget": setup["forget"].replace("False", "remember").replace("True", "forget"),
        "restart": "restart" if run["restart"] else "no restart",
        "life_turns": f"lives of {run['life_turns']}" if run["life_turns"] else "whole lives",
        "prompts": f"prompts {setup['prompts']}",
    }


def _friend(setup: dict[str, str]) -> str:
    """Such as "solo", or after a fork "with claude-haiku-4-5 as friend, then solo"."""
    names = {"nobody": "solo", "model": f"with {setup['friend_model']} as friend"}
    return ", then ".join(names.get(kind, kind) for kind in setup["friend"].split(", then "))


def identity(run: RunResult) -> Hashable:
    """Equal for the runs of one arm, whichever game they played."""
    return run["label"], *choices(run).values()


def what_differs(chosen: Sequence[dict[str, str]]) -> list[str]:
    """The choices that differ among these. One that does not apply is no difference."""
    return [choice for choice in chosen[0] if len({one[choice] for one in chosen} - {""}) > 1]


def assign(runs: list[RunResult]) -> None:
    """Name each run's arm by its label, and by what sets it apart from others with that label."""
    with_label = defaultdict(list)
    for run in runs:
        with_label[run["label"]].append(run)

    friend_models = {run["setup"]["friend_model"] for run in runs} - {""}

    for label, alike in with_label.items():
        differing = what_differs([choices(run) for run in alike])
        if label is None and len(with_label) > 1:
            label = "(no label)"
        for run in alike:
            run["arm"] = _name(run, label, differing, names_friend=len(friend_models) > 1)


def _name(run: RunResult, label: str | None, differing: list[str], names_friend: bool) -> str:
    """Such as "effort low, solo", or "claude-sonnet-4-6 with a friend"."""
    chosen = choices(run)
    if not names_friend:
        friend = f"{run['setup']['friend_model']} as friend"
        chosen["friend"] = chosen["friend"].replace(friend, "a friend")

    name = label or ""
    for choice in differing:
        words = chosen[choice]
        if name and words:
            name += " " if words.startswith("with ") else ", "
        name += words
    return name or chosen["player"]


def marked(name: str, marks: Sequence[str]) -> str:
    """An arm's name, with what a reader must know wherever it is shown."""
    if not marks:
        return name
    return f"{name} ({'; '.join(dict.fromkeys(marks))})"


def note_rescues(runs: list[RunResult]) -> None:
    """Let a fork take its parent's place, if it changed nothing and the parent had broken down."""
    broken = defaultdict(list)
    for run in runs:
        if run["ending"] in _RESCUED_ENDINGS:
            broken[_file_name(run["log"])].append(run)

    for fork in runs:
        # A fork that is unfinished has no result to put in that place.
        if not fork["forked_from"] or ending(fork["ending"]).from_outside:
            continue
        for parent in broken[_file_name(fork["forked_from"])]:
            is_same_run = parent["began"] == fork["began"] and parent["seed"] == fork["seed"]
            if is_same_run and parent is not fork and identity(parent) == identity(fork):
                parent["replaced_by"] = fork["log"]


def _file_name(log: str) -> str:
    return Path(log).name.removesuffix(".gz")
