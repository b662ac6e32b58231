"""The map of a run: the walk read from its log, the layout, and the picture."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import mean
from xml.etree import ElementTree

import hypothesis
import pytest
from helpers import LOGS, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from bench import picture
from lab.log import reader
from lab.report.draw.map import draw as draw_steps
from lab.report.draw.map.compass import COMPASS, agreement, bearings
from lab.report.draw.map.layout import lay_out
from lab.report.draw.map.routes import BOX, pixels, routes_of
from lab.report.draw.map.walk import walk_of
from lab.report.run.directions import direction_of, spell_out
from lab.report.run.steps import steps_of


@pytest.mark.parametrize(
    ("command", "direction"),
    [
        ("n", "north"),
        (" North. ", "north"),
        ("go SW", "southwest"),
        ("walk to the north-east", "northeast"),
        ("climb down", "down"),
        ("enter", "in"),
        ("look north", None),
        ("n. e", None),
        ("enter building", None),
        ("climb", None),
        ("", None),
    ],
)
def test_a_command_has_a_direction_only_if_it_is_one_move_that_way(command, direction):
    assert direction_of(command) == direction


def test_only_directions_are_spelled_out():
    assert [spell_out(word) for word in ("w", "west", "axe")] == ["west", "west", "axe"]


def draw(log):
    return draw_steps(steps_of(log))


def log_of(*lives, game="cave", frames=False):
    """A life is its opening place and then its turns: a command, a place and any other fields."""
    records, number = [], 0
    for life, (opening, *turns) in enumerate(lives, 1):
        state = {"life": life, "score": 0, "deaths": 0, "screen": ""}
        records.append({"type": "life", "place": opening, **state})
        for command, place, *more in turns:
            number += 1
            fields = dict(*more)
            state |= {name: fields[name] for name in ("score", "deaths") if name in fields}
            turn = {"type": "turn", "turn": number, "command": command, "place": place}
            records.append(turn | {"game_over": False, "understood": None} | state | fields)
    run = {"game": game, "about": {"frames": frames}, "forget": False, "placebo": None}
    return reader.Log(Path("made-up"), run, records, 0)


def walked(*lives):
    return walk_of(steps_of(log_of(*lives)))


def moves_of(walk):
    return [
        (move.origin, move.typed, *(pair - {move.origin}))
        for pair, passage in walk.passages.items()
        for move in passage.moves.elements()
    ]


@cache
def example(name):
    return reader.read(ROOT / "docs" / "examples" / f"turns-{name}.jsonl.gz")


def elements(drawing, tag):
    return ElementTree.fromstring(drawing.svg).findall(f".//{{*}}{tag}")


def links_of(drawing):
    """The text in each box, and where it leads."""
    return {
        " ".join(part.text for part in link.findall(".//{*}tspan")): link.get("href")
        for link in elements(drawing, "a")
    }


def labels_in(drawing):
    return [text.text for text in elements(drawing, "text") if text.get("fill") == "#fff"]


def lines_in(drawing):
    return [path for path in elements(drawing, "path") if path.get("fill") == "none"]


# The walk


def test_only_a_change_of_place_in_one_turn_is_a_passage():
    life = ["A", ("w", "A", {"failed": True}), ("N", "B"), ("again", "C"), ("help", None)]
    life += [("q", "D"), ("d", "Darkness"), ("light lamp", "E"), ("Xyzzy", "A")]
    walk = walked(life, ["E", ("look", "E")])
    assert moves_of(walk) == [("A", "north", "B"), ("B", "north", "C"), ("E", "xyzzy", "A")]
    assert list(walk.places) == ["A", "B", "C", "D", "E"]
    assert [name for name, place in walk.places.items() if place.is_start] == ["A", "E"]


def test_a_revival_is_no_passage_however_long_the_question_waits():
    life = ["A", ("n", "B", {"deaths": 1}), ("s", "B", {"understood": False}), ("eh", "B")]
    walk = walked([*life, ("yes", "C"), ("plugh", "A")])
    assert moves_of(walk) == [("A", "north", "B"), ("C", "plugh", "A")]
    assert [place.deaths for place in walk.places.values()] == [0, 1, 0]


def test_a_revival_on_the_spot_hides_no_later_move():
    life = ["A", ("wait", "A", {"deaths": 1}), ("yes", "A", {"understood": True}), ("plugh", "B")]
    assert moves_of(walked(life)) == [("A", "plugh", "B")]


def test_a_story_that_revives_the_player_at_once_has_the_death_where_it_happened():
    killed = {"deaths": 1, "screen": "****  You have died  ****\n\nForest"}
    walk = walked(["Cellar", ("n", "Forest", killed), ("climb tree", "Tree")])
    assert moves_of(walk) == [("Forest", "climb tree", "Tree")]
    assert [place.deaths for place in walk.places.values()] == [1, 0, 0]


@pytest.mark.parametrize("asking", [[], [("restore", "A")], [("restart", "A"), ("eh", "A")]])
def test_going_back_in_time_is_neither_a_passage_nor_a_gain(asking):
    answer = "y" if asking else "undo"
    walk = walked(["A", *asking, (answer, "B", {"score": 9}), ("pray", "C", {"score": 10})])
    assert moves_of(walk) == [("B", "pray", "C")]
    assert [place.gain for place in walk.places.values()] == [0, 0, 1]


def test_a_refused_restore_changes_nothing():
    walk = walked(["A", ("restore", "A", {"understood": False}), ("plugh", "B")])
    assert moves_of(walk) == [("A", "plugh", "B")]


def test_a_gain_is_counted_once_and_only_where_it_is_known_to_be():
    scores = [("drop", "A", {"score": 10}), ("take", "A", {"score": 0})]
    first = ["A", *scores, *scores, ("drop", "A", {"score": 10}), ("n", "B", {"score": None})]
    first += [("n", "C", {"score": 15})]
    walk = walked(first, ["A", ("drop", "A", {"score": 7})])
    assert [place.gain for place in walk.places.values()] == [10, 0, 0]


def test_an_ending_is_a_death_only_if_the_log_says_so():
    died = ["A", ("jump", None, {"deaths": 1, "game_over": True})]
    declined = ["A", ("wait", "A", {"deaths": 1}), ("no", "A", {"game_over": True})]
    walk = walked(died, declined, ["B", ("quit", "B", {"game_over": True})])
    assert [(place.deaths, place.endings) for place in walk.places.values()] == [(2, 0), (0, 1)]


def test_the_walk_of_a_real_run_is_what_its_transcript_shows():
    walk = walk_of(steps_of(example("cave-23")))
    well_house = "Well House (3)"
    ways_in = {typed for _, typed, goal in moves_of(walk) if goal == well_house}
    assert ways_in == {"in", "plugh"}  # and not the "yes" that revived it there
    assert [name for name, place in walk.places.items() if place.deaths] == ["Crossover (62)"]
    assert walk.places["Hall of Mists (15)"].gain == 25
    assert walk.passages[frozenset([well_house, "Y2 (33)"])].moves.total() == 6


# The layout


@pytest.mark.parametrize("direction", COMPASS)
def test_a_place_lies_the_way_that_was_typed(direction):
    cells = lay_out(walked(["A", (direction, "B"), (direction, "C")]))
    assert cells["B"] - cells["A"] == cells["C"] - cells["B"] == COMPASS[direction]


def test_a_walk_on_a_true_grid_comes_out_as_that_grid():
    dice, here, turns = Random(1), 0j, []
    while len(turns) < 150:
        direction = dice.choice(["north", "east", "south", "west"])
        there = here + COMPASS[direction]
        if 0 <= there.real < 5 and 0 <= there.imag < 5:
            here = there
            turns.append((direction, str(here)))
    cells = lay_out(walked([str(0j), *turns]))
    assert len(cells) > 20
    assert all(cell == complex(name) for name, cell in cells.items())


def test_places_that_state_their_coordinates_lie_there():
    cells = lay_out(walked(["bus (0, 0)", ("flee", "farm (-1, 0)"), ("flee", "mast (-1, 1)")]))
    assert cells == {"bus (0, 0)": 1 + 1j, "farm (-1, 0)": 1j, "mast (-1, 1)": 0}


def check_geometry(walk):
    """No two boxes meet, and no line enters one. Returns the cells."""
    cells = lay_out(walk)
    assert cells.keys() == walk.places.keys()
    assert len(set(cells.values())) == len(cells)
    centres = [pixels(cell) for cell in cells.values()]
    for route in routes_of(walk, cells):
        for start, end in pairwise(route.points):
            steps = int(abs(end - start) / 4) + 1
            for point in (start + (end - start) * n / steps for n in range(steps)):
                apart = min((point - centre for centre in centres), key=abs)
                assert abs(apart.real) > BOX.real / 2 - 1 or abs(apart.imag) > BOX.imag / 2 - 1
    return cells


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["cave-21", "cave-23", "shuffled-21", "shuffled-22-friend", "shuffled-23"]
)
def test_a_real_cave_fits_a_page_and_lies_mostly_as_typed(name):
    walk = walk_of(steps_of(example(name)))
    cells = check_geometry(walk)
    assert max(cell.real for cell in cells.values()) < 8

    agreements = []
    for passage in walk.passages.values():
        first, second = passage.ends
        step = cells[second] - cells[first]
        agreements += [agreement(step, bearing) for bearing in bearings(passage, first)]
    assert mean(agreements) > 0.7  # chance would give 0


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_any_tangle_has_no_line_through_a_box(seed):
    dice = Random(seed)
    places = [None, *map(str, range(1 + seed))]
    commands = [*COMPASS, "up", "in", "xyzzy", "undo"]
    turns = [(dice.choice(commands), dice.choice(places)) for _ in range(40)]
    check_geometry(walked(["0", *turns]))


# The picture


def test_each_place_links_to_its_first_turn_and_carries_its_marks():
    (drawing,) = draw(example("icehouse-friend"))
    assert drawing.caption == "Map: 3 places"
    assert links_of(drawing) == {
        "Kitchen start +7 end": "#turn-1",
        "Yard died": "#turn-4",
        "Ice House +3": "#turn-6",
    }
    fills = [link.find("{*}rect").get("fill") for link in elements(drawing, "a")]
    assert len(set(fills)) == 3


def test_a_room_keeps_its_number_only_beside_a_namesake():
    (drawing,) = draw(log_of(["Reservoir (113)", ("n", "Maze (42)"), ("n", "Maze (43)")]))
    assert list(links_of(drawing)) == ["Reservoir start", "Maze (42)", "Maze (43)"]
    assert "in brackets" in drawing.legend
    assert "in brackets" not in draw(log_of(["Reservoir (113)", ("n", "Maze (42)")]))[0].legend


def test_a_line_is_thicker_for_more_walks_and_dashed_for_a_word():
    life = ["A", ("n", "B"), ("back", "A"), ("n", "B"), ("xyzzy", "C"), ("d", "D")]
    (drawing,) = draw(log_of(life))
    often, jump, once = lines_in(drawing)
    assert float(often.get("stroke-width")) > float(once.get("stroke-width"))
    assert ["stroke-dasharray" in line.attrib for line in (often, jump, once)] == [0, 1, 0]
    assert len(elements(drawing, "path")) == 3 + 2  # those walked one way have arrowheads
    assert labels_in(drawing) == ["D", "xyzzy"]


@pytest.mark.slow
def test_the_magic_words_of_a_real_run_find_room():
    (drawing,) = draw(example("cave-21"))
    assert {"xyzzy", "plugh", "plover"} <= set(labels_in(drawing))


def test_a_passage_that_bends_says_what_was_typed():
    (drawing,) = draw(log_of(["A", ("n", "B"), ("n", "A")]))
    assert labels_in(drawing) == ["N"]


def test_each_new_world_has_its_own_map():
    lives = [["A", ("n", "B")], ["A", ("e", "C", {"deaths": 1})], ["A"]]
    first, second = draw(log_of(*lives, game="survival"))
    assert links_of(first) == {"A start": "#turn-1", "B": "#turn-1"}
    assert links_of(second) == {"A start": "#turn-2", "C died": "#turn-2"}
    assert second.caption == "Map of life 2: 2 places"
    assert len(draw(log_of(*lives, game="one that this release lacks"))) == 1


def test_a_name_is_wrapped_but_not_inside_its_coordinates():
    (drawing,) = draw(log_of([None, ("look", "checkpoint (2, 3)")]))
    rows = [part.text for part in elements(drawing, "tspan")]
    assert rows == ["checkpoint", "(2,\N{NO-BREAK SPACE}3)", "start"]


def test_keys_are_not_directions():
    (drawing,) = draw(log_of(["field", ("u", "road"), ("n", "forest")], frames=True))
    assert labels_in(drawing) == []
    assert [line.get("stroke-dasharray") for line in lines_in(drawing)] == [None, None]
    assert "no north" in drawing.legend


def test_without_places_or_turns_there_is_no_map():
    assert draw(log_of([None, ("n", None)])) == draw(log_of(["A"])) == draw(log_of()) == []


@pytest.mark.parametrize("path", sorted(LOGS.glob("turns-*")), ids=lambda path: path.name)
def test_every_released_log_has_a_map_whose_links_lead_to_its_turns(path):
    log = reader.read(path)
    links = {link for drawing in draw(log) for link in links_of(drawing).values()}
    assert links
    assert links <= {f"#turn-{turn['turn']}" for turn in log.turns}


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.text(min_size=1))
@hypothesis.example('</text><script>alert("x")</script>&amp;')
@hypothesis.example("\x00\x1b[2J\ud800\ufffe\u202e")
@hypothesis.example("W" * 100_000)
def test_any_name_or_command_stays_a_little_text(text):
    (drawing,) = draw(log_of(["The start", (f"x{text}", text)]))
    tags = {element.tag.partition("}")[2] for element in elements(drawing, "*")}
    assert tags <= {"g", "a", "title", "rect", "path", "text", "tspan"}
    assert len(drawing.svg.encode()) < 8000


def test_a_map_over_its_limits_says_so(monkeypatch):
    log = log_of(["A", ("n", "B"), ("e", "C"), ("sw", "A"), ("w", "D")])
    assert "stops at" not in draw(log)[0].legend
    for limit, places, lines in [("MOST_PLACES", 3, 3), ("MOST_PASSAGES", 4, 3)]:
        with monkeypatch.context() as patch:
            patch.setattr(f"lab.report.draw.map.walk.{limit}", 3)
            (drawing,) = draw(log)
        assert (len(links_of(drawing)), len(lines_in(drawing))) == (places, lines)
        assert "stops at" in drawing.legend


@pytest.mark.slow
def test_the_pictures_in_the_docs_are_what_is_drawn_today():
    for name, svg in picture.pictures().items():
        saved = (picture.DOCS / name).read_text("utf-8")
        assert saved == svg + "\n", "Run `python -m bench.picture`."
