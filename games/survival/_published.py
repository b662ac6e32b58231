"""Drives any Terminal Survival by its published names alone. Run as a script, it is the guest."""

import importlib
import json
import os
import sys
from typing import Any

PACKAGE = "terminal_survival"


def answer(session: Any, command: str | None) -> dict[str, Any]:
    """Type a command, or with None begin the game."""
    if command is None:
        session.save.started_at = 1
    result = None if command is None else session.process_command(command)
    state = session.export_state()
    player, location, game = state["player"], state["location"], state["game_state"]
    died = bool(game["is_game_over"] if result is None else result.game_over)
    won = bool(game["is_victory"] if result is None else result.victory)
    counts = {name: int(player[name]) for name in ("health", "hunger", "thirst", "kills")}
    return {
        "screen": "\n".join(state["messages"] if result is None else result.messages),
        "over": died or won or bool(result and result.should_exit),
        "place": f"{location['kind']} ({location['x']}, {location['y']})",
        "deaths": int(died),
        "counts": counts | {"victory": int(won), "distance": int(player["farthest_distance"])},
    }


def _serve() -> None:
    """A line of JSON in, a line of JSON out, for the package in the working folder."""
    sys.path[0] = os.getcwd()
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", errors="replace")
    for stream in (0, 1, 2):  # the game may print or prompt, which must not reach our pipes
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    session = None
    for line in requests:
        try:
            if session is None:
                session = importlib.import_module(f"{PACKAGE}.game").GameSession.placeholder()
            reply = answer(session, json.loads(line))
        except (Exception, SystemExit) as error:
            reply = {"error": repr(error)}
        print(json.dumps(reply, ensure_ascii=False), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
