"""The charts, the maps and the runs' pages, as files beside a report's page."""

import os
import shutil
import subprocess
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import needs
from report_helpers import FRIEND, SHUFFLED, Page, example, made_up

FOLDER = Path("page.html-files")
BOTH = "colossal-cave-and-shuffled-cave"


def charts():
    """A study's own."""
    paths = [path for path in sorted(FOLDER.glob("*.svg")) if not path.name.startswith("turns")]
    return {path.stem: ElementTree.parse(path).getroot() for path in paths}


def texts(svg):
    return ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


def two_caves(run):
    for seed, game in product(range(4), ({}, SHUFFLED)):
        made_up(seed, 10 + seed * (2 if game else 5), 50 + seed, **game)
    run("report", "logs", "--html", "page.html")


def test_a_chart_is_named_after_what_it_shows_and_stands_alone(run):
    two_caves(run)
    both = "Colossal Cave and Shuffled Cave"
    assert {name: svg.findtext("{*}title") for name, svg in charts().items()} == {
        f"effects-on-gain-{BOTH}": f"Effects on gain: {both}",
        f"effects-on-learning-{BOTH}": f"Effects on learning: {both}",
        f"mean-gain-by-turn-{BOTH}": f"Mean gain by turn: {both}",
        f"mean-gain-by-life-{BOTH}": f"Mean gain by life: {both}",
    }
    for svg in charts().values():
        words = " ".join(texts(svg))
        assert "The limit was turn 4." in words and "95% interval" in words
    assert "Learning is the mean gain of its later lives" in Page("page.html").text

    by_life = charts()[f"mean-gain-by-life-{BOTH}"]
    assert len(by_life.findall(".//{*}polygon")) == 2
    curves = [path.get("d") for path in by_life.findall(".//{*}path[@stroke-dasharray]")]
    assert "M58.0,164.8L423.0,45.8" in curves  # the real cave's 17.5 and 51.5, on an axis to 60
    assert "cave, n\xa0=\xa04" in texts(by_life)


def test_a_forest_plot_has_names_then_dots_then_figures(run):
    two_caves(run)
    svg = charts()[f"effects-on-learning-{BOTH}"]
    (row,) = svg.findall(".//{*}g[@fill]")
    assert texts(row) == ["shuffled minus cave", "+4.5", "4"]
    name, mean, _count = (float(text.get("x")) for text in row.iterfind("{*}text"))
    dots = [float(dot.get("cx")) for dot in row.iterfind(".//{*}circle")]
    assert len(set(dots)) == 4 and name + 170 < min(dots) < max(dots) < mean - 50


@needs("cairosvg")
@pytest.mark.slow
def test_a_conversion_keeps_the_names(run):
    def as_png(svg):
        return subprocess.check_output(["cairosvg", "-f", "png", "-"], input=svg.encode())

    two_caves(run)
    svg = (FOLDER / f"effects-on-gain-{BOTH}.svg").read_text()
    assert as_png(svg) == as_png(svg) != as_png(svg.replace("shuffled minus cave", ""))


def test_many_arms_are_drawn_a_few_at_a_time_on_one_scale(run):
    for model, game, friend in product("ab", ({}, SHUFFLED), ({}, FRIEND)):
        made_up(1, 90 if game else 9, model=model, **game, **friend)
    run("report", "logs", "--html", "page.html")
    by_turn = [svg for name, svg in charts().items() if "turn" in name]
    assert [svg.findtext("{*}title").partition(": ")[2] for svg in by_turn] == [
        f"{game} Cave, {model}" for game, model in product(["Colossal", "Shuffled"], "ab")
    ]
    assert all("100" in texts(svg) and not svg.findall(".//{*}polygon") for svg in by_turn)


def test_an_arm_keeps_its_pen_on_a_chart_that_lacks_another_arm(run):
    made_up(1, 5, turns=4)
    made_up(1, 5, 9, **SHUFFLED)
    run("report", "logs", "--html", "page.html")
    lines = charts()[f"mean-gain-by-life-{BOTH}"].findall(".//{*}path[@stroke-dasharray]")
    assert {line.get("stroke-dasharray") for line in lines} == {"7 3"}  # the second pen


def test_a_run_s_pictures_are_saved_and_linked(run):
    run("report", example("shuffled-41-lives"), "--html", "page.html")
    kinds = ["score-by-turn", "map", "gain-in-each-life"]
    paths = [f"{FOLDER}/turns-shuffled-41-lives-{kind}.svg" for kind in kinds]
    assert [link for link in Page("page.html").values("href") if link[0] != "#"] == paths
    for path in paths:
        words = " ".join(texts(ElementTree.parse(path)))
        assert "Shuffled Cave, seed 41" in words and "160 turns, played by model-played" in words


def test_a_run_s_page_agrees_with_its_row_and_leads_back(run):
    logs = [example("cave-21"), example("shuffled-21")]
    run("report", *logs, "--at-turn", 150, "--html", "page.html")
    page = Page(FOLDER / "turns-cave-21.html")
    assert "+112" in page.text and "+112" in Page("page.html").text and "+204" not in page.text
    assert "cut this run at turn 150 of 200" in page.text
    assert page.values("href")[:2] == ["../page.html", "#turn-0"]
    assert "<td>arm</td><td>cave</td>" in (FOLDER / "turns-cave-21.html").read_text()


def test_a_page_built_again_leaves_its_own_files_and_the_user_s(run):
    two_caves(run)
    chart = FOLDER / f"effects-on-gain-{BOTH}.svg"
    (FOLDER / "run-7.html").write_text(Path("page.html").read_text())  # as 0.4.0 named them

    shutil.copy(chart, FOLDER / "figure-1.svg")
    chart.write_text(chart.read_text().replace("Effects", "My effects"))
    (FOLDER / "run-8.html").write_text("my notes")
    (FOLDER / "drafts").mkdir()
    os.mkfifo(FOLDER / "pipe")
    users = {"figure-1.svg", chart.name, "run-8.html", "drafts", "pipe"}

    log = min(Path("logs").glob("turns-*"))
    run("report", log, "--html", "page.html")
    linked = {Path(link).name for link in Page("page.html").values("href") if link[0] != "#"}
    assert linked and set(os.listdir(FOLDER)) == users | linked


def test_a_figure_that_the_user_has_edited_is_not_written_over(run):
    two_caves(run)
    chart = FOLDER / f"effects-on-gain-{BOTH}.svg"
    edited = chart.read_text().replace("Points", "Punkte")
    chart.write_text(edited)
    result = run("report", "logs", "--html", "page.html")
    assert (result.status, chart.read_text()) == (2, edited)
    assert f"{chart}, which is not as a report left it" in result.err


def test_a_new_log_of_the_same_name_takes_no_link(run):
    def add(folder, seed):
        Path(folder).mkdir()
        return shutil.copy(run("--seed", seed, script=["no"]).log, f"{folder}/é" + "é" * 120)

    logs = [add("b", 1), add("c", 2)]
    run("report", *logs, "--html", "page.html")
    before = {path: Page(path).text for path in FOLDER.glob("*.html")}
    run("report", add("a", 3), *logs, "--html", "page.html")
    assert len(before) == 2 and len(list(FOLDER.glob("*.html"))) == 3
    assert before == {path: Page(path).text for path in before}
