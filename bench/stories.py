"""Z-code stories on the default engine and on Frotz: `python -m bench.stories FOLDER [NAME...]`.

Each story gets its walkthrough, and then plausible commands. Every life is typed again into
Debian's dfrotz, and the text of each turn is compared. Both engines throw Frotz's dice, so they
never part by chance, and a walkthrough that was recorded on Frotz wins.
"""

import argparse
import ast
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path

from games import GameError, SetupError
from games.inform import Inform
from games.inform._glkote import Page

_DICE = Path(__file__).with_name("_frotz_dice.py")
_ALONE = """look, inventory, again, g, undo, wait, score, take all, drop all, examine it, take it,
    drop it, open it, examine them, examine me, talk to him, ask her about it, take all but it,
    put all in it, look. again, north, south, east, west, up, down, enter, exit, yes, no, help,
    verbose, diagnose, xyzzy, save, restore, look at café, say "hello", 7, """
_WITH_NOUNS = """examine X, take X, drop X, open X, close X, read X, push X, eat X, enter X, wear X,
    search X, look under X, attack X with Y, put X in Y, put X on Y, give X to Y, throw X at Y,
    ask X about Y, unlock X with Y, take X and Y, take all from X, oops X, examine frob, X"""
_FROTZ_SECONDS = 20  # for a whole life; it is how a hang shows
_KEYS = ("", "", " ", "q", "q", "n", "y", "1")
# dfrotz answers this line with a complaint and asks again, which marks the end of each turn.
_MARK, _COMPLAINT = "\\zz", re.compile(r"DUMB-FROTZ: unknown command: \\zz\n.*\n")
_SET_STYLE = re.compile(rb"\xf1\x7f[\x01-\x0f]")


@dataclass
class _Life:
    seed: int
    pages: list[Page] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # what followed each page
    stop: str | None = None
    ended: bool = False


def _walkthroughs(path: Path) -> dict[str, tuple[int, list[str]]]:
    """Each story's seed and commands, from Jericho's game_info.py, which is read and never run."""
    nodes = ast.parse(path.read_text()).body
    games = [ast.literal_eval(node.value) for node in nodes if isinstance(node, ast.Assign)]
    return {
        game["rom"]: (game.get("seed", 0), game["walkthrough"].split("/"))
        for game in games
        if game.get("walkthrough")
    }


def _follow(walkthrough: list[str]) -> Callable[[Page], str | None]:
    """Types a walkthrough. A pause that it leaves out gets Return."""
    left = walkthrough[::-1]
    pauses = 0

    def choose(page: Page) -> str | None:
        nonlocal pauses
        pauses = pauses + 1 if page.wants == "char" else 0
        if left and 0 < pauses < 50 and len(left[-1]) > 1:
            return ""
        return left.pop() if left else None

    return choose


def _improvise(walkthrough: list[str], commands: int) -> Callable[[Page], str | None]:
    """Types what a player might. Every third command is the walkthrough's, to get further in."""
    dice, turns, saves = random.Random(1), count(), ["never"]
    steps, nouns = cycle(walkthrough or ["look"]), ["me"]
    forms = [re.split(r",\s+", text) for text in (_ALONE, _WITH_NOUNS)]
    last = ""

    def command(page: Page, turn: int) -> str:
        if page.wants == "char":
            return dice.choice(_KEYS)
        if page.wants == "file":
            if last == "restore":
                return dice.choice(saves)
            saves.append(f"game{turn}")  # a new name, or dfrotz would ask before it overwrote
            return saves[-1]
        if turn % 3 == 2:
            return next(steps)
        nouns.extend(re.findall(r"\b(?:the|an?) ([a-z]+)", " ".join(page.prose).lower()))
        form = dice.choice(forms[turn % 3]) if turn else "examine it"
        return re.sub("[XY]", lambda _: dice.choice(nouns[-12:]), form)

    def choose(page: Page) -> str | None:
        nonlocal last
        if (turn := next(turns)) >= commands:
            return None
        last = command(page, turn)
        return last

    return choose


def _lives(story: Path, seed: int, choose: Callable[[Page], str | None]) -> Iterator[_Life]:
    """Play through the adapter, life after life, until the commands run out."""
    game = Inform(story)
    game._command.insert(2, str(_DICE))
    try:
        while True:
            life = _Life(seed)
            try:
                game.start(seed)
                life.pages.append(game._page)
                while not life.ended and (command := choose(game._page)) is not None:
                    if (typed := game._typed(command)) is not None:
                        is_return = game._page.wants == "char" and len(typed) > 1
                        life.typed.append("" if is_return else typed)
                        life.ended = game.send("" if is_return else command).game_over
                        life.pages.append(game._page)
            except GameError as error:
                life.stop = str(error)
            yield life
            if not life.ended and not (life.stop and life.typed):
                return
    finally:
        game.close()


