"""The flags of each command, and their --help."""

import argparse
import math
import os
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NoReturn

from games.catalogue import GAMES

from . import __version__, slips

_EFFORTS = ["low", "medium", "high", "xhigh", "max"]
_MOST_TURNS = 100_000
_AFTER_A_RUN = """after a run (each has its own --help):
  replay LOG            show it again
  audit PATH ...        check it against the game and the honesty rule
  report [PATH ...]     measure it, or compare many"""

# Control codes, line breaks and halves of surrogate pairs
_NOT_ONE_LINE = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def parse(argv: list[str], prog: str) -> tuple[str, argparse.Namespace]:
    """The command, which is "play" unless the first word names another, and its arguments."""
    parsers = {"replay": _replay_parser, "audit": _audit_parser, "report": _report_parser}
    if argv and argv[0] in parsers:
        command = argv[0]
        return command, parsers[command](f"{prog} {command}").read(argv[1:])
    return "play", _play_parser(prog).read(argv, commands=parsers)


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str) -> None:
        super().__init__(
            prog,
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def read(self, argv: list[str], commands: Collection[str] = ()) -> argparse.Namespace:
        """The arguments. A word that is none of them is an error, with what was likely meant."""
        args, unknown = self.parse_known_args(argv)
        if unknown:
            self._refuse(unknown[0], commands)
        return args

    def _refuse(self, word: str, commands: Collection[str]) -> NoReturn:
        if word in commands:
            self.error(f"{word} must be the first word")
        flags = re.findall(r"--[a-z-]+", self.format_help())
        self.error(_with_a_guess(f"{word!r} is unknown", slips.meant(word, [*flags, *commands])))

    def error(self, message: str) -> NoReturn:
        full_stop = "" if message.endswith("?") else "."
        self.exit(2, f"{self.prog}: {message}{full_stop} See --help.\n")


def _with_a_guess(mistake: str, meant: str | None) -> str:
    if meant is None or _NOT_ONE_LINE.search(meant):
        return mistake
    return f"{mistake}. Did you mean {meant}?"


def _play_parser(prog: str) -> _Parser:
    about = "A language model plays a text game, seeing and doing only what a person could.\n"
    about += "Defaults are in brackets."
    parser = _Parser(prog, about)
    parser.usage = "%(prog)s [FLAGS]\n       %(prog)s replay|audit|report ..."
    parser.epilog = _AFTER_A_RUN
    parser.argument_default = argparse.SUPPRESS  # so that --resume can tell which flags were given

    _add_run_flags(parser.add_argument_group("the run").add_argument)

    game = parser.add_argument_group("the game")
    game.add_argument("--game", type=_game, choices=GAMES, help="which game to play (cave)")
    _add_game_flags(game.add_argument)

    _add_player_flags(parser.add_argument_group("the player"))
    _add_friend_flags(parser.add_argument_group("the friend"))
    _add_other_flags(parser.add_argument_group("instead of a new run"))
    return parser


def _add_run_flags(add: Callable[..., object]) -> None:
    add("--turns", type=_turn, metavar="N", help="commands to play, in all lives together (200)")
    add("--life-turns", type=_turn, metavar="N", help="start the game again after N commands")
    add("--max-cost", type=_budget, metavar="USD", help="stop once this much is spent (none)")
    add("--seed", type=_seed, metavar="N", help="fixes the game's luck (random)")
    add("--no-restart", action="store_true", help="stop when the first life ends")
    add("--forget", action="store_true", help="start each life with nothing remembered")
    add("--goal", type=_line, metavar="TEXT", help="add a line to the prompt; it is then not blind")
    add("--label", type=_line, metavar="NAME", help="a name for this run in reports")
    add("--log-dir", type=_path, metavar="DIR", help="where the logs go (logs)")
    add("--once", action="store_true", help="skip it if finished; resume it if cut off")


def _add_player_flags(group: "argparse._ArgumentGroup") -> None:
    add = group.add_mutually_exclusive_group().add_argument
    add("--model", type=_line, metavar="ID", help="the model that plays (claude-sonnet-4-6)")
    add("--script", type=_path, metavar="FILE", help="type each line of a file; needs no key")
    add("--human", action="store_true", help="play it yourself; needs no key")
    group.add_argument("--effort", choices=_EFFORTS, help="how hard the model tries (its default)")
    group.add_argument("--thinking", choices=["on", "off"], help="whether the model thinks (on)")


def _add_friend_flags(group: "argparse._ArgumentGroup") -> None:
    add = group.add_mutually_exclusive_group().add_argument
    add("--friend-model", type=_line, metavar="ID", help="the friend's model (claude-haiku-4-5)")
    add("--solo", action="store_true", help="play with no friend")
    add("--placebo", type=_path, metavar="LOG", help="say that run's asides, in place of a friend")


def _add_other_flags(group: "argparse._ArgumentGroup") -> None:
    add = group.add_mutually_exclusive_group().add_argument
    add("--demo", action="store_true", help="watch a recorded run's opening; needs no key")
    add("--selftest", action="store_true", help="check the honesty rule and games; needs no key")
    add("--resume", type=_path, metavar="LOG", help="go on with a run, in the same log")
    add("--fork", type=_path, metavar="LOG", help="go on from one of its turns, in a new log")
    group.add_argument("--at-turn", type=_turn_or_0, metavar="N", help="the turn for --fork")
    group.add_argument("--version", action="version", version=f"honest-adventure {__version__}")


def _replay_parser(prog: str) -> _Parser:
    parser = _Parser(prog, "Show a run again. Needs no key and no game.")
    add = parser.add_argument
    add("log", type=_path, metavar="LOG", help="a run's log, or its transcript")
    add("--brief", action="store_true", help="one line for each turn")
    add("--from", dest="first", type=_turn, default=1, metavar="N", help="the first turn to show")
    add("--to", dest="last", type=_turn, metavar="N", help="the last turn to show")
    add(
        "--pace",
        type=_number(float, 0, 3600),
        default=0,
        metavar="SECONDS",
        help="pause after a turn",
    )
    return parser


def _audit_parser(prog: str) -> _Parser:
    parser = _Parser(prog, "Check logs against the game and the honesty rule. Needs no key.")
    parser.add_argument("paths", type=_path, nargs="+", metavar="PATH", help="logs or folders")
    _add_game_flags(parser.add_argument)
    return parser


def _report_parser(prog: str) -> _Parser:
    parser = _Parser(prog, "Measure a run, or compare many. Needs no key.")
    add = parser.add_argument
    add("paths", type=_path, nargs="*", metavar="PATH", help="logs or folders (the newest run)")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print JSON instead")
    formats.add_argument("--csv", action="store_true", help="print a row for each run instead")
    add("--html", type=_path, metavar="FILE", help="also write a page, and FILE-files/ beside it")
    add("--at-turn", type=_turn, metavar="N", help="compare at this turn")
    add("--pool", action="store_true", help="take each story as one more seed of a single game")
    return parser


def _add_game_flags(add: Callable[..., object]) -> None:
    add("--game-path", type=_path, metavar="PATH", help="an Inform story, or another game's files")
    add("--interpreter", type=_line, metavar="COMMAND", help="emglken, voxam or another engine")


def _number(kind: type[int | float], least: float, most: float) -> Callable[[str], float]:
    """A reader of numbers of that kind, within those bounds."""
    name = "a whole number" if kind is int else "a number"

    def read(text: str) -> float:
        mistake = argparse.ArgumentTypeError(f"{text!r} is not {name} from {least} to {most}")
        try:
            number = kind(text)
        except ValueError:
            raise mistake from None
        if not least <= number <= most:
            raise mistake
        return number

    return read


_turn = _number(int, 1, _MOST_TURNS)
_turn_or_0 = _number(int, 0, _MOST_TURNS)
_seed = _number(int, 0, 2**31 - 1)
_dollars = _number(float, 0, 10**6)


def _game(text: str) -> str:
    if text not in GAMES:
        mistake = f"{text!r} is none of {', '.join(GAMES)}"
        raise argparse.ArgumentTypeError(_with_a_guess(mistake, slips.game_meant(text)))
    return text


def _budget(text: str) -> float:
    if text == "none":
        return math.inf
    return _dollars(text)


def _line(text: str) -> str:
    if not text.strip() or _NOT_ONE_LINE.search(text):
        raise argparse.ArgumentTypeError("needs one line of text")
    return text


def _path(text: str) -> Path:
    return Path(os.path.expanduser(_line(text)))
