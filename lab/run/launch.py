"""The one place where a run is put together, from the flags: a new one, a resume or a fork."""

import contextlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

import tui
from games import SetupError

from ..log import reader
from ..log.caveats import resume_command
from ..log.endings import ending
from ..log.reader import Log
from ..log.records import FORMAT, ResumeRecord, Settings, changeable
from ..log.writer import Writer
from . import files, once, rig, settings
from .settings import Flags
from .sitting import Sitting
from .stopping import warn

if TYPE_CHECKING:
    from anthropic import Anthropic

    from ..api.sender import Api

_FORK_EARLIER = "Branch off earlier with --fork LOG --at-turn N."


@dataclass
class Launch:
    flags: Flags
    home: Path = Path()  # where `.env` and the default `logs` are
    prog: str = "honest-adventure"
    client: "Anthropic | None" = None  # a stand-in's
    out: IO[str] = field(default_factory=lambda: sys.stdout)

    def play(self) -> int:
        """Returns the exit status."""
        flags = self.flags
        if ("fork" in flags) != ("at_turn" in flags):
            raise SetupError("--fork LOG and --at-turn N go together.")
        if "once" in flags and ("seed" not in flags or flags.keys() & {"resume", "fork"}):
            raise SetupError("--once is for a new run with a --seed, by which it is known again.")
        if "resume" in flags:
            if "log_dir" in flags:
                warn("--log-dir is ignored: a resumed run goes on in its own log.")
            return self._resume(flags["resume"], flags)
        folder = flags.get("log_dir", self.home / "logs")
        new_log = partial(Writer.create, folder)
        if "fork" in flags:
            return self._go_on(*_first_turns(flags), new_log)
        run, game = settings.new(flags)
        with once.earlier_run(folder, run) if "once" in flags else contextlib.nullcontext() as log:
            if log and once.is_finished(log, run):
                print(tui.harmless(f"Played already: {log.path}"), file=self.out)
                return 0
            if log:
                limits = {"turns": run["turns"], "max_cost": run["max_cost"]}
                return self._resume(log.path, limits | self._given("placebo", *settings.GAME_FLAGS))
            open_log = None if "demo" in flags and "log_dir" not in flags else new_log
            return Sitting(run, [], game, self._connect(run), open_log, self.out).play(self._hint)

    def _given(self, *names: str) -> Flags:
        return {name: self.flags[name] for name in names if name in self.flags}

    def _hint(self, path: Path, reason: str) -> str:
        return resume_command(self.prog, path, self._given(*settings.GAME_FLAGS), reason)

    def _resume(self, path: Path, flags: Flags) -> int:
        # Locked before it is read, so that no other process can add to it in between.
        with contextlib.closing(Writer(reader.turns_file(path))) as writer:
            return self._go_on(reader.read(writer.path), flags, lambda: writer)

    def _go_on(self, log: Log, flags: Flags, open_log: Callable[[], Writer]) -> int:
        before, is_fork = log.settings, "fork" in flags
        run = settings.continued(before, flags)
        if _nothing_left(log, run, is_fork):
            return 0
        rig.check_options(before)
        game, api = settings.reopen_game(before, flags), self._connect(run)
        if api:
            _ask_as_before(log, run)
        marker: ResumeRecord = {
            "type": "fork" if is_fork else "resume",
            "turn": len(log.turns),
            "versions": settings.versions(),
            "settings": changeable(run),
        }
        rest, old = [*log.rest, marker], None if is_fork else log
        return Sitting(log.run, rest, game, api, open_log, self.out, old).play(self._hint)

    def _connect(self, run: Settings) -> "Api | None":
        """The API, if a model takes part. Fills in the settings that come from the server."""
        run["seats"], run["endpoint"] = {"player": None, "friend": None}, None
        models = [model for model in (run["model"], run["friend_model"]) if model]
        if not models:
            return None
        show, env_file = tui.Show(tui.console(sys.stderr), run), self.home / ".env"
        show.watch("wait", "connecting")
        try:
            saved = {} if self.client else files.read_env(env_file)
            from ..api import client, sender  # slow

            connected = self.client or client.connect(saved, str(env_file))
            api = sender.Api(connected, show.watch, free=run["player"] == "demo")
            for model in models if run["max_cost"] is not None else ():
                if not api.has_price(model):
                    raise SetupError(f"the price of {model} is unknown. Leave out --max-cost.")
            if run["model"]:
                run["seats"]["player"] = api.seat("player", run["model"], run["effort"])
            if run["friend_model"]:
                run["seats"]["friend"] = api.seat("friend", run["friend_model"])
        finally:
            show.pause()
        if api.unusable and not run["model"]:  # no player's request would end the run
            raise ConnectionError(api.unusable)
        run["endpoint"] = api.endpoint
        return api


def _first_turns(flags: Flags) -> tuple[Log, Flags]:
    """The part of a log that a fork copies, and the flags that hold from there."""
    parent, at = reader.read(reader.turns_file(flags["fork"])), flags["at_turn"]
    if at > (played := len(parent.turns)):
        raise SetupError(f"{parent.path} has {played} turns. Choose a lower --at-turn.")
    run = parent.run.copy()
    run["label"], run["format"] = flags.get("label", run["label"]), FORMAT
    run["forked_from"] = {"log": parent.path.name, "turn": at}
    copied = parent.first_turns(at)._replace(run=run)
    if "forget" in flags and not copied.settings["forget"] and not copied.tally().game_over:
        ended = ", ".join(str(turn["turn"]) for turn in parent.turns if turn["game_over"])
        raise SetupError(f"--forget needs a turn that ended a life. This run's: {ended or 'none'}.")
    # The limits are the parent's latest, even if it was given them after this turn.
    latest = parent.settings
    return copied, {"turns": latest["turns"], "max_cost": latest["max_cost"]} | flags


def _ask_as_before(log: Log, run: Settings) -> None:
    """A model that has answered must be asked just as it was, whatever the server says today."""
    before = log.settings
    for role in {call["role"] for call in log.calls if not call["reply"]["error"]}:
        if role == "player" or run["friend_model"] == before["friend_model"]:
            run["seats"][role] = before["seats"][role]
    if before["endpoint"] not in (None, run["endpoint"]):
        warn(f"This run was on {before['endpoint']}, and goes on at {run['endpoint']}.")


def _nothing_left(log: Log, run: Settings, is_fork: bool) -> bool:
    """Refuse a run that can never go on, and tell of one that has only reached its limit."""
    tally = log.tally()
    if run["player"] == "demo":
        raise SetupError("a demo has no model to go on with. Start a new run.")
    if tally.error and not ending(tally.error["reason"]).resumable:
        raise SetupError(f"this run ended for good ({tally.error['reason']}). {_FORK_EARLIER}")
    if run["turns"] < tally.turns:
        raise SetupError(f"--turns counts the whole run, which has {tally.turns} already.")
    tally.add({"type": "resume"})
    reason = (tally.ending(run) or {}).get("reason")
    if reason == "cost_unknown":
        raise SetupError("what this run has cost is unknown. To go on, give --max-cost none.")
    if not reason or not (is_fork or (log.end and log.end["reason"] == reason)):
        return False  # if it was cut off at its very end, it is still owed that ending
    if not ending(reason).resumable:
        raise SetupError(f"this run ended for good ({reason} under --no-restart). {_FORK_EARLIER}")
    limit = ending(reason).go_on_with.split()[0]
    print(f"At turn {tally.turns} this run has reached its limit. To go on, give a higher {limit}.")
    return not is_fork
