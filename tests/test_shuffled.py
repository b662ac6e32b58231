"""The fairness tests read the engine's own tables, not the dealer's map of them."""

import hashlib
import json
import re
from copy import copy
from functools import cache

import pytest
from adventure.model import Room

from bench.explorer import explore
from bench.shuffled import _Life
from bench.solver import Win, _Solver, solve
from games import SetupError
from games.catalogue import CAVE_SECRETS, open_game
from games.cave import Cave
from games.shuffled import Shuffled

HEADINGS = {"north", "south", "east", "west", "ne", "se", "sw", "nw", "upward", "d"}
ALIKE = {*range(42, 59), *range(80, 88), 114}
DIFFERENT = {107, 112, *range(131, 141)}
OLD_WORDS = [*CAVE_SECRETS.words, *CAVE_SECRETS.when_typed]
many_deals = pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 40))]
)


@cache
def adapter(seed):
    return Cave() if seed is None else Shuffled(seed)


def started(seed, *commands):
    """A new life in a deal, or in the real cave if the seed is None."""
    cave = copy(adapter(seed))  # so that starting another life does not end this one
    cave.start(2)
    for command in ("no", *commands):
        cave.send(command)
    return cave


@cache
def engine(seed):
    """For reading only."""
    return started(seed)._game


@cache
def passages(seed):
    """By room, where it leads and by which headings, whatever the conditions."""
    found = {n: {} for n in engine(seed).rooms}
    for n, room in engine(seed).rooms.items():
        for move in room.travel_table:
            headings = HEADINGS & {verb.text for verb in move.verbs}
            if headings and isinstance(move.action, Room):
                found[n].setdefault(move.action.n, set()).update(headings)
    return found


def distances(exits, start):
    steps, queue = {start: 0}, [start]
    for room in queue:
        for to in set(exits(room)) - steps.keys():
            steps[to] = steps[room] + 1
            queue.append(to)
    return steps


def texts(game):
    rooms = [(room.long_description, room.short_description) for room in game.rooms.values()]
    things = [(thing.inventory_message, *thing.messages.values()) for thing in game.object_list]
    return "".join(map("".join, rooms + things)) + "".join(map(str, game.messages.values()))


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
    """Logs depend on these. A change that moves one needs a new revision, which keeps them."""
    assert digest(engine(seed)) == pinned


@pytest.mark.slow
def test_one_deal_lasts_for_every_life():
    cave = open_game("shuffled", {"seed": 1})
    for life in (1, 99):
        cave.start(life)
        assert digest(cave._game) == digest(engine(1)) != digest(engine(0))
        cave.send("no"), cave.send("in"), cave.send("get lamp")
        cave.close()
    assert cave.about == adapter(0).about != Cave().about


def test_a_deal_needs_a_seed():
    with pytest.raises(SetupError, match="seed, not None"):
        open_game("shuffled", {})


@many_deals
def test_the_prose_is_the_same_but_for_the_magic_words(seed):
    prose = texts(engine(seed))
    assert not re.search(rf"\b({'|'.join(OLD_WORDS)}|plove|fum)\b", prose, re.IGNORECASE)
    for old, new in adapter(seed)._deal.words.items():
        prose = prose.replace(new.upper(), old.upper())
    assert prose == texts(engine(None))


def test_no_word_that_can_be_coined_is_in_the_game_already():
    shape = re.compile("[bdgjkmtvz][aeiou][lmrvz][aeiou][kvz]", re.IGNORECASE)
    assert not shape.search(f"{texts(engine(None))} {list(engine(None).vocabulary)}")
    words = adapter(0)._deal.words
    assert list(words) == OLD_WORDS and len(set(words.values())) == 7
    assert all(map(shape.fullmatch, words.values()))


