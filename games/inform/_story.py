"""Story files: Z-code and Glulx, bare or in a Blorb, told apart by content."""

import struct
from dataclasses import dataclass
from pathlib import Path

from games import SetupError

_MAX_BYTES = 256 * 2**20
_NOT_A_STORY = "is not a Z-code or Glulx story"
# GONEAR, a verb of Inform's debug builds alone, as each kind of dictionary spells it. The banner
# would tell too, but many stories hold their banner back.
_GONEAR = (
    bytes.fromhex("3293 a8d7"),  # Z-code up to version 3
    bytes.fromhex("3293 28d7 94a5"),  # later Z-code
    b"\x60gonear\0",  # Glulx
    "gonear\0".encode("utf-32-be"),  # Glulx with a Unicode dictionary
)


@dataclass(frozen=True)
class Story:
    """A story that has been read and found whole."""

    data: bytes
    suffix: str  # the usual one for this content, since engines go by the name
    is_zcode: bool
    debug_build: bool


def read_story(path: Path) -> Story:
    """Read a story file, or raise a SetupError that says what is wrong with it."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise ValueError(f"is larger than the limit of {_MAX_BYTES // 2**20} MB")
        if not path.is_file():
            raise ValueError("is a folder" if path.is_dir() else "is not an ordinary file")
        return _recognise(path.read_bytes())
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except ValueError as error:
        cause = str(error)
    raise SetupError(
        f"{path} {cause}. Give --game-path a whole .z3, .z4, .z5, .z8, .zblorb, .ulx or .gblorb."
    )


def _recognise(data: bytes) -> Story:
    if not data:
        raise ValueError("is empty")
    if data.startswith((b"PK\3\4", b"\x1f\x8b")):
        raise ValueError("is an archive, which must be unpacked first")
    in_blorb = data.startswith(b"FORM") and data[8:12] == b"IFRS"
    code = _unwrap(data) if in_blorb else data
    debug_build = any(spelling in code for spelling in _GONEAR)
    if code.startswith(b"Glul"):
        _require(code, max(36, _number(code, 12, 4)))
        return Story(data, ".gblorb" if in_blorb else ".ulx", False, debug_build)
    _check_zcode(code)
    return Story(data, ".zblorb" if in_blorb else f".z{code[0]}", True, debug_build)


def _unwrap(blorb: bytes) -> bytes:
    """The program inside a Blorb, which may also hold pictures and sounds."""
    _require(blorb, 8 + _number(blorb, 4, 4))
    at = 12
    while at + 8 <= len(blorb):
        kind, size = struct.unpack_from(">4sI", blorb, at)
        if kind in (b"ZCOD", b"GLUL"):
            return blorb[at + 8 : at + 8 + size]
        at += 8 + size + size % 2
    raise ValueError("is a Blorb that holds no Z-code or Glulx story")


def _check_zcode(code: bytes) -> None:
    """Z-code has no magic number, so see whether the header makes sense."""
    version = _number(code, 0, 1)
    if not 1 <= version <= 8:
        raise ValueError(_NOT_A_STORY)
    _require(code, 64)
    first_instruction, dictionary, objects, variables, static = struct.unpack_from(">5H", code, 6)
    if not (first_instruction and 64 <= objects <= static and 64 <= variables <= static):
        raise ValueError(_NOT_A_STORY)
    unit = 2 if version <= 3 else 4 if version <= 5 else 8  # of the length, which some leave at 0
    _require(code, max(_number(code, 26, 2) * unit, static, dictionary, first_instruction))


def _require(data: bytes, size: int) -> None:
    if len(data) < size:
        raise ValueError(f"is truncated: {len(data):,} bytes, where it needs {size:,}")


def _number(data: bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "big")
