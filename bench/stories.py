"""Z-code stories on voxam and on Frotz: `python -m bench.stories FOLDER [NAME...]`.

Each story gets its walkthrough, and then plausible commands. Every life is typed again into
Debian's dfrotz, and the text of each turn is compared, without its spacing and case. Both engines
throw Frotz's dice, so they never part by chance, and a walkthrough that was recorded on Frotz wins.

Some turns differ through no fault of ours: dfrotz draws a quote box over older text, drops some
opening lines, prints garbage for the name of object 0, and has another version letter.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bench._typists import Follower, Improviser, Typist, Walkthrough, read_walkthroughs
from games import GameError, SetupError
from games.inform import Inform, _keyboard
from games.inform._glkote import Page

_DICE = Path(__file__).with_name("_frotz_dice.py")
_FROTZ_SECONDS = 20  # for a whole life; it is how a hang shows
# No banner, no [MORE], 80 columns by 250 rows, an IBM PC as voxam says it is, and no warnings.
_FROTZ_OPTIONS = ("-q", "-m", "-w", "80", "-h", "250", "-I", "6", "-Z", "0")
# dfrotz answers this line with a complaint and asks again, which marks the end of each turn.
_MARK = "\\zz"
_COMPLAINT = re.compile(r"DUMB-FROTZ: unknown command: \\zz\n.*\n")
# The instruction set_text_style, with any style but plain, and with plain.
_SET_STYLE = re.compile(rb"\xf1\x7f[\x01-\x0f]")
_SET_PLAIN = b"\xf1\x7f\x00"
# The engines wrap lines and show prompts, beeps and file dialogs, each in its own way.
_ENGINES_OWN = re.compile(r"Please enter a filename \[.*?\]:|\[\w+-PITCHED BEEP\]|[\s>]")


@dataclass
class _Life:
    seed: int
    pages: list[Page] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)  # what followed each page
    error: str | None = None  # why the engine stopped
    ended: bool = False


@dataclass
class _Counts:
    turns: int = 0
    differing: int = 0  # turns whose text differs
    stops: int = 0  # those that Frotz does not share

    def add(self, other: "_Counts") -> None:
        self.turns += other.turns
        self.differing += other.differing
        self.stops += other.stops

    def __str__(self) -> str:
        differing = f"{self.differing} with other text"
        return f"{self.turns} turns, {differing}, {self.stops} stops of ours alone"


def _lives(story: Path, seed: int, typist: Typist) -> Iterator[_Life]:
    """Play through the adapter, life after life, until the commands run out."""
    game = Inform(story)
    game._interpreter.template.insert(2, str(_DICE))  # after `python -I`
    try:
        while True:
            life = _Life(seed)
            try:
                _play_life(game, life, typist)
            except GameError as error:
                life.error = str(error)
            yield life
            stopped_in_play = life.error and life.typed
            if not life.ended and not stopped_in_play:
                return
    finally:
        game.close()


def _play_life(game: Inform, life: _Life, typist: Typist) -> None:
    """Fill in `life`, until it ends or the typist has no more to type."""
    game.start(life.seed)
    life.pages.append(game._page)
    while not life.ended:
        command = typist.next_command(game._page)
        if command is None:
            return
        typed = _keyboard.deliver(command, game._page, ascii_only=False)
        if typed is None:
            continue
        if game._page.wants == "char" and len(typed) > 1:  # dfrotz has no named keys but Return
            command = ""
            typed = ""
        life.typed.append(typed)
        life.ended = game.send(command).game_over
        life.pages.append(game._page)


def _on_frotz(dfrotz: str, story: Path, life: _Life, folder: Path) -> list[str]:
    """What dfrotz prints before each input, and then its last words."""
    # Debian's build drops all styled text, so its copy of the story asks for none.
    (folder / story.name).write_bytes(_SET_STYLE.sub(_SET_PLAIN, story.read_bytes()))
    typed = f"{_MARK}\n"
    for line in life.typed:
        escaped = line.replace("\\", "\\\\")
        typed += f"{escaped}\n{_MARK}\n"
    try:
        printed = subprocess.run(
            [dfrotz, *_FROTZ_OPTIONS, "-s", str(life.seed), story.name],
            input=typed.encode(),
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
    """The text as it is compared. Trinity turns to capitals where there are no italics."""
    return _ENGINES_OWN.sub("", text).lower()


def _same_text(page: Page, frotz: str, prompt: str) -> bool:
    """Among the prose, dfrotz prints changed status rows, and the prompt if its line goes on."""
    status = {_letters(row) for row in page.status}
    unmatched = _letters("".join(page.prose))
    for line in map(_letters, frotz.splitlines()):
        without_prompt = line.removeprefix(_letters(prompt))
        if unmatched.startswith(line):
            unmatched = unmatched.removeprefix(line)
        elif unmatched.startswith(without_prompt):
            unmatched = unmatched.removeprefix(without_prompt)
        elif line not in status:
            return False
    return not unmatched


def _compare(life: _Life, screens: list[str], verbose: bool) -> _Counts:
    """Compare one life with Frotz's screens, and print where either engine stopped."""
    counts = _Counts()
    commands = ["", *life.typed]  # what led to each page
    prompt = ""
    for page, screen in zip(life.pages, screens, strict=False):
        screen = screen.removeprefix(prompt)  # the mark has it printed again
        if not _same_text(page, screen, prompt):
            counts.differing += 1
            if verbose:
                print(f"  turn {counts.turns} {commands[counts.turns]!r}")
                print(f"    ours  {page.status} {page.prose}\n    Frotz {screen!r}")
        if screen:
            prompt = screen.rpartition("\n")[2]
        counts.turns += 1

    if len(screens) < len(life.pages):
        print(f"  Frotz stops at {commands[len(screens) - 1]!r}: {screens[-1][-80:]!r}")
    if life.error and len(screens) <= len(commands):
        print(f"  both stop at {commands[-1]!r}: {life.error}")
    elif life.error:
        print(f"  STOP at {commands[-1]!r}: {life.error}")
        counts.stops += 1
    return counts


def _check_story(
    dfrotz: str, story: Path, walkthrough: Walkthrough, commands: int, verbose: bool
) -> _Counts:
    """Play one story on both engines, and print its line."""
    followed = next(_lives(story, walkthrough.seed, Follower(walkthrough)))
    improvised = _lives(story, walkthrough.seed, Improviser(walkthrough, commands))
    counts = _Counts()
    with tempfile.TemporaryDirectory() as folder:
        for life in [followed, *improvised]:
            screens = _on_frotz(dfrotz, story, life, Path(folder))
            counts.add(_compare(life, screens, verbose))

    ending = "an ending" if followed.ended else "no ending"
    outcome = f"walkthrough of {len(walkthrough.commands)}, {ending} after {len(followed.typed)}"
    print(f"{story.name:18} {counts}; {outcome}", flush=True)
    return counts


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
    stories = sorted(args.folder.glob("*.z[1-578]"))
    if args.names:
        stories = [story for story in stories if story.stem in args.names]
    if not stories:
        parser.error(f"{args.folder} holds no such story.")
    walkthroughs = read_walkthroughs(args.walkthroughs) if args.walkthroughs else {}

    total = _Counts()
    for story in stories:
        walkthrough = walkthroughs.get(story.name, Walkthrough())
        try:
            total.add(_check_story(dfrotz, story, walkthrough, args.commands, args.verbose))
        except SetupError as error:
            parser.error(str(error))
    print(f"{len(stories)} stories: {total}")
    return 1 if total.stops else 0


if __name__ == "__main__":
    sys.exit(main())
