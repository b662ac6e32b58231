"""From flags to a session: a new run, the demo, a resume or a fork."""

import contextlib
import platform
import secrets
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import agents
import tui
from agents import Json
from games import Game, SetupError

from . import __version__, catalogue, files, logs, shapes
from .session import Session, resume_command

if TYPE_CHECKING:
    from .api import Api

_PLAYER, _FRIEND, _TURNS = "claude-sonnet-4-6", "claude-haiku-4-5", 200
_GAME_FLAGS = {"game_path", "interpreter"}
_RESUME_FLAGS = {"resume", "turns", "max_cost", "script", "log_dir", *_GAME_FLAGS}
_FORK_FLAGS = _RESUME_FLAGS | {"fork", "at_turn", "solo", "friend_model", "label"}


def launch(flags: Json, home: Path, prog: str) -> int:
    """`flags` holds only those that were given."""
    if ("fork" in flags) != ("at_turn" in flags):
        raise SetupError("--fork LOG and --at-turn N go together.")
    if "selftest" in flags:
        from .selftest import selftest

        _allow_only(flags, {"selftest", "game", "log_dir", *_GAME_FLAGS}, "--selftest")
        chosen = {_game_name(flags): partial(_open_game, flags)}
        return selftest(chosen if flags.keys() & {"game", *_GAME_FLAGS} else {})
    if "demo" in flags:
        _allow_only(flags, {"demo", "turns", "label", "log_dir"}, "--demo")
        return _demo(flags)
    new_log = partial(logs.Writer.create, flags.get("log_dir", home / "logs"))
    if "resume" in flags:
        # Locked before it is read, so that no other process can add to it in between.
        with contextlib.closing(logs.Writer(logs.turns_file(flags["resume"]))) as writer:
            return _go_on(flags, logs.read(writer.path), lambda: writer, home, prog)
    if "fork" in flags:
        return _go_on(flags, _first_turns(flags), new_log, home, prog)
    flags.setdefault("seed", secrets.randbelow(2**31))
    game = _open_game(flags)
    run = run_record(flags, game)
    api, found = _connect(run, home)
    return Session([run | found], api, new_log).play(game, partial(resume_command, prog, run=run))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _allow_only(flags: Json, allowed: set[str], mode: str) -> None:
    if extra := sorted(flags.keys() - allowed):
        raise SetupError(f"{_flag(extra[0])} does not go with {mode}. Leave it out.")


def _game_name(flags: Json) -> str:
    return str(flags.get("game", "inform" if flags.keys() & _GAME_FLAGS else "cave"))


def _open_game(flags: Json) -> Game:
    return catalogue.open_game(
        _game_name(flags), flags.get("game_path"), flags.get("interpreter"), flags.get("seed", 0)
    )


def _game_source(flags: Json) -> Json:
    path = flags.get("game_path")
    return {"game_path": path and str(path.absolute()), "interpreter": flags.get("interpreter")}


def run_record(flags: Json, game: Game) -> Json:
    """The first record of a new run, but for what `seats` adds."""
    player = next((kind for kind in ("script", "human", "demo") if kind in flags), "model")
    has_model = player in ("model", "demo")
    if "effort" in flags and not has_model:
        raise SetupError(f"--effort is for a model, and does not go with --{player}.")
    friend = flags.get("friend_model", _FRIEND if has_model and "solo" not in flags else None)
    return {
        "type": "run",
        "format": shapes.FORMAT,
        "game": _game_name(flags),
        "seed": flags.get("seed", secrets.randbelow(2**31)),
        "turns": flags.get("turns", _TURNS),
        "player": player,
        "model": flags.get("model", _PLAYER) if has_model else None,
        "friend_model": friend,
        **{name: flags.get(name) for name in ("effort", "max_cost", "label", "goal")},
        "blind": "goal" not in flags,
        "restart": "no_restart" not in flags,
        "forget": "forget" in flags,
        **_game_source(flags),
        "about": asdict(game.about),
        "versions": _versions(),
        "prompts": agents.prompts(game.keyboard, friend is None, flags.get("goal")),
        "script": files.read_script(flags["script"]) if player == "script" else None,
    }


def _versions() -> Json:
    sdk, python = version("anthropic"), platform.python_version()
    return {"honest-adventure": __version__, "anthropic": sdk, "python": python}


def _connect(settings: Json, home: Path) -> "tuple[Api | None, Json]":
    """The API, if a model takes part, and the seats."""
    models = [model for model in (settings["model"], settings["friend_model"]) if model]
    if not models:
        return None, seats(settings, None)
    files.load_env(home / ".env")
    show = tui.Show(tui.console(sys.stderr), settings)
    show.watch("wait", "connecting")
    try:
        from .api import Api, connect, price

        api = Api(connect(str(home / ".env")), show.watch)
        for model in models if settings["max_cost"] is not None else ():
            if price(model, {}) is None:
                raise SetupError(f"the price of {model} is unknown. Leave out --max-cost.")
        return api, seats(settings, api)
    finally:
        show.pause()


def seats(settings: Json, api: "Api | None") -> Json:
    """The settings that come from the server."""
    found: Json = {"player": None, "friend": None}
    if api and settings["model"]:
        found["player"] = api.seat("player", settings["model"], settings["effort"])
    if api and settings["friend_model"]:
        found["friend"] = api.seat("friend", settings["friend_model"], None)
    if api and api.unusable and not settings["model"]:  # no player's request would end the run
        raise ConnectionError(api.unusable)
    return {"seats": found, "endpoint": api and api.endpoint}


