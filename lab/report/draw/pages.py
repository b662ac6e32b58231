"""Draws a report's sections as pages, which run no script and fetch nothing."""

import errno
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import jinja2

import agents
import tui
from games import SetupError

from ..run import Examined
from . import run_sections
from .chart_layout import Chart
from .map import draw
from .sections import Figures, Section, pieces

_NOT_XML = re.compile("[\ufffe\uffff]")  # an SVG file that holds one will not open
# How a page of any release begins, and a chart. No other file is ever replaced.
_OURS = re.compile(
    r"<!doctype html>.*?<title>[^<]* · honest-adventure</title>"
    r"|<svg [^>]*>\s*<title>[^<]*</title>\s*<desc>Drawn by honest-adventure</desc>",
    re.DOTALL,
)
_OPENING = 2**14  # characters, in which that is looked for
_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


def _harmless(value: object) -> object:
    """Applied to all that a template prints. Markup, which is no plain str, is our own."""
    if type(value) is not str:
        return value
    return _NOT_XML.sub("\ufffd", tui.harmless(value))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    finalize=_harmless,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters["kind"] = lambda value: type(value).__name__
_TEMPLATES.filters["pieces"] = pieces
_TEMPLATES.filters["drawings"] = draw
_TEMPLATES.filters["styled_parts"] = tui.styled_parts
_TEMPLATES.filters["words"] = agents.words


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def svg_of(chart: Chart) -> str:
    return _render(chart.template, chart=chart)


def write_run(path: Path, examined: Examined) -> None:
    """One run's page: its sections, and then its whole transcript."""
    log, steps, _result = examined
    first, *others = run_sections.sections(examined)
    text = _render(
        "run.html",
        title=first.title,
        sections=[replace(first, title="The run"), *others],
        steps=steps,
        after_the_last_turn=log.after_turn(len(steps)),
        has_frames=log.run["about"]["frames"],
    )
    _write(path, text)


def write_study(path: Path, sections: Sequence[Section], title: str) -> None:
    """The page of many runs. It is written last, once all that it links to is there."""
    for section in sections:
        for part in section.parts:
            if isinstance(part, Figures):
                for chart, name in zip(part.charts, part.file_names, strict=True):
                    _write(folder_of(path) / name, svg_of(chart))
    folder = quote(folder_of(path).name)
    _write(path, _render("study.html", title=title, sections=sections, folder=folder))


def folder_of(study_page: Path) -> Path:
    """Where a study's charts and the pages of its runs go."""
    return study_page.with_name(f"{study_page.name}-files")


def make_folder(study_page: Path) -> Path:
    folder = folder_of(study_page)
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"--html needs {folder} for a folder. Give the page another name.")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    return folder


def check_place(path: Path) -> None:
    """Raises SetupError unless a page can go here. It replaces only a page of ours."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise SetupError(f"--html cannot write {path}. Name a file in a folder that exists.")
    has_a_log_s_name = path.resolve().suffix in (".jsonl", ".log", ".gz")
    if has_a_log_s_name or (path.exists() and not _may_replace(path)):
        raise SetupError(
            f"--html would write a page over {path}, which is no page of a report. "
            "Give it another name, like run.html."
        )


def _may_replace(path: Path) -> bool:
    """Whether the file is ours, or is empty, as mktemp leaves one."""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            opening = file.read(_OPENING)
    except OSError:
        return False
    return not opening or bool(_OURS.match(opening))


def _write(path: Path, text: str) -> None:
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
