"""How long a story's commands take on each engine: `python -m bench.inform STORY...`.

With `--walkthroughs game_info.py`, it tells instead how far each story gets on each.
"""

import argparse
import re
import statistics
import time
from contextlib import closing
from pathlib import Path

from games import GameError
from games.inform import Inform

from . import walkthroughs

# The moves come last, as the first one in the Inform 7 Zork takes voxam past the time limit.
_COMMANDS = re.split(
    r",\s+",
    """look, inventory, examine me, wait, frobnicate, take moon, listen, smell, jump, score,
    take all, inventory, drop all, look, again, undo, think, sing, examine floor, wait,
    n, look, e, look, s, w, u, d, out, in""",
)
_SEED = 1
_MOST_SEEDS = 20  # to rule out bad luck
_MOST_TURNS = 3000


def _time_commands(story: Path, interpreter: str | None) -> list[float]:
    """The seconds that each command takes, until the life ends. A pause gets a space."""
    seconds = []
    with closing(Inform(story, interpreter)) as game:
        game.start(_SEED)
        for command in _COMMANDS:
            start = time.perf_counter()
            try:
                reply = game.send(" " if game.page.wants == "char" else command)
            except GameError as error:
                print(f"  {error}")
                break
            seconds.append(time.perf_counter() - start)
            if reply.game_over:
                break
        print(f"  {game.about.version}: {len(seconds)} commands")
    return seconds


def _compare_speed(story: Path) -> None:
    on_emglken = _time_commands(story, "emglken")
    on_voxam = _time_commands(story, "voxam")
    on_both = min(len(on_emglken), len(on_voxam))
    if not on_both:
        return

    quick = statistics.median(on_emglken[:on_both])
    slow = statistics.median(on_voxam[:on_both])
    print(f"  median on emglken: {1000 * quick:.1f} ms, {slow / quick:.0f} times quicker")
    print(f"  slowest on emglken: {max(on_emglken):.2f} s")


def _compare_progress(story: Path, commands: list[str]) -> None:
    """The engines throw different dice, so emglken may try more seeds."""
    with closing(Inform(story, "voxam")) as game:
        to_reach = walkthroughs.follow(game, commands, _SEED, _MOST_TURNS) or 0
    with closing(Inform(story, "emglken")) as game:
        for seed in range(_SEED, _SEED + _MOST_SEEDS):
            score = walkthroughs.follow(game, commands, seed, _MOST_TURNS) or 0
            if score >= to_reach:
                print(f"  as far: {score} on seed {seed}, to voxam's {to_reach}")
                return
    print(f"  LESS FAR than voxam's {to_reach}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.inform", description=__doc__)
    parser.add_argument("stories", type=Path, nargs="+", metavar="STORY")
    parser.add_argument("--walkthroughs", type=Path, help="Jericho's game_info.py")
    args = parser.parse_args()
    for story in args.stories:
        print(story.name, flush=True)
        if args.walkthroughs:
            _compare_progress(story, walkthroughs.read(args.walkthroughs).get(story.name, []))
        else:
            _compare_speed(story)


if __name__ == "__main__":
    main()
