"""Time play, resume, audit and replay for each game: `python -m bench.commands [GAME...]`.

A scripted player and friend answer at once, through the real SDK and a mock transport. The times
are by the clock, with the game's own, and without Python's start-up.
"""

import contextlib
import gc
import io
import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx2

from games.catalogue import GAMES
from lab.audit import audit
from lab.log import reader
from lab.replay import replay
from lab.run.invocation import Flags, Invocation
from lab.run.new import new_run
from lab.run.resume import resume
from lab.selftest.fake_api import FakeApi, move, text

_LENGTHS = (200, 2000)  # turns
_IN_PROSE = ["no", "look", "take all", "inventory", "north", "south", "east", "west", "drop all"]
_KEYS = ["h", "l", "i", "<esc>", "j", "k"]


class _QuickFake(FakeApi):
    """It reads no history, as the strict fake would take far longer than we do."""

    def __init__(self, commands: list[str]) -> None:
        to_type = itertools.cycle(commands)
        super().__init__(lambda request: move(next(to_type)), lambda request: [text("Go on.")])

    def handle(self, http: httpx2.Request) -> httpx2.Response:
        if http.method == "GET":
            return super().handle(http)
        is_the_players = b'"tools": [' in http.content[:5000]
        speaker = self.player if is_the_players else self.friend
        usage = {"input_tokens": len(http.content) // 4, "output_tokens": 1}
        reply = {"content": speaker({}), "stop_reason": "end_turn", "usage": usage}
        return httpx2.Response(200, json=reply)


def _seconds(command: Callable[[], int]) -> float:
    gc.collect()  # or the fake's garbage would be charged to whichever command met it
    began = time.monotonic()
    with contextlib.redirect_stdout(io.StringIO()):
        status = command()
    assert status == 0
    return time.monotonic() - began


def _times(game: str, turns: int, folder: Path) -> dict[str, float]:
    repeats = 3 if GAMES[game].quick else 1  # a short audit is too brief to time once
    client = _QuickFake(_KEYS if game == "cdda" else _IN_PROSE).client()

    def called_with(**flags: object) -> Invocation:
        given: Flags = dict(flags)
        return Invocation(given, client=client)

    times = {
        "play": _seconds(
            lambda: new_run(called_with(game=game, seed=2, turns=turns, log_dir=folder))
        )
    }
    (log,) = reader.logs_in(folder)
    times["resume"] = _seconds(lambda: resume(called_with(resume=log, turns=turns + 1)))
    times["audit"] = min(_seconds(lambda: audit([log], {})) for _ in range(repeats))
    times["replay"] = _seconds(lambda: replay(log, 1, None, pace=0, brief=False))
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _times("cave", 1, Path(folder, "for the imports"))
        for game in sys.argv[1:] or GAMES:
            short, long = (
                _times(game, turns, Path(folder, f"{game}-{turns}")) for turns in _LENGTHS
            )
            both = [f"{name} {short[name]:.3f} and {long[name]:.3f} s" for name in short]
            print(f"{game}: {'; '.join(both)}", flush=True)


if __name__ == "__main__":
    main()
