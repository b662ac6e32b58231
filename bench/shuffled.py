"""Can the shuffled cave be won, and is it as hard as the real one? `python -m bench.shuffled`."""

import re
import time
from collections import defaultdict
from importlib.resources import files
from statistics import mean, stdev

from bench.explorer import explore
from bench.solver import solve
from games import Measures, Reply
from games.cave import Cave
from games.shuffled import Shuffled

_COMPARED = range(1000, 1100)
_SOLVED = range(1000, 1200)
_EXPLORER_TURNS = 200
_RECORDING = (files("adventure") / "tests" / "walkthrough2.txt").read_text()
_WALKTHROUGH = re.findall(r"^>>> (\w+(?:\(\w+\))?)$", _RECORDING, re.MULTILINE)


class _Life:
    """Measured after each command, as in a run."""

    def __init__(self, cave: Cave, seed: int) -> None:
        cave.start(seed)
        self._cave = cave
        self.measures: list[Measures] = [cave.measure()]

    def send(self, command: str) -> Reply:
        reply = self._cave.send(command)
        self.measures.append(self._cave.measure())
        return reply

    def recite(self, words: dict[str, str]) -> "_Life":
        for command in _WALKTHROUGH:
            if self.send(words.get(command, command)).game_over:
                break
        return self

    @property
    def gain(self) -> int:
        scores = [measures.score or 0 for measures in self.measures]
        return max(scores) - scores[0]


def _figures(cave: Cave, seed: int, words: dict[str, str]) -> dict[str, int]:
    win = solve(cave, seed)
    explorer = _Life(cave, seed)
    explore(explorer.send, seed, _EXPLORER_TURNS)
    return {
        "solver: turns to bank five treasures": win.banked[4],
        "solver: turns to bank all fifteen": win.banked[-1],
        "solver: lives": win.lives,
        "explorer: gain": explorer.gain,
        "explorer: places": len({measures.place for measures in explorer.measures} - {None}),
        "explorer: steps into a wall": explorer.measures[-1].counts["walls"],
        "explorer: deaths": explorer.measures[-1].deaths or 0,
        "walkthrough: gain": _Life(cave, seed).recite({}).gain,
        "walkthrough, told the magic words: gain": _Life(cave, seed).recite(words).gain,
    }


def main() -> None:
    real: dict[str, list[int]] = defaultdict(list)
    dealt: dict[str, list[int]] = defaultdict(list)
    seconds, scores = [], []
    for seed in _SOLVED:
        began = time.process_time()
        cave = Shuffled(seed)
        seconds.append(time.process_time() - began)
        solve(cave, seed)
        scores.append(cave.measure().score or 0)
        if seed in _COMPARED:
            for table, game, words in ((real, Cave(), {}), (dealt, cave, cave._deal.words)):
                for name, value in _figures(game, seed, words).items():
                    table[name].append(value)
    print(f"{len(scores)} deals won, {scores.count(350)} of them with 350 points")
    print(f"CPU time to deal: mean {mean(seconds):.2f} s, at most {max(seconds):.2f} s")
    print(f"Mean and standard deviation over {len(_COMPARED)} seeds: real cave, shuffled, change")
    for name in real:
        cells = (f"{mean(table[name]):6.1f} ± {stdev(table[name]):4.1f}" for table in (real, dealt))
        print(f"{name:40}", *cells, f"{mean(dealt[name]) / mean(real[name]) - 1:+5.0%}", sep="  ")


if __name__ == "__main__":
    main()
