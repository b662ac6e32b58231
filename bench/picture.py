"""Redraw the README's picture from the demo. Run: .venv/bin/python -m bench.picture"""

import io
import re
import tempfile
from pathlib import Path

from rich.console import Console

from lab.demo import demo
from lab.log import reader
from lab.run.cards import ShowWithCards


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo({"demo": True, "log_dir": Path(folder)})
        log = reader.read(next(Path(folder).glob("turns-*")))
    console = Console(file=io.StringIO(), width=80, record=True, markup=False, highlight=False)
    show = ShowWithCards(console, log.run)
    for record in log.records:
        if record.get("turn") in (3, 4):
            show.record(record)
        else:
            show.follow(record)
    picture = console.export_svg(title="./adventure.sh --demo (scripted; no model)", unique_id="d")
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)  # fetches nothing
    (Path(__file__).parent.parent / "docs" / "demo.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
