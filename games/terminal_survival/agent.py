"""A rule-based player. It reads the hidden state, so it is a yardstick and never a contestant."""

from collections import deque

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
        for name in player.inventory:
            item = ITEMS[name]
            if (
                (item.heals and player.health <= 40)
                or (item.feeds and player.hunger <= LOW)
                or (item.quenches and player.thirst <= LOW)
            ):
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
        return self._visit("market", self._shop())

    def _raid(self, landmark: str, bedtime: str) -> str:
        """Wait outside until the guards are asleep."""
        life = self._life
        outside = distance(life.square, life.world.landmarks[landmark]) == 1
        if outside and life.phase.name != bedtime:
            return "attack" if life.place.enemies else "rest"
        return self._visit(landmark, "wait")

    def _shop(self) -> str:
        """Raise the price of a medkit, and buy one."""
        player = self._life.player
        if player.inventory["dollars"] >= ITEMS["medkit"].price:
            return "y" if self._life.offer else "interact medkit"
        goods = [name for name in player.inventory if ITEMS[name].price and name != "diesel"]
        return f"sell {max(goods, key=lambda name: ITEMS[name].price)}" if goods else "wait"

    def _visit(self, landmark: str, command: str) -> str:
        goal = self._life.world.landmarks[landmark]
        return command if self._life.square == goal else f"go {self._way_to(goal)}"

    def _way_to(self, goal: Square) -> str:
        """The first step of a shortest path round the ravines."""
        here = self._life.square
        frontier, seen = deque([goal]), {goal}
        while True:
            square = frontier.popleft()
            if distance(square, here) == 1:
                return next(way for way in DIRECTIONS if beside(here, way) == square)
            for neighbour in (beside(square, way) for way in DIRECTIONS):
                if neighbour not in seen and self._life.world[neighbour].kind != "ravine":
                    seen.add(neighbour)
                    frontier.append(neighbour)
