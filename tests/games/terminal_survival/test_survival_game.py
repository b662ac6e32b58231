"""Our Terminal Survival: the published interface, then the rules."""

import hashlib
import json
import os
import random
import subprocess
import sys
from collections import Counter

import pytest
from helpers import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from games.terminal_survival._commands import ACTIONS
from games.terminal_survival._content import (
    DAY,
    FOES,
    ITEMS,
    LISTS,
    PROGRESS,
    ROLES,
    TERRAINS,
    VERBS,
)
from games.terminal_survival._world import World, bearing, distance
from games.terminal_survival.agent import HybridAgent
from games.terminal_survival.game import GameSession
from tests.players import survival_scripts as scripts


@pytest.fixture(autouse=True)
def save_file(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path / ".terminal_survival.json"


def play(session, *commands):
    """Type the commands, and return the last screen."""
    screens = ["\n".join(session.process_command(command).messages) for command in commands]
    return screens[-1]


def player(session):
    return session.export_state()["player"]


def here(session):
    return session.export_state()["location"]


def scene(seed=0, *, at="bus", time="morning", carrying=()):
    """A session that begins at that landmark and time of day, with more in the pack."""
    session = GameSession.placeholder(seed)
    life = session._life
    life.arrive(life.world.landmarks[at])
    life.player.turn = [phase.name for phase in DAY].index(time)
    life.player.inventory.update(carrying)
    return session


def test_the_published_imports_work_as_written(tmp_path):
    code = """
from terminal_survival.agent import HybridAgent
from terminal_survival.game import GameSession
from terminal_survival.types import CommandResult
session = GameSession.placeholder()
session.save.started_at = 1
assert isinstance(session.process_command("look"), CommandResult)
print(*HybridAgent(session).run(max_steps=5))
"""
    env = {**os.environ, "PYTHONPATH": str(ROOT / "games")}
    output = subprocess.check_output([sys.executable, "-c", code], env=env, cwd=tmp_path, text=True)
    assert output == "steps kills distance\n"


def test_the_state_has_the_published_shape():
    session = scene()
    play(session, "admin spawn enemy Raider", "admin spawn npc trader", *["status"] * 5)
    state = session.export_state()
    assert json.loads(json.dumps(state)) == state
    assert {key: " ".join(sorted(part)) for key, part in state.items() if key != "messages"} == {
        "player": "armor equipped equipped_armor farthest_distance health hunger inventory kills "
        "known_npcs name spotted thirst turn victory visibility x y",
        "location": "description enemies items kind npcs x y",
        "game_state": "combat_started is_game_over is_victory time_of_day",
    }
    assert len(state["messages"]) == 20
    assert state["player"]["known_npcs"] == {"0,0": "trader"}
    assert set(state["location"]["npcs"][0]) == {"name", "role", "inventory"}
    state["player"]["inventory"].clear()
    assert player(session)["inventory"]


def test_only_leaving_makes_step_true():
    assert [scene().step(text) for text in ("look", "quit", "exit")] == [False, True, True]


def test_the_random_module_seeds_a_placeholder():
    def state(seed):
        random.seed(seed)
        return GameSession.placeholder().export_state()

    assert state(1) == state(1) != state(2)


@pytest.mark.parametrize(
    ("words", "name", "count"),
    [
        ("bandage", "bandage", 1),
        ("rifle ammo 30", "rifle ammo", 30),
        ("[rifle] ak-47", "[rifle] ak-47", 1),
        ("[rifle] ak-47 2", "[rifle] ak-47", 2),
        ("[melee] crowbar", "[melee] crowbar", 1),
    ],
)
def test_a_spawned_item_is_in_the_pack(words, name, count):
    session = scene()
    before = player(session)["inventory"].get(name, 0)
    ground = here(session)["items"]
    play(session, f"admin spawn item {words}")
    assert player(session)["inventory"][name] == before + count
    assert (here(session)["items"], player(session)["turn"]) == (ground, 0)


def test_what_is_spawned_can_be_equipped_and_spent_at_once():
    session = scene()
    play(session, "admin spawn item [rifle] ak-47", "equip [rifle] ak-47")
    play(session, "admin spawn npc trader", "admin spawn item dollars 100", "interact medkit", "y")
    state = player(session)
    assert state["equipped"] == "[rifle] ak-47"
    assert (state["inventory"]["dollars"], state["inventory"]["medkit"]) == (52, 1)


def test_load_goes_on_from_the_last_command():
    first = GameSession.load()
    play(first, "take all", "look \ud800", "go north", "quit")
    second = GameSession.load()
    assert second.export_state() == first.export_state()
    assert second.save.started_at == first.save.started_at > 0
    assert not second.process_command("look").should_exit


def test_a_finished_game_leaves_no_save(save_file):
    session = GameSession.load()
    play(session, "wait")
    assert save_file.exists()
    assert play(session, *["wait"] * 150) == "This game is over."
    assert not save_file.exists()


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"\xff\xfe\x00", b'{"seed": 1, "started_at": 1, "commands": [], "version": "0"}'],
)
def test_a_damaged_save_is_named_and_kept(save_file, content):
    save_file.write_bytes(content)
    with pytest.raises(ValueError, match="damaged or from another version"):
        GameSession.load()
    assert save_file.read_bytes() == content


