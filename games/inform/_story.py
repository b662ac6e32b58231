"""Story files: Z-code and Glulx, bare or in a Blorb, told apart by content."""

import struct
from dataclasses import dataclass
from pathlib import Path

from games import SetupError

_MAX_BYTES = 256 * 2**20
_NOT_A_STORY = "is not a Z-code or Glulx story"
_ARCHIVES = (b"PK\3\4", b"\x1f\x8b")  # how zip and gzip files begin
_BLORB_HEADER_BYTES = 12  # "FORM", the length of the rest, and "IFRS"
_CHUNK_HEADER = struct.Struct(">4sI")  # each part of a Blorb opens with its kind and its length
_GLULX_HEADER_BYTES = 36
_ZCODE_HEADER_BYTES = 64
# Z-code gives its length in units that depend on its version.
_LENGTH_UNITS = {1: 2, 2: 2, 3: 2, 4: 4, 5: 4, 6: 8, 7: 8, 8: 8}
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
        return _recognise(_read_file(path))
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    except ValueError as error:
        cause = str(error)
    raise SetupError(
        f"{path} {cause}. Give --game-path a whole .z3, .z4, .z5, .z8, .zblorb, .ulx or .gblorb."
    )


def _read_file(path: Path) -> bytes:
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"is larger than the limit of {_MAX_BYTES // 2**20} MB")
    if path.is_dir():
        raise ValueError("is a folder")
    if not path.is_file():
        raise ValueError("is not an ordinary file")
    return path.read_bytes()


def _recognise(data: bytes) -> Story:
    """Tell the story's format, or raise a ValueError that goes on from the file's name."""
    if not data:
        raise ValueError("is empty")
    if data.startswith(_ARCHIVES):
        raise ValueError("is an archive, which must be unpacked first")

    in_blorb = data.startswith(b"FORM") and data[8:12] == b"IFRS"
    code = _unwrap(data) if in_blorb else data
    is_zcode = not code.startswith(b"Glul")
    if is_zcode:
        version = _check_zcode(code)
        suffix = ".zblorb" if in_blorb else f".z{version}"
    else:
        _check_glulx(code)
        suffix = ".gblorb" if in_blorb else ".ulx"
    debug_build = any(spelling in code for spelling in _GONEAR)
    return Story(data, suffix, is_zcode, debug_build)


def _unwrap(blorb: bytes) -> bytes:
    """The program inside a Blorb, which may also hold pictures and sounds."""
    _require(blorb, _CHUNK_HEADER.size + _number(blorb, at=4, size=4))
    at = _BLORB_HEADER_BYTES
    while at + _CHUNK_HEADER.size <= len(blorb):
        kind, size = _CHUNK_HEADER.unpack_from(blorb, at)
        at += _CHUNK_HEADER.size
        if kind in (b"ZCOD", b"GLUL"):
            return blorb[at : at + size]
        at += size + size % 2  # chunks are padded to an even length
    raise ValueError("is a Blorb that holds no Z-code or Glulx story")


def _check_glulx(code: bytes) -> None:
    length = _number(code, at=12, size=4)
    _require(code, max(_GLULX_HEADER_BYTES, length))


def _check_zcode(code: bytes) -> int:
    """Z-code has no magic number, so see whether the header makes sense. Returns the version."""
    version = _number(code, at=0, size=1)
    if version not in _LENGTH_UNITS:
        raise ValueError(_NOT_A_STORY)
    _require(code, _ZCODE_HEADER_BYTES)

    first_instruction = _number(code, at=6, size=2)
    dictionary = _number(code, at=8, size=2)
    objects = _number(code, at=10, size=2)
    variables = _number(code, at=12, size=2)
    static_memory = _number(code, at=14, size=2)
    length = _number(code, at=26, size=2) * _LENGTH_UNITS[version]  # some leave it at 0

    writable = range(_ZCODE_HEADER_BYTES, static_memory + 1)
    if not first_instruction or objects not in writable or variables not in writable:
        raise ValueError(_NOT_A_STORY)
    _require(code, max(length, static_memory, dictionary, first_instruction))
    return version


def _require(data: bytes, size: int) -> None:
    if len(data) < size:
        raise ValueError(f"is truncated: {len(data):,} bytes, where it needs {size:,}")


def _number(data: bytes, at: int, size: int) -> int:
    return int.from_bytes(data[at : at + size], "big")
