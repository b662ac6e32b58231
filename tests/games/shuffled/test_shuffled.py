"""The fairness tests read the engine's own tables, not the dealer's map of them."""

import hashlib
import json
import re
from copy import copy
from dataclasses import replace
from functools import cache

import pytest
from adventure.model import Room
from helpers import ROOT

from games import SetupError
from games.catalogue import CAVE_SECRETS, open_game
from games.cave import Cave
from games.shuffled import Shuffled
from tests.players.cave_explorer import explore
from tests.players.cave_reciter import MeasuredLife, gain_by_reciting
from tests.players.cave_routes import ways_out
from tests.players.cave_solver import solve

OPPOSITE = {"north": "south", "east": "west", "ne": "sw", "se": "nw", "upward": "d"}
OPPOSITE |= {back: there for there, back in OPPOSITE.items()}
HEADINGS = ["north", "south", "east", "west", "ne", "sw", "se", "nw", "upward", "d"]
WALKING_WORDS = {*HEADINGS, "climb"}

# Rooms, by the engine's numbers, which games/cave/facts.toml names.
HALL = 15
KINGS_HALL = 19
Y2 = 33
ALIKE_ENTRANCE = 42
ALCOVE = 99
PLOVER_ROOM = 100
CLAM_ROOM = 103
PEARL_ROOM = 105
DIFFERENT_ENTRANCE = 107
WITTS_END = 108
CHEST_ROOM = 114
RUG_ROOM = 120
VENDING_MACHINE = 140
ALIKE = {*range(42, 59), *range(80, 88), CHEST_ROOM}
DIFFERENT = {DIFFERENT_ENTRANCE, 112, *range(131, 141)}
ENDING = {115, 116}
BEYOND_TROLL = set(range(122, 131))

REAL = None  # in place of a deal's seed
OLD_WORDS = [*CAVE_SECRETS.words, *CAVE_SECRETS.when_typed]
many_deals = pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 40))]
)


def new_adapter(seed):
    if seed is REAL:
        return Cave()
    return Shuffled(seed)


@cache
def adapter(seed):
    return new_adapter(seed)


def started(seed, *commands):
    """A new life, past the first question and these commands."""
    cave = copy(adapter(seed))  # so that starting another life does not end this one
    cave.start(2)
    for command in ("no", *commands):
        cave.send(command)
    return cave


@cache
def engine(seed):
    """The engine of a new life. Tests share it, so they must only read it."""
    return started(seed)._game


@cache
def passages(seed):
    """By room, where it leads and by which headings, whatever the conditions."""
    found = {n: {} for n in engine(seed).rooms}
    for n, room in engine(seed).rooms.items():
        for move in room.travel_table:
            headings = {verb.text for verb in move.verbs if verb.text in HEADINGS}
            if headings and isinstance(move.action, Room):
                found[n].setdefault(move.action.n, set()).update(headings)
    return found


def destination(seed, room, heading):
    """The one room to which a heading leads."""
    (to,) = [to for to, headings in passages(seed)[room].items() if heading in headings]
    return to


def put_player_in(game, room):
    game.loc = game.rooms[room]
    game.dwarf_stage = 0  # so that no dwarf follows, or stands in the way


def distances(exits, start):
    """The steps to each room. `exits` gives the rooms that a room leads to."""
    steps = {start: 0}
    queue = [start]
    for room in queue:
        for to in set(exits(room)) - steps.keys():
            steps[to] = steps[room] + 1
            queue.append(to)
    return steps


def texts(game):
    """All the prose of the game."""
    pieces = []
    for room in game.rooms.values():
        pieces += [room.long_description, room.short_description]
    for thing in game.object_list:
        pieces += [thing.inventory_message, *thing.messages.values()]
    pieces += [str(message) for message in game.messages.values()]
    return "".join(pieces)


def digest(game):
    tables = [
        [n, [verb.text for verb in move.verbs], getattr(move.action, "n", move.action)]
        for n, room in sorted(game.rooms.items())
        for move in room.travel_table
    ]
    things = [[room.n for room in thing.rooms] for thing in game.object_list]
    return hashlib.sha256(json.dumps([tables, things, texts(game)]).encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("seed", "pinned"),
    [
        (0, "bb5eaef9da6b0a6b"),
        (1, "03e1648ad7005d2d"),
        pytest.param(2, "e3f2712dc7bb2020", marks=pytest.mark.slow),  # Y2 is next to the clam
        (2**63, "5cc5084e04a25c44"),
    ],
)
def test_a_seed_keeps_its_deal_for_ever(seed, pinned):
    """Published runs depend on these."""
    assert digest(engine(seed)) == pinned


