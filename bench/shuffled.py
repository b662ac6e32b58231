"""Can the shuffled cave be won, and is it as hard as the real one? `python -m bench.shuffled`.

It takes about two minutes of CPU time. No model plays; three scripts do.

- The solver knows the deal, and must win each of 200. Its turns are those of the winning life, so
  a life that outlasted the lamp is not in them.
- The explorer reads only the screens, for 200 turns. It knows the way in, the bird and the rod.
- The walkthrough is the `adventure` package's own, typed blindly. It is typed once as it stands,
  and once with the deal's magic words put in. It can then earn the 25 points for reaching the Hall
  of Mists, as the way in is not dealt.

The two caves are compared on the first 100 of those seeds. The target for the solver's turns, and
for the explorer's gain and places, is a change of at most 15%. The dealing rules were tuned against
this solver and explorer, so they are no independent check. The whole game is somewhat longer in a
deal, partly because the real cave's place names leap over rooms.
"""

import time
from statistics import mean, stdev

from games.cave import Cave
from games.shuffled import Shuffled
from tests.players.cave_explorer import explore
from tests.players.cave_reciter import MeasuredLife, gain_by_reciting
from tests.players.cave_solver import FIRST_TREASURES, solve

_SOLVED_SEEDS = range(1000, 1200)
_COMPARED_SEEDS = range(1000, 1100)
_EXPLORER_TURNS = 200
_FULL_SCORE = 350

_Figures = dict[str, int]  # of one cave on one seed, by the label that is printed


def _play_all_three(cave: Cave, seed: int, magic_words: dict[str, str]) -> _Figures:
    """Let the solver, the explorer and the walkthrough each play this cave."""
    win = solve(cave, seed)
    explored = MeasuredLife(cave, seed)
    explore(explored.send, seed, _EXPLORER_TURNS)
    return {
        "solver: turns to bank five treasures": win.banked[FIRST_TREASURES - 1],
        "solver: turns to bank all fifteen": win.banked[-1],
        "solver: lives": win.lives,
        "explorer: gain": explored.gain,
        "explorer: places": explored.places,
        "walkthrough: gain": gain_by_reciting(cave, seed, {}),
        "walkthrough, told the magic words: gain": gain_by_reciting(cave, seed, magic_words),
    }


def _print_comparison(real: list[_Figures], dealt: list[_Figures]) -> None:
    """Print a row for each figure, over all the seeds."""
    print(f"Mean and standard deviation over {len(real)} seeds: real cave, shuffled, change")
    for label in real[0]:
        in_real = [figures[label] for figures in real]
        in_dealt = [figures[label] for figures in dealt]
        change = mean(in_dealt) / mean(in_real) - 1
        cells = [_mean_and_spread(in_real), _mean_and_spread(in_dealt), f"{change:+5.0%}"]
        print(f"{label:40}", *cells, sep="  ")


def _mean_and_spread(values: list[int]) -> str:
    return f"{mean(values):6.1f} ± {stdev(values):4.1f}"


def main() -> None:
    seconds = []  # that each deal took
    scores = []
    real = []
    dealt = []
    for seed in _SOLVED_SEEDS:
        began = time.process_time()
        shuffled = Shuffled(seed)
        seconds.append(time.process_time() - began)

        solve(shuffled, seed)
        scores.append(shuffled.measure().score)

        if seed in _COMPARED_SEEDS:
            real.append(_play_all_three(Cave(), seed, {}))
            dealt.append(_play_all_three(shuffled, seed, shuffled.deal.words))

    print(f"{len(scores)} deals won, {scores.count(_FULL_SCORE)} of them with {_FULL_SCORE} points")
    print(f"CPU time to deal: mean {mean(seconds):.2f} s, at most {max(seconds):.2f} s")
    _print_comparison(real, dealt)


if __name__ == "__main__":
    main()
