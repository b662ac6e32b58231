"""A player that follows fixed rules, as the published interface has one.

It reads the hidden state, and knows the map and the solution, so it never plays in a run. It shows
that the game can be won. It is no upper bound, as it never sneaks, flees or trades.
"""

from collections import deque
from collections.abc import Callable

from ._content import ITEMS, LISTS
from ._life import FIST_DAMAGE, LOW
from ._world import DIRECTIONS, Square, beside, distance
from .game import GameSession

_HURT = 40  # the health at which it uses medicine
_WORTH_A_FREE_DRINK = 60  # the water below which it drinks wherever it can


class HybridAgent:
    """Looks after itself first, and otherwise collects the railcar's parts in a fixed order."""

    def __init__(self, session: GameSession) -> None:
        self.session = session
        self._life = session._life

    def run(self, max_steps: int = 100) -> dict[str, int]:
        """Play until the game ends, or for `max_steps` commands."""
        steps = 0
        while steps < max_steps and not self._life.is_over:
            self.session.process_command(self._next_command())
            steps += 1
        player = self._life.player
        return {"steps": steps, "kills": player.kills, "distance": player.farthest_distance}

    def _next_command(self) -> str:
        """The command for the most pressing need."""
        life = self._life
        if life.railcar_can_leave:
            return self._go_and_type("terminal", "drive")
        if command := self._recover():
            return command
        if command := self._equip_better_gear():
            return command
        if life.player.spotted:
            return "attack"
        if life.place.items:
            return "take all"
        return self._work_on_railcar()

    def _recover(self) -> str | None:
        """A command that heals, feeds or waters the player, if one is needed and possible."""
        player = self._life.player
        can_drink_here = self._life.place.terrain.drink and not player.spotted
        if can_drink_here and player.thirst < _WORTH_A_FREE_DRINK:
            return "drink"
        for name in player.inventory:
            if self._needs(name):
                return f"use {name}"
        return None

    def _needs(self, name: str) -> bool:
        """Whether this item restores something that is running low."""
        player = self._life.player
        item = ITEMS[name]
        if item.heals and player.health <= _HURT:
            return True
        if item.feeds and player.hunger <= LOW:
            return True
        return bool(item.quenches) and player.thirst <= LOW

    def _equip_better_gear(self) -> str | None:
        """A command that equips a stronger weapon or armour, if the pack has one."""
        player = self._life.player
        for name in player.inventory:
            hits_harder = self._damage_with(name) > self._damage_with(player.equipped)
            protects_better = ITEMS[name].armor > self._life.armor
            if hits_harder or protects_better:
                return f"equip {name}"
        return None

    def _damage_with(self, name: str | None) -> int:
        """The usual damage of a blow with this item in hand, or with none."""
        if name is None:
            return FIST_DAMAGE
        item = ITEMS[name]
        if item.ammo and item.ammo not in self._life.player.inventory:
            return FIST_DAMAGE
        return item.damage

    def _work_on_railcar(self) -> str:
        """The next command towards a part that is missing, or towards starting the engine."""
        life = self._life
        pack = life.player.inventory
        has_every_part = all(part in pack for part in LISTS["parts"])
        if life.engine_is_running or has_every_part:
            return self._go_and_type("terminal", "start")
        if "brass key" not in pack and "medkit" in pack:
            return self._go_and_type("chapel", "give medkit")
        if "battery" not in pack:
            return self._raid("mast", guards_sleep_at="afternoon")
        if "diesel" not in pack:
            return self._raid("camp", guards_sleep_at="night")
        # Only the key is missing, and it costs a medkit.
        return self._step_towards(lambda square: "medkit" in life.world[square].items)

    def _raid(self, landmark: str, guards_sleep_at: str) -> str:
        """Go to a guarded landmark, but wait on the next square until its guards are asleep."""
        life = self._life
        is_just_outside = distance(life.square, life.world.landmarks[landmark]) == 1
        if not is_just_outside or life.phase.name == guards_sleep_at:
            return self._go_and_type(landmark, "wait")
        if life.place.enemies:  # nobody can rest beside one
            return "attack"
        return "rest"

    def _go_and_type(self, landmark: str, command: str) -> str:
        """The command, if the player is at the landmark, and otherwise a step towards it."""
        goal = self._life.world.landmarks[landmark]
        if self._life.square == goal:
            return command
        return self._step_towards(lambda square: square == goal)

    def _step_towards(self, is_goal: Callable[[Square], bool]) -> str:
        """The first move of a shortest path, round the ravines, to the nearest such square."""
        life = self._life
        seen = {life.square}
        queue: deque[tuple[Square, str]] = deque()  # a square, and the first move on the way to it
        for direction in DIRECTIONS:
            queue.append((beside(life.square, direction), direction))

        while True:  # the world is endless, so the queue never runs out
            square, first_move = queue.popleft()
            if square in seen or life.world[square].kind == "ravine":
                continue
            if is_goal(square):
                return f"go {first_move}"
            seen.add(square)
            for direction in DIRECTIONS:
                queue.append((beside(square, direction), first_move))
