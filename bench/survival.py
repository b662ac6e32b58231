"""How hard our Terminal Survival is: `python -m bench.survival`. One life for each seed."""

from collections.abc import Callable
from random import Random
from statistics import mean, median

from games.survival import Survival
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


def _play(session: GameSession, choose: Callable[[], str]) -> None:
    for _ in range(_TURNS):
        result = session.process_command(choose())
        if result.game_over or result.victory:
            break


def _walk_north(session: GameSession) -> None:
    _play(session, lambda: "north")


def _play_randomly(session: GameSession) -> None:
    dice = Random(session.save.seed)
    _play(session, lambda: _random_command(session, dice))


def _play_by_rule(session: GameSession) -> None:
    HybridAgent(session).run(max_steps=_TURNS)


def _life(play: Callable[[GameSession], None], seed: int) -> dict[str, int]:
    """Type a player's commands again at the adapter, so that the figures are those of a log."""
    session, game = GameSession.placeholder(seed), Survival()
    play(session)
    game.start(seed)
    for command in session.save.commands:
        game.send(command)
    end = game.measure()
    assert end.score is not None and end.deaths is not None
    return end.counts | {
        "score": end.score,
        "died": end.deaths,
        "turns": len(session.save.commands),
    }


def _measure(play: Callable[[GameSession], None], seeds: int = _SEEDS) -> dict[str, float]:
    lives = [_life(play, seed) for seed in range(seeds)]
    return {
        "won %": 100 * mean(life["victory"] for life in lives),
        "died %": 100 * mean(life["died"] for life in lives),
        "median turns": median(life["turns"] for life in lives),
        "median distance": median(life["distance"] for life in lives),
        "mean score": mean(life["score"] for life in lives),
        "median score": median(life["score"] for life in lives),
        "best score": max(life["score"] for life in lives),
        "mean score without a win": mean(life["score"] for life in lives if not life["victory"]),
    }


def main() -> None:
    print(f"Terminal Survival: seeds 0 to {_SEEDS - 1}, at most {_TURNS} commands each")
    players = {"north": _walk_north, "random": _play_randomly, "HybridAgent": _play_by_rule}
    for name, play in players.items():
        figures = ", ".join(f"{label} {value:.3g}" for label, value in _measure(play).items())
        print(f"{name}: {figures}")


if __name__ == "__main__":
    main()
