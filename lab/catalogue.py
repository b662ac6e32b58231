"""Opens a game by its name, for a new run or for a log."""

from pathlib import Path

from agents import Json
from games import Game, SetupError, catalogue

from .logs import LogError


def open_game(
    name: str,
    path: Path | None = None,
    interpreter: str | None = None,
    seed: int = 0,
    revision: int | None = None,
) -> Game:
    if interpreter and name != "inform":
        raise SetupError("--interpreter is for Inform stories. Add --game inform or --game-path.")
    if path and name == "cave":
        raise SetupError("the cave takes no --game-path. For a story, leave out --game.")
    return catalogue.open_game(
        name, {"game_path": path, "interpreter": interpreter, "seed": seed}, revision
    )


def reopen_game(run: Json, path: Path | None, interpreter: str | None) -> Game:
    """A log's game. A program that the log names runs only if the user has named it again."""
    is_story = run["game"] == "inform"  # which is data, and has a hash
    for flag, given, logged in (
        ("--interpreter", interpreter, run["interpreter"]),
        ("--game-path", path, None if is_story else run["game_path"]),
    ):
        if logged and not given:
            raise SetupError(
                f"this run used {flag} {logged!r}. A log never chooses what is run: "
                f"if you trust it, give {flag} again."
            )
    if is_story and run["game_path"] and not path:
        path = Path(run["game_path"])
        if not path.is_file():
            raise SetupError(f"the story {path} is not here. Name your copy with --game-path.")
    game = open_game(run["game"], path, interpreter, run["seed"], run["about"].get("revision", 1))
    if game.about.sha256 != run["about"]["sha256"]:
        raise LogError(
            f"the story's hash is {game.about.sha256}, but the log's is {run['about']['sha256']}. "
            "Name the story that was played with --game-path."
        )
    return game
