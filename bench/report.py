"""Time the report of a large study. Run: .venv/bin/python -m bench.report [PROGRAM]

The study is 400 runs of 200 turns: the model-played examples, under other seeds and models.
PROGRAM is another release's `honest-adventure`, to time in place of this one's.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from agents import JsonView
from lab.log import reader, writer

_EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
_SEEDS = 100
_SIZES = (400, 4000)  # logs
_MODELS = {"first": 21, "second": 23}  # each with the seed of the examples that it plays again
_PARSE = """
import json, pathlib, sys
for log in pathlib.Path(sys.argv[1]).glob("*.jsonl"):
    for line in log.open("rb"):
        json.loads(line)
"""
_BYTES_IN_A_UNIT = 1 if sys.platform == "darwin" else 1024  # of ru_maxrss


def main() -> None:
    program = (
        sys.argv[1] if len(sys.argv) > 1 else Path(sys.executable).with_name("honest-adventure")
    )
    with tempfile.TemporaryDirectory() as folder:
        write_study(Path(folder))
        _time("parsing the JSON lines", sys.executable, "-c", _PARSE, folder)
        _time("report", program, "report", folder)
        _time("report --html", program, "report", folder, "--html", Path(folder, "study.html"))

    for count in _SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_rescues(Path(folder), count)
            _time(f"report of {count} short logs, half of them forks", program, "report", folder)


def write_study(folder: Path) -> None:
    for game, model in product(("cave", "shuffled"), _MODELS):
        example = _EXAMPLES / f"turns-{game}-{_MODELS[model]}.jsonl.gz"
        first, _, rest = gzip.decompress(example.read_bytes()).partition(b"\n")
        for seed in range(_SEEDS):
            run = json.loads(first) | {"seed": seed, "model": model}
            log = folder / f"turns-{game}-{model}-{seed}.jsonl"
            log.write_bytes(json.dumps(run).encode() + b"\n" + rest)


def write_rescues(folder: Path, count: int) -> None:
    """Runs that stalled, each with a fork that changed nothing and got further."""
    first, *rest = reader.read(_EXAMPLES / "turns-cave-21.jsonl.gz").first_turns(20).records
    stall = 1 + 2 * 10  # records: the life's, and a call and a turn for ten turns
    end = {"type": "end", "detail": None}
    for number in range(count // 2):
        run = {**first, "seed": number // 2, "model": f"model {number % 2}", "turns": 20}
        run["time"] = str(number)
        parent = f"turns-{number}.jsonl"
        fork = {"type": "fork", "turn": 10, "versions": {}, "settings": run}
        forked = {**run, "forked_from": {"log": parent, "turn": 10}}
        logs: dict[str, list[JsonView]] = {
            parent: [run, *rest[:stall], {**end, "reason": "stalled"}],
            f"turns-{number}-fork.jsonl": [
                forked,
                *rest[:stall],
                fork,
                *rest[stall:],
                {**end, "reason": "turns"},
            ],
        }
        for name, records in logs.items():
            (folder / name).write_bytes(b"".join(map(writer.as_line, records)))


def _time(name: str, *command: str | Path) -> None:
    began = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(process.pid, 0)  # which counts its workers too
    seconds = time.monotonic() - began
    assert status == 0, command

    cpu = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss * _BYTES_IN_A_UNIT / 2**20
    print(f"{name}: {seconds:.1f} s, {cpu:.1f} s of CPU, {megabytes:.0f} MB a process", flush=True)


if __name__ == "__main__":
    main()