@pytest.mark.slow
def test_one_deal_lasts_for_every_life():
    cave = open_game("shuffled", {"seed": 1})
    for life in (1, 99):
        cave.start(life)
        assert digest(cave._game) == digest(engine(1)) != digest(engine(0))
        for command in ("no", "in", "get lamp"):
            cave.send(command)
        cave.close()
    assert replace(cave.about, deal=0) == adapter(0).about != Cave().about


def test_a_deal_needs_a_seed():
    with pytest.raises(SetupError, match="seed, not None"):
        open_game("shuffled", {})


@many_deals
def test_the_prose_is_the_same_but_for_the_magic_words(seed):
    prose = texts(engine(seed))
    assert not re.search(rf"\b({'|'.join(OLD_WORDS)}|plove|fum)\b", prose, re.IGNORECASE)
    for old, new in adapter(seed).deal.words.items():
        prose = prose.replace(new.upper(), old.upper())
    assert prose == texts(engine(REAL))


def test_no_word_that_can_be_coined_is_in_the_game_already():
    shape = re.compile("[bdgjkmtvz][aeiou][lmrvz][aeiou][kvz]", re.IGNORECASE)
    assert not shape.search(f"{texts(engine(REAL))} {list(engine(REAL).vocabulary)}")
    words = adapter(0).deal.words
    assert list(words) == OLD_WORDS and len(set(words.values())) == 7
    assert all(map(shape.fullmatch, words.values()))


@pytest.mark.parametrize("word", [*OLD_WORDS, "plove", "fum"])
def test_an_old_magic_word_is_unknown(word):
    cave = started(0, "in")
    control = Cave()  # with saved games of its own
    control.start(2)
    control.send("no")
    control.send("in")
    for form in ("{}", "say {}", "{} lamp", "pause {}"):
        assert cave.send(form.format(word)) == control.send(form.format("blah"))


def test_the_new_words_work_as_the_old_ones_did():
    words = adapter(0).deal.words
    cave = started(0)
    real = started(REAL)
    spells = "xyzzy, in, get lamp, on, say xyzzy, xyzzy, plugh, plover, say plover, plugh"
    chant = "fie, fee lamp, fee, say fie, foe, foo, fee, foo"
    for command in f"{spells}, {chant}".split(", "):
        typed = " ".join(words.get(word, word) for word in command.split())
        screen = real.send(command).screen
        for old, new in words.items():
            screen = re.sub(rf"\b{old.upper()}\b", new.upper(), screen)
        assert cave.send(typed).screen.split("\n\n")[0] == screen.split("\n\n")[0]
        assert cave.measure().place == real.measure().place and not cave.measure().flags


@many_deals
def test_the_way_in_stays_and_the_rest_is_new(seed):
    real = passages(REAL)
    dealt = passages(seed)

    def new_exits(rooms):
        return sum(real[n].get(to) != ways for n in rooms for to, ways in dealt[n].items())

    for room in range(HALL):
        assert dealt[room] == real[room]
    assert dealt[HALL][14] == real[HALL][14]  # the steps back up
    assert new_exits(real.keys() - ALIKE - DIFFERENT) >= 60
    assert new_exits(ALIKE) >= 50
    assert new_exits(DIFFERENT) >= 80


def rooms_of_things(seed):
    return {thing.names[0]: [room.n for room in thing.rooms] for thing in engine(seed).object_list}


@many_deals
def test_loose_things_lie_where_none_lay_and_the_others_stay(seed):
    real = rooms_of_things(REAL)
    moved = {name: rooms[0] for name, rooms in rooms_of_things(seed).items() if rooms != real[name]}
    loose = "coins diamonds jewelry magazine pillow silver spices trident vase"
    assert sorted(moved) == loose.split()

    new_rooms = set(moved.values())
    assert len(new_rooms) == len(moved)
    assert new_rooms.isdisjoint(real[name][0] for name in moved)
    assert new_rooms.isdisjoint({WITTS_END, *ALIKE, *DIFFERENT})
    assert moved["spices"] in BEYOND_TROLL


