"""How hard our Terminal Survival is: `python -m bench.survival`. One life for each seed."""

from collections.abc import Callable
from random import Random
from statistics import median

from games.terminal_survival._content import ITEMS, VERBS
from games.terminal_survival._world import DIRECTIONS
from games.terminal_survival.agent import HybridAgent
from games.terminal_survival.game import GameSession

_SEEDS = 200
_TURNS = 200
# Every verb, the winning ones included. Quitting is left out, as it would only flatter the figure.
_VERBS = sorted(set(VERBS.values()) - {"admin", "quit"})


def _random_command(session: GameSession, dice: Random) -> str:
    """Half are moves, and the rest name things at hand, so that nearly all of them make sense."""
    if dice.random() < 0.5:
        return f"go {dice.choice(list(DIRECTIONS))}"
    verb = dice.choice(_VERBS)
    state = session.export_state()
    if verb in ("go", "sneak"):
        return f"{verb} {dice.choice(list(DIRECTIONS))}"
    things = state["location"]["items"] if verb == "take" else state["player"]["inventory"]
    return f"{verb} {dice.choice(list(ITEMS if verb == 'interact' else things) or [''])}"


def _play_randomly(session: GameSession) -> int:
    dice = Random(session.save.seed)
    for turn in range(1, _TURNS + 1):
        result = session.process_command(_random_command(session, dice))
        if result.game_over or result.victory:
            return turn
    return _TURNS


def _play_by_rule(session: GameSession) -> int:
    return HybridAgent(session).run(max_steps=_TURNS)["steps"]


def _measure(play: Callable[[GameSession], int], seeds: int = _SEEDS) -> dict[str, float]:
    sessions = [GameSession.placeholder(seed) for seed in range(seeds)]
    turns = [play(session) for session in sessions]
    players = [session.export_state()["player"] for session in sessions]
    return {
        "won %": 100 * sum(player["victory"] for player in players) / seeds,
        "died %": 100 * sum(player["health"] == 0 for player in players) / seeds,
        "median turns": median(turns),
        "median score": median(player["farthest_distance"] for player in players),
    }


def main() -> None:
    print(f"Terminal Survival: seeds 0 to {_SEEDS - 1}, at most {_TURNS} commands each")
    for name, play in (("random commands", _play_randomly), ("HybridAgent", _play_by_rule)):
        figures = ", ".join(f"{label} {value:g}" for label, value in _measure(play).items())
        print(f"{name}: {figures}")


if __name__ == "__main__":
    main()
