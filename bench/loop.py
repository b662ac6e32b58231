"""What the harness costs, and how its logs scale. Run: .venv/bin/python -m bench.loop

The fake API runs in this process, and the time spent inside it is taken off every figure.
"""

import contextlib
import io
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import httpx2

import agents
import harness
from agents import Json
from games.cave import Cave
from lab import cli
from lab.api.prices import price_list
from lab.fake_api import FakeApi, move, replies_in, text
from lab.log import reader
from lab.run.invocation import Invocation
from lab.run.new import new_run

_RECORDING = (files("adventure") / "tests" / "walkthrough2.txt").read_text()
_COMMANDS = re.findall(r"^>>> (\w+(?:\(\w+\))?)$", _RECORDING, re.MULTILINE)
_THOUGHT = ("The fake API weighs what the screen has said against what it has tried. " * 5)[:300]
_ASIDE = "The fake API beside it has a sentence to add. And then, as friends do, another."


class _TimedFakeApi(FakeApi):
    seconds = 0.0

    def __init__(self) -> None:
        super().__init__(
            player=lambda request: move(_COMMANDS[replies_in(request) % len(_COMMANDS)], _THOUGHT),
            friend=lambda request: [text(_ASIDE)],
        )

    def handle(self, http: httpx2.Request) -> httpx2.Response:
        began = time.process_time()
        response = super().handle(http)
        chunks = list(response.iter_bytes())
        self.requests.clear()
        self.seconds += time.process_time() - began
        return httpx2.Response(response.status_code, headers=response.headers, content=iter(chunks))


def _harness(turns: int, folder: Path) -> float:
    """Times the sitting alone. Before it come imports and the price list, which are start-up."""
    fake_api, play, seconds = _TimedFakeApi(), harness.play, []

    def timed(*args: Any, **kwargs: Any) -> harness.Run:
        fake_api.seconds = 0
        began = time.process_time()
        run = play(*args, **kwargs)
        seconds.append(time.process_time() - began - fake_api.seconds)
        return run

    price_list("claude-sonnet-4-6", "")
    with open(os.devnull, "w") as pipe, patch.object(harness, "play", timed):
        flags = {"seed": 2, "turns": turns, "log_dir": folder}
        new_run(Invocation(flags, client=fake_api.client(), out=pipe))
    return seconds[0]


def _bare(turns: int) -> float:
    """The same two conversations on the same game, with no log, display, prices or checks."""
    fake_api, game = _TimedFakeApi(), Cave()
    client, prompts = fake_api.client(), agents.prompts("", solo=False, goal=None)

    def ask(history: list[Any], content: list[Json], **fixed: Any) -> Any:
        history.append({"role": "user", "content": content})
        with client.messages.stream(messages=history, max_tokens=1000, **fixed) as stream:
            reply = stream.get_final_message()
        history.append({"role": "assistant", "content": [b.to_dict() for b in reply.content]})
        return reply.content[-1]

    def loop() -> None:
        player: list[Json] = []
        friend: list[Json] = []
        unread = [text(game.start(2))]
        for _ in range(turns):
            fixed = {"system": prompts["player"], "tools": [prompts["tool"]]}
            call = ask(player, unread, model="claude-sonnet-4-6", **fixed)
            reply = game.send(call.input["command"])
            seen = [text(call.input["command"]), text(reply.screen or "-")]
            aside = ask(friend, seen, model="scripted", system=prompts["friend"])
            result = [
                seen[1],
                text(aside.text),
                *([text(game.start(2))] if reply.game_over else []),
            ]
            unread = [{"type": "tool_result", "tool_use_id": call.id, "content": result}]

    return _cpu(loop) - fake_api.seconds


def _cpu(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _with_peak(work: Callable[[], float]) -> tuple[float, float]:
    seconds, unit = work(), 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def _alone(work: Callable[[], float]) -> tuple[float, float]:
    """CPU seconds and peak megabytes, in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, work).result()


def _command(*args: object) -> float:
    """CPU seconds for a command, without the start-up that would flatter a ratio."""
    with contextlib.redirect_stdout(io.StringIO()):
        began = time.process_time()
        try:
            cli.main([str(arg) for arg in args])
        except SystemExit as stop:
            assert stop.code == 0, args
        return time.process_time() - began


def _wall(*command: str) -> float:
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def _turn_cost(turns: int, repeats: int, folder: Path) -> Path:
    jobs = (partial(_harness, turns, folder), partial(_bare, turns))
    pairs = [[_alone(job) for job in jobs] for _ in range(repeats)]
    ours, bare = (1000 * median(pair[n][0] for pair in pairs) / turns for n in (0, 1))
    log = reader.read(max(folder.glob("turns-*")))
    bill = log.tally().bills["player"]
    assert log.tally().turns == turns
    print(
        f"{turns} turns: {ours:.1f} ms a turn, bare loop {bare:.1f} ms, ratio {ours / bare:.2f}; "
        f"peak {pairs[0][0][1]:.0f} MB (bare {pairs[0][1][1]:.0f}); log {log.size / 1e6:.2f} MB; "
        f"cache reads {bill.cached_tokens / bill.input_tokens:.1%}"
    )
    return log.path


def _resume(log: Path) -> float:
    """All of a resume but its next request: the log, less its ending, is at its last turn."""
    copy = log.with_name("turns-copy.jsonl")
    copy.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-1]))
    copy.with_name("transcript-copy.log").touch()
    return _command("--resume", copy)


def _report(log: Path, runs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for n in range(runs):
            shutil.copy(log, Path(folder) / f"turns-{n}.jsonl")
        return _command("report", folder)


def _ratio(name: str, small: Callable[[], float], large: Callable[[], float]) -> None:
    small()  # imports
    pairs = [(small(), large()) for _ in range(5)]
    a, b = (median(pair[n] for pair in pairs) for n in (0, 1))
    print(f"{name}: {a:.3f} s and {b:.3f} s, ratio {b / a:.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        short = _turn_cost(200, 5, Path(folder) / "short")
        long = _turn_cost(2000, 1, Path(folder) / "long")
        audit = partial(_command, "audit")
        _ratio("audit, 200 and 2,000 turns", partial(audit, short), partial(audit, long))
        with patch("lab.api.client.connect", lambda *_: _TimedFakeApi().client()):
            _ratio("resume, 200 and 2,000 turns", partial(_resume, short), partial(_resume, long))
        _ratio("report, 10 and 100 runs", partial(_report, short, 10), partial(_report, short, 100))
    script = str(Path(__file__).parent.parent / "adventure.sh")
    sdk = partial(_wall, sys.executable, "-c", "import anthropic")
    _ratio("import anthropic and --help", sdk, partial(_wall, script, "--help"))


if __name__ == "__main__":
    main()
