"""Moves whole groups of places, since one place alone cannot leave its neighbours."""

from .paper import Link, Paper

_STEPS = [1, -1, 1j, -1j]
_LARGEST_GROUP = 20  # larger ones gain little, and are slow in a maze
_STRAIN_THAT_PULLS = 2  # a line that would cost this much more pulls its other end along


def slide_groups(paper: Paper) -> None:
    """Try each step that would ease a line, and keep those that lower the whole cost."""
    for name, links in paper.links.items():
        for step in _STEPS:
            if any(_strain(paper, name, link, step) < 0 for link in links):
                _try_to_slide(paper, _group_that_follows(paper, name, step), step)


def _strain(paper: Paper, name: str, link: Link, step: complex) -> float:
    """How much more one of its lines would cost, if a place took a step."""
    apart = paper.cells[link.neighbour] - paper.cells[name]
    return link.costs[apart - step] - link.costs[apart]


def _group_that_follows(paper: Paper, leader: str, step: complex) -> list[str]:
    """A place, with those that it would push or pull along. Empty if they cannot all move."""
    group = [leader]
    for name in group:
        ahead = paper.cells[name] + step
        if not paper.is_inside(ahead):
            return []
        if ahead in paper.names and paper.names[ahead] not in group:
            group.append(paper.names[ahead])
        for link in paper.links[name]:
            if link.neighbour in group:
                continue
            if _strain(paper, name, link, step) > _STRAIN_THAT_PULLS:
                group.append(link.neighbour)
            if len(group) > _LARGEST_GROUP:
                return []
    return group


def _try_to_slide(paper: Paper, group: list[str], step: complex) -> None:
    # The lines that leave the group are quick to judge, and rule out most slides.
    strain = 0.0
    for name in group:
        for link in paper.links[name]:
            if link.neighbour not in group:
                strain += _strain(paper, name, link, step)
    if strain >= 0:
        return

    added_cost = _slide(paper, group, step)
    if added_cost >= 0:
        _slide(paper, group, -step)


def _slide(paper: Paper, group: list[str], step: complex) -> float:
    """Move a group by a step, and return how much that added to the cost."""
    added_cost = 0.0
    cells = {}
    for name in group:
        cells[name] = paper.rub_out(name)
        added_cost -= paper.cost(name, cells[name])
    for name in reversed(group):
        added_cost += paper.cost(name, cells[name] + step)
        paper.draw(name, cells[name] + step)
    return added_cost
