"""The command line. All else is imported only once it is needed, which keeps --help quick."""

import argparse
import io
import math
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from games import SetupError
from games.catalogue import GAMES

from . import __version__

_EFFORTS = ["low", "medium", "high", "xhigh", "max"]
_AFTER_A_RUN = """after a run (each has its own --help):
  replay LOG            show it again
  audit PATH ...        check it against the game and the honesty rule
  report [PATH ...]     measure it, or compare many"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See --help.\n")


def _number(kind: type[int | float], least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
        whole = "whole " if kind is int else ""
        raise argparse.ArgumentTypeError(f"{text!r} is not a {whole}number from {least} to {most}")

    return parse


def _budget(text: str) -> float:
    return math.inf if text == "none" else _number(float, 0, 10**6)(text)


def _line(text: str) -> str:
    if not text.strip() or re.search("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", text):
        raise argparse.ArgumentTypeError("needs one line of text")
    return text


def _path(text: str) -> Path:
    return Path(os.path.expanduser(_line(text)))


def _parser(prog: str, description: str, epilog: str | None = None) -> _Parser:
    keep_lines = argparse.RawDescriptionHelpFormatter
    return _Parser(prog, None, description, epilog, formatter_class=keep_lines, allow_abbrev=False)


def _add_game_flags(add: Callable[..., object]) -> None:
    add("--game-path", type=_path, metavar="PATH", help="a story, cataclysm, or a Survival folder")
    add("--interpreter", type=_line, metavar="'COMMAND {story} {seed}'", help="an Inform engine")


def _play_parser(prog: str) -> _Parser:
    about = "A language model plays a text game, seeing and doing only what a person could."
    parser = _parser(prog, about, _AFTER_A_RUN)
    parser.argument_default = argparse.SUPPRESS  # so that --resume can tell which flags were given
    parser.usage = "%(prog)s [FLAGS]\n       %(prog)s replay|audit|report ..."
    turn = _number(int, 1, 100_000)

    add = parser.add_argument_group("the run").add_argument
    add("--turns", type=turn, metavar="N", help="commands in all lives together (200)")
    add("--max-cost", type=_budget, metavar="USD", help="stop once this is spent (none)")
    add("--seed", type=_number(int, 0, 2**31 - 1), metavar="N", help="the dice (drawn at random)")
    add("--no-restart", action="store_true", help="stop at the first game over")
    add("--forget", action="store_true", help="start each life with an empty context")
    add("--goal", type=_line, metavar="TEXT", help="a line for the prompt; the run is not blind")
    add("--label", type=_line, metavar="NAME", help="this run's arm in a comparison")
    add("--log-dir", type=_path, metavar="DIR", help="where the logs go (logs)")
    add("--once", action="store_true", help="skip or resume this run if it is there")

    add = parser.add_argument_group("the game").add_argument
    add("--game", choices=GAMES, help="which one (cave)")
    _add_game_flags(add)

    seats = parser.add_argument_group("the seats")
    add = seats.add_mutually_exclusive_group().add_argument
    add("--model", type=_line, metavar="ID", help="the player (claude-sonnet-4-6)")
    add("--script", type=_path, metavar="FILE", help="play a file, a command a line; needs no key")
    add("--human", action="store_true", help="play it yourself; needs no key")
    seats.add_argument("--effort", choices=_EFFORTS, help="the player's (the model's default)")
    add = seats.add_mutually_exclusive_group().add_argument
    add("--friend-model", type=_line, metavar="ID", help="the friend (claude-haiku-4-5)")
    add("--solo", action="store_true", help="no friend")
    add("--placebo", type=_path, metavar="LOG", help="another run's asides, in place of a friend")

    others = parser.add_argument_group("instead of a new run")
    add = others.add_mutually_exclusive_group().add_argument
    add("--demo", action="store_true", help="a short scripted show; needs no key")
    add("--selftest", action="store_true", help="check the plumbing; needs no key")
    add("--resume", type=_path, metavar="LOG", help="go on, in the same log")
    add("--fork", type=_path, metavar="LOG", help="branch into a new log")
    others.add_argument("--at-turn", type=_number(int, 0, 100_000), metavar="N", help="for --fork")
    others.add_argument("--version", action="version", version=f"honest-adventure {__version__}")
    return parser


def _replay_parser(prog: str) -> _Parser:
    parser = _parser(prog, "Show a run again. Needs no key and no game.")
    add, turn = parser.add_argument, _number(int, 1, 100_000)
    add("log", type=_path, metavar="LOG", help="either of a run's two files")
    add("--from", dest="first", type=turn, default=1, metavar="N", help="the first turn to show")
    add("--to", dest="last", type=turn, metavar="N", help="the last turn to show")
    add("--pace", type=_number(float, 0, 3600), default=0, metavar="SECONDS", help="for each turn")
    return parser


def _audit_parser(prog: str) -> _Parser:
    parser = _parser(prog, "Check logs against the game and the honesty rule. Needs no key.")
    parser.add_argument("paths", type=_path, nargs="+", metavar="PATH", help="logs or folders")
    _add_game_flags(parser.add_argument)
    return parser


def _report_parser(prog: str) -> _Parser:
    parser = _parser(prog, "Measure a run, or compare many. Needs no key.")
    add = parser.add_argument
    add("paths", type=_path, nargs="*", metavar="PATH", help="logs or folders (the newest run)")
    add("--json", action="store_true", help="print JSON instead")
    add("--html", type=_path, metavar="FILE", help="also write a page; for many, FILE-files/ too")
    add("--at-turn", type=_number(int, 1, 100_000), metavar="N", help="compare at this turn")
    return parser


_COMMANDS = {"replay": _replay_parser, "audit": _audit_parser, "report": _report_parser}
_ONLY_WITH = {"selftest": ["game", "game_path", "interpreter"], "demo": ["turns", "label"]}


def _dispatch(command: str | None, args: argparse.Namespace, home: Path, prog: str) -> int:
    flags = {name: value for name, value in vars(args).items() if value is not None}
    if command == "replay":
        from .replay import replay

        return replay(args.log, args.first, args.last, args.pace)
    if command == "audit":
        from .audit import audit

        return audit(args.paths, flags)
    if command == "report":
        from .log.reader import find
        from .report import report

        files = find(args.paths) if args.paths else find([home / "logs"])[-1:]
        return report(files, args.at_turn, args.json, args.html, prog)
    for mode in flags.keys() & _ONLY_WITH.keys():
        for name in sorted(flags.keys() - {mode, "log_dir", *_ONLY_WITH[mode]}):
            raise SetupError(f"--{name.replace('_', '-')} does not go with --{mode}. Leave it out.")
    if "selftest" in flags:
        from .selftest import selftest

        return selftest(flags)
    if "demo" in flags:
        from .demo import demo

        return demo(flags)
    from .run.launch import Launch

    return Launch(flags, home, prog).play()


def _program_name(checkout: Path | None) -> str:
    """How to call this program from the caller's folder, for the commands that it prints."""
    if checkout is None:
        return "honest-adventure"
    return "./adventure.sh" if checkout == Path.cwd() else str(checkout / "adventure.sh")


def main(argv: list[str] | None = None, checkout: Path | None = None) -> NoReturn:
    argv = sys.argv[1:] if argv is None else argv
    prog = _program_name(checkout)
    command = argv[0] if argv and argv[0] in _COMMANDS else None
    name = os.path.basename(prog)
    parser = _COMMANDS[command](f"{name} {command}") if command else _play_parser(name)
    args = parser.parse_args(argv[1:] if command else argv)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")

    from .log.reader import LogError
    from .run.rig import Mismatch
    from .run.stopping import explain, interrupting, warn

    try:
        with interrupting():
            status = _dispatch(command, args, checkout or Path(), prog)
            sys.stdout.flush()
    except BaseException as error:
        status, _, cause = explain(error)
        if isinstance(error, SetupError | LogError | Mismatch | OSError) and status == 1:
            status, cause = 2 if isinstance(error, SetupError | LogError) else 1, str(error)
        if status < 128:
            warn(f"{name}: {cause}")
    if status == 141:  # or Python would try the closed pipe again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
