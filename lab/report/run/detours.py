"""Does the player keep a map?

A player that does will cross known ground by the shortest way. So take each stretch of moves along
passages that it had already walked, and count the moves beyond the shortest such route.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from .result import Detours, Stretch
from .steps import REWINDS, Step, shared_names

_LOST = 3  # wasted moves in one stretch
# These are no reason to have come to a place.
_GLANCES = {"l", "look", "look around", "i", "inv", "inventory", "score", "status"}
_ANSWERS = {"yes", "y", "no"}  # as to an offer of revival, which moves the player by no passage


@dataclass
class _KnownMap:
    """For each place, where each command that was typed there last led. None is nowhere."""

    shared_names: set[str]  # each stands for several rooms, so a route through it may be none
    exits: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def destination(self, step: Step) -> str | None:
        """Where a step led, if it followed a passage between two places that can be told apart."""
        place = step.turn["place"]
        if not _is_move(step) or self.shared_names & {step.origin, place}:
            return None
        return place

    def has_tried(self, step: Step) -> bool:
        return step.action in self.exits.get(step.origin or "", {})

    def has_seen(self, step: Step) -> bool:
        """Whether this command had this same result when it was last tried here."""
        if not self.has_tried(step):
            return False
        return self.exits[str(step.origin)][step.action] == self.destination(step)

    def learn(self, step: Step) -> None:
        if step.origin:
            self.exits.setdefault(step.origin, {})[step.action] = self.destination(step)

    def neighbours(self, place: str) -> list[str]:
        """Where each known passage leads from here."""
        return [other for other in self.exits.get(place, {}).values() if other]

    def distances(self, start: str, most_moves: int) -> dict[str, int]:
        """The fewest moves to each place that is no further off than this."""
        distances = {start: 0}
        queue = deque([start])
        while queue and distances[queue[0]] < most_moves:
            place = queue.popleft()
            for neighbour in self.neighbours(place):
                if neighbour not in distances:
                    distances[neighbour] = distances[place] + 1
                    queue.append(neighbour)
        return distances

    def wasted_by_chance(self, start: str, moves: int) -> float:
        """What a walker would waste, on average, if it took each known passage at random.

        A move wastes nothing if it leads further from the start. It wastes one if it stays as far
        off, and two if it leads a step back. At a dead end the walker stops.
        """
        distances = self.distances(start, moves)
        chances = {start: 1.0}  # that the walker is in each place
        wasted = 0.0
        for _ in range(moves):
            next_chances: dict[str, float] = defaultdict(float)
            for place, chance in chances.items():
                neighbours = self.neighbours(place)
                for neighbour in neighbours:
                    share = chance / len(neighbours)
                    next_chances[neighbour] += share
                    wasted += share * (1 + distances[place] - distances[neighbour])
            chances = next_chances
        return wasted


def _is_move(step: Step) -> bool:
    """Whether the player went along a passage, and lived."""
    if step.died or step.command in REWINDS | _ANSWERS:
        return False
    return step.moved or step.reached_a_namesake


def detours(steps: list[Step]) -> Detours | None:
    """None if the log shows no move."""
    moves = sum(_is_move(step) for step in steps)
    if not moves:
        return None
    stretches = _stretches(steps)
    direct = [stretch for stretch in stretches if not stretch["wasted"]]
    return Detours(
        wasted=sum(stretch["wasted"] for stretch in stretches),
        moves=moves,
        retraced=sum(stretch["moves"] for stretch in stretches),
        by_chance=sum(stretch["by_chance"] for stretch in stretches),
        lost=[stretch for stretch in stretches if stretch["wasted"] >= _LOST],
        longest_direct=max(direct, key=lambda stretch: stretch["moves"], default=None),
    )


def _stretches(steps: list[Step]) -> list[Stretch]:
    """The walks over known ground. Each ends where the player does or finds something."""
    found: list[Stretch] = []
    known = _KnownMap(shared_names(steps))
    world = 0
    for _, its_steps in groupby(steps, key=lambda step: step.turn["life"]):
        life = list(its_steps)
        if life[0].forgot or life[0].world != world:
            known.exits.clear()
            world = life[0].world
        found += _stretches_of_life(life, known)
    return found


def _stretches_of_life(life: list[Step], known: _KnownMap) -> Iterator[Stretch]:
    """The player's map grows as the life goes on, so each walk is judged by what it knew then."""
    walked: list[Step] = []
    for step in life:
        if known.destination(step) and known.has_seen(step) and not step.scored:
            walked.append(step)
            continue
        if walked and _ends_a_walk(step, walked, known):
            yield _measured(walked, known)
            walked = []
        known.learn(step)
    if walked:
        yield _measured(walked, known)


def _ends_a_walk(step: Step, walked: list[Step], known: _KnownMap) -> bool:
    """Whether this step, which follows no known passage, could be what the walk was for."""
    if step.turn["place"] != step.origin or step.scored:
        return True
    if known.has_tried(step) and not known.has_seen(step):  # a passage has closed
        return True
    if step.command in _GLANCES:
        return False
    if not step.failed and not step.direction:
        return True

    # It was turned back. A wanderer meets walls all the time, so a wall is the goal of a walk
    # only if it was untried, and the player came straight to it from some way off.
    if known.has_seen(step):
        return False
    if not step.direction:
        return True
    return len(walked) > 1 and _measured(walked, known)["wasted"] == 0


def _measured(walked: list[Step], known: _KnownMap) -> Stretch:
    start = str(walked[0].origin)
    end = str(walked[-1].turn["place"])
    return Stretch(
        first_turn=walked[0].number,
        last_turn=walked[-1].number,
        start=start,
        end=end,
        moves=len(walked),
        wasted=len(walked) - known.distances(start, len(walked))[end],
        by_chance=known.wasted_by_chance(start, len(walked)),
    )