def _demo(flags: Json) -> int:
    from . import demo
    from .api import Api

    game = catalogue.open_game("cave")
    turns = min(flags.get("turns", demo.TURNS), demo.TURNS)
    cast = {"model": "stand-in", "friend_model": "stand-in", "seed": demo.SEED, "turns": turns}
    run = run_record(flags | cast, game)
    api = Api(demo.stand_in(paced=sys.stdout.isatty()).client(), print, price=lambda *_: 0)
    run |= seats(run, api)
    new_log = partial(logs.Writer.create, flags["log_dir"]) if "log_dir" in flags else None
    return Session([run], api, new_log).play(game)


def _first_turns(flags: Json) -> logs.Log:
    parent = logs.read(flags["fork"])
    ends = [0, *(n for n, record in enumerate(parent.records) if record["type"] == "turn")]
    if flags["at_turn"] >= len(ends):
        raise SetupError(f"{parent.path} has {len(ends) - 1} turns. Choose a lower --at-turn.")
    run, *rest = parent.records[: ends[flags["at_turn"]] + 1]
    origin = {"log": parent.path.name, "turn": flags["at_turn"]}
    run = run | {"label": flags.get("label", run["label"]), "forked_from": origin}
    # The limits are the parent's latest, even if it was given them after this turn.
    for name in ("turns", "max_cost"):
        flags.setdefault(name, parent.settings[name])
    return parent._replace(records=[run, *rest])


def _go_on(
    flags: Json, log: logs.Log, open_log: Callable[[], logs.Writer], home: Path, prog: str
) -> int:
    kind = "fork" if "fork" in flags else "resume"
    before, tally = log.settings, log.tally()
    settings = before | _changes(flags, before)
    marker = {"type": kind, "turn": tally.turns, "versions": _versions()}
    if _nothing_left(log, settings, marker):
        return 0
    game = catalogue.reopen_game(before, flags.get("game_path"), flags.get("interpreter"))
    api, found = _connect(settings, home)
    settings |= found
    if api:
        _ask_as_before(log, settings, api)
    marker["settings"] = shapes.changeable(settings)
    session = Session([*log.records, marker], api, open_log, log if kind == "resume" else None)
    return session.play(game, partial(resume_command, prog, run=settings | _game_source(flags)))


def _ask_as_before(log: logs.Log, settings: Json, api: "Api") -> None:
    """A model that has answered must be asked just as it was, whatever the server says today."""
    before = log.settings
    for call in log.of("call"):
        role = call["role"]
        same_model = role == "player" or settings["friend_model"] == before["friend_model"]
        if same_model and not call["reply"]["error"]:
            settings["seats"][role] = before["seats"][role]
            api.rejected[role] = list(call["reply"]["without"])
    if before["endpoint"] not in (None, api.endpoint):
        moved = f"This run was on {before['endpoint']}, and goes on at {api.endpoint}."
        print(tui.harmless(moved), file=sys.stderr)


def _changes(flags: Json, before: Json) -> Json:
    """The settings that the flags change. A flag that only repeats the log's setting is let be."""
    as_flags = before | {
        "solo": not before["friend_model"],
        "no_restart": not before["restart"],
        "human": before["player"] == "human",
    }
    for name in sorted(flags.keys() - (_FORK_FLAGS if "fork" in flags else _RESUME_FLAGS)):
        if flags[name] != as_flags[name]:
            raise SetupError(
                f"{_flag(name)} would change the experiment. --fork LOG --at-turn N can change "
                "the friend and the label; anything else needs a new run."
            )
    changes = {name: flags[name] for name in flags.keys() & {"turns", "max_cost", "friend_model"}}
    if "solo" in flags:
        changes["friend_model"] = None
    if "script" in flags:
        old, changes["script"] = before["script"], files.read_script(flags["script"])
        if not old or changes["script"][: len(old)] != old:
            raise SetupError(
                "--script would change the experiment, under --resume and --fork alike, "
                "unless the file begins with the run's own script."
            )
    return changes


def _nothing_left(log: logs.Log, settings: Json, marker: Json) -> bool:
    """Refuse a run that can never go on, and tell of one that has only reached its limit."""
    tally = log.tally()
    if settings["player"] == "demo":
        raise SetupError("a demo has no model to go on with. Start a new run.")
    if tally.error and tally.error["reason"] != "api_error":
        cure = "Branch off earlier with --fork LOG --at-turn N."
        raise SetupError(f"this run ended for good ({tally.error['reason']}). {cure}")
    if settings["turns"] < tally.turns:
        raise SetupError(f"--turns counts the whole run, which has {tally.turns} already.")
    if settings["max_cost"] is not None and tally.cost is None:
        raise SetupError("what this run has cost so far is unknown. Leave out --max-cost.")
    tally.add(marker)
    due = tally.ending(settings)
    logged = log.end and log.end["reason"]
    if not due or (marker["type"] == "resume" and logged != due["reason"]):
        return False  # if it was cut off at its very end, it is still owed that ending
    if due["reason"] == "game_over":
        cure = "Branch off earlier with --fork LOG --at-turn N."
        raise SetupError(f"this run ended for good (game_over under --no-restart). {cure}")
    flag = "--turns" if due["reason"] == "turns" else "--max-cost"
    print(f"At turn {tally.turns} this run has reached its limit. To go on, give a higher {flag}.")
    return bool(marker["type"] == "resume")
