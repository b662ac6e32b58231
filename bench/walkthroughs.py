"""Jericho's walkthroughs, which two benchmarks follow."""

import ast
from collections import deque
from pathlib import Path

from games.inform import Inform


def read(path: Path) -> dict[str, list[str]]:
    """By the story's file name, from Jericho's game_info.py, which is read and never run."""
    walkthroughs = {}
    for statement in ast.parse(path.read_text()).body:
        if isinstance(statement, ast.Assign):
            game = ast.literal_eval(statement.value)
            if game.get("walkthrough"):
                walkthroughs[game["rom"]] = game["walkthrough"].split("/")
    return walkthroughs


def follow(game: Inform, commands: list[str], seed: int, turns: int) -> int | None:
    """Type them until the life ends, and return the best score. A pause left out gets Return."""
    game.start(seed)
    left = deque(commands)
    scores = []
    for _ in range(turns):
        if not left:
            break
        is_left_out = game.page.wants == "char" and len(left[0]) > 1
        reply = game.send("" if is_left_out else left.popleft())
        scores.append(game.measure().score)
        if reply.game_over:
            break
    return max((score for score in scores if score is not None), default=None)
