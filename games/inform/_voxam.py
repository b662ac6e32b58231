"""The default engine's process: `python -I _voxam.py SITE_PACKAGES REVISION VOXAM_ARGUMENTS...`.

This is voxam's command line, repaired. Released stories break the standard in small ways, which
stop voxam and not Frotz or Bocfel. A repair that only turns a stop into play serves every revision.
"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

sys.path.append(sys.argv[1])  # the engine's bare environment may not lead to voxam

from voxam import cli, errors, scribe
from voxam.glulx import machine as glulx
from voxam.glulx.opcodes import Op
from voxam.zmachine import glkote, header, machine, objects, opcodes, zscii
from voxam.zmachine.instruction import Instruction

_REVISION = int(sys.argv[2])
_FATAL = (errors.ZMachineArithmeticError, errors.ZMachineStackError, errors.ZMachineRoutineError)


def _or_else(function: Any, fallback: object) -> Any:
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
        """A long property is read and written as its first word."""
        found = super().find_property(obj, number)
        return found and (found[0], min(found[1], 2))

    def next_property(self, obj: int, number: int) -> int:
        return objects.ObjectTable(self._memory).next_property(obj, number)  # by the true lengths


class _Machine(machine.Machine):
    def run(self) -> None:
        """A slip, like naming object 0 or a window that is not there, does nothing and gives 0."""
        if _REVISION > 1:  # or the last quote box would show through the next
            screen = vars(self._frontend)["_model"]
            screen._clear_rows(screen._lower_top(), screen.lines)
        while True:
            try:
                return super().run()
            except errors.VoxamError as error:
                slip = Instruction.decode(self.memory, self.pc)
                if isinstance(error, _FATAL) or "read" in slip.opcode.name:
                    raise  # a story that was denied its input would ask for ever
                self._store_result(slip.store_variable, 0)
                self._branch(slip, False)

    def _restored(self, instruction: Instruction, data: bytes | None) -> None:
        """voxam takes no branch when a version 3 RESTORE fails, so the story may say "Ok."."""
        self.discontinuity = False  # which one that works will set
        super()._restored(instruction, data)
        if _REVISION > 1 and not self.discontinuity:
            self._branch(instruction, False)

    def _parse(self, parse_buffer: int, line: str, *args: Any, **options: Any) -> None:
        if "dictionary" in options:  # from `tokenise`, which mistakes ZSCII for Latin-1
            line = line.translate(dict(enumerate(self._extras(), zscii.ZSCII_EXTRA_START)))
            line = line.partition("\0")[0]  # OOPS can leave a null, where Frotz stops reading
        super()._parse(parse_buffer, line, *args, **options)


def _set_cursor(screen: glkote.GlkOteFrontend, line: int, column: int) -> None:
    screen._model.set_cursor(line, column)
    if screen._model.selected and line > screen._model.split:  # or that row would not be shown
        screen.split_window(line)


def _glulx_restart(story: glulx.Machine, _: list[Any]) -> None:
    if story.memory._protect_end:  # it carries something over, so it restarts in order to go on
        story.restart()
    else:
        story._op_quit([])


# Over GlkOte there is no transcript file, so SCRIPT would stop the engine.
_files = scribe.FileScribe(Path("story.scr"), Path("story.cmd"))
vars(glkote).update(Machine=partial(_Machine, scribe=_files))
vars(machine).update(ObjectTable=_Objects, decode_string=_or_else(zscii.decode_string, ("", 0)))
for _module in (machine, zscii):
    vars(_module).update(zscii_to_char=_or_else(zscii.zscii_to_char, "?"))
    vars(_module).update(char_to_zscii=_or_else(zscii.char_to_zscii, ord("?")))
zscii.IBM_ARROWS.update(zscii.V6_TYPOGRAPHY)  # makes a tab printable, as on Zork I's boat label
opcodes._ZERO_OP[0xC] = (opcodes._op("show_status"),)  # it strays into later versions
# Nothing needs the mark where high memory begins, and Trinity's is wrong.
header.Header.high_memory_base = header.Header.static_memory_base  # type: ignore
if _REVISION > 1:
    header.PICTURES_BIT = 0  # voxam clears it, but to Inform it means a clock in the status line
    glkote.GlkOteFrontend.set_cursor = _set_cursor  # type: ignore
    machine._HANDLERS["restart"] = machine._HANDLERS["quit"]  # the harness begins the next life
    glulx._DISPATCH[Op.RESTART] = (glulx._NONE, _glulx_restart)
sys.exit(cli.main(sys.argv[3:]))
