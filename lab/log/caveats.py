"""What a reader must know of a run before believing its result. Audit and report both print it."""

import re
from collections.abc import Callable, Iterator

from . import known_prompts
from .describe import (
    HOSTED,
    SAME_MAP,
    THINKING_OFF,
    friend_name,
    is_another_model,
    warning_lines,
    why_not_blind,
)
from .endings import ending
from .reader import Log
from .records import ROLES, Closing

_LOOPBACK = re.compile(r"^https?://(127\.[\d.]+|localhost|\[::1\])(:\d+)?$")


def caveats(log: Log) -> list[str]:
    """A sentence for each, with none said twice."""
    return list(dict.fromkeys([*_of_the_settings(log), *_beyond_the_settings(log, str)]))


def for_a_study(log: Log) -> list[str]:
    """Less those that only repeat a setting, which an arm's name tells, or a local port."""
    return list(dict.fromkeys(_beyond_the_settings(log, _without_a_local_address)))


def _without_a_local_address(endpoint: object) -> str:
    return _LOOPBACK.sub("a local one", str(endpoint))


def _beyond_the_settings(log: Log, name_of: Callable[[object], str]) -> Iterator[str]:
    yield from _of_the_setup(log, name_of)
    yield from _of_the_play(log)
    yield from _of_the_models(log)


def marks(log: Log) -> list[str]:
    """A few words for each doubt that must stay beside the run's result wherever that is shown."""
    warnings = {warning for call in log.calls for warning in call["reply"].get("warnings", [])}
    found = []
    if had_a_placebo(log):
        found.append("placebo")
    if not is_blind(log):
        found.append("not blind")
    if "history_dropped" in warnings:
        found.append("history may have been dropped")
    if "thinks_anyway" in warnings:
        found.append("thought with thinking off")
    if _stalled_on_cut_replies(log):
        found.append("replies cut off")
    return found


def is_blind(log: Log) -> bool:
    return known_prompts.is_blind(log.run) and not _person_saw_the_cards(log)


def _person_saw_the_cards(log: Log) -> bool:
    """They are shown when a run ends, even if it is resumed. Until format 5 they came first."""
    return log.run["player"] == "human" and (bool(log.resumes) or log.run["format"] < 5)


def had_a_placebo(log: Log) -> bool:
    return any(settings["placebo"] for settings in log.settings_history)


def lost_asides(log: Log) -> int:
    """The turns on which a friend was asked, and no aside came of it."""
    asked = {call["turn"] for call in log.calls if call["role"] == "friend"}
    return sum(1 for turn in log.turns if turn["turn"] in asked and not turn["aside"])


def _of_the_settings(log: Log) -> Iterator[str]:
    run = log.run
    if why := why_not_blind(run):
        yield f"not blind: {why}"
    if run["player"] not in ("model", "python"):
        yield f"no model played: this is a --{run['player']} run"
    if run["about"]["note"]:
        yield run["about"]["note"]

    if log.settings["forget"] and _has_second_life(log):
        since = "" if run["forget"] else " after the fork"
        yield f"--forget wiped both contexts at each new life{since}"
    if had_a_placebo(log):
        yield "the friend was a placebo: its asides are another run's"

    player = run["seats"]["player"]
    if player and player["options"].get("thinking") in THINKING_OFF:
        yield "the player's thinking was switched off"
    yield from _of_the_resumes(log)


def _has_second_life(log: Log) -> bool:
    return any(turn["life"] > 1 for turn in log.turns)


def _of_the_setup(log: Log, name_of: Callable[[object], str]) -> Iterator[str]:
    """`name_of` words a server's address."""
    if _person_saw_the_cards(log):
        yield "not blind: the person may have been shown the game's name and the limits"
    if log.run["player"] == "python":
        yield "a Python program played, and audit cannot check what it was shown"
    if log.settings["forget"] and not _has_second_life(log):
        yield "--forget wiped nothing, as there was no second life; --life-turns N gives more"
    if not log.run["about"]["seeded"]:
        yield "the game is unseeded, so another replay may go differently"

    for settings in log.settings_history:
        if settings["endpoint"] not in (None, HOSTED):
            yield f"the server was {name_of(settings['endpoint'])}, not Anthropic's own"
        if settings["friend_endpoint"] not in (None, settings["endpoint"]):
            yield f"the friend's server was {name_of(settings['friend_endpoint'])}"
        if settings["placebo"] and settings["placebo"]["same_map"]:
            yield SAME_MAP


