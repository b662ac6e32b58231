"""What the Inform adapter adds to the engine's own time: `python -m bench.inform [STORY]`.

Two copies of the engine take the same commands in turn. One is behind the adapter, and is
measured after each command as in a run. The other gets ready-made events down a bare pipe.
"""

import json
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from games.inform import _SHIPPED_STORY, Inform, _default

_COMMANDS = ("look", "inventory", "north", "wait", "south", "frobnicate")
_TURNS = 600
_TARGET_MS = 2.0


class _BareEngine:
    def __init__(self, story: Path, folder: str) -> None:
        command = [word.format(seed=1, story=story) for word in _default(Inform.REVISION)[0]]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder
        )
        self._event = b'{"type":"init","gen":0,"metrics":{"width":80,"height":50}}\n'
        self.exchange()

    def prepare(self, command: str) -> None:
        update = json.loads(self._answer)
        wanted = update["input"][0]
        event = {"type": wanted["type"], "gen": update["gen"], "window": wanted["id"]}
        value = command if wanted["type"] == "line" else command[0]
        self._event = json.dumps(event | {"value": value}).encode() + b"\n"

    def exchange(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(self._event)
        self.process.stdin.flush()
        self._answer: bytes = self.process.stdout.readline()


def _timed(action: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Milliseconds on the clock, and of this process's own CPU, which leaves out the engine's."""
    wall, cpu = time.perf_counter(), time.process_time()
    action(*arguments)
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def _take_turn(game: Inform, command: str) -> None:
    if game.send(command).game_over:
        sys.exit("These commands end this story. Try another.")
    game.measure()


def main() -> int:
    story = Path(sys.argv[1]).resolve() if sys.argv[1:] else _SHIPPED_STORY
    game = Inform(story)
    game.start(1)
    alone, added, own_cpu = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        bare = _BareEngine(story, folder)
        with bare.process:
            for command in islice(cycle(_COMMANDS), _TURNS):
                bare.prepare(command)
                bare_wall, _ = _timed(bare.exchange)
                wall, cpu = _timed(_take_turn, game, command)
                alone.append(bare_wall)
                added.append(wall - bare_wall)
                own_cpu.append(cpu)
    game.close()
    median_added = statistics.median(added)
    print(f"{story.name}, {game.about.version}, Python {platform.python_version()}, {_TURNS} turns")
    print(f"engine alone, median       {statistics.median(alone):6.2f} ms")
    print(f"added by adapter, median   {median_added:6.2f} ms  (target: {_TARGET_MS:g} at most)")
    print(f"adapter's own CPU, mean    {statistics.mean(own_cpu):6.2f} ms")
    return 0 if median_added <= _TARGET_MS else 1


if __name__ == "__main__":
    sys.exit(main())
