"""Names and writes a report's files. It replaces or deletes none but its own."""

import errno
import os
import re
import shutil
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from games import SetupError

# How a page of any release begins, and a picture.
_OURS = re.compile(
    r"<!doctype html>.*?<title>[^<]* · honest-adventure</title>"
    r"|<svg [^>]*>\s*<title>[^<]*</title>\s*<desc>Drawn by honest-adventure</desc>",
    re.DOTALL,
)
_OPENING = 2**14  # characters, in which that is looked for
# Up to release 0.4.0 files had no seal, and these names.
_BEFORE_SEALS = re.compile(r"run-\d+\.html|(effects|gain|gain-by-turn|gain-by-life)-\d+\.svg")
_LONGEST_NAME = 120  # bytes, which leaves room for a checksum and what a picture shows
_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


def names(subjects: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A file's name for each subject, such as a log's path, made of the words beside it.

    Where names would clash, the first subject keeps the name, and the others add a checksum.
    """
    found = {}
    taken = set()
    for subject, words in subjects:
        name = "-".join(re.findall(r"[\w.]+", words)).lstrip(".")
        name = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
        if not name or name.casefold() in taken:
            name += f"_{zlib.crc32(os.fsencode(subject)):08x}"
        taken.add(name.casefold())
        found[subject] = name
    return found


def address(file: Path, seen_from: Path) -> str:
    """For a link on a page."""
    return quote(os.fsencode(os.path.relpath(file, seen_from.parent)))


# The folder beside a page


def folder_of(page: Path) -> Path:
    """Where a report's pictures go, and the pages of a study's runs."""
    return page.with_name(f"{page.name}-files")


def save(path: Path, text: str) -> None:
    """Write a file into that folder, with a seal by which a later report will know it."""
    folder = path.parent
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"--html needs {folder} for a folder. Give the page another name.")
    if path.exists() and not _is_as_we_left_it(path):
        raise SetupError(
            f"--html would write over {path}, which is not as a report left it. "
            "Move that file, or give the page another name."
        )
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    write(path, f"{text}\n{_seal(path.name, text.encode())}")


def _seal(name: str, content: bytes) -> str:
    """It no longer fits once the user has renamed, copied or changed the file."""
    return f"<!-- {zlib.crc32(os.fsencode(name) + content):08x} -->"


def delete_leftovers(folder: Path, in_use: Collection[Path]) -> None:
    """Delete what earlier reports saved here, and this one did not."""
    if not folder.is_dir():
        return
    for path in folder.iterdir():
        if path not in in_use and _is_as_we_left_it(path):
            path.unlink()


def _is_as_we_left_it(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not _OURS.match(_opening(path)):
        return False
    content, _, last_line = path.read_bytes().rpartition(b"\n")
    is_sealed = last_line == _seal(path.name, content).encode()
    return is_sealed or bool(_BEFORE_SEALS.fullmatch(path.name))


# Any file


def check_place(path: Path) -> None:
    """Raises SetupError unless a page can go here. It replaces only a page of ours."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise SetupError(f"--html cannot write {path}. Name a file in a folder that exists.")
    has_a_log_s_name = path.resolve().suffix in (".jsonl", ".log", ".gz")
    has_content = path.exists() and path.stat().st_size > 0  # mktemp leaves an empty file
    if has_a_log_s_name or (has_content and not _OURS.match(_opening(path))):
        raise SetupError(
            f"--html would write a page over {path}, which is no page of a report. "
            "Give it another name, like run.html."
        )


def _opening(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(_OPENING)
    except OSError:
        return ""


def write(path: Path, text: str) -> None:
    """Write beside the file first, so that a full disk leaves the earlier one whole."""
    check_place(path)
    file = path.resolve()
    draft = file.with_name(f".report-{os.getpid()}.part")
    try:
        draft.write_text(text, encoding="utf-8")
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    except OSError as error:
        raise _cannot_write(path, error) from None
    finally:
        with suppress(OSError):  # there may be none, and a read-only disk will not say so
            draft.unlink()


def _cannot_write(path: Path, error: OSError) -> Exception:
    problem = f"cannot write {path}: {error.strerror}."
    if error.errno in _READ_ONLY:
        return SetupError(f"{problem} Give --html a path in a folder that you can write to.")
    return OSError(problem)
