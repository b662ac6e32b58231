"""What the Inform adapter adds to the engine's own time: `python -m bench.inform [STORY]`.
With `--engines STORY...`, how Glulxe compares with voxam instead.

Two copies of the engine take the same commands in turn. One is behind the adapter, and is
measured after each command as in a run. The other gets ready-made events down a bare pipe.
"""

import argparse
import json
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from bench._engines import compare_engines
from games.inform import _SHIPPED_STORY, Inform

_COMMANDS = ("look", "inventory", "north", "wait", "south", "frobnicate")
_TURNS = 600
_SEED = 1
_TARGET_MS = 2.0
_INIT = b'{"type":"init","gen":0,"metrics":{"width":80,"height":50},"support":[]}\n'


class _BareEngine:
    """An engine with no adapter. Only `exchange` is timed, and it parses nothing."""

    def __init__(self, command: list[str], folder: str) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder
        )
        self.exchange(_INIT)

    def event_for(self, command: str) -> bytes:
        update = json.loads(self._answer)
        if "input" in update:
            self._wanted = update["input"][0]
        kind = self._wanted["type"]
        value = command if kind == "line" else command[0]
        event = {"type": kind, "gen": update["gen"], "window": self._wanted["id"], "value": value}
        return json.dumps(event).encode() + b"\n"

    def exchange(self, event: bytes) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(event)
        self.process.stdin.flush()
        self._answer: bytes = self.process.stdout.readline()


def _ms_since(start: float) -> float:
    return 1000 * (time.perf_counter() - start)


def _time_bare(engine: _BareEngine, command: str) -> float:
    event = engine.event_for(command)
    start = time.perf_counter()
    engine.exchange(event)
    return _ms_since(start)


def _time_adapter(game: Inform, command: str) -> float:
    start = time.perf_counter()
    if game.send(command).game_over:
        sys.exit("These commands end this story. Try another.")
    game.measure()
    return _ms_since(start)


def _measure_adapter(story: Path) -> bool:
    """Print the adapter's figures, and return whether it meets its target."""
    game = Inform(story)
    game.start(_SEED)
    alone = []
    added = []
    own_cpu = []  # of this process, which leaves out the engine's
    with tempfile.TemporaryDirectory() as folder:
        bare = _BareEngine(game._interpreter.command(story, _SEED), folder)
        with bare.process:
            for command in islice(cycle(_COMMANDS), _TURNS):
                alone.append(_time_bare(bare, command))
                cpu_before = time.process_time()
                added.append(_time_adapter(game, command) - alone[-1])
                own_cpu.append(1000 * (time.process_time() - cpu_before))
    game.close()

    median_added = statistics.median(added)
    print(f"{story.name}, {game.about.version}, Python {platform.python_version()}, {_TURNS} turns")
    print(f"engine alone, median       {statistics.median(alone):6.2f} ms")
    print(f"added by adapter, median   {median_added:6.2f} ms  (target: {_TARGET_MS:g} at most)")
    print(f"adapter's own CPU, mean    {statistics.mean(own_cpu):6.2f} ms")
    return median_added <= _TARGET_MS


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.inform", description=__doc__)
    parser.add_argument("story", type=Path, nargs="?", default=_SHIPPED_STORY)
    parser.add_argument("--engines", type=Path, nargs="+", metavar="STORY", help="Glulx stories")
    args = parser.parse_args()
    if args.engines:
        verdicts = [compare_engines(story) for story in args.engines]
    else:
        verdicts = [_measure_adapter(args.story.resolve())]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
