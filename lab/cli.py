"""The command line: read the flags, run the command, and turn its outcome into an exit status.

Each command is imported only once it is needed, which keeps --help quick.
"""

import argparse
import io
import os
import sys
from pathlib import Path
from typing import NoReturn

from games import SetupError

from .flags import parse
from .run.invocation import EnvFile, Invocation


def main(argv: list[str] | None = None, checkout: Path | None = None) -> NoReturn:
    """`checkout` is given by adventure.sh. An installed copy works in the caller's folder."""
    if argv is None:
        argv = sys.argv[1:]
    prog = _how_to_call_us(checkout)
    name = os.path.basename(prog)
    command, args = parse(argv, name)

    flags = {flag: value for flag, value in vars(args).items() if value is not None}
    home = checkout or Path()
    invocation = Invocation(flags, home, EnvFile(home / ".env"), prog)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # no odd character may end a run

    from .run import stopping

    try:
        with stopping.signals_interrupt():
            status = _run(command, args, invocation)
            sys.stdout.flush()
    except BaseException as error:
        status = _tell_the_user(error, name)

    if status == stopping.CLOSED_PIPE:  # or Python would try that pipe again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


def _run(command: str, args: argparse.Namespace, invocation: Invocation) -> int:
    if command == "replay":
        from .replay import replay

        return replay(args.log, args.first, args.last, args.pace, args.brief)

    if command == "audit":
        from .audit import audit

        return audit(args.paths, invocation.flags)

    if command == "report":
        from .log.reader import find
        from .report import report

        files = find(args.paths or [invocation.log_folder])
        if not args.paths:
            files = [max(reversed(files), key=os.path.getmtime)]  # the newest run
        return report(
            files, args.at_turn, args.json, args.html, invocation.prog, args.csv, args.pool
        )

    return _choose_the_run(invocation)


def _choose_the_run(invocation: Invocation) -> int:
    flags = invocation.flags
    if "selftest" in flags:
        from .selftest import selftest

        _allow_only(invocation, "selftest", ["game", "game_path", "interpreter", "log_dir"])
        return selftest(flags)

    if "demo" in flags:
        from .demo import demo

        _allow_only(invocation, "demo", ["turns"])
        return demo(invocation)

    from .run.new import new_run
    from .run.resume import fork, resume

    if ("fork" in flags) != ("at_turn" in flags):
        raise SetupError("--fork LOG and --at-turn N go together.")
    if "once" in flags and ("resume" in flags or "fork" in flags):
        raise SetupError("--once is for a new run with a --seed. Leave it out.")

    if "resume" in flags:
        return resume(invocation)
    if "fork" in flags:
        return fork(invocation)
    return new_run(invocation)


def _allow_only(invocation: Invocation, mode: str, allowed: list[str]) -> None:
    from .log.commands import flag

    for name in sorted(invocation.flags):
        if name != mode and name not in allowed:
            raise SetupError(f"{flag(name)} does not go with {flag(mode)}. Leave it out.")


def _tell_the_user(error: BaseException, name: str) -> int:
    """Say what went wrong, without a traceback, and return the exit status."""
    from .log.reader import LogError
    from .run.mismatch import Mismatch
    from .run.stopping import BY_SIGNAL, explain, warn

    if isinstance(error, SetupError | LogError):
        warn(f"{name}: {error}")
        return 2

    stop = explain(error)
    if stop.exit_status > BY_SIGNAL:  # the user did it, and needs no telling
        return stop.exit_status

    if isinstance(error, Mismatch | OSError):
        warn(f"{name}: {error}")
    else:
        warn(f"{name}: {stop.cause}")
    return 1


def _how_to_call_us(checkout: Path | None) -> str:
    """What the user would type from this folder, for the commands that we print."""
    if checkout is None:
        return "honest-adventure"
    if checkout == Path.cwd():
        return "./adventure.sh"
    return str(checkout / "adventure.sh")
