"""How soon the real game's frames come, whether any is stale, and how large they are.

Run with `python -m bench.cdda [EXECUTABLE]`. It takes about six minutes, and fails if a target is
missed. Its times are wall times, so run it on a quiet machine.
"""

import argparse
import os
import platform
import re
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from games.cdda import Cdda

_SEED = 1  # a character with an alarm clock, in both releases
_WATCH_SEEDS = range(1, 11)
_FIXED_WAIT = 0.5  # seconds that an agent with no way to tell allows after every key
_MENUS = (
    "i<right><down><down><esc>"  # inventory
    "&<tab><tab><down><right><down><esc>"  # crafting
    "*<down><down><down><esc>"  # construction
    "@<tab><down><tab><esc>"  # character
    "mllj<esc>"  # overmap
    "xjjl<esc>"  # looking around
    "<esc><down><down><esc>"
    "P<esc>"  # messages
)
_STEPS = "ll..hh.."
_WAITS = ("5 minutes", "30 minutes", "5 minutes", "1 hour", "5 minutes")
_MINUTES = 105

# For the estimate: Sonnet 4.6 and Haiku 4.5, dollars a million tokens of input.
_INPUT_PRICES = {"player": 3.0, "friend": 1.0}
_WINDOWS = {"player": 1_000_000, "friend": 200_000}
_CACHE_READ, _CACHE_WRITE, _OUTPUT = 0.1, 1.25, 5.0  # as multiples of the input price
_WRITTEN = {"player": 200, "friend": 40}  # tokens a turn


class _Press(NamedTuple):
    seconds: float
    frame: str
    is_stale: bool


def _press(game: Cdda, key: str) -> _Press:
    """A frame is stale if the screen goes on to change with no further key."""
    began = time.perf_counter()
    reply = game.send(key)
    seconds = time.perf_counter() - began
    if reply.game_over or reply.notice:
        sys.exit(f"The route went astray at {key}:\n{reply.screen}")
    time.sleep(_FIXED_WAIT)
    return _Press(seconds, reply.screen, game.send("").screen != reply.screen)


def _route(game: Cdda) -> Iterator[str]:
    for wait in _WAITS:
        yield from re.findall(r"<\w+>|.", _MENUS + _STEPS + "|w")
        screen = game.send("").screen
        if not (entry := re.search(rf"│ (\w) {wait}", screen)):
            sys.exit(f"The route went astray before a wait of {wait}:\n{screen}")
        yield entry[1]


def _can_tell_the_time(game: Cdda, seed: int) -> bool:
    game.start(seed)
    game.send("")  # the opening's score is 0 with or without a watch
    return game.measure().score is not None


def _cost_of_200_turns(role: str, frame_tokens: float) -> float:
    """Each turn reads the history from the cache, and writes the new frame and reply to it."""
    added = frame_tokens + _WRITTEN[role]
    history = billed = 0.0
    for _ in range(200):
        if history > 0.8 * _WINDOWS[role]:  # the friend forgets half, and caches the rest anew
            history /= 2
            billed += history * _CACHE_WRITE
        billed += history * _CACHE_READ + added * _CACHE_WRITE + _WRITTEN[role] * _OUTPUT
        history += added
    return billed * _INPUT_PRICES[role] / 1e6


def _report_size(frames: list[str]) -> None:
    sizes = [len(frame) for frame in frames]
    mean = statistics.mean(sizes)
    print(f"frame: mean {mean:,.0f} characters, from {min(sizes):,} to {max(sizes):,}")
    for characters_a_token in (5, 2.5):
        tokens = mean / characters_a_token
        costs = ", ".join(f"{role} ${_cost_of_200_turns(role, tokens):.2f}" for role in _WRITTEN)
        print(f"200 turns at {tokens:,.0f} tokens a frame, estimated: {costs}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.cdda", description=__doc__)
    parser.add_argument("executable", nargs="?", type=Path, help="default: the installed game")
    load_before = os.getloadavg()[0]
    with closing(Cdda(parser.parse_args().executable)) as game:
        began = time.perf_counter()
        game.start(_SEED)
        print(f"{game.about.title} {game.about.version}, {platform.platform()}")
        print(f"start: {time.perf_counter() - began:.1f} s")
        presses = [_press(game, key) for key in _route(game)]
        if game.measure().score != _MINUTES:
            sys.exit(f"The route's waits were cut short:\n{presses[-1].frame}")
        load_after = os.getloadavg()[0]
        colours = len(game.send("<colours>").screen)
        watches = sum(_can_tell_the_time(game, seed) for seed in _WATCH_SEEDS)

    times = sorted(press.seconds * 1000 for press in presses)
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    stale = sum(press.is_stale for press in presses)
    slow = sum(press.seconds > _FIXED_WAIT for press in presses)
    print(f"{os.cpu_count()} cores, load {load_before:.1f} before and {load_after:.1f} after")
    print(f"{len(presses)} keys, {len({press.frame for press in presses})} different frames")
    print(f"a key: median {median:.0f} ms, 95% within {p95:.0f} ms, longest {times[-1]:,.0f} ms")
    print(f"stale frames: {stale}; keys that outlasted a fixed 500 ms wait: {slow}")
    print(f"seeds that can tell the time at the start: {watches} of {len(_WATCH_SEEDS)}")
    print(f"the last frame with <colours>: {colours:,} characters")
    _report_size([press.frame for press in presses])
    if stale or median > _FIXED_WAIT * 1000 / 10:
        sys.exit("Missed the target: no stale frame, at a median of at most 50 ms.")


if __name__ == "__main__":
    main()
