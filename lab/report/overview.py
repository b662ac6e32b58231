"""The table that opens a study's report: its arms by its games."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from .arms import marked
from .results import Arm, Comparison
from .sections import Section, Table, note

_MOST_COLUMNS = 4  # with more games than this, each game gets a row instead


@dataclass
class _Game:
    title: str
    edition: str
    at_turn: int
    arms: dict[str, Arm]


def edition(comparison: Comparison) -> str:
    """What tells two games of one title apart."""
    about = comparison["about"]
    return about["sha256"][:8] if about["sha256"] else about["version"]


def section(comparisons: list[Comparison]) -> Section:
    games = [game for comparison in comparisons for game in _games(comparison)]
    marks: dict[str, list[str]] = defaultdict(list)
    for game in games:
        for name, arm in game.arms.items():
            marks[name] += arm["marks"]

    grid = [["arm", *_headings(games)]]
    for name in sorted(marks):
        grid.append([marked(name, marks[name]), *(_cell(game.arms.get(name)) for game in games)])
    if len(games) > max(len(marks), _MOST_COLUMNS):
        grid = [list(column) for column in zip(*grid, strict=True)]
        grid[0][0] = "game"
    key = note("Each figure is a mean gain, with the number of seeds in brackets.")
    return Section("Mean gain by arm and game", [Table(grid[0], grid[1:]), key], "chapter")


def _games(comparison: Comparison) -> list[_Game]:
    """A comparison holds one game, or a game and then its control."""
    games: dict[str, _Game] = {}
    for arm in comparison["arms"]:
        new = _Game(arm["title"], edition(comparison), comparison["at_turn"], arms={})
        games.setdefault(arm["game"], new).arms[arm["arm"]] = arm
    return [games[name] for name in sorted(games, key=lambda name: name != comparison["game"])]


def _headings(games: list[_Game]) -> list[str]:
    uses = Counter(game.title for game in games)
    headings = []
    for game in games:
        title = game.title if uses[game.title] == 1 else f"{game.title} ({game.edition})"
        headings.append(f"{title}, turn {game.at_turn}")
    return headings


def _cell(arm: Arm | None) -> str:
    if arm is None:
        return ""
    if arm["n"]:
        return f"{arm['mean']:+.1f} ({arm['n']})"
    best = arm["measures"]["best_score"]
    if best["n"]:
        return f"best score {best['mean']:.1f} ({best['n']})"
    if not arm["endings"]:
        return "no run got so far"
    return "no score"
