"""Drives any Terminal Survival by its published names alone.

The adapter calls `answer` for our own game. For another copy, `_guest` runs this file as a script,
so it must import nothing but the standard library.
"""

import importlib
import json
import os
import sys
from typing import Any, TextIO, TypedDict

PACKAGE = "terminal_survival"
_STDIN = 0
_STDOUT = 1
_STDERR = 2


class Answer(TypedDict):
    """The screen after one command, and the measures that the published state gives."""

    screen: str
    is_over: bool  # by a death, a victory or the player's own wish
    measures: dict[str, Any]  # fields of `games.Measures`


def answer(session: Any, command: str | None) -> Answer:
    """Type a command into a `GameSession`, or with None begin the game."""
    if command is None:
        session.save.started_at = 1  # the published way to begin
        state = session.export_state()
        messages = state["messages"]
        died = bool(state["game_state"]["is_game_over"])
        won = bool(state["game_state"]["is_victory"])
        left = False
    else:
        result = session.process_command(command)
        state = session.export_state()
        messages = result.messages
        died = bool(result.game_over)
        won = bool(result.victory)
        left = bool(result.should_exit)

    player = state["player"]
    location = state["location"]
    counts = {
        "health": int(player["health"]),
        "hunger": int(player["hunger"]),
        "thirst": int(player["thirst"]),
        "kills": int(player["kills"]),
        "victory": int(won),
        "distance": int(player["farthest_distance"]),
    }
    measures = {
        "score": counts["distance"],  # the nearest thing to a score that is published
        "place": f"{location['kind']} ({location['x']}, {location['y']})",
        "deaths": int(died),
        "won": won,
        "counts": counts,
    }
    return {"screen": "\n".join(messages), "is_over": died or won or left, "measures": measures}


def _serve() -> None:
    """Play the package in the working folder, for as long as commands arrive.

    Each command is a line of JSON. So is each response: an `Answer`, or {"error": what was raised}.
    """
    sys.path[0] = os.getcwd()  # in place of this script's folder
    requests, responses = _take_over_pipes()
    session = None
    for request in requests:
        response: Answer | dict[str, str]
        try:
            if session is None:
                game = importlib.import_module(f"{PACKAGE}.game")
                session = game.GameSession.placeholder()
            response = answer(session, json.loads(request))
        except (Exception, SystemExit) as error:
            response = {"error": repr(error)}
        print(json.dumps(response, ensure_ascii=False), file=responses, flush=True)


def _take_over_pipes() -> tuple[TextIO, TextIO]:
    """Keep the pipes to the adapter for ourselves, as the game may print or prompt on its own."""
    requests = os.fdopen(os.dup(_STDIN))
    responses = os.fdopen(os.dup(_STDOUT), "w", errors="replace")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (_STDIN, _STDOUT, _STDERR):
        os.dup2(nowhere, stream)
    return requests, responses


if __name__ == "__main__":
    _serve()