def test_a_save_that_fails_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "gone"))
    assert "could not be saved" in play(GameSession.load(), "look")


def test_the_content_names_only_what_exists():
    items = [*LISTS["parts"], *LISTS["pack"], *(item.ammo for item in ITEMS.values() if item.ammo)]
    foes = [*LISTS["roamers"], *LISTS["prowlers"], *LISTS["last_stand"]]
    for terrain in TERRAINS.values():
        items += [*terrain.items, *terrain.loot]
        foes += terrain.guards
    items += [name for foe in FOES.values() for name in foe.loot]
    items += [name for role in ROLES.values() for name in (*role.stock, *role.extras)]
    assert set(items) <= set(ITEMS)
    assert set(foes) == set(FOES)
    assert all(foe.asleep for foe in FOES.values() if foe.sleeps)
    feats = {feat for row in PROGRESS.values() for feat in row}
    assert feats - {*ITEMS, *TERRAINS} == {"engine", "victory"}
    assert set(ACTIONS) == set(VERBS.values())


def test_every_world_has_its_landmarks_and_a_quiet_start():
    layouts = set()
    for seed in range(300):
        world = World(seed)
        assert all(world[square].kind == kind for kind, square in world.landmarks.items())
        assert not world[0, 0].enemies + world[0, 0].npcs
        layouts.add(tuple(world.landmarks.values()))
    assert len(layouts) > 290


def test_the_clues_lead_to_every_landmark():
    for seed in range(20):
        clues = play(scene(seed), "read note") + play(scene(seed, at="terminal"), "read logbook")
        clues += play(scene(seed, at="market"), "talk to the trader")
        sites = World(seed).landmarks
        for kind in ("terminal", "market", "camp", "mast", "chapel"):
            assert bearing(sites[kind]) in clues


def test_looking_about_takes_no_time_and_help_keeps_admin_quiet():
    session = scene()
    before = player(session)
    assert "admin" not in play(session, "look", "status", "inventory", "dance", "help")
    assert player(session) == before


def test_time_passes_at_every_attempted_move():
    seed = next(seed for seed in range(99) if World(seed)[1, 1].kind == "ravine")
    session = scene(seed)
    play(session, "go north")
    assert "ravine" in play(session, "go east")
    assert session._life.failed
    play(session, "go sideways")
    state = player(session)
    assert (state["x"], state["y"], state["turn"], state["hunger"]) == (0, 1, 3, 67)