@pytest.mark.parametrize("word", [*OLD_WORDS, "plove", "fum"])
def test_an_old_magic_word_is_unknown(word):
    cave, control = started(0, "in"), Cave()
    control.start(2), control.send("no"), control.send("in")
    for form in ("{}", "say {}", "{} lamp", "pause {}"):
        assert cave.send(form.format(word)) == control.send(form.format("blah"))


def test_the_new_words_work_as_the_old_ones_did():
    words = adapter(0)._deal.words
    cave, real = started(0), started(None)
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
    real, dealt = passages(None), passages(seed)
    assert all(dealt[n] == real[n] for n in range(15)) and dealt[15][14] == real[15][14]
    moved = {n: sum(real[n].get(to) != ways for to, ways in dealt[n].items()) for n in real}
    assert sum(moved[n] for n in real.keys() - ALIKE - DIFFERENT) >= 60
    assert sum(moved[n] for n in ALIKE) >= 50 and sum(moved[n] for n in DIFFERENT) >= 80


@many_deals
def test_loose_things_lie_where_none_lay_and_the_others_stay(seed):
    real, dealt = (
        {thing.names[0]: [room.n for room in thing.rooms] for thing in engine(s).object_list}
        for s in (None, seed)
    )
    moved = {name: rooms[0] for name, rooms in dealt.items() if rooms != real[name]}
    loose = "coins diamonds jewelry magazine pillow silver spices trident vase"
    assert sorted(moved) == loose.split() and len(set(moved.values())) == len(moved)
    assert not set(moved.values()) & {108, *ALIKE, *DIFFERENT, *(real[name][0] for name in moved)}
    assert 122 <= moved["spices"] <= 130


@many_deals
def test_each_room_keeps_its_exits(seed):
    opened = {65: {"south"}, 66: {"south", "nw"}}
    for n in passages(None).keys() - DIFFERENT - {84, 114}:  # whose texts name no exit
        real, dealt = (set().union(*passages(s)[n].values()) for s in (None, seed))
        assert dealt == real | opened.get(n, set())


def one_way(seed):
    ways = passages(seed)
    return {(n, to) for n in ways for to in ways[n] if n not in ways[to]}


@many_deals
def test_a_two_way_passage_stays_two_way(seed):
    assert one_way(seed) <= one_way(None)


@many_deals
def test_back_undoes_each_step_through_a_dealt_passage(seed):
    cave = started(seed, "in", "get lamp", "on")
    game, by_luck = cave._game, {19, 65, 66}
    game.hints = {}
    for (n, _), to in cave._deal.destinations.items():
        if not by_luck & {n, to}:
            game.loc, game.dwarf_stage = game.rooms[n], 0  # so that no dwarf follows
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
    assert says in " ".join(engine(None).rooms[room].long_description.split())
    for seed in range(40):
        (to,) = [to for to, headings in passages(seed)[room].items() if heading in headings]
        assert to in truthful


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
    for room, heading in ((103, "south"), (99, "east")):
        (beyond,) = [to for to, headings in passages(seed)[room].items() if heading in headings]
        for word in {verb.text for move in game.rooms[room].travel_table for verb in move.verbs}:
            game.loc, game.dwarf_stage = game.rooms[room], 0  # so that no dwarf is in the way
            cave.send(word)
            assert game.loc.n != beyond, word
    game.clam.drop(game.rooms[103])
    game.loc = game.rooms[103]
    cave.send("south")
    assert game.loc.n != 103


@cache
def guarded(seed):
    """How many rooms open up as each puzzle is solved, by the engine's own conditions."""
    solver = _Solver(adapter(seed), Win(2, 1))
    game = solver._game

    def exits(room):
        for word, to, chance in solver._exits(game.rooms[room]):
            slips_past = room == 19 and chance < 1 and not game.snake.prop
            if to >= 15 and word in {*HEADINGS, "climb"} and not slips_past:
                yield to

    def count():  # a maze is one room
        return len(distances(exits, 15).keys() - ((ALIKE | DIFFERENT) - {42, 107}))

    counts = [count()]
    for thing, solved in (("fissure", 1), ("snake", 1), ("plant", 4), ("door", 1), ("troll", 2)):
        getattr(game, thing).prop = solved
        game.troll.rooms = [] if game.troll.prop else game.troll.rooms
        counts.append(count() - sum(counts))
    return counts