def headings_out_of(seed, room):
    return set().union(*passages(seed)[room].values())


@many_deals
def test_each_room_keeps_its_exits(seed):
    opened = {65: {"south"}, 66: {"south", "nw"}}  # in the real cave, only a name takes them
    turned = {*DIFFERENT, 84, CHEST_ROOM}  # their texts name no exit
    for room in passages(REAL).keys() - turned:
        assert headings_out_of(seed, room) == headings_out_of(REAL, room) | opened.get(room, set())


def one_way(seed):
    ways = passages(seed)
    return {(n, to) for n in ways for to in ways[n] if n not in ways[to]}


@many_deals
def test_a_two_way_passage_stays_two_way(seed):
    assert one_way(seed) <= one_way(REAL)


@many_deals
def test_back_undoes_each_step_through_a_dealt_passage(seed):
    cave = started(seed, "in", "get lamp", "on")
    game = cave._game
    by_luck = {KINGS_HALL, 65, 66}  # with Bedquilt and the Swiss cheese room
    game.hints = {}
    for (n, _), to in cave.deal.destinations.items():
        if not by_luck & {n, to}:
            put_player_in(game, n)
            game.lamp_turns = 330
            cave.send(min(passages(seed)[n][to]))
            assert game.loc.n == to
            cave.send("back")
            assert game.loc.n == n


@pytest.mark.slow
@pytest.mark.parametrize(
    ("says", "room", "heading", "truthful"),
    [
        ("HALL STRETCHING FORWARD OUT OF SIGHT TO THE WEST", 15, "west", {17}),
        ("WEST END OF HALL OF MISTS", 41, "east", {27}),
        ("DOWN TO AN E/W PASSAGE", 28, "d", {36}),
        ("SIDE CHAMBER OF THE HALL OF THE MOUNTAIN KING", 30, "east", {19}),
        ("WALL OF BROKEN ROCK TO THE EAST", 33, "east", {34}),
        ("HOLE TO ANOTHER PASSAGE", 36, "upward", {28}),
        ("CLIMBABLE PIT", 37, "d", {38}),
        ("ORANGE COLUMN", 57, "d", {13}),
        ("EAST END OF A VERY LONG HALL", 60, "west", {61}),
        ("LARGE ROOM ABOVE", 64, "upward", {39}),
        ("ABOVE A LARGE ROOM", 69, "d", {68}),
        ("ABOVE A SIZABLE PASSAGE", 70, "d", {65}),
        ("VERY TIGHT CANYON 15 FEET BELOW", 74, "d", {75}),
        ("TOO TIGHT TO GO FURTHER SOUTH", 76, "north", {75}),
        ("THE CANYON RUNS INTO", 78, "south", {69, 70, 71, 74, 75, 77, 109}),
        ("PROFUSION OF LEAVES", 88, "east", {25}),
        ("ABOVE A LARGE ROOM", 91, "d", {72}),
        ("EERIE LIGHT", 99, "east", {100}),
        ("CAVE UNDER CONSTRUCTION", 106, "east", {108}),
        ("MIST SEEPING IN FROM THE NORTH", 109, "north", {113}),
        ("INTO A WINDING CORRIDOR", 117, "sw", {118}),
        ("FROM THE NORTH CAN BE HEARD", 125, "north", {126}),
        ("BEAR IN ROOM", 129, "east", {130}),
    ],
)
def test_no_text_lies_about_where_a_passage_leads(says, room, heading, truthful):
    assert says in " ".join(engine(REAL).rooms[room].long_description.split())
    for seed in range(40):
        assert destination(seed, room, heading) in truthful


@many_deals
def test_a_plain_dead_end_is_left_by_turning_round(seed):
    ways = passages(seed)
    for room, there in {18: "south", 29: "south", 35: "west", 63: "north", 96: "east"}.items():
        (neighbour,) = ways[room].keys() - {20}  # the window has a fatal jump
        assert there in ways[neighbour][room]


