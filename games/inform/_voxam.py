"""voxam's command line, repaired: `python -I _voxam.py SITE_PACKAGES ARGUMENTS...`.

Released stories break the Z-machine's standard in small ways, which stop voxam, and not Frotz or
Bocfel. The repairs reach inside voxam, so its version is pinned.
"""

import os
import sys
import time
import unicodedata
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

sys.path.append(sys.argv[1])  # the engine's bare environment may not lead to voxam
sys.path.append(str(Path(__file__).parent))

import _voxam_display  # type: ignore[import-not-found]
from voxam import cli, errors, scribe
from voxam.glulx import machine as glulx
from voxam.glulx.glk import api
from voxam.glulx.opcodes import Op
from voxam.zmachine import glkote, header, machine, objects, opcodes, zscii
from voxam.zmachine.instruction import Instruction

# Division by zero, a broken stack and a jump into what is not code still stop the story.
_FATAL = (errors.ZMachineArithmeticError, errors.ZMachineStackError, errors.ZMachineRoutineError)
_WORD_BYTES = 2
_SHOW_STATUS = 0xC  # an opcode
_GRAPHICS_FONT = 3
_IBM_FRAME = bytes([179, 191, 192, 196, 217, 218])  # its lines and corners, in code page 437
_SECONDS_IN_A_YEAR = 365 * 24 * 60 * 60


def _or_else(function: Any, fallback: object) -> Any:
    """The function, changed to return `fallback` where it would stop the story."""

    def lenient(*args: Any) -> Any:
        try:
            return function(*args)
        except errors.VoxamError:
            return fallback

    return lenient


class _Objects(objects.ObjectTable):
    # A status line may name object 0, whose name then cannot be decoded, and is left blank.
    short_name_address = _or_else(objects.ObjectTable.short_name_address, -1)

    def find_property(self, obj: int, number: int) -> tuple[int, int] | None:
        """Acorn Court reads and writes a long property as one value. That is its first word."""
        found = super().find_property(obj, number)
        if found is None:
            return None
        address, length = found
        return address, min(length, _WORD_BYTES)

    def next_property(self, obj: int, number: int) -> int:
        """Step through the properties by their true lengths."""
        return objects.ObjectTable(self._memory).next_property(obj, number)


class _Machine(machine.Machine):
    _wants_graphics = False  # it last asked for the font of lines and arrows, which we lack

    def run(self) -> None:
        """Run until the story wants input. A slip does nothing, and gives 0.

        A slip is a story's own small bug: an instruction that names object 0, as Zork II does at
        `examine it`, or an object, attribute, address, stream or cursor position that is not there.
        """
        self._erase_old_quote_box()
        while True:
            try:
                return super().run()
            except errors.VoxamError as error:
                slip = Instruction.decode(self.memory, self.pc)
                if isinstance(error, _FATAL):
                    raise
                if "read" in slip.opcode.name:
                    raise  # a story that was denied its input would ask for ever
                self._store_result(slip.store_variable, 0)
                self._branch(slip, False)

    def _erase_old_quote_box(self) -> None:
        """Blank the rows below the status window, or the last box would show through the next."""
        screen = vars(self._frontend)["_model"]
        screen._clear_rows(screen._lower_top(), screen.lines)

    def _font_available(self, font: int) -> bool:
        self._wants_graphics = font == _GRAPHICS_FONT
        return super()._font_available(font)

    def _print(self, text: str) -> None:
        """voxam says that it is an IBM PC, so Beyond Zork draws its frame in that PC's codes."""
        if self._wants_graphics and not self._story_window:
            as_letters = "".join(zscii.zscii_to_char(code) for code in _IBM_FRAME)
            text = text.translate(str.maketrans(as_letters, _IBM_FRAME.decode("cp437")))
        super()._print(text)

    def _restored(self, instruction: Instruction, data: bytes | None) -> None:
        """voxam takes no branch when a version 3 RESTORE fails, so the story may say "Ok."."""
        self.discontinuity = False  # a RESTORE that works will set it
        super()._restored(instruction, data)
        if not self.discontinuity:
            self._branch(instruction, False)

    def _parse(self, parse_buffer: int, line: str, *args: Any, **options: Any) -> None:
        """Mend the line that `tokenise` splits into words. Only that opcode names a dictionary."""
        if "dictionary" in options:
            # voxam has mistaken ZSCII for Latin-1, so an accented letter would stop it.
            accented = dict(enumerate(self._extras(), zscii.ZSCII_EXTRA_START))
            line = line.translate(accented)
            # OOPS leaves a null in Mother Loose, and Frotz stops reading there.
            line = line.partition("\0")[0]
        super()._parse(parse_buffer, line, *args, **options)


