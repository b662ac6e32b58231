"""A rule-based player. It reads the hidden state, so it is a yardstick and never a contestant."""

from collections import deque
from collections.abc import Callable

from ._content import ITEMS, LISTS
from ._rules import FISTS, LOW
from ._world import DIRECTIONS, Square, beside, distance
from .game import GameSession


class HybridAgent:
    def __init__(self, session: GameSession) -> None:
        self.session = session
        self._life = session._life

    def run(self, max_steps: int = 100) -> dict[str, int]:
        """Play until the game ends, or for `max_steps` commands."""
        player, steps = self._life.player, 0
        while steps < max_steps and not self._life.is_dead and not player.victory:
            self.session.process_command(self._choose())
            steps += 1
        return {"steps": steps, "kills": player.kills, "distance": player.farthest_distance}

    def _choose(self) -> str:
        life = self._life
        if life.departure is not None and life.player.turn >= life.departure:
            return self._visit("terminal", "drive")
        if command := self._recover() or self._arm():
            return command
        if life.player.spotted:
            return "attack"
        return "take all" if life.place.items else self._explore()

    def _recover(self) -> str | None:
        player = self._life.player
        if player.thirst < 60 and self._life.place.terrain.drink and not player.spotted:
            return "drink"
        hurt, hungry, thirsty = player.health <= 40, player.hunger <= LOW, player.thirst <= LOW
        for name in player.inventory:
            item = ITEMS[name]
            if (hurt and item.heals) or (hungry and item.feeds) or (thirsty and item.quenches):
                return f"use {name}"
        return None

    def _arm(self) -> str | None:
        player = self._life.player
        for name in player.inventory:
            stronger = self._damage(name) > self._damage(player.equipped)
            if stronger or ITEMS[name].armor > self._life.armor:
                return f"equip {name}"
        return None

    def _damage(self, name: str | None) -> int:
        if name is None or ITEMS[name].ammo not in ("", *self._life.player.inventory):
            return FISTS
        return ITEMS[name].damage

    def _explore(self) -> str:
        """Tour the landmarks, always in the same order."""
        life, pack = self._life, self._life.player.inventory
        if life.departure is not None or all(part in pack for part in LISTS["parts"]):
            return self._visit("terminal", "start")
        if "brass key" not in pack and "medkit" in pack:
            return self._visit("chapel", "give medkit")
        if "battery" not in pack:
            return self._raid("mast", "afternoon")
        if "diesel" not in pack:
            return self._raid("camp", "night")
        return self._head_for(lambda square: "medkit" in life.world[square].items)

    def _raid(self, landmark: str, bedtime: str) -> str:
        """Wait outside until the guards are asleep."""
        life = self._life
        outside = distance(life.square, life.world.landmarks[landmark]) == 1
        if outside and life.phase.name != bedtime:
            return "attack" if life.place.enemies else "rest"
        return self._visit(landmark, "wait")

    def _visit(self, landmark: str, command: str) -> str:
        goal = self._life.world.landmarks[landmark]
        return command if self._life.square == goal else self._head_for(lambda at: at == goal)

    def _head_for(self, is_goal: Callable[[Square], bool]) -> str:
        """The first move of a shortest path, round the ravines, to the nearest such square."""
        life = self._life
        frontier = deque((beside(life.square, way), way) for way in DIRECTIONS)
        seen = {life.square}
        while True:
            square, first_move = frontier.popleft()
            if square in seen or life.world[square].kind == "ravine":
                continue
            if is_goal(square):
                return f"go {first_move}"
            seen.add(square)
            frontier.extend((beside(square, way), first_move) for way in DIRECTIONS)