@many_deals
def test_a_places_name_leads_there_and_only_from_next_door(seed):
    names = {"y2": {33}, "bedquilt": {65}, "slab": {68}, "oriental": {97}, "shell": {103}}
    names |= {"giant": {92}, "reservoir": {113}, "cavern": {95, 98}, "hall": {15, 17, 19, 102}}
    names |= {"secret": set()}
    uses = [
        (n, verb.text, move.action.n)
        for n, room in engine(seed).rooms.items()
        for move in room.travel_table
        for verb in move.verbs
        if verb.text in names and isinstance(move.action, Room)
    ]
    assert len(uses) >= 15 and len({(n, name) for n, name, _ in uses}) == len(uses)
    assert all(to in names[name] and to in passages(seed)[n] for n, name, to in uses)


@many_deals
def test_no_word_gets_the_clam_through_a_passage_too_small_for_it(seed):
    cave = started(seed, "in", "get lamp", "on")
    game = cave._game
    game.clam.carry()
    for room, heading in ((CLAM_ROOM, "south"), (ALCOVE, "east")):
        beyond = destination(seed, room, heading)
        for word in {verb.text for move in game.rooms[room].travel_table for verb in move.verbs}:
            put_player_in(game, room)
            cave.send(word)
            assert game.loc.n != beyond, word
    game.clam.drop(game.rooms[CLAM_ROOM])
    game.loc = game.rooms[CLAM_ROOM]
    cave.send("south")
    assert game.loc.n != CLAM_ROOM


@cache
def guarded(seed):
    """How many rooms open up as each puzzle is solved, by the engine's own conditions."""
    game = started(seed)._game

    def exits(room):
        for way in ways_out(game, room):
            slips_past_snake = room == KINGS_HALL and way.chance < 1 and not game.snake.prop
            if way.room >= HALL and way.word in WALKING_WORDS and not slips_past_snake:
                yield way.room

    def count_rooms():  # a maze is one room
        inside_mazes = (ALIKE | DIFFERENT) - {ALIKE_ENTRANCE, DIFFERENT_ENTRANCE}
        return len(distances(exits, HALL).keys() - inside_mazes)

    counts = [count_rooms()]
    for thing, solved in (("fissure", 1), ("snake", 1), ("plant", 4), ("door", 1), ("troll", 2)):
        getattr(game, thing).prop = solved
        if thing == "troll":
            game.troll.rooms = []
        counts.append(count_rooms() - sum(counts))
    return counts


@many_deals
def test_each_puzzle_guards_about_as_many_rooms(seed):
    assert guarded(REAL) == [4, 9, 45, 4, 2, 9]
    leeways = [1, 2, 5, 1, 1, 0]
    for dealt, real, leeway in zip(guarded(seed), guarded(REAL), leeways, strict=True):
        assert abs(dealt - real) <= leeway


def sure_exits(game):
    """For each room, the rooms that a heading is sure to reach as the game stands."""
    exits = {}
    for room in game.rooms:
        sure = [way for way in ways_out(game, room) if way.chance == 1]
        exits[room] = [way.room for way in sure if way.word in WALKING_WORDS]
    exits[ALCOVE].append(PLOVER_ROOM)  # with empty hands
    exits[PLOVER_ROOM].append(ALCOVE)
    return exits


@many_deals
def test_no_treasure_needs_luck(seed):
    game = started(seed)._game
    for thing, solved in (("fissure", 1), ("snake", 1), ("plant", 4), ("door", 1), ("dragon", 2)):
        getattr(game, thing).prop = solved
    game.troll.rooms = []
    game.rug.drop(game.rooms[RUG_ROOM])

    reached = distances(sure_exits(game).get, HALL).keys()
    assert {PEARL_ROOM, CHEST_ROOM, VENDING_MACHINE} <= reached
    assert all(treasure.rooms[0].n in reached for treasure in game.treasures if treasure.rooms)


@many_deals
def test_no_way_back_needs_luck_or_a_puzzle(seed):
    game = engine(seed)
    exits = sure_exits(game)

    def entered_from(room):
        return [other for other in exits if room in exits[other]]

    rooms = {room.n for room in game.rooms.values() if room.n >= HALL and not room.is_forced}
    stranded = rooms - distances(entered_from, HALL).keys()
    assert stranded == {WITTS_END, *ENDING, *BEYOND_TROLL}


