"""Redraw the README's maps from the example runs. Run: .venv/bin/python -m bench.picture"""

import re
from pathlib import Path

from lab.log import reader
from lab.report.map import draw

DOCS = Path(__file__).parent.parent / "docs"
PICTURES = {
    "map-cave.svg": "turns-cave-21.jsonl.gz",
    "map-shuffled.svg": "turns-shuffled-21.jsonl.gz",
}


def picture(name: str) -> str:
    """The report's map, less the sizing that it has on a page: an image is sized from outside."""
    (drawing,) = draw(reader.read(DOCS / "examples" / PICTURES[name]))
    return re.sub(r' style="[^"]*"', "", str(drawing.svg), count=1) + "\n"


def main() -> None:
    for name in PICTURES:
        (DOCS / name).write_text(picture(name), encoding="utf-8")
        print(DOCS / name)


if __name__ == "__main__":
    main()
