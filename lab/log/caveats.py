"""What a reader must know of a run, though it is no fault, and how to go on with it."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from agents import JsonView
from games.catalogue import GAMES
from tui import figure

from .endings import ending
from .reader import Log
from .records import ChangeableSettings, Settings

HOSTED = "https://api.anthropic.com"
SAME_MAP = "the placebo's donor played this same map, so its advice may arrive on time"


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def programs(run: Settings) -> dict[str, str]:
    """The options in which this run named a program. A log never chooses what is run."""
    used = {"interpreter": run["interpreter"], "game_path": run["game_path"]}
    runs_code = GAMES[run["game"]].runs_code if run["game"] in GAMES else used
    return {name: value for name, value in used.items() if value and name in runs_code}


def resume_command(prog: str, path: Path, named: JsonView, reason: str | None) -> str:
    """For pasting, so `named` holds the user's own options, or blanks, and never a log's."""
    options = [str(word) for name in sorted(named) for word in (flag(name), named[name])]
    return (
        f"{shlex.join([prog, '--resume', str(path), *options])} {ending(reason).go_on_with}".strip()
    )


def friend_name(settings: ChangeableSettings) -> str:
    if placebo := settings["placebo"]:
        return f"a placebo (the asides of {placebo['log']})"
    return settings["friend_model"] or "nobody"


def bill_line(bill: JsonView) -> str:
    cached = bill["cached_tokens"] / bill["input_tokens"] if bill["input_tokens"] else None
    return (
        f"{bill['input_tokens']:,} tokens in (cache share {figure(cached, '{:.0%}')}), "
        f"{bill['output_tokens']:,} out; mean latency {bill['seconds'] / bill['calls']:.2f} s; "
        f"cost {figure(bill['cost'], '${:.4f}')}"
    )


def lost_asides(log: Log) -> int:
    asked = {call["turn"] for call in log.calls if call["role"] == "friend"}
    return sum(turn["turn"] in asked and not turn["aside"] for turn in log.turns)


def caveats(log: Log) -> list[str]:
    return list(dict.fromkeys([*_of_the_run(log), *_of_the_sittings(log), *_of_the_models(log)]))


def _of_the_run(log: Log) -> Iterator[str]:
    run = log.run
    if run["goal"]:
        yield f"not blind: --goal added this to the prompt: {run['goal']}"
    if run["player"] != "model":
        yield f"no model played: this is a --{run['player']} run"
    flagged = {name: turn["turn"] for turn in reversed(log.turns) for name in turn["flags"]}
    yield from (f"flagged {name}, first at turn {turn}" for name, turn in sorted(flagged.items()))
    if log.end and ending(log.end["reason"]).from_outside:
        yield f"the ending, {log.end['reason']}, came from outside and is taken on trust"
    if log.settings["forget"]:
        since = "" if run["forget"] else " after the fork"
        yield f"--forget wiped both contexts at each new life{since}"
    if not run["about"]["seeded"]:
        yield "the game is unseeded, so another replay may go differently"
    if run["about"]["note"]:
        yield run["about"]["note"]


def _of_the_sittings(log: Log) -> Iterator[str]:
    for fork in (marker for marker in log.resumes if marker["type"] == "fork"):
        friend = friend_name(fork["settings"])
        yield f"a fork after turn {fork['turn']}, with {friend} as the friend from there"
    if resumed := [str(marker["turn"]) for marker in log.resumes if marker["type"] == "resume"]:
        yield f"resumed after turn {', '.join(resumed)}"
    for sitting in log.settings_history:
        if sitting["endpoint"] not in (None, HOSTED):
            yield f"the server was {sitting['endpoint']}, not Anthropic's own"
        if placebo := sitting["placebo"]:
            yield "the friend was a placebo: its asides are another run's"
            if placebo["same_map"]:
                yield SAME_MAP


def _of_the_models(log: Log) -> Iterator[str]:
    named = {
        "player": {log.run["model"]},
        "friend": {one["friend_model"] for one in log.settings_history},
    }
    for call in log.calls:
        role, served = call["role"], call["reply"].get("model")
        # An alias is answered under its dated name.
        if served and not {str(served), re.sub(r"-\d{8}$", "", str(served))} & named[role]:
            yield f"the {role}'s replies say that they are from {served}"
        yield from (f"the server rejected '{x}' for the {role}" for x in call["reply"]["without"])
    seat, asked = log.run["seats"]["player"], [c for c in log.calls if c["role"] == "player"]
    if seat and seat["options"].get("thinking", {}).get("type") == "disabled":
        yield "the player's thinking was switched off"
    if len({call["reply"].get("max_tokens") for call in asked} - {None}) > 1:
        yield "the player's replies were held shorter as its window filled"
    if lost := lost_asides(log):
        yield f"turns on which the friend failed or said nothing: {lost}"
