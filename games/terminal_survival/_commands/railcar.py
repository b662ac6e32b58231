"""The way to win: fit the railcar's parts, hold out until its brakes let go, and drive away."""

from .._content import LISTS, STORY
from .._life import Life
from .._turn import end_turn, pass_time
from .parsing import Refusal, Words

_BRAKE_TURNS = 4  # from starting the engine until the railcar can leave


def start(life: Life, words: Words) -> None:
    """Take the next step with the railcar, whichever that is."""
    if life.place.kind != "terminal":
        raise Refusal("There is nothing here that will ever run again.")

    if life.railcar_can_leave:
        _drive_away(life)
    elif life.engine_is_running:
        life.say(STORY["building"])
        end_turn(life)
    else:
        _start_engine(life)


def _start_engine(life: Life) -> None:
    """Use up the parts. The noise brings enemies, who know where the player is."""
    missing = [part for part in LISTS["parts"] if part not in life.player.inventory]
    if missing:
        raise Refusal(STORY["lacking"].format(parts=", ".join(missing)))

    for part in LISTS["parts"]:
        life.spend(part)
    life.feats.add("engine")
    life.say(STORY["started"])
    pass_time(life)
    life.departure = life.player.turn + _BRAKE_TURNS

    for name in LISTS["last_stand"]:
        life.add_enemy(name, "Down the platform, at a run, comes")
    life.player.spotted = True


def _drive_away(life: Life) -> None:
    """Win the game."""
    life.player.victory = True
    life.feats.add("victory")
    life.arrive(life.world.landmarks["coast"])
    life.say(STORY["victory"])