def _on_frotz(dfrotz: str, story: Path, life: _Life, folder: Path) -> list[str]:
    """What dfrotz prints before each input, and then its last words."""
    # Debian's build drops all styled text, so its copy of the story asks for none.
    (folder / story.name).write_bytes(_SET_STYLE.sub(b"\xf1\x7f\x00", story.read_bytes()))
    options = f"-q -m -w 80 -h 250 -I 6 -Z 0 -s {life.seed}".split()
    lines = [line.replace("\\", "\\\\") for line in life.typed]
    try:
        printed = subprocess.run(
            [dfrotz, *options, story.name],
            input="".join(f"{_MARK}\n{line}\n" for line in lines).encode() + f"{_MARK}\n".encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env={"LANG": "C.UTF-8"},
            timeout=_FROTZ_SECONDS,
        ).stdout
    except subprocess.TimeoutExpired as hung:
        printed = hung.stdout or b""
    return _COMPLAINT.split(printed.decode(errors="replace"))


def _letters(text: str) -> str:
    """The engines wrap lines and show prompts, beeps and file dialogs, each in its own way."""
    bare = re.sub(r"Please enter a filename \[.*?\]:|\[\w+-PITCHED BEEP\]|[\s>]", "", text)
    return bare.lower()  # Trinity turns to capitals where there are no italics, as in dfrotz


def _same_text(page: Page, frotz: str, prompt: str) -> bool:
    """Among the prose, dfrotz prints changed status rows, and the prompt if its line goes on."""
    status = {_letters(row) for row in page.status}
    prose = _letters("".join(page.prose))
    for line in map(_letters, frotz.splitlines()):
        new = line if prose.startswith(line) else line.removeprefix(_letters(prompt))
        if prose.startswith(new):
            prose = prose.removeprefix(new)
        elif line not in status:
            return False
    return not prose


def _compare(dfrotz: str, story: Path, lives: list[_Life], verbose: bool) -> tuple[int, int, int]:
    """The turns compared, those whose text differs, and the stops that Frotz does not share."""
    turns = differing = stops = 0
    with tempfile.TemporaryDirectory() as folder:
        for life in lives:
            screens = _on_frotz(dfrotz, story, life, Path(folder))
            prompt = ""
            for n, (page, screen) in enumerate(zip(life.pages, screens, strict=False)):
                turns += 1
                screen = screen.removeprefix(prompt)  # the mark has it printed again
                if not _same_text(page, screen, prompt):
                    differing += 1
                    if verbose:
                        print(f"  turn {n} {['', *life.typed][n]!r}")
                        print(f"    ours  {page.status} {page.prose}\n    Frotz {screen!r}")
                prompt = screen.rpartition("\n")[2] if screen else prompt
            if len(screens) < len(life.pages):
                print(f"  Frotz stops at {life.typed[len(screens) - 2]!r}: {screens[-1][-80:]!r}")
            if life.stop:
                shared = len(screens) <= len(life.typed) + 1
                stops += not shared
                print(f"  {'both stop' if shared else 'STOP'} at {life.typed[-1:]}: {life.stop}")
    return turns, differing, stops


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.stories", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these stories, like zork1")
    parser.add_argument("--walkthroughs", type=Path, help="Jericho's game_info.py")
    parser.add_argument("--commands", type=int, default=300, help="plausible ones for each story")
    parser.add_argument("--verbose", action="store_true", help="show each turn that differs")
    args = parser.parse_args()
    dfrotz = shutil.which("dfrotz", path=os.pathsep.join([*os.get_exec_path(), "/usr/games"]))
    if dfrotz is None:
        parser.error("dfrotz is missing. Install Debian's frotz.")
    stories = [
        s for s in sorted(args.folder.glob("*.z[1-578]")) if s.stem in args.names or not args.names
    ]
    if not stories:
        parser.error(f"{args.folder} holds no such story.")
    known = _walkthroughs(args.walkthroughs) if args.walkthroughs else {}
    totals = [0, 0, 0]
    for story in stories:
        seed, walkthrough = known.get(story.name, (0, []))
        try:
            followed = next(_lives(story, seed, _follow(walkthrough)))
            improvised = list(_lives(story, seed, _improvise(walkthrough, args.commands)))
        except SetupError as error:
            parser.error(str(error))
        figures = _compare(dfrotz, story, [followed, *improvised], args.verbose)
        totals = [a + b for a, b in zip(totals, figures, strict=True)]
        ending = f"{'an' if followed.ended else 'no'} ending after {len(followed.typed)}"
        print(
            f"{story.name:18} {_summary(*figures)}; walkthrough of {len(walkthrough)}, {ending}",
            flush=True,
        )
    print(f"{len(stories)} stories: {_summary(*totals)}")
    return 1 if totals[2] else 0


def _summary(turns: int, differing: int, stops: int) -> str:
    return f"{turns} turns, {differing} with other text, {stops} stops of ours alone"


if __name__ == "__main__":
    sys.exit(main())
