"""Redraw the README's pictures from the example runs. Run: .venv/bin/python -m bench.picture"""

from pathlib import Path

from lab.log import reader
from lab.report.draw import pages, run_charts
from lab.report.draw.map import draw
from lab.report.run import Examined, examine

DOCS = Path(__file__).parent.parent / "docs"
MAPS = {
    "map-cave.svg": "turns-cave-21.jsonl.gz",
    "map-shuffled.svg": "turns-shuffled-21.jsonl.gz",
}
LIVES = {
    "lives-remember.svg": "turns-shuffled-41-lives.jsonl.gz",
    "lives-forget.svg": "turns-shuffled-41-forget.jsonl.gz",
}


def pictures() -> dict[str, str]:
    """Each picture under the name of its file."""
    return _maps() | _lives()


def _maps() -> dict[str, str]:
    found = {}
    for name, file in MAPS.items():
        (drawing,) = draw(_example(file).steps)
        found[name] = str(drawing.svg)
    return found


def _lives() -> dict[str, str]:
    """The report's charts of each life's gain, on one scale."""
    runs = {name: _example(file).result for name, file in LIVES.items()}
    top = max(run["gain"] or 0 for run in runs.values())
    found = {}
    for name, run in runs.items():
        chart = run_charts.by_life(run, top)
        assert chart, f"{run['log']} has too few lives to draw"
        found[name] = pages.svg_of(chart)
    return found


def _example(file: str) -> Examined:
    return examine(reader.read(DOCS / "examples" / file), at_turn=None, prog="")


def main() -> None:
    for name, svg in pictures().items():
        (DOCS / name).write_text(svg + "\n", encoding="utf-8")
        print(DOCS / name)


if __name__ == "__main__":
    main()