def _of_the_play(log: Log) -> Iterator[str]:
    first_flagged: dict[str, int] = {}
    for turn in log.turns:
        for name in turn["flags"]:
            first_flagged.setdefault(name, turn["turn"])
    for name in sorted(first_flagged):
        yield f"flagged {name}, first at turn {first_flagged[name]}"

    for closing in [turn["closing"] for turn in log.turns if turn["closing"]]:
        yield from _of_a_closing(closing, "a life's last turn")
    if log.end:
        yield from _of_a_closing(log.end.get("closing"), "the last turn")

    if _stalled_on_cut_replies(log):
        yield "the player's last replies were cut off, by a full window or by the server's cap"
    checks = [record for record in log.rest if record["type"] == "check"]
    if checks and checks[-1]["failure"]:
        yield f"it is not known whether the server dropped old messages: {checks[-1]['failure']}"
    if _ended_on_a_guess(log):
        yield "an earlier release guessed that the context was full; the server never said so"
    if log.end and ending(log.end["reason"]).from_outside:
        yield f"the ending, {log.end['reason']}, came from outside and is taken on trust"


def _of_a_closing(closing: Closing | None, when: str) -> Iterator[str]:
    if closing and "error" in closing:
        cause = closing["error"].partition("\n")[0]
        yield f"the game was asked for its score after {when}, and failed: {cause}"
    elif closing and closing["score"] is not None:
        yield f"the last score was asked of the game after {when}, and no model saw it"


def _of_the_resumes(log: Log) -> Iterator[str]:
    resumed_after = []
    for record in log.resumes:
        if record["type"] == "resume":
            resumed_after.append(str(record["turn"]))
        else:
            friend = friend_name(record["settings"])
            yield f"a fork after turn {record['turn']}, with {friend} as the friend from there"
    if resumed_after:
        yield f"resumed after turn {', '.join(resumed_after)}"


def _of_the_models(log: Log) -> Iterator[str]:
    asked_for = {
        "player": {log.run["model"]},
        "friend": {settings["friend_model"] for settings in log.settings_history},
    }
    calls = log.calls
    answered = dict.fromkeys(
        (call["role"], str(call["reply"].get("model") or "")) for call in calls
    )
    for role, model in answered:
        if model and all(is_another_model(model, asked or "") for asked in asked_for[role]):
            yield f"the {role}'s replies say that they are from {model}"

    for call in calls:
        role = call["role"]
        for option in call["reply"]["without"]:
            yield f"the server rejected '{option}' for the {role}"
        for line in warning_lines(call):
            yield f"at turn {call['turn']}, {line}"

    seats = log.settings["seats"]
    for role in ROLES:
        setup = seats[role]
        if setup and setup.get("unanswered"):
            yield f"the {role}'s options are a guess, as the server gave no answer at the start"

    replies = [call["reply"] for call in calls if call["role"] == "player"]
    lengths_allowed = {reply["max_tokens"] for reply in replies if "max_tokens" in reply}
    if len(lengths_allowed) > 1:
        yield "the player's replies were held shorter as its window filled"

    if lost := lost_asides(log):
        yield f"turns on which the friend failed or said nothing: {lost}"


def _stalled_on_cut_replies(log: Log) -> bool:
    if not log.end or log.end["reason"] != "stalled":
        return False
    unplayed_turn = len(log.turns) + 1
    misses = [call for call in log.calls if call["turn"] == unplayed_turn]
    return any(call["reply"]["stop_reason"] == "max_tokens" for call in misses)


def _ended_on_a_guess(log: Log) -> bool:
    if not log.end or log.end["reason"] != "context_full" or not log.calls:
        return False
    if log.lost_history:
        return False
    return log.calls[-1]["reply"]["stop_reason"] not in (None, "model_context_window_exceeded")