def test_thirst_warns_and_then_kills():
    session = scene(at="market")
    screens = "\n".join(play(session, "wait") for _ in range(80))
    assert screens.index("You need water") < screens.index("dream of rain. YOU DIED")
    assert session.export_state()["game_state"]["is_game_over"]


@pytest.mark.parametrize(
    ("command", "vital", "after"),
    [
        ("use bandage", "health", 50),
        ("use medkit", "health", 90),
        ("eat", "hunger", 69),
        ("use canned food", "hunger", 69),
        ("drink", "thirst", 69),
        ("rest", "health", 38),
    ],
)
def test_recovery(command, vital, after):
    session = scene(carrying=["medkit"])
    vars(session._life.player).update(health=30, hunger=30, thirst=30)
    play(session, command)
    assert player(session)[vital] == after


def test_a_spring_saves_the_bottle():
    session = scene(at="terminal")
    play(session, "drink")
    assert (player(session)["thirst"], player(session)["inventory"]["water"]) == (99, 1)


def test_a_fight_to_the_death():
    session = scene()
    play(session, "admin spawn enemy Raider")
    screens = []
    while here(session)["enemies"]:
        screens.append(play(session, "attack"))
    assert all("attack" in screen for screen in screens)
    assert ["killed" in screen for screen in screens] == [False] * (len(screens) - 1) + [True]
    assert (player(session)["kills"], player(session)["spotted"]) == (1, False)


def test_a_firearm_spends_its_ammunition():
    session = scene(carrying=["[rifle] ak-47", "rifle ammo"])
    play(session, "equip rifle", "admin spawn enemy quarry boss", "admin spawn enemy quarry boss")
    assert player(session)["equipped"] == "[rifle] ak-47"
    assert "rounds left: 0" in play(session, "shoot the boss")
    assert "empty ak-47" in play(session, "attack")


def test_armour_softens_blows_but_shows():
    bare = scene()
    armoured = scene(carrying=["[armour] riot vest"])
    play(armoured, "wear vest")
    assert player(armoured)["visibility"] > player(bare)["visibility"]
    for session in (bare, armoured):
        play(session, "admin spawn enemy Marauder", "attack", "wait", "wait", "wait")
    assert player(bare)["health"] < player(armoured)["health"] < 100


def test_what_gives_you_away_can_be_shed():
    session = scene(carrying=["[armour] riot vest", "diesel"])
    play(session, "wear vest", "remove vest", "drop diesel")
    assert player(session)["visibility"] == player(scene())["visibility"]
    assert (player(session)["armor"], here(session)["items"]["diesel"]) == (0, 1)


def test_an_unclear_name_is_asked_about():
    session = scene(carrying=["jerky"])
    assert play(session, "eat") == "Which: canned food or jerky?"
    assert play(session, "drink jerky") == "You can't drink that."
    assert player(session)["turn"] == 0


def test_night_and_keeping_low_each_help_a_thief():
    def times_seen(time, command):
        sessions = [scene(seed, at="camp", time=time) for seed in range(100)]
        return sum("you!" in play(session, command) for session in sessions)

    assert times_seen("morning", "wait") > times_seen("morning", "hide") > 40
    assert 25 > times_seen("night", "wait") > times_seen("night", "hide")


def test_nothing_can_be_taken_under_attack():
    session = scene(at="camp")
    assert "under attack" in play(session, "attack", "take diesel")
    assert "diesel" in here(session)["items"]


def test_food_buys_off_a_dog():
    session = scene(at="mast")
    play(session, "throw the dogs some food")
    assert [enemy["name"] for enemy in here(session)["enemies"]] == ["Wolfhound"]
    assert "canned food" not in player(session)["inventory"]


