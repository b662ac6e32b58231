"""Draws a report's sections as pages, which run no script and fetch nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import jinja2

import agents
import tui

from ...log import reader
from .. import workers
from ..plurals import counted
from ..run import Examined, examine
from ..run.result import RunResult
from ..study.comparison import Report
from . import files, run_charts, run_sections, study_sections
from .map import Drawing, draw
from .sections import Chart, Figures, Maps, Section, pieces

_NOT_XML = re.compile("[\ufffe\uffff]")  # an SVG file that holds one will not open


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
_TEMPLATES.filters["styled_parts"] = tui.styled_parts
_TEMPLATES.filters["words"] = agents.words


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def svg_of(chart: Chart | Drawing) -> str:
    return _render(chart.template, chart=chart)


# One run


def write_run(page: Path, examined: Examined, sections: Sequence[Section]) -> None:
    folder = files.folder_of(page)
    name = _names_of([examined.result])[examined.result["log"]]
    text, pictures = _run_page(examined, sections, page, folder / name, study=None)
    files.write(page, text)
    files.delete_leftovers(folder, pictures)


def _run_page(
    examined: Examined, sections: Sequence[Section], page: Path, stem: Path, study: Path | None
) -> tuple[str, list[Path]]:
    """Save the run's pictures, with names that begin as `stem` does.

    Returns the text of its page, and the pictures' files.
    """
    log, steps, run, _logged_turns = examined
    first, *others = sections

    has_maps = any(isinstance(part, Maps) for section in sections for part in section.parts)
    maps = draw(steps, run_charts.subject(run), run_charts.key(run)) if has_maps else []
    pictures: list[Chart | Drawing] = [*_charts_in(sections), *maps]
    saved = {}
    for picture in pictures:
        what_it_shows = picture.title.partition(":")[0].lower().replace(" ", "-")
        saved[picture.title] = stem.with_name(f"{stem.name}-{what_it_shows}.svg")
        files.save(saved[picture.title], svg_of(picture))

    text = _render(
        "run.html",
        title=first.title,
        study=files.address(study, page) if study else None,
        sections=[replace(first, title="The run"), *others],
        maps=maps,
        files=_addresses(saved, page),
        steps=steps,
        after_the_last_turn=log.after_turn(len(steps)),
        has_frames=log.run["about"]["frames"],
    )
    return text, list(saved.values())


def _names_of(runs: list[RunResult]) -> dict[str, str]:
    """Each log's own name, less its ending. Where two share one, the older log keeps it."""
    oldest_first = sorted(runs, key=lambda run: (run["made"], len(run["log"]), run["log"]))
    logs = [run["log"] for run in oldest_first]
    stems = [Path(log).name.removesuffix(".gz").removesuffix(".jsonl") for log in logs]
    return files.names(zip(logs, stems, strict=True))


def _charts_in(sections: Sequence[Section]) -> list[Chart]:
    parts = [part for section in sections for part in section.parts]
    return [chart for part in parts if isinstance(part, Figures) for chart in part.charts]


def _addresses(saved: dict[str, Path], page: Path) -> dict[str, str]:
    return {subject: files.address(file, page) for subject, file in saved.items()}


# A study


class _RunInAStudy(NamedTuple):
    log: Path
    page: Path
    arm: str | None
    set_apart: str | None


def write_study(
    page: Path, found: Report, sections: Sequence[Section], at_turn: int | None, prog: str
) -> None:
    """The page itself is written last, once all that it links to is there."""
    folder = files.folder_of(page)
    runs = found["runs"]
    run_pages = {log: folder / f"{name}.html" for log, name in _names_of(runs).items()}
    jobs = [
        _RunInAStudy(Path(run["log"]), run_pages[run["log"]], run["arm"], run["set_apart"])
        for run in runs
    ]
    write_one = partial(_write_for_a_study, study=page, at_turn=at_turn, prog=prog)
    their_pictures = workers.do_all(write_one, jobs, "Writing their pages")

    charts = _charts_in(sections)
    names = files.names((chart.title, chart.title.lower()) for chart in charts)
    saved = {title: folder / f"{name}.svg" for title, name in names.items()}
    for chart in charts:
        files.save(saved[chart.title], svg_of(chart))

    its_runs = study_sections.runs_section(runs, _addresses(run_pages, page))
    text = _render(
        "study.html",
        title=counted(len(runs), "run"),
        terms=study_sections.terms(found),
        sections=[*sections, its_runs],
        files=_addresses(saved, page),
    )
    files.write(page, text)

    in_use = {*run_pages.values(), *saved.values(), *chain.from_iterable(their_pictures)}
    files.delete_leftovers(folder, in_use)


def _write_for_a_study(
    run: _RunInAStudy, study: Path, at_turn: int | None, prog: str
) -> list[Path]:
    """Returns the files of the run's pictures."""
    examined = examine(reader.read(run.log), at_turn, prog)
    examined.result["arm"] = run.arm
    examined.result["set_apart"] = run.set_apart
    sections = run_sections.sections(examined)
    text, pictures = _run_page(examined, sections, run.page, run.page.with_suffix(""), study)
    files.save(run.page, text)
    return pictures
