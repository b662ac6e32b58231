"""How long a Glulx story's commands take on each engine: `python -m bench.inform STORY...`."""

import argparse
import re
import statistics
import time
from contextlib import closing
from pathlib import Path

from games import GameError
from games.inform import Inform

# The moves come last, as the first one in the Inform 7 Zork takes voxam past the time limit.
_COMMANDS = re.split(
    r",\s+",
    """look, inventory, examine me, wait, frobnicate, take moon, listen, smell, jump, score,
    take all, inventory, drop all, look, again, undo, think, sing, examine floor, wait,
    n, look, e, look, s, w, u, d, out, in""",
)
_SEED = 1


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


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.inform", description=__doc__)
    parser.add_argument("stories", type=Path, nargs="+", metavar="STORY")
    for story in parser.parse_args().stories:
        print(story.name, flush=True)
        on_glulxe = _time_commands(story, None)
        on_voxam = _time_commands(story, "voxam")
        on_both = min(len(on_glulxe), len(on_voxam))
        if not on_both:
            continue

        quick = statistics.median(on_glulxe[:on_both])
        slow = statistics.median(on_voxam[:on_both])
        print(f"  median on Glulxe: {1000 * quick:.0f} ms, {slow / quick:.0f} times quicker")
        print(f"  slowest on Glulxe: {max(on_glulxe):.2f} s")


if __name__ == "__main__":
    main()
