"""A Glulx story on Glulxe and on voxam: the time that each command takes, and its text.

The engines throw different dice. So Glulxe plays on several seeds, and a turn is compared with
voxam's only if it reads the same on all of them.
"""

import re
import statistics
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from games import GameError
from games.inform import Inform

# The moves come last, as the first one in the Inform 7 Zork takes voxam past the time limit.
_COMMANDS = re.split(
    r",\s+",
    """look, inventory, examine me, wait, frobnicate, take moon, listen, smell, jump, score,
    take all, inventory, drop all, look, again, undo, think, sing, examine floor, wait,
    n, look, e, look, s, w, u, d, out, in""",
)
_SEEDS = (1, 2, 3, 4)
_TIMES_QUICKER = 5  # the target for the median command
_WORST_SECONDS = 10  # and for the slowest, in CPU time, so that a busy machine cannot fail it


@dataclass
class _Play:
    screens: list[str] = field(default_factory=list)  # the opening, and then one for each command
    seconds: list[float] = field(default_factory=list)  # on the clock, for each command
    cpu_seconds: list[float] = field(default_factory=list)  # the engine's, which load alters less
    error: str = ""


def _play(game: Inform, seed: int) -> _Play:
    """Type the commands, or a space where a key is wanted, until the life ends."""
    play = _Play()
    try:
        play.screens.append(game.start(seed))
        assert game._engine
        engine = psutil.Process(game._engine._child.pid)
        for command in _COMMANDS:
            cpu_before = _cpu_seconds(engine)
            start = time.perf_counter()
            reply = game.send(" " if game._page.wants == "char" else command)
            play.screens.append(reply.screen)
            if reply.game_over:
                break
            play.seconds.append(time.perf_counter() - start)
            play.cpu_seconds.append(_cpu_seconds(engine) - cpu_before)
    except GameError as error:
        play.error = str(error)
    return play


def _cpu_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)


def _compare_text(on_glulxe: list[_Play], on_voxam: _Play) -> tuple[int, int]:
    """Print each turn that differs. Returns how many were compared, and how many differ."""
    compared = 0
    differing = 0
    all_screens = [play.screens for play in [on_voxam, *on_glulxe]]
    for turn, (voxams, *glulxes) in enumerate(zip(*all_screens, strict=False)):
        if len(set(glulxes)) > 1:  # dice play a part
            continue
        compared += 1
        if voxams != glulxes[0]:
            differing += 1
            print(f"  turn {turn}\n    Glulxe {glulxes[0]!r}\n    voxam  {voxams!r}")
    return compared, differing


def compare_engines(story: Path) -> bool:
    """Print the story's figures, and return whether they meet the targets."""
    print(story.name, flush=True)
    with closing(Inform(story)) as game:
        if not game._interpreter.is_glulxe:
            print("  it does not play on Glulxe")
            return False
        on_glulxe = [_play(game, seed) for seed in _SEEDS]
    with closing(Inform(story, "voxam")) as game:
        on_voxam = _play(game, _SEEDS[0])

    timed = on_glulxe[0]
    for play in (timed, on_voxam):
        if play.error:
            print(f"  stopped after {len(play.seconds)} commands: {play.error}")
    on_both = min(len(timed.seconds), len(on_voxam.seconds))
    if timed.error or not on_both:
        return False

    quick = statistics.median(timed.seconds[:on_both])
    slow = statistics.median(on_voxam.seconds[:on_both])
    worst_cpu = max(timed.cpu_seconds)
    compared, differing = _compare_text(on_glulxe, on_voxam)
    print(f"  median of {on_both} commands: Glulxe {quick:.3f} s, voxam {slow:.3f} s")
    print(f"  {slow / quick:.0f} times quicker (target: {_TIMES_QUICKER})")
    quick_cpu = sum(timed.cpu_seconds[:on_both])
    slow_cpu = sum(on_voxam.cpu_seconds[:on_both])
    print(f"  CPU for them all: Glulxe {quick_cpu:.2f} s, voxam {slow_cpu:.2f} s")
    print(f"  worst on Glulxe: {max(timed.seconds):.2f} s, CPU {worst_cpu:.2f} s", end=" ")
    print(f"(target: {_WORST_SECONDS} at most)")
    print(f"  other text on {differing} of {compared} screens without dice", flush=True)
    return slow / quick >= _TIMES_QUICKER and worst_cpu <= _WORST_SECONDS and not differing
