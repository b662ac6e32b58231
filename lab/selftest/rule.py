"""The honesty rule, checked on the requests as the fake API received them.

What each model should have been sent is worked out here afresh, from a second copy of the cave and
the scripted replies. It shares no code with the loop, so a slip there cannot hide itself, as it
would from an audit.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from agents import Json
from games.cave import Cave

from .. import audit
from .trial import Exchange, Trial

_TELLING_WORDS = re.compile(
    r"\b(adventure|colossal|cave|zork|inform|interactive fiction|cataclysm|surviv\w*|zombie\w*|"
    r"treasure\w*|score|points|win|goal|explore|north|inventory|lamp|xyzzy|verb|noun|parser)\b",
    re.IGNORECASE,
)


class Failed(Exception):
    """A check does not hold."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def require_blind(prompts: object) -> None:
    all_text = json.dumps(prompts).replace("\\n", " ")
    if telling := _TELLING_WORDS.search(all_text):
        raise Failed(f"a prompt says {telling[0]!r}")


def _requests_are_valid(trial: Trial) -> None:
    for call in trial.log.calls:
        require(not call["reply"]["error"], f"one was refused: {call['reply']['error']}")
    require(len(trial.log.turns) == trial.flags["turns"], "some turns were not played")


def _one_tool(trial: Trial) -> None:
    for request, _ in trial.player:
        tools = {t["name"]: list(t["input_schema"]["properties"]) for t in request["tools"]}
        require(tools == {"game": ["command"]}, f"the player has {tools}")
    for request, _ in trial.friend:
        require("tools" not in request, "the friend has a tool")


def _blind_prompts(trial: Trial) -> None:
    prompts = trial.log.run["prompts"]
    require_blind(prompts)
    for request, _ in trial.player:
        require(request["system"] == prompts["player"], "the player's prompt changed")
        require(request["tools"] == [prompts["tool"]], "the player's tool changed")
    for request, _ in trial.friend:
        require(request["system"] == prompts["friend"], "the friend's prompt changed")


def _player_gets_only_what_is_allowed(trial: Trial) -> None:
    _require_histories("player", trial.player, trial)


def _friend_gets_only_what_is_allowed(trial: Trial) -> None:
    _require_histories("friend", trial.friend, trial)


def _require_histories(role: str, exchanges: list[Exchange], trial: Trial) -> None:
    allowed_histories = [history for who, history in _allowed_histories(trial) if who == role]
    require(len(exchanges) == len(allowed_histories), "it was not asked once for each reply")

    for exchange, allowed in zip(exchanges, allowed_histories, strict=True):
        sent = []
        for message in exchange.request["messages"]:
            sent += _texts(message["content"])
        for sent_text, allowed_text in zip_longest(sent, allowed):
            if sent_text != allowed_text:
                raise Failed(f"it was sent {sent_text!r} where the rule has {allowed_text!r}")


def _allowed_histories(trial: Trial) -> Iterator[tuple[str, list[str]]]:
    """For each request in turn: whose it is, and every text that the rule lets it hold."""
    notices = trial.log.run["prompts"]["notices"]
    labels = trial.log.run["prompts"]["labels"]
    seeds = iter(record["seed"] for record in trial.log.rest if record["type"] == "life")
    asides = iter(exchange.reply[0]["text"] for exchange in trial.friend)

    cave = Cave()
    opening = cave.start(next(seeds)).rstrip()
    player = [opening]
    friend = [opening]
    turns_in_life = 0

    for _, reply in trial.player:
        yield "player", list(player)
        player += _texts(reply)
        calls = [block for block in reply if block["type"] == "tool_use"]
        if not calls:
            player.append(notices["no_move"])
            continue

        command = calls[0]["input"]["command"]
        answer = cave.send(command)
        screen = answer.screen.rstrip() or notices["nothing_printed"]
        player.append(screen)

        if "solo" not in trial.flags:
            friend += [f"{labels['command']}{command}".rstrip(), screen]
            yield "friend", list(friend)
            aside = next(asides)
            friend.append(aside)
            player.append(labels["aside"] + aside)

        turns_in_life += 1
        if answer.game_over or turns_in_life == trial.flags.get("life_turns"):
            turns_in_life = 0
            opening = cave.start(next(seeds, 0)).rstrip()
            if "forget" in trial.flags:
                player = [opening]
                friend = [opening]
                continue
            player += [notices["restarted"], opening]
            friend += [notices["restarted"], opening]

        for _extra_call in calls[1:]:
            player.append(notices["not_typed"])


def _texts(blocks: list[Json]) -> list[str]:
    """All that a model could read in these blocks."""
    texts = []
    for block in blocks:
        kind = block["type"]
        if kind == "tool_result":
            texts += _texts(block["content"])
        elif kind in ("text", "thinking"):
            texts.append(block[kind].rstrip())
        elif kind == "tool_use":
            texts.append(json.dumps([block["name"], block["input"]]))
        else:
            texts.append(json.dumps(block))
    return texts


def _history_only_grows(trial: Trial) -> None:
    """A model binds its thinking, and the server its cache, to the very bytes that came before."""
    if "forget" in trial.flags:
        return
    for before, after in (*pairwise(trial.player), *pairwise(trial.friend)):
        kept = after.request["messages"][: len(before.request["messages"])]
        is_unchanged = {**after.request, "messages": kept} == before.request
        require(is_unchanged, "a request does not begin with the one before it")


def _restart_keeps_context(trial: Trial) -> None:
    require(trial.log.tally().lives > 1, "the game did not start again")
    if "forget" in trial.flags:
        return
    first_message = trial.player[0].request["messages"][0]
    last_history = trial.player[-1].request["messages"]
    remembers = last_history[0] == first_message and len(last_history) > len(trial.player)
    require(remembers, "the last life lacks the first")


def _logs_read_back(trial: Trial) -> None:
    for role, exchanges in (("player", trial.player), ("friend", trial.friend)):
        calls = [call for call in trial.log.calls if call["role"] == role]
        history: list[Json] = []
        for call, (request, _) in zip(calls, exchanges, strict=True):
            history = history[call["forgot"] :] + call["sent"]
            require(history == request["messages"], f"the log is not what the {role} was sent")

    for turn in trial.log.turns:
        require(turn["thinking"], "the log lacks the player's thinking")
        require(f"\n{turn['turn']} >" in trial.transcript, "the transcript lacks a turn")
    audit.check(trial.log, Cave())


CHECKS = {
    "every request is valid": _requests_are_valid,
    "one tool": _one_tool,
    "blind prompts": _blind_prompts,
    "the player gets only screens, asides and notices": _player_gets_only_what_is_allowed,
    "the friend gets only screens, commands and notices": _friend_gets_only_what_is_allowed,
    "append-only history": _history_only_grows,
    "restart keeps context": _restart_keeps_context,
    "logs read back": _logs_read_back,
}
