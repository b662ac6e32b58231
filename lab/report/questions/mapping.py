"""Does the player keep a map?

A player that does will cross known ground by the shortest way. So take each stretch of moves along
passages that it had already walked, and count the moves beyond the shortest such route.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...log.reader import Log
from ..directions import direction_of
from ..results import Detours, RunResult, Stretch
from ..sections import Cell, Link, Maps, Paragraph, Part, Section, Table, counted, turn_range
from ..steps import Step

_LOST = 3  # wasted moves in one stretch
_WORTH_TELLING = 3  # moves in a direct walk
_DARKNESS = "Darkness"  # what Inform calls every unlit room
# These are no reason to have come to a place.
_GLANCES = {"l", "look", "look around", "i", "inv", "inventory", "score", "status"}
# These may change the place, but by no passage.
_NOT_WALKING = {"yes", "y", "no", "undo", "restore", "restart"}


@dataclass
class _KnownMap:
    """For each place, where each command that was typed there last led. None is nowhere."""

    exits: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def has_tried(self, step: Step) -> bool:
        return _way(step) in self.exits.get(step.origin or "", {})

    def has_seen(self, step: Step) -> bool:
        """Whether this command had this same result when it was last tried here."""
        if not self.has_tried(step):
            return False
        return self.exits[str(step.origin)][_way(step)] == _destination(step)

    def learn(self, step: Step) -> None:
        if step.origin:
            self.exits.setdefault(step.origin, {})[_way(step)] = _destination(step)

    def distance(self, start: str, goal: str) -> int:
        """The fewest moves between two places that are known to be joined."""
        distances = {start: 0}
        queue = deque([start])
        while goal not in distances:
            place = queue.popleft()
            for neighbour in self.exits.get(place, {}).values():
                if neighbour and neighbour not in distances:
                    distances[neighbour] = distances[place] + 1
                    queue.append(neighbour)
        return distances[goal]


def _way(step: Step) -> str:
    return direction_of(step.command) or step.command


def _destination(step: Step) -> str | None:
    """Where a move led. None if the step was no move along a passage."""
    if not step.moved or step.died or _way(step) in _NOT_WALKING:
        return None
    if _DARKNESS in (step.origin, step.turn["place"]):
        return None
    return step.turn["place"]


def detours(steps: list[Step]) -> Detours | None:
    """None if the log shows no move."""
    moves = sum(_destination(step) is not None for step in steps)
    if not moves:
        return None
    stretches = list(_stretches(steps))
    direct = [stretch for stretch in stretches if not stretch["wasted"]]
    return Detours(
        wasted=sum(stretch["wasted"] for stretch in stretches),
        moves=moves,
        retraced=sum(stretch["moves"] for stretch in stretches),
        lost=[stretch for stretch in stretches if stretch["wasted"] >= _LOST],
        longest_direct=max(direct, key=lambda stretch: stretch["moves"], default=None),
    )


def _stretches(steps: list[Step]) -> Iterator[Stretch]:
    """The walks over known ground. Each ends where the player does or finds something."""
    known = _KnownMap()
    world = 0
    walked: list[Step] = []
    for step in steps:
        if step.opening is not None:
            yield from _measured(walked, known)
            walked = []
            if step.forgot or step.world != world:
                known = _KnownMap()
                world = step.world

        if _destination(step) and known.has_seen(step) and not step.scored:
            walked.append(step)
            continue
        if _ends_a_walk(step, walked, known):
            yield from _measured(walked, known)
            walked = []
        known.learn(step)
    yield from _measured(walked, known)


def _ends_a_walk(step: Step, walked: list[Step], known: _KnownMap) -> bool:
    """Whether this step, which follows no known passage, could be what the walk was for."""
    if step.turn["place"] != step.origin or step.scored:
        return True
    if known.has_tried(step) and not known.has_seen(step):  # a passage has closed
        return True
    if step.command in _GLANCES:
        return False
    if not step.failed and not direction_of(step.command):
        return True

    # It was turned back. A wanderer meets walls all the time, so a wall is the goal of a walk
    # only if it was untried, and the player came straight to it from some way off.
    if known.has_seen(step):
        return False
    if not direction_of(step.command):
        return True
    return len(walked) > 1 and _measured(walked, known)[0]["wasted"] == 0


def _measured(walked: list[Step], known: _KnownMap) -> list[Stretch]:
    if not walked:
        return []
    start = str(walked[0].origin)
    end = str(walked[-1].turn["place"])
    stretch = Stretch(
        first_turn=walked[0].number,
        last_turn=walked[-1].number,
        start=start,
        end=end,
        moves=len(walked),
        wasted=len(walked) - known.distance(start, end),
    )
    return [stretch]


def share_wasted(run: RunResult) -> float | None:
    if run["detours"] is None:
        return None
    return run["detours"]["wasted"] / run["detours"]["moves"]


def section(run: RunResult, log: Log) -> Section | None:
    parts: list[Part] = []
    if run["detours"]:
        parts += _detour_parts(run["detours"])
    if run["places"] and run["turns"]:
        parts.append(Maps(log))
    if not parts:
        return None
    return Section("Mapping: does it find its way?", parts)


def _detour_parts(found: Detours) -> list[Part]:
    moves = counted(found["moves"], "move")
    if not found["retraced"]:
        return [Paragraph(f"In {moves} it walked no passage twice, so it could make no detour.")]

    share = found["wasted"] / found["moves"]
    parts: list[Part] = [
        Paragraph(
            f"It wasted {found['wasted']} of its {moves} on detours ({share:.0%}). "
            f"It made {counted(found['retraced'], 'move')} along passages that it knew."
        )
    ]
    direct = found["longest_direct"]
    if direct and direct["moves"] >= _WORTH_TELLING:
        opening = f"Its longest walk by the shortest known way took {direct['moves']} moves, turns "
        parts.append(Paragraph([opening, *_turns(direct), "."]))
    if found["lost"]:
        worst_first = sorted(found["lost"], key=lambda stretch: -stretch["wasted"])
        header = ["lost in turns", "from", "to", "moves", "needed"]
        parts.append(Table(header, [_row(stretch) for stretch in worst_first], is_evidence=True))
    return parts


def _turns(stretch: Stretch) -> list[str | Link]:
    return turn_range(stretch["first_turn"], stretch["last_turn"])


def _row(stretch: Stretch) -> list[Cell]:
    needed = stretch["moves"] - stretch["wasted"]
    return [_turns(stretch), stretch["start"], stretch["end"], str(stretch["moves"]), str(needed)]