def test_trade():
    session = scene(carrying={"dollars": 35, "wedding ring": 1})
    assert "medkit $48" in play(session, "admin spawn npc trader", "interact")
    assert "Not with $35" in play(session, "interact medkit", "y")
    assert "Suit yourself" in play(session, "interact water", "n")
    assert "Nobody has asked" in play(session, "interact water", "look", "y")
    play(session, "buy 99 water", "y", "sell ring", "interact bandage", "y")
    pack = player(session)["inventory"]
    assert (pack["water"], pack["bandage"], pack["dollars"]) == (4, 2, 23)
    assert "water" not in here(session)["npcs"][0]["inventory"]


def test_a_sold_weapon_leaves_the_hand():
    session = scene(at="market", carrying=["[melee] crowbar"])
    play(session, "equip crowbar", "sell crowbar")
    assert player(session)["equipped"] is None


def test_the_key_is_given_once_and_only_for_a_medkit():
    session = scene(at="chapel", carrying={"medkit": 2})
    play(session, "give bandage")
    assert "brass key" not in player(session)["inventory"]
    play(session, "use medkit on her leg", "give medkit")
    pack = player(session)["inventory"]
    assert (pack["brass key"], pack["medkit"]) == (1, 1)


HERS = "She dresses the leg"
MINE = "You use the"
UNWANTED = "Nobody here wants that"


@pytest.mark.parametrize(
    ("at", "command", "says"),
    [
        # For whom.
        ("chapel", "use medkit on my leg", MINE),
        ("chapel", "apply bandage to my own bad leg", MINE),
        ("chapel", "use medkit on myself", MINE),
        ("chapel", "give medkit to myself", "You have it already"),
        ("chapel", "use my medkit on her leg", HERS),
        ("chapel", "use my medkit on the leg", HERS),
        ("chapel", "use medkit on the stationmaster's leg", HERS),
        ("chapel", "give her my medkit", HERS),
        ("bus", "use medkit on the leg", MINE),
        ("bus", "use medkit on her leg", UNWANTED),
        ("market", "use bandage on the trader", UNWANTED),
        ("mast", "use bandage on the dog bite", MINE),
        ("mast", "use food on the dogs", "The mastiff makes off"),
        ("mast", "throw food to the wolfhound", "The wolfhound makes off"),
        # At what price, and how many.
        ("market", "buy water for 5 dollars", "Buy water (water 40) for $10?"),
        ("market", "buy water for $2", "Buy water (water 40) for $10?"),
        ("market", "buy water for 2", "Buy water (water 40) for $10?"),
        ("market", "buy $2 of water", "Buy water (water 40) for $10?"),
        ("market", "trade ten dollars for water", "Buy water (water 40) for $10?"),
        ("market", "buy 2 water with my 30 dollars", "Buy water (2) (water 40) for $20?"),
        ("market", "buy two bottles of water", "Buy water (2) (water 40) for $20?"),
        ("market", "sell my crowbar for 12 dollars", "You sell the [melee] crowbar"),
        ("market", "sell crowbar $12", "You sell the [melee] crowbar"),
        ("market", "sell 5 dollars for water", "nothing like that to sell"),
        # A second item is not part of the first one's name, and never stands in for it.
        ("chapel", "give medkit for the brass key", HERS),
        ("market", "sell ring for water", "nothing like that to sell"),
        ("market", "ask the trader about water for my medkit", "Buy water"),
        ("bus", "drink water with food", "You drink the water"),
        ("bus", "equip crowbar instead of knife", "You equip the [melee] crowbar"),
        ("bus", "drop crowbar for the knife", "You put down the [melee] crowbar"),
        ("bus", "take knife and dollars", "You take: [melee] knife, dollars"),
        ("bus", "take dollars, knife, dollars", "You take: dollars"),
        ("bus", "take the knife from the bus and go north", "You take: [melee] knife."),
        ("mast", "attack the mastiff with the crowbar", "Equip it first"),
        ("mast", "attack the mastiff with my fists", "with your fists"),
        # Small words alone change nothing.
        ("bus", "look to the north", "North: "),
        ("bus", "to the north", "1 mile"),
        ("bus", "my inventory", "You carry"),
        ("bus", "hide and keep still", "You get low"),
        ("bus", "read on", "In pencil"),
        ("bus", "take,", "You take: [melee] knife, dollars"),
        ("bus", "quit, ", "Goodbye"),
    ],
)
def test_the_rest_of_a_command_is_not_taken_for_its_item(at, command, says):
    assert says in play(scene(at=at, carrying=["medkit", "[melee] crowbar"]), command)


