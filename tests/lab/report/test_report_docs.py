"""The two pages on the report: their commands are run, and their tables held to the real fields."""

import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import ROOT, needs, needs_voxam, read_records, write_records
from report_helpers import EXAMPLES, edit, report, with_closing

from lab.report.study.averages import MEASURES
from lab.selftest.fake_api import playing

READING = (ROOT / "docs" / "reading-a-run.md").read_text()
STUDIES = (ROOT / "docs" / "studies.md").read_text()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def lines(text):
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs a command from the docs in a folder that looks like the checkout."""
    monkeypatch.chdir(tmp_path)
    for name in ("adventure.sh", "docs"):
        (tmp_path / name).symlink_to(ROOT / name)
    return lambda command: subprocess.check_output(["sh", "-ec", command], text=True)


@pytest.mark.slow
@pytest.mark.parametrize("page", [READING, STUDIES], ids=["reading", "studies"])
def test_the_opening_command_prints_what_the_page_shows(shell, page):
    printed = lines(shell(blocks(page, "sh")[0]))
    shown = [lines(part) for part in re.split(r"(?m)^\.\.\.$", blocks(page, "text")[0])]
    assert any(shown)
    assert [part for part in shown if part not in printed] == []


@pytest.mark.slow
@needs("parallel")
@pytest.mark.skipif(not find_spec("pandas"), reason="needs pandas")
def test_the_recipe_runs_through_to_pandas_and_costs_nothing_the_second_time(server, shell):
    server.player = playing(["no", "in"])
    (study,) = [
        block for block in blocks(STUDIES, "sh") if "logs/study" in block and "parallel" in block
    ]
    small = study.replace("turns 160", "turns 2").replace("turns 40", "turns 1")
    small = small.replace("seq 5", "seq 1").replace("cave shuffled", "cave")
    shell(small)
    paid = len(server.requests)
    out = shell(small)
    assert len(server.requests) == paid == 8 * 2 + 4 * 2  # and the friend's, in half the runs
    for row in ("friend minus solo", "remember minus forget", "sonnet-4-6 minus claude-haiku-4-5"):
        assert row in out
    assert "--once" not in out  # no run is named as failed

    (export,) = [block for block in blocks(STUDIES, "sh") if "--csv" in block]
    shell(export)
    names = {}
    exec(blocks(STUDIES, "python")[0], names)
    assert names["lives"].groupby(["arm", "life"])["gain"].count().tolist() == [1] * 16
    assert names["runs"]["arm"].nunique() == 8


def test_the_columns_are_the_measures():
    table = STUDIES.split("| Column |")[1].split("\n\n")[0]
    assert sorted(re.findall(r"(?<=[|,] )`(\w+)`(?=,| \|)", table)) == sorted(MEASURES)


def has_type(value, described):
    """Whether a JSON value is what the docs call it, such as "list of `word`, `turn`"."""
    kind, _, inside = described.partition(" of ")
    if kind == "list":
        item = inside.removesuffix("s") if "`" not in inside else f"object of {inside}"
        return type(value) is list and all(has_type(one, item) for one in value)
    if kind == "object":
        return type(value) is dict and value.keys() >= set(re.findall(r"`(\w+)`", inside))
    return type(value) in {"number": (int, float), "text": (str,), "boolean": (bool,)}[kind]


@pytest.mark.slow
def test_the_documented_fields_are_real_and_have_their_types(run, server):
    log = run("--turns", 2, "--goal", "Win.").log
    edit(log, with_closing(score=1, counts={}, screen=""))
    run(script=["no", *["in", "up", "out"] * 3, "quit", "y", "no"])
    write_records(log.with_name("turns-cut-off.jsonl"), read_records(log)[:-1])
    runs = report(run, EXAMPLES, "logs")["runs"]
    rows = re.findall(r"(?m)^\| (`.*?) \| (.*?) \|", READING)
    assert len(rows) > 15
    for names, described in rows:
        for name in re.findall(r"`(\w+)`", names):
            values = [one[name] for one in runs if one[name] not in (None, [])]
            assert values and all(has_type(value, described) for value in values), name


@pytest.mark.slow
@needs("parallel")
@needs_voxam
def test_the_recipe_for_a_folder_of_stories_gives_its_table(server, shell):
    Path("stories").mkdir()
    shutil.copy(ROOT / "games/inform/stories/icehouse.z5", "stories/the ice house.z5")
    server.player = playing(["", "take lantern"])
    (recipe,) = [block for block in blocks(STUDIES, "sh") if "--pool" in block]
    out = shell(recipe.replace("--turns 100", "--turns 2 --interpreter voxam"))
    assert re.search(r"the ice house.z5 +20.0% +20.0% *\n mean +20.0% +20.0%", out)
