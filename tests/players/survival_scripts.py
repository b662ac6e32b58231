"""Three scripts that play Terminal Survival, and the adapter's measures at the end of their lives.

- One walks north, again and again.
- One types random commands. Half are moves. The rest draw from every verb but `quit` and `admin`,
  and mostly name something at hand.
- `HybridAgent` reads the hidden state, and knows the map and the solution.
"""

from collections.abc import Callable
from random import Random
from statistics import mean, median

from games.survival import Survival
from games.terminal_survival._content import ITEMS, VERBS
from games.terminal_survival._world import DIRECTIONS
from games.terminal_survival.agent import HybridAgent
from games.terminal_survival.game import GameSession

MOST_COMMANDS = 200
_SHARE_OF_MOVES = 0.5
# The winning verbs are among these. Quitting is left out, as it would only flatter the figure.
_RANDOM_VERBS = sorted(set(VERBS.values()) - {"admin", "quit"})

_Script = Callable[[GameSession], None]  # plays one life


def walk_north(session: GameSession) -> None:
    _play(session, lambda: "north")


def play_randomly(session: GameSession) -> None:
    dice = Random(session.save.seed)
    _play(session, lambda: _random_command(session, dice))


def play_by_rule(session: GameSession) -> None:
    HybridAgent(session).run(max_steps=MOST_COMMANDS)


def measure(script: _Script, seeds: int) -> dict[str, float]:
    """A script's figures over that many seeds, by the label that is printed."""
    lives = [_measure_one_life(script, seed) for seed in range(seeds)]
    return {
        "won %": 100 * mean(life["victory"] for life in lives),
        "died %": 100 * mean(life["died"] for life in lives),
        "median turns": median(life["turns"] for life in lives),
        "mean score": mean(life["score"] for life in lives),
        "mean score without a win": mean(life["score"] for life in lives if not life["victory"]),
    }


def _play(session: GameSession, next_command: Callable[[], str]) -> None:
    """Type commands until the life ends, or they run out."""
    for _ in range(MOST_COMMANDS):
        result = session.process_command(next_command())
        if result.game_over or result.victory:
            break


def _random_command(session: GameSession, dice: Random) -> str:
    """A move, or a verb with something that it could apply to, so that most make sense."""
    verb = "go"
    if dice.random() >= _SHARE_OF_MOVES:
        verb = dice.choice(_RANDOM_VERBS)
    nouns = _nouns_for(verb, session) or [""]
    return f"{verb} {dice.choice(nouns)}"


def _nouns_for(verb: str, session: GameSession) -> list[str]:
    """What a verb could apply to, where the player is now."""
    if verb in ("go", "sneak"):
        return list(DIRECTIONS)
    if verb == "interact":
        return list(ITEMS)
    state = session.export_state()
    if verb == "take":
        return list(state["location"]["items"])
    return list(state["player"]["inventory"])


def _measure_one_life(script: _Script, seed: int) -> dict[str, int]:
    """Let a script play. Then type its commands at the adapter, to get the figures of a log."""
    session = GameSession.placeholder(seed)
    script(session)
    commands = session.save.commands

    game = Survival()
    game.start(seed)
    for command in commands:
        game.send(command)

    end = game.measure()
    assert end.score is not None and end.deaths is not None
    return {**end.counts, "score": end.score, "died": end.deaths, "turns": len(commands)}