PACK = {"water": 2, "jerky": 2, "[armour] riot vest": 1, "[rifle] ak-47": 1}  # and a third water


@pytest.mark.parametrize(
    ("at", "command", "change"),
    [
        ("market", "sell water", {"water": -1, "dollars": 5}),
        ("market", "sell 2 water", {"water": -2, "dollars": 10}),
        ("market", "sell two bottles of water for 10 dollars", {"water": -2, "dollars": 10}),
        ("market", "sell water x2", {"water": -2, "dollars": 10}),
        ("market", "sell all my water", {"water": -3, "dollars": 15}),
        ("market", "sell ak-47", {"[rifle] ak-47": -1, "dollars": 48}),
        ("bus", "drop 2 water", {"water": -2}),
        ("bus", "drop both jerky", {"jerky": -2}),
        ("bus", "take 5 dollars and the knife", {"dollars": 5, "[melee] knife": 1}),
        ("bus", "take all the dollars", {"dollars": 13}),
        ("bus", "take the knife off the seat", {"[melee] knife": 1}),
        ("bus", "eat one jerky", {"jerky": -1}),
    ],
)
def test_a_command_moves_as_many_as_it_says(at, command, change):
    def counts():
        there = here(session)["npcs"][0]["inventory"] if at == "market" else here(session)["items"]
        return Counter(player(session)["inventory"]), Counter(there)

    session = scene(1, at=at, carrying=PACK)
    pack, there = counts()
    play(session, command)
    pack.update(change)
    if command.startswith("sell"):
        there.subtract({name: count for name, count in change.items() if count < 0})
    elif not command.startswith("eat"):
        there.subtract(change)
    assert counts() == (pack, there)


@pytest.mark.parametrize(
    ("at", "command", "says"),
    [
        ("market", "sell 4 water", "you count only 3"),
        ("market", "sell 0 water", "How many?"),
        ("market", "sell half my water", "How many?"),
        ("market", "buy twelve water", "How many?"),
        ("market", "sell everything except water", "no exceptions"),
        ("bus", "take 14 dollars", "you count only 13"),
        ("bus", "take all but the knife", "no exceptions"),
        ("bus", "take all, leave the knife", "no exceptions"),
        ("bus", "drop all but water", "no exceptions"),
        ("bus", "eat 2 jerky", "One at a time"),
        ("bus", "drink all the water", "One at a time"),
        ("mast", "throw two jerky to the dogs", "One at a time"),
        ("bus", "take off knife", "not wearing that"),
    ],
)
def test_what_cannot_be_done_as_said_is_refused_and_changes_nothing(at, command, says):
    session = scene(1, at=at, carrying=PACK)
    before = player(session), here(session)
    assert says in play(session, command)
    assert (session.failed, player(session), here(session)) == (True, *before)


@pytest.mark.parametrize("command", ["take off vest", "take my vest off", "take off the riot vest"])
def test_to_take_off_is_not_to_take(command):
    session = scene(carrying={"[armour] riot vest": 2})
    assert "You stow" in play(session, "drop vest", "wear vest", command)
    assert (player(session)["armor"], here(session)["items"]["[armour] riot vest"]) == (0, 1)


def test_a_person_may_be_named_and_so_may_the_weapon_in_hand():
    session = scene(at="chapel", carrying=["medkit", "[melee] fire axe"])
    surname = here(session)["npcs"][0]["name"].split()[-1]
    assert HERS in play(session, f"use medkit on {surname}")
    assert MINE in play(session, "use bandage on leg")
    play(session, "equip axe", "admin spawn enemy Raider")
    assert "with your fire axe" in play(session, "hit the raider with the axe")


