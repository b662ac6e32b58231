"""Commands for going somewhere, staying put, or leaving the game."""

from .._content import STORY
from .._life import FULL, LOW, Life
from .._turn import end_turn, enemies_act, pass_time, risk_prowler
from .._world import Square, beside
from .looking import describe_place
from .parsing import DIRECTION_WORDS, Refusal, Words, first_phrase

_REST_TURNS = 4  # at most
_HEALTH_PER_REST_TURN = 2


def go(life: Life, words: Words) -> None:
    """Walk to the next square."""
    _try_to_move(life, words, sneaking=False)


def sneak(life: Life, words: Words) -> None:
    """Creep to the next square. It takes a turn more than walking, and the player arrives low."""
    _try_to_move(life, words, sneaking=True)


def wait(life: Life, words: Words) -> None:
    """Let one turn pass."""
    life.say("You wait.")
    risk_prowler(life)
    end_turn(life)


def rest(life: Life, words: Words) -> None:
    """Heal for a few turns, if fed and watered. An enemy or a new time of day cuts it short."""
    if life.place.enemies:
        raise Refusal("You cannot rest with an enemy so close.")

    player = life.player
    phase_before = life.phase
    life.say("You lie down with your boots on.")
    for _ in range(_REST_TURNS):
        if player.hunger > LOW and player.thirst > LOW:
            player.health = min(FULL, player.health + _HEALTH_PER_REST_TURN)
        pass_time(life)
        risk_prowler(life)
        if life.place.enemies or life.phase != phase_before:
            break
    life.say(f"You get up. {life.vitals}")
    enemies_act(life)


def quit_game(life: Life, words: Words) -> None:
    """Ask to stop playing."""
    if first_phrase(words) not in ([], ["game"]):  # `exit bus` is no wish to stop
        raise Refusal(STORY["no_exit"])
    life.wants_to_quit = True
    life.say("You leave the basin to itself. Goodbye.")


def _try_to_move(life: Life, words: Words, sneaking: bool) -> None:
    """Move in the first direction that the words name. A move that fails still takes a turn."""
    directions = [DIRECTION_WORDS[word] for word in words if word in DIRECTION_WORDS]
    if not directions:
        life.understood = False
        life.refuse("You cast about, and lose time. Which way: north, south, east or west?")
        end_turn(life)
        return

    square = beside(life.square, directions[0])
    if life.world[square].kind == "ravine":
        life.visited.add(square)
        life.refuse(life.world[square].description)
        end_turn(life)
        return

    _move(life, square, sneaking)


def _move(life: Life, square: Square, sneaking: bool) -> None:
    """Leave this square, spend the time on the way, and meet whatever is on the next."""
    if life.player.spotted:
        life.say("You turn and run for it.")
        enemies_act(life)
        sneaking = False  # nobody can creep out of a fight

    pass_time(life)
    if sneaking:
        pass_time(life)

    life.crouched = sneaking
    life.arrive(square)
    describe_place(life)
    risk_prowler(life)
    enemies_act(life)
    life.say(life.vitals)
