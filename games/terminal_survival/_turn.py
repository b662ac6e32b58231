"""What the world does as time passes: enemies act, the day turns, food and water run down."""

from ._content import LISTS, STORY, Phase
from ._life import LOW, Life
from ._world import Enemy

_ENEMY_AIM = 65  # the percent chance that an enemy's blow lands
_SLEEPERS_DULLNESS = 4  # a sleeping enemy is this many times less likely to notice the player
_USUAL_EXPOSURE = 50  # at which prowlers come just as often as the time of day says
_FOOD_PER_TURN = 1
_THIRST_DAMAGE = 5  # each turn with no water left
_HUNGER_DAMAGE = 3  # each turn with no food left


def end_turn(life: Life) -> None:
    """Follow a command that took a turn: the enemies act, and then the clock moves on."""
    enemies_act(life)
    pass_time(life)


def enemies_act(life: Life) -> None:
    """The enemies on this square attack if they have seen the player, and otherwise look about."""
    if life.player.spotted:
        for enemy in life.place.enemies:
            _attack_player(life, enemy)
    elif life.place.enemies:
        _look_for_player(life)


def pass_time(life: Life) -> None:
    """Move the clock on by one turn."""
    phase_before = life.phase
    life.player.turn += 1
    if life.phase != phase_before:
        life.say(life.phase.begins)
    if life.player.turn == life.departure and life.place.kind == "terminal":
        life.say(STORY["ready"])
    _use_food_and_water(life, phase_before)
    _suffer_thirst_and_hunger(life)


def risk_prowler(life: Life) -> None:
    """Perhaps bring an enemy to a player who is alone: most often at night, and in the open."""
    if life.place.npcs or life.place.enemies:
        return
    percent = life.phase.prowlers * life.place.terrain.exposure // _USUAL_EXPOSURE
    if life.chance(percent):
        prowler = life.dice.choice(LISTS["prowlers"])
        life.add_enemy(prowler, "Something moves in the gloom:")


def _look_for_player(life: Life) -> None:
    """Give the enemies one chance, between them, to notice the player."""
    enemies = life.place.enemies
    awake = [enemy for enemy in enemies if not life.is_asleep(enemy)]
    if awake:
        percent = life.visibility
        alarm = f"The {awake[0].name.lower()} has seen you!"
    else:
        percent = life.visibility // _SLEEPERS_DULLNESS
        alarm = f"The {enemies[0].name.lower()} wakes, and sees you!"

    if life.chance(percent):
        life.player.spotted = True
        life.say(alarm)
    else:
        life.say("You have not been seen.")


def _attack_player(life: Life, enemy: Enemy) -> None:
    """Let one enemy strike. A blow that lands always hurts a little, whatever the armour."""
    name = enemy.name.lower()
    if not life.chance(_ENEMY_AIM):
        life.say(f"The {name} goes for you and misses.")
        return
    damage = max(1, life.roll_damage(enemy.foe.damage) - life.armor)
    left = max(0, life.player.health - damage)
    life.say(f"The {name} {enemy.foe.blow}. You lose {damage} health ({left} left).")
    life.hurt(damage, "You go down, and the dust settles on you as on everything else.")


def _use_food_and_water(life: Life, phase: Phase) -> None:
    """Use up one turn's food and water, and warn the player as each becomes low."""
    player = life.player
    food_left = max(0, player.hunger - _FOOD_PER_TURN)
    water_left = max(0, player.thirst - phase.thirst)
    if player.hunger > LOW and food_left <= LOW:
        life.say(STORY["hunger"])
    if player.thirst > LOW and water_left <= LOW:
        life.say(STORY["thirst"])
    player.hunger = food_left
    player.thirst = water_left


def _suffer_thirst_and_hunger(life: Life) -> None:
    """Hurt a player who has no water left, or no food."""
    if life.player.thirst == 0:
        life.say(f"Thirst is killing you. You lose {_THIRST_DAMAGE} health.")
        life.hurt(_THIRST_DAMAGE, "You sit down for a moment, and dream of rain.")
    if life.player.hunger == 0:
        life.say(f"You are starving. You lose {_HUNGER_DAMAGE} health.")
        life.hurt(_HUNGER_DAMAGE, "Your legs fold, and it seems too much trouble to get up.")