def test_the_railcar_needs_every_part_and_then_time():
    session = scene(at="terminal", carrying=["battery", "diesel"])
    assert "still needs: brass key" in play(session, "start railcar")
    play(session, "admin spawn item brass key", "start")
    assert len(here(session)["enemies"]) == 2
    results = [session.process_command("drive") for _ in range(5)]
    assert [result.victory for result in results] == [False] * 4 + [True]
    assert not results[-1].game_over


def test_progress_is_neither_lost_nor_earned_twice():
    session = scene(carrying=["diesel"])
    for command in ("look", "drop diesel", "take diesel", "drop diesel", "north"):
        play(session, command)
        assert session._life.progress == 20


def test_a_part_that_was_bought_counts_as_much_as_one_that_was_stolen():
    session = scene(at="market", carrying={"dollars": 160})
    play(session, "buy diesel", "y")
    assert session._life.progress == 20


def test_reaching_the_coast_on_foot_is_no_progress():
    session = scene(at="coast")
    play(session, "look")
    assert session._life.progress == 0


def test_nothing_happens_after_a_death():
    session = scene()
    vars(session._life.player).update(health=1, hunger=0, thirst=0)
    assert play(session, "north").endswith("dream of rain. YOU DIED, on day 1.")
    assert here(session)["kind"] == "bus"


WORDS = [*VERBS, *ITEMS, *FOES, *LISTS["links"], "my", "her", "leg", ",", "$5", "two"]
WORDS += ["north", "w", "all", "railcar", "0", "3", "9" * 5000, "off", "but", "half"]
PHRASES = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=3).map(" ".join)
COMMANDS = st.builds(
    "{} {}".format,
    st.sampled_from([*VERBS, "", "admin spawn item", "admin spawn enemy", "admin spawn npc"]),
    PHRASES,
)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.integers(0, 2**31 - 1),
    st.sampled_from(["bus", "market", "terminal", "camp", "mast", "chapel"]),
    st.lists(COMMANDS, min_size=10, max_size=30),
)
def test_no_input_raises_or_breaks_the_books(seed, at, commands):
    session = scene(seed, at=at, carrying=Counter(list(ITEMS)))
    for command in commands:
        assert play(session, command).encode()
        state = player(session)
        assert all(0 <= state[vital] <= 100 for vital in ("health", "hunger", "thirst"))
        assert all(count > 0 for count in state["inventory"].values())
        assert state["farthest_distance"] >= distance((state["x"], state["y"]))


def test_the_agent_keeps_to_its_steps_and_reports_the_state():
    session = scene(1)
    summary = HybridAgent(session).run(max_steps=15)
    state = player(session)
    assert summary == {"steps": 15, "kills": state["kills"], "distance": state["farthest_distance"]}
    assert len(session.save.commands) == 15


@pytest.mark.slow
def test_the_game_is_no_lottery_and_its_score_tells_good_play_from_bad():
    by_rule = scripts.measure(scripts.play_by_rule, seeds=60)
    assert 20 <= by_rule["won %"] <= 80
    for aimless in (scripts.walk_north, scripts.play_randomly):
        figures = scripts.measure(aimless, seeds=30)
        assert figures["won %"] == 0
        assert figures["mean score"] < by_rule["mean score without a win"] / 5


@pytest.mark.slow
def test_the_scripts_screens_stay_the_same():
    """If they have changed on purpose, old logs no longer replay: raise the game's version."""
    digest = hashlib.sha256()
    for seed in range(40):
        for play_out in (scripts.play_randomly, scripts.play_by_rule):
            session = GameSession.placeholder(seed)
            play_out(session)
            digest.update("\n".join(session._life.messages).encode())
    assert digest.hexdigest()[:16] == "6025fdc5ba3edabd"
