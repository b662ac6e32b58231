"""`audit`: check a log against the game and the honesty rule, with no key."""

import contextlib
import re
from dataclasses import asdict
from pathlib import Path

import agents
import tui
from agents import Json
from games import Game

from . import catalogue, logs, shapes
from .rig import Mismatch, Rig
from .session import progress

FROM_OUTSIDE = ("api_error", "game_error", "interrupted")  # endings that no player brought about


def audit(path: Path, game_path: Path | None, interpreter: str | None) -> int:
    log = logs.read(path)
    game = catalogue.reopen_game(log.records[0], game_path, interpreter)
    try:
        check(log, game)
    except Mismatch as fault:
        print(tui.harmless(f"FAILED at {fault}"))
        if game.about.version != (logged := log.records[0]["about"]["version"]):
            print(
                tui.harmless(f"The log's game is {logged}, but this one is {game.about.version}.")
            )
        return 1
    tally = log.tally()
    print(
        f"PASSED: turns {tally.turns}, lives {tally.lives}, gain {tui.figure(tally.gain)}, "
        f"ended as {log.records[-1]['reason']}.\n"
        "The game gives every logged screen and score, and the log shows nothing sent to a model "
        "that the rule forbids."
    )
    for note in notes(log):
        print(tui.harmless(f"note: {note}"))
    print(tui.harmless(f"Checked {log.path.name}, not the transcript; `replay` draws that anew."))
    print("An audit cannot prove that a model wrote the replies, or that the log shows all sent.")
    return 0


def check(log: logs.Log, game: Game) -> None:
    """Raise `Mismatch` at the first fault."""
    run = log.records[0]
    with progress(log.records) as (advance, _), contextlib.closing(game):

        def on_replay(record: Json) -> None:
            advance(record)
            if record["type"] == "end":
                _check_end(rig, record)
            elif record["type"] in ("resume", "fork"):
                _check_sitting(rig, record)

        rig = Rig(log.records, game, on_replay)
        # An engine may be another copy, in another version: the screens must speak for it.
        # A story's title is its file's name, for which its hash speaks.
        free = ("version", "title") if run["game_path"] else ("version",)
        about = asdict(game.about) | {name: run["about"][name] for name in free}
        run["about"].setdefault("revision", 1)
        prompts = agents.prompts(game.keyboard, run["friend_model"] is None, run["goal"])
        fixed = {"type": "run", "prompts": prompts, "blind": run["goal"] is None, "about": about}
        rig.compare({name: run[name] for name in fixed}, fixed)
        _check_seats(rig, run)
        rig.play(live=None)
    if not log.end:
        raise rig.mismatch(
            "the log stops with no ending, so it may not be complete. All before this is sound. "
            "If the run was killed, resume it."
        )


def _check_seats(rig: Rig, settings: Json) -> None:
    for role, named in (("player", settings["model"]), ("friend", settings["friend_model"])):
        seat = settings["seats"][role]
        if named != (seat and seat["options"]["model"]):
            raise rig.mismatch(f"the {role}'s requests did not go to the model that is named")
    seat, effort = settings["seats"]["player"], settings["effort"]
    if seat and seat["options"].get("output_config") != (effort and {"effort": effort}):
        raise rig.mismatch("the player's requests did not ask for the effort that is named")
    if bool(settings["model"]) != (settings["player"] in ("model", "demo")):
        raise rig.mismatch("the run names a model that did not play, or plays with none")


def _check_sitting(rig: Rig, marker: Json) -> None:
    settings = rig.settings | shapes.changeable(marker["settings"])
    _check_seats(rig, settings)
    if marker["turn"] != rig.tally.turns:
        raise rig.mismatch(f"a {marker['type']} record is out of place")
    if marker["type"] == "resume" and settings["friend_model"] != rig.settings["friend_model"]:
        raise rig.mismatch("the friend changes, which only a fork may do")


def _check_end(rig: Rig, end: Json) -> None:
    settings, tally = rig.settings, rig.tally
    due = tally.ending(settings)
    # These come from outside the loop, so all that can be checked is that they were possible.
    possible = ["interrupted"] if due else ["interrupted", "game_error"]
    out_of_lines = settings["player"] == "script" and tally.turns >= len(settings["script"] or [])
    if not due and (out_of_lines or settings["player"] == "human"):
        possible.append("script_end")
    if end["reason"] in possible:
        due = tally.end(end["reason"], end["detail"])
    if not due:
        raise rig.mismatch(f"the log ends as '{end['reason']}', but turns are missing before that")
    rig.compare(end, due)


def notes(log: logs.Log) -> list[str]:
    """What a reader must know of a run, though it is no fault."""
    run, found = log.records[0], []
    if run["goal"]:
        found.append(f"not blind: --goal added this to the prompt: {run['goal']}")
    if run["player"] != "model":
        found.append(f"no model played: this is a --{run['player']} run")
    for fork in log.of("fork"):
        friend = fork["settings"]["friend_model"] or "nobody"
        found.append(f"a fork after turn {fork['turn']}, with {friend} as the friend from there")
    if resumed := [str(resume["turn"]) for resume in log.of("resume")]:
        found.append(f"resumed after turn {', '.join(resumed)}")
    flagged: dict[str, int] = {}
    for turn in log.of("turn"):
        for flag in turn["flags"]:
            flagged.setdefault(flag, turn["turn"])
    found += [f"flagged {flag}, first at turn {turn}" for flag, turn in flagged.items()]
    if log.end and log.end["reason"] in FROM_OUTSIDE:
        found.append(f"the ending, {log.end['reason']}, came from outside and is taken on trust")
    found += _of_the_models(log)
    if run["forget"]:
        found.append("--forget wiped both contexts at each new life")
    if not run["about"]["seeded"]:
        found.append("the game is unseeded, so another replay may go differently")
    return found + [note for note in [run["about"]["note"]] if note]


def lost_asides(log: logs.Log) -> int:
    asked = {call["turn"] for call in log.of("call") if call["role"] == "friend"}
    return sum(turn["turn"] in asked and not turn["aside"] for turn in log.of("turn"))


def _of_the_models(log: logs.Log) -> list[str]:
    sittings = [log.records[0], *(marker["settings"] for marker in log.of("resume", "fork"))]
    found = [
        f"the server was {sitting['endpoint']}, not Anthropic's own"
        for sitting in sittings
        if sitting["endpoint"] not in (None, "https://api.anthropic.com")
    ]
    named = {"player": [sittings[0]["model"]], "friend": [s["friend_model"] for s in sittings]}
    for call in log.of("call"):
        role, served = call["role"], call["reply"].get("model")
        # An alias is answered under its dated name.
        if served and not {str(served), re.sub(r"-\d{8}$", "", str(served))} & {*named[role]}:
            found.append(f"the {role}'s replies say that they are from {served}")
        found += [
            f"the server rejected '{name}' for the {role}" for name in call["reply"]["without"]
        ]
    if lost := lost_asides(log):
        found.append(f"turns on which the friend failed or said nothing: {lost}")
    return list(dict.fromkeys(found))
