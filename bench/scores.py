"""How many stories give a share: `python -m bench.scores FOLDER --walkthroughs game_info.py`.

Each story gets the first commands of its walkthrough, as in a run that reaches its limit in
mid-life, and is then asked for its closing measure. Its answer is printed, to check by.
"""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from games import ClosingMeasure
from games.inform import Inform

from . import walkthroughs

_SEED = 1
_TURNS = 12  # shorter than any walkthrough


def _result(story: Path, commands: list[str]) -> tuple[int | None, int | None, str]:
    """The score, the maximum, and the story's own words."""
    with closing(Inform(story)) as game:
        walkthroughs.follow(game, commands, _SEED, _TURNS)
        shown = game.measure()
        asked = game.closing_measure() or ClosingMeasure(None)
        words = " ".join(" ".join(game.page.prose).split())
    score = asked.score if shown.score is None else shown.score
    return score, asked.max_score or shown.max_score, words


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.scores", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--walkthroughs", type=Path, required=True, help="Jericho's game_info.py")
    args = parser.parse_args()
    commands_for = walkthroughs.read(args.walkthroughs)

    stories = sorted(args.folder.glob("*.z[1-578]"))
    scores = 0
    maxima = 0
    for story in stories:
        score, maximum, words = _result(story, commands_for.get(story.name, ["", "look"]))
        scores += score is not None
        maxima += maximum is not None
        print(f"{story.name:18} {score} of {maximum}: {words}", flush=True)
    print(f"Of {len(stories)} stories, {scores} told a score and {maxima} a maximum.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
