"""`report`: from logs to findings, with no judge model."""

import json
import os
import shutil
from pathlib import Path

from games import SetupError

from ..log import reader
from ..run.stopping import warn
from . import compare, drawing, findings
from .results import Report


def report(
    files: list[Path], at_turn: int | None, as_json: bool, html: Path | None, prog: str
) -> int:
    found = Report(runs=[], comparisons=[], unreadable=[])
    if html:
        _check(html, files)
    for file in files:
        try:
            found["runs"].append(findings.of_run(reader.read(file), prog))
        except reader.LogError as error:
            if len(files) == 1:
                raise
            found["unreadable"].append(str(error))
            warn(f"left out: {error}")
    if not found["runs"]:
        raise SetupError("none of these logs can be read.")
    if len(found["runs"]) > 1 or at_turn:
        found["comparisons"] = compare.by_game(found["runs"], at_turn)
    for path, text in drawing.pages(found, html) if html else ():
        _check(path, files)
        _write(path.resolve(), text)
    if as_json:
        print(json.dumps(found, allow_nan=False))
    else:
        drawing.show(found, html)
    return 0


def _check(path: Path, logs: list[Path]) -> None:
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise SetupError(f"--html cannot write {path}. Name a file in a folder that exists.")
    try:
        is_log = bool(reader.read(path, first_line_only=True))  # whatever it is called
    except reader.LogError:
        is_log = path in logs or path.resolve().suffix in (".jsonl", ".log", ".gz")
    if is_log:
        raise SetupError(f"--html would write a page over {path}. Give it a name like run.html.")


def _write(path: Path, text: str) -> None:
    """Beside its place first, so that a full disk leaves the earlier file whole."""
    draft = path.with_name(f".report-{os.getpid()}.part")
    try:
        draft.write_text(text, encoding="utf-8")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