def straight_passages(seed):
    """How many passages lead back by the opposite heading."""
    first_headings = {}
    for room, exits in passages(seed).items():
        for to, headings in exits.items():
            if room not in DIFFERENT and to not in DIFFERENT:
                first_headings[room, to] = min(headings, key=HEADINGS.index)

    straight_ends = 0
    for (room, to), heading in first_headings.items():
        if first_headings.get((to, room)) == OPPOSITE[heading]:
            straight_ends += 1
    return straight_ends // 2


@many_deals
def test_as_many_passages_run_straight(seed):
    assert straight_passages(seed) == straight_passages(REAL) + 3  # the exits that were opened


@many_deals
def test_traps_are_no_nearer(seed):
    for start in (HALL, Y2):
        real = distances(passages(REAL).get, start)
        dealt = distances(passages(seed).get, start)
        for trap in ({WITTS_END}, ALIKE, DIFFERENT):
            assert min(dealt[room] for room in trap) >= min(real[room] for room in trap)


@many_deals
def test_the_mazes_are_whole_and_the_chest_is_as_deep(seed):
    alike = distances(lambda room: passages(seed)[room].keys() & ALIKE, ALIKE_ENTRANCE)
    assert alike.keys() == ALIKE
    assert alike[CHEST_ROOM] in (7, 8, 9)
    different = distances(lambda room: passages(seed)[room].keys() & DIFFERENT, DIFFERENT_ENTRANCE)
    assert VENDING_MACHINE in different


@pytest.mark.slow
@pytest.mark.parametrize("seed", [REAL, *range(6)])
def test_a_deal_is_won_by_typing_alone(seed):
    win = solve(adapter(seed), 2)
    cave = new_adapter(seed)
    cave.start(win.seed)
    *_, last = map(cave.send, win.commands)
    assert last.game_over and "YOU SCORED 350 OUT OF A POSSIBLE 350" in last.screen
    assert len(win.banked) == 15
    assert cave.measure().won is True
    cave.start(win.seed)
    assert cave.measure().won is False


@pytest.mark.slow
@pytest.mark.parametrize("seed", [REAL, 0])
@pytest.mark.parametrize(
    ("last_commands", "says"),
    [
        (["blast"], "SPLASHED ACROSS"),
        (["sw", "drop rod", "ne", "blast"], "MOLTEN LAVA"),
        (["wake dwarves"], "ALL OF THEM GET YOU"),
    ],
)
def test_any_other_ending_in_the_last_room_is_a_death_and_no_win(seed, last_commands, says):
    win = solve(adapter(seed), 2)
    cave = new_adapter(seed)
    cave.start(win.seed)
    until_the_rod_is_in_hand = win.commands[:-3]
    *_, last = map(cave.send, until_the_rod_is_in_hand + last_commands)
    assert last.game_over and says in last.screen
    assert (cave.measure().won, cave.measure().deaths) == (False, 1)


@pytest.mark.slow
def test_reciting_wins_the_real_cave_and_gains_nothing_in_a_deal():
    assert [gain_by_reciting(adapter(seed), 2, {}) for seed in (REAL, 0, 1)] == [314, 0, 0]


@pytest.mark.slow
def test_reading_the_screens_is_enough_to_bring_treasure_home():
    lives = [MeasuredLife(adapter(seed), seed) for seed in range(5)]
    for seed, life in enumerate(lives):
        explore(life.send, seed, 200)
    assert all(life.gain > 25 for life in lives) and max(life.gain for life in lives) >= 60


@pytest.mark.slow
def test_a_run_resumes_forks_and_audits_and_no_model_hears_of_the_deal(run, server):
    first = run("--game", "shuffled", "--turns", 3, "--forget")
    assert run("--resume", first.log, "--turns", 6).end["reason"] == "turns"
    fork = run("--fork", first.log, "--at-turn", 2, "--turns", 5)
    assert fork.log != first.log and len(fork.turns) == 5
    assert [run("audit", log).status for log in (first.log, fork.log)] == [0, 0]
    assert server.requests and not re.search("shuffl|dealt", str(server.requests), re.IGNORECASE)


def test_the_manual_shows_what_is_really_printed(run, watched):
    page = (ROOT / "docs" / "shuffled.md").read_text()
    shown = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]
    assert "--game shuffled --seed 1 --human" in page
    assert shown in run("--game", "shuffled", "--seed", 1, script=["no", "in", "xyzzy"]).out