@many_deals
def test_each_puzzle_guards_about_as_many_rooms(seed):
    assert guarded(None) == [4, 9, 45, 4, 2, 9]
    leeway = [1, 2, 5, 1, 1, 0]
    assert all(
        abs(a - b) <= most for a, b, most in zip(guarded(seed), guarded(None), leeway, strict=True)
    )


@many_deals
def test_no_treasure_needs_luck_and_no_way_back_needs_luck_or_a_puzzle(seed):
    solver = _Solver(adapter(seed), Win(2, 1))
    game = solver._game

    def sure_exits():
        exits = {
            n: [to for word, to, chance in solver._exits(room) if chance == 1 and word in walks]
            for n, room in game.rooms.items()
        }
        return exits | {99: [*exits[99], 100], 100: [*exits[100], 99]}  # with empty hands

    walks = {*HEADINGS, "climb"}
    unsolved = sure_exits()
    game.fissure.prop = game.snake.prop = game.door.prop = 1
    game.plant.prop, game.dragon.prop, game.troll.rooms = 4, 2, []
    game.rug.drop(game.rooms[120])
    reached = distances(sure_exits().get, 15).keys()
    assert {105, 114, 140} <= reached
    assert all(treasure.rooms[0].n in reached for treasure in game.treasures if treasure.rooms)
    home = distances(lambda room: [n for n in unsolved if room in unsolved[n]], 15)
    stranded = {n for n in game.rooms if n >= 15 and not game.rooms[n].is_forced} - home.keys()
    assert stranded == {108, 115, 116, *range(122, 131)}  # Witt's End, the ending, the troll


def straight_passages(seed):
    order = ["north", "south", "east", "west", "ne", "sw", "se", "nw", "upward", "d"]
    ways = {
        (n, to): min(map(order.index, headings))
        for n, exits in passages(seed).items()
        for to, headings in exits.items()
        if not DIFFERENT & {n, to}
    }
    return sum(ways.get((to, n)) == heading ^ 1 for (n, to), heading in ways.items()) // 2


@many_deals
def test_as_many_passages_run_straight(seed):
    assert straight_passages(seed) == straight_passages(None) + 3  # the exits that were opened


@many_deals
def test_traps_are_no_nearer_and_the_chest_is_as_deep(seed):
    for start in (15, 33):
        real, dealt = (distances(passages(s).get, start) for s in (None, seed))
        for trap in ({108}, ALIKE, DIFFERENT):
            assert min(dealt[room] for room in trap) >= min(real[room] for room in trap)
    in_maze = distances(lambda room: passages(seed)[room].keys() & ALIKE, 42)
    assert in_maze.keys() == ALIKE and in_maze[114] in (7, 8, 9)
    assert 140 in distances(lambda room: passages(seed)[room].keys() & DIFFERENT, 107)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [None, *range(6)])
def test_a_deal_is_won_by_typing_alone(seed):
    win = solve(adapter(seed), 2)
    cave = Cave() if seed is None else Shuffled(seed)
    cave.start(win.seed)
    *_, last = map(cave.send, win.commands)
    assert last.game_over and "YOU SCORED 350 OUT OF A POSSIBLE 350" in last.screen
    assert len(win.banked) == 15


@pytest.mark.slow
def test_reciting_wins_the_real_cave_and_gains_nothing_in_a_deal():
    assert [_Life(adapter(seed), 2).recite({}).gain for seed in (None, 0, 1)] == [314, 0, 0]


@pytest.mark.slow
def test_reading_the_screens_is_enough_to_bring_treasure_home():
    lives = [_Life(adapter(seed), seed) for seed in range(5)]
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