def _without_its_accent(to_zscii: Any) -> Any:
    """The function, changed to give the plain letter where the story lacks the accented one."""

    def plain_if_need_be(character: str, *args: Any) -> Any:
        try:
            return to_zscii(character, *args)
        except errors.VoxamError:
            return to_zscii(unicodedata.normalize("NFKD", character)[0], *args)

    return plain_if_need_be


def _glulx_restart(story: glulx.Machine, _: list[Any]) -> None:
    """Quit, unless the story protects some memory: then it restarts to go on to its next part."""
    if story.memory._protect_end:
        story.restart()
    else:
        story._op_quit([])


def _play_through_slips() -> None:
    """Play on where Frotz does. `vars(module)` is where a module looks up its names."""
    # Over GlkOte there is no transcript file, so SCRIPT would stop the engine.
    transcript = scribe.FileScribe(Path("story.scr"), Path("story.cmd"))
    vars(glkote)["Machine"] = partial(_Machine, scribe=transcript)
    vars(machine)["ObjectTable"] = _Objects

    # A string that cannot be decoded is empty, and a code that is no character is `?`.
    vars(machine)["decode_string"] = _or_else(zscii.decode_string, ("", 0))
    to_zscii = _or_else(_without_its_accent(zscii.char_to_zscii), ord("?"))
    for module in (machine, zscii):
        vars(module)["zscii_to_char"] = _or_else(zscii.zscii_to_char, "?")
        vars(module)["char_to_zscii"] = to_zscii

    # The label of Zork I's boat has a tab, which only version 6 may print.
    zscii.IBM_ARROWS.update(zscii.V6_TYPOGRAPHY)

    # This opcode is for version 3, but it strays into later ones.
    opcodes._ZERO_OP[_SHOW_STATUS] = (opcodes._op("show_status"),)

    # Nothing needs the mark where high memory begins, and Trinity's and Sherlock's are wrong.
    header.Header.high_memory_base = header.Header.static_memory_base  # type: ignore


def _let_the_status_line_be_a_clock() -> None:
    # voxam clears this bit, but to Inform it asks for a clock in the status line, as in 9:05.
    header.PICTURES_BIT = 0


def _quit_at_a_restart() -> None:
    """A restart ends the life, even an unasked one as in Planetfall. The harness starts anew."""
    machine._HANDLERS["restart"] = machine._HANDLERS["quit"]
    glulx._DISPATCH[Op.RESTART] = (glulx._NONE, _glulx_restart)


def _seed_the_clock(seed: int) -> None:
    """Give a Glulx story the clock that `_emglken.mjs` does, so that its runs replay."""
    start = datetime(2025, 1, 1, tzinfo=UTC).timestamp() + seed % _SECONDS_IN_A_YEAR
    vars(api)["_now"] = partial(next, count(start + 1))
    os.environ["TZ"] = "UTC"
    time.tzset()


if __name__ == "__main__":
    _play_through_slips()
    _let_the_status_line_be_a_clock()
    _quit_at_a_restart()
    _voxam_display.repair()
    _seed_the_clock(int(sys.argv[sys.argv.index("--seed") + 1]))
    sys.exit(cli.main(sys.argv[2:]))
