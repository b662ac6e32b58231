"""What the harness costs, and how its logs scale. Run: .venv/bin/python -m bench.loop

The fake API runs in another process, behind TLS on loopback, so its own time is in no figure.
This needs the `openssl` program, for a certificate.

The harness plays with the friend, both log files and a piped show. The bare loop holds the same
two conversations through the SDK's streaming helper, and does nothing else. Each is timed in a
fresh process, in CPU time, from the game's first screen to the last turn.
"""

import contextlib
import io
import os
import resource
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import anthropic

import agents
import harness
from agents import Json
from bench.fake_server import FakeServer, walkthrough
from games.cave import Cave
from lab import cli
from lab.api.prices import price_list
from lab.log import reader
from lab.selftest.fake_api import text

_PLAYER = "claude-sonnet-4-6"
_FRIEND = "claude-haiku-4-5"
_SEED = 2
_REPEATS = 5


class _Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak
    connections: int


def main() -> None:
    with tempfile.TemporaryDirectory() as name, _serving(Path(name)) as connections:
        _cost_of_a_turn(200, _REPEATS, Path(name) / "short", connections)
        _cost_of_a_turn(2000, 1, Path(name) / "long", connections)

    launcher = str(Path(__file__).parent.parent / "adventure.sh")
    import_sdk = partial(_wall_time, sys.executable, "-c", "import anthropic")
    _scaling("import anthropic and --help", import_sdk, partial(_wall_time, launcher, "--help"))


@contextlib.contextmanager
def _serving(folder: Path) -> Iterator[Callable[[], int]]:
    """Start the server, and aim the SDK's variables at it. Yields its count of connections."""
    certificate = folder / "certificate.pem"
    key = folder / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=fake".split()  # noqa: SIM905
    request += ["-addext", "subjectAltName=IP:127.0.0.1"]
    request += ["-keyout", str(key), "-out", str(certificate)]
    subprocess.run(request, check=True, capture_output=True)

    processes = get_context("spawn")
    ours, theirs = processes.Pipe()
    server = processes.Process(target=_serve, args=(certificate, key, theirs), daemon=True)
    server.start()

    def connections() -> int:
        ours.send("how many?")
        return int(ours.recv())

    variables = {
        "PATH": os.environ["PATH"],
        "ANTHROPIC_BASE_URL": ours.recv(),
        "ANTHROPIC_API_KEY": "none",
        "SSL_CERT_FILE": str(certificate),
    }
    # In an empty folder and environment, so that no key or server of the user's is found.
    with patch.dict(os.environ, variables, clear=True), contextlib.chdir(folder):
        yield connections
    server.terminate()


def _serve(certificate: Path, key: Path, line: Connection) -> None:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = FakeServer(walkthrough(), tls)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    line.send(server.url)
    while line.recv():  # between runs, which must not find each other's requests in the cache
        server.api = walkthrough()
        line.send(server.connections)


def _cost_of_a_turn(turns: int, repeats: int, folder: Path, connections: Callable[[], int]) -> None:
    """Print the harness's cost beside the bare loop's."""
    ours = []
    bare = []
    for _ in range(repeats):
        ours.append(_in_a_fresh_process(partial(_harness, turns, folder), connections))
        bare.append(_in_a_fresh_process(partial(_bare_loop, turns), connections))
    our_ms = 1000 * median(cost.seconds for cost in ours) / turns
    bare_ms = 1000 * median(cost.seconds for cost in bare) / turns

    log = reader.read(reader.logs_in(folder)[-1])
    bill = log.tally().bills["player"]
    assert len(log.turns) == turns
    print(
        f"{turns} turns: {our_ms:.1f} ms a turn, bare loop {bare_ms:.1f} ms, "
        f"ratio {our_ms / bare_ms:.2f}; connections {max(cost.connections for cost in ours)}; "
        f"peak {ours[0].megabytes:.0f} MB (bare {bare[0].megabytes:.0f}); "
        f"log {log.size / 1e6:.2f} MB; cache reads {bill.cached_tokens / bill.input_tokens:.1%}",
        flush=True,
    )


def _in_a_fresh_process(work: Callable[[], float], connections: Callable[[], int]) -> _Cost:
    before = connections()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds = pool.submit(work).result()
        megabytes = pool.submit(_peak_megabytes).result()
    return _Cost(seconds, megabytes, connections() - before)


def _peak_megabytes() -> float:
    bytes_in_a_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_in_a_unit / 1e6


def _harness(turns: int, folder: Path) -> float:
    """CPU seconds inside `harness.play`, in a run from the command line."""
    play = harness.play
    seconds = 0.0

    def timed_play(*args: Any, **kwargs: Any) -> harness.Run:
        nonlocal seconds
        began = time.process_time()
        run = play(*args, **kwargs)
        seconds = time.process_time() - began
        return run

    price_list(_PLAYER, "")  # loading the prices is start-up
    with patch.object(harness, "play", timed_play):
        _command("--seed", _SEED, "--turns", turns, "--log-dir", folder)
    return seconds


def _bare_loop(turns: int) -> float:
    client = anthropic.Anthropic()
    client.models.retrieve(_PLAYER)  # as the harness has connected by now
    game = Cave()
    prompts = agents.prompts()
    player: list[Any] = []
    friend: list[Any] = []

    def ask(history: list[Any], content: list[Json], **fixed: Any) -> Any:
        """Returns the last block of the reply."""
        history.append({"role": "user", "content": content})
        with client.messages.stream(messages=history, max_tokens=1000, **fixed) as stream:
            blocks = stream.get_final_message().content
        history.append({"role": "assistant", "content": [block.to_dict() for block in blocks]})
        return blocks[-1]

    began = time.process_time()
    unread = [text(game.start(_SEED))]
    for _ in range(turns):
        call = ask(player, unread, model=_PLAYER, system=prompts["player"], tools=[prompts["tool"]])
        command = call.input["command"]
        reply = game.send(command)
        screen = text(reply.screen or "-")
        aside = ask(friend, [text(command), screen], model=_FRIEND, system=prompts["friend"])

        result = [screen, text(aside.text)]
        if reply.game_over:
            result.append(text(game.start(_SEED)))
        unread = [{"type": "tool_result", "tool_use_id": call.id, "content": result}]
    return time.process_time() - began


def _scaling(name: str, small: Callable[[], float], large: Callable[[], float]) -> None:
    small()  # once for the imports
    small_times = []
    large_times = []
    for _ in range(_REPEATS):
        small_times.append(small())
        large_times.append(large())
    ratio = median(large_times) / median(small_times)
    times = f"{median(small_times):.3f} s and {median(large_times):.3f} s"
    print(f"{name}: {times}, ratio {ratio:.2f}", flush=True)


def _command(*args: object) -> None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            cli.main([str(arg) for arg in args])
    except SystemExit as stop:
        assert stop.code == 0, args


def _wall_time(*command: str) -> float:
    began = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


if __name__ == "__main__":
    main()
