"""How many stories give a result: `python -m bench.scores FOLDER --walkthroughs game_info.py`.

Each story gets the first commands of its walkthrough, as in a run that reaches its limit in
mid-life. If the last turn showed no score, the story is asked for its closing measure.
"""

import argparse
import ast
import sys
from collections import Counter, deque
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from games.inform import Inform

_TURNS = 12  # shorter than any walkthrough
_TARGET = "50 of Jericho's 57"


@dataclass(frozen=True)
class _Walkthrough:
    seed: int
    commands: list[str]


def _read_walkthroughs(path: Path) -> dict[str, _Walkthrough]:
    """By the story's file name, from Jericho's game_info.py, which is read and never run."""
    walkthroughs = {}
    for statement in ast.parse(path.read_text()).body:
        if not isinstance(statement, ast.Assign):
            continue
        game = ast.literal_eval(statement.value)
        if game.get("walkthrough"):
            commands = game["walkthrough"].split("/")
            walkthroughs[game["rom"]] = _Walkthrough(game.get("seed", 0), commands)
    return walkthroughs


def _follow(game: Inform, walkthrough: _Walkthrough) -> None:
    """Type the start of a walkthrough. A pause that it leaves out gets Return."""
    game.start(walkthrough.seed)
    left = deque(walkthrough.commands)
    for _ in range(_TURNS):
        if not left:
            return
        is_left_out = game.page.wants == "char" and len(left[0]) > 1
        command = "" if is_left_out else left.popleft()
        if game.send(command).game_over:
            return


def _result(story: Path, walkthrough: _Walkthrough) -> tuple[str, str]:
    """How the score came to be known, and the score or else the story's answer."""
    with closing(Inform(story)) as game:
        _follow(game, walkthrough)
        if game.measure().score is not None:
            return "shown", str(game.measure().score)
        asked = game.closing_measure()

    if asked is None:
        return "unknown", "it is not at a prompt for a command"
    answer = " ".join(asked.screen.split())
    if asked.score is None:
        return "unknown", answer
    return "asked", f"{asked.score}, from: {answer}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.scores", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--walkthroughs", type=Path, required=True, help="Jericho's game_info.py")
    args = parser.parse_args()
    walkthroughs = _read_walkthroughs(args.walkthroughs)
    without_one = _Walkthrough(0, ["", "look"])

    counts = Counter[str]()
    for story in sorted(args.folder.glob("*.z[1-578]")):
        how, detail = _result(story, walkthroughs.get(story.name, without_one))
        counts[how] += 1
        print(f"{story.name:18} {how:8} {detail}", flush=True)
    known = counts["shown"] + counts["asked"]
    print(f"{known} of {counts.total()} have a score (target: {_TARGET})")
    print(f"{counts['shown']} showed it, and {counts['asked']} told it when asked")
    return 0


if __name__ == "__main__":
    sys.exit(main())
