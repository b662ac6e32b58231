"""How many stories give a result: `python -m bench.scores FOLDER --walkthroughs game_info.py`.

Each story gets the first commands of its walkthrough, as in a run that reaches its limit in
mid-life. If the last turn showed no score, the story is asked for its closing measure.
"""

import argparse
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from games.inform import Inform

from . import walkthroughs

_SEED = 1
_TURNS = 12  # shorter than any walkthrough
_TARGET = "50 of Jericho's 57"


def _result(story: Path, commands: list[str]) -> tuple[str, str]:
    """How the score came to be known, and the score or else the story's answer."""
    with closing(Inform(story)) as game:
        walkthroughs.follow(game, commands, _SEED, _TURNS)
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
    commands_for = walkthroughs.read(args.walkthroughs)

    counts = Counter[str]()
    for story in sorted(args.folder.glob("*.z[1-578]")):
        how, detail = _result(story, commands_for.get(story.name, ["", "look"]))
        counts[how] += 1
        print(f"{story.name:18} {how:8} {detail}", flush=True)
    known = counts["shown"] + counts["asked"]
    print(f"{known} of {counts.total()} have a score (target: {_TARGET})")
    print(f"{counts['shown']} showed it, and {counts['asked']} told it when asked")
    return 0


if __name__ == "__main__":
    sys.exit(main())
