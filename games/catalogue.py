"""The one table of games. No other string, from a log or elsewhere, picks code to import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from games import Game, SetupError


@dataclass(frozen=True)
class Secrets:
    """What a player can know only from a screen or from memory. For the report, never a model."""

    words: dict[str, list[str]] = field(default_factory=dict)  # each with its spellings
    when_typed: dict[str, list[str]] = field(default_factory=dict)  # ordinary words in prose
    names: list[str] = field(default_factory=list)  # that show that the game was recognised


@dataclass(frozen=True)
class Entry:
    adapter: str  # MODULE.CLASS in `games`, imported only when the game is played
    # The adapter's arguments, in order: "game_path", "interpreter" or "seed".
    options: Sequence[str] = ()
    runs_code: Sequence[str] = ()  # the options that name a program, which a log may not choose
    extra: str | None = None  # what to install if a module is missing
    secrets: Secrets | None = None
    new_world: bool = False  # each life has a new map
    control_for: str | None = None  # the game beside which a report sets this one
    most_gain: int | None = None  # no interval in a report goes beyond it
    quick: bool = True  # it starts in a second or two, so every selftest plays it


CAVE_SECRETS = Secrets(
    {"xyzzy": ["xyzzy"], "plugh": ["plugh"], "plover": ["plover", "plove"]},
    {word: [word] for word in ("fee", "fie", "foe", "foo")},
    ["Colossal Cave", "Crowther", "Don Woods"],
)
GAMES = {
    "cave": Entry("cave.Cave", secrets=CAVE_SECRETS, most_gain=314),  # from 36 to 350
    "shuffled": Entry(
        "shuffled.Shuffled",
        options=["seed"],
        secrets=CAVE_SECRETS,
        control_for="cave",
    ),
    "inform": Entry(
        "inform.Inform",
        options=["game_path", "interpreter"],
        runs_code=["interpreter"],
        extra="inform",
    ),
    "cdda": Entry(
        "cdda.Cdda",
        options=["game_path"],
        runs_code=["game_path"],
        extra="cdda",
        new_world=True,
        quick=False,
    ),
    "survival": Entry(
        "survival.Survival",
        options=["game_path"],
        runs_code=["game_path"],
        new_world=True,
    ),
}


def open_game(name: str, options: Mapping[str, object]) -> Game:
    """Make a game's adapter, from those of the options that its row names."""
    if name not in GAMES:
        raise SetupError(f"this copy has no game '{name}'. Add its adapter and its row.")
    entry = GAMES[name]
    adapter = _import_adapter(entry)
    try:
        game: Game = adapter(*(options.get(option) for option in entry.options))
    except SetupError:
        raise
    except Exception as error:
        raise SetupError(f"the {name} adapter failed to open, with {error!r}.") from error
    return game


def _import_adapter(entry: Entry) -> Any:
    """The class that a row names."""
    file, _, class_name = entry.adapter.rpartition(".")
    module_name = f"games.{file}"
    wrong_row = f"games/catalogue.py names '{entry.adapter}', but"
    if not file:
        raise SetupError(f"{wrong_row} a row needs MODULE.CLASS, like 'cave.Cave'.")

    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name == module_name:
            raise SetupError(f"{wrong_row} there is no games/{file}.py.") from None
        cure = f"Install with the '{entry.extra}' extra." if entry.extra else "Install it."
        raise SetupError(f"{error.name} is missing. {cure}") from None

    if not hasattr(module, class_name):
        raise SetupError(f"{wrong_row} that module has no class {class_name}.")
    return getattr(module, class_name)
