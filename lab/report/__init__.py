"""`report`: what runs show, from their logs alone and with no judge model.

The data passes through three folders, in this order:

run/     turns one log into one result
study/   turns results into arms and effects
draw/    shows them on the terminal, as pages or as CSV
"""

import json
from functools import partial
from pathlib import Path

from games import SetupError

from ..log import reader
from ..log.reader import LogError
from ..run.stopping import warn
from . import study, workers
from .draw import pages, run_sections, spreadsheet, study_charts, study_sections, terminal
from .draw.files import check_place
from .draw.sections import Command, Section
from .run import examine
from .run.result import RunResult
from .study import counting
from .study.comparison import Report


def report(
    files: list[Path],
    at_turn: int | None,
    as_json: bool,
    html: Path | None,
    prog: str,
    as_csv: bool,
    pool: bool,
) -> int:
    """Print the report of one run, or of a study, and write its pages if asked."""
    if html:
        check_place(html)

    if len(files) == 1 and not at_turn:
        found, sections = _of_one_run(files[0], html, prog)
    else:
        found, sections = _of_a_study(files, at_turn, pool, html, prog)

    if as_json:
        print(_as_json(found))
    elif as_csv:
        spreadsheet.show(found["runs"])
    elif html:
        terminal.show([*sections, Section("The page", [Command(str(html))])])
    else:
        terminal.show(sections)
    return 0


def _as_json(found: Report) -> str:
    """A game's own counts may hold NaN or infinity, which JSON lacks. They become null."""
    return json.dumps(json.loads(json.dumps(found), parse_constant=lambda _: None))


def _of_one_run(file: Path, html: Path | None, prog: str) -> tuple[Report, list[Section]]:
    examined = examine(reader.read(file), at_turn=None, prog=prog)
    sections = run_sections.sections(examined)
    if html:
        pages.write_run(html, examined, sections)

    runs = [examined.result]
    counting.by_game(runs, at_turn=None, pool=False)  # JSON and CSV name even a lone run's arm
    found = Report(runs=runs, comparisons=[], cost=study.cost_of(runs), unreadable=[])
    return found, sections


def _of_a_study(
    files: list[Path], at_turn: int | None, pool: bool, html: Path | None, prog: str
) -> tuple[Report, list[Section]]:
    read = partial(_result_of, at_turn=at_turn, prog=prog)
    outcomes = workers.do_all(read, files, "Reading the runs")
    runs = [outcome for outcome in outcomes if not isinstance(outcome, LogError)]
    unreadable = [str(outcome) for outcome in outcomes if isinstance(outcome, LogError)]
    for error in unreadable:
        warn(f"left out: {error}")
    if not runs:
        raise SetupError("none of these logs can be read.")

    games = counting.by_game(runs, at_turn, pool)
    comparisons = study.compare(games, at_turn)
    cost = study.cost_of(runs)
    found = Report(runs=runs, comparisons=comparisons, cost=cost, unreadable=unreadable)

    tables = study_sections.sections(found)
    if html:
        charts = study_charts.sections(games, comparisons)
        pages.write_study(html, found, [*charts, *tables], at_turn, prog)
    return found, tables


def _result_of(file: Path, at_turn: int | None, prog: str) -> RunResult | LogError:
    """Only the result is kept, as a large study's logs would fill the memory."""
    try:
        return examine(reader.read(file), at_turn, prog).result
    except LogError as error:
        return error
