"""`audit`: check a log against the game and the honesty rule, with no key."""

import contextlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import tui
from games import Game, SetupError
from games.catalogue import GAMES

from .log import known_prompts, reader
from .log.caveats import caveats
from .log.endings import ENDINGS
from .log.reader import Log, LogError
from .log.records import EndRecord, ResumeRecord, Settings, changeable
from .run.rig import Mismatch, Rig, check_options, difference
from .run.settings import Flags, reopen_game, same_placebo
from .run.stopping import warn

_STATUS = {"PASSED": 0, "FAILED": 1, "OTHER WORDS": 1, "NOT CHECKED": 2}


def _say(text: str) -> None:
    print(tui.harmless(text), flush=True)


def audit(paths: list[Path], flags: Flags) -> int:
    """`flags` may name the game's files; each log takes those that its game has."""
    files = reader.find(paths)
    verdicts = Counter[str]()
    for file in files:
        if len(files) > 1:
            _say(f"{file}:")
        try:
            verdicts[_audit(reader.read(file), flags)] += 1
        except (LogError, SetupError) as error:
            # To an audit, a damaged log is a finding and not a mistake in the flags.
            verdicts["FAILED" if isinstance(error, LogError) else "NOT CHECKED"] += 1
            warn(str(error))
    if verdicts["PASSED"]:
        _say("Checked the .jsonl, not the transcript; `replay` draws that anew.")
        _say(
            "An audit cannot prove that a model wrote the replies, or that the log shows all sent."
        )
    if len(files) > 1:
        _say(f"Of {len(files)} logs: " + ", ".join(f"{n} {v.lower()}" for v, n in verdicts.items()))
    return min((_STATUS[verdict] for verdict in verdicts if verdict != "PASSED"), default=0)


def _audit(log: Log, flags: Flags) -> str:
    run = log.run
    takes = GAMES[run["game"]].options if run["game"] in GAMES else ()
    game = reopen_game(run, {name: flags[name] for name in flags if name in takes})
    try:
        Audit(log, game).check()
    except Mismatch as fault:
        _say(f"FAILED at {fault}")
        if game.about.version != run["about"]["version"]:
            _say(f"The log's game is {run['about']['version']}; this one is {game.about.version}.")
        return "FAILED"
    tally, ours = log.tally(), known_prompts.of_each_release(run, game.keyboard)
    verdict = "PASSED" if run["prompts"] in ours else "OTHER WORDS"
    ended = f"gain {tui.figure(tally.gain)}, ended as {log.end and log.end['reason']}"
    _say(f"{verdict}: turns {tally.turns}, lives {tally.lives}, {ended}.")
    sound = "The game gives every logged screen and score, and"
    if verdict == "PASSED":
        _say(f"{sound} the log shows nothing sent to a model that the rule forbids.")
    else:
        _say(f"{sound} all else is sound. But no release used these prompts: are they blind?")
        _say(min((difference(run["prompts"], words, "ours") for words in ours), key=len))
    for note in caveats(log):
        _say(f"note: {note}")
    return verdict


class _Replayed(Exception):
    pass


class Audit(Rig):
    def __init__(self, log: Log, game: Game) -> None:
        super().__init__(log.run, log.rest, game)
        self._has_ending = log.end is not None

    def check(self) -> None:
        """Raise `Mismatch` at the first fault, with the log's words taken as they are."""
        run, game = self.settings, self._loop.game
        # An engine may be another copy, in another version: the screens must speak for it.
        # A story's title is its file's name, for which its hash speaks.
        free = ("version", "title") if run["game_path"] else ("version",)
        logged = {name: value for name, value in run["about"].items() if name not in free}
        fixed = {"type": "run", "blind": run["goal"] is None, **asdict(game.about)}
        self._compare({"type": "run", "blind": run["blind"], **logged}, fixed)
        self._check_seats(run)
        with contextlib.suppress(_Replayed):
            self._play()

    def _at_end_of_log(self) -> None:
        if self._has_ending:
            raise _Replayed
        raise self._mismatch(
            "the log stops with no ending, so it may not be complete. All before this is sound. "
            "If the run was killed, resume it."
        )

    def _at_marker(self, marker: ResumeRecord | EndRecord) -> None:
        if marker["type"] == "end":
            self._check_end(marker)
            return
        self._check_seats({**self.settings, **changeable(marker["settings"])})
        if marker["turn"] != self.tally.turns:
            raise self._mismatch(f"a {marker['type']} record is out of place")
        before, after = self.settings, marker["settings"]
        is_same = same_placebo(before, after) and before["friend_model"] == after["friend_model"]
        if marker["type"] == "resume" and not (is_same and before["forget"] == after["forget"]):
            raise self._mismatch("the friend or --forget changes, which only a fork may do")
        if before["forget"] and not after["forget"]:
            raise self._mismatch("--forget is switched off, which nothing may do")

    def _check_seats(self, run: Settings) -> None:
        check_options(run)
        player, friend, effort = run["seats"]["player"], run["seats"]["friend"], run["effort"]
        for role, kind, named, seat in (
            ("player", run["player"], run["model"], player),
            ("friend", run["friend"], run["friend_model"], friend),
        ):
            is_model = kind in ("model", "demo")
            if named != (seat and seat["options"]["model"]) or bool(named) != is_model:
                raise self._mismatch(f"the {role}'s requests did not go to the model that is named")
        if bool(run["placebo"]) != (run["friend"] == "placebo"):
            raise self._mismatch("the friend is said to be a placebo and is none, or the reverse")
        if player and player["options"].get("output_config") != (effort and {"effort": effort}):
            raise self._mismatch("the player's requests did not ask for the effort that is named")

    def _check_end(self, end: EndRecord) -> None:
        run, tally, reason = self.settings, self.tally, end["reason"]
        due = tally.ending(run)
        # These come from outside the loop, so all that can be checked is that they were possible.
        may_run_dry = not due and not run["model"] and tally.turns >= len(run["script"] or [])
        is_machines = reason in ENDINGS and ENDINGS[reason].source == "machine"
        if is_machines or (reason == "script_end" and may_run_dry):
            due = tally.end(reason, end["detail"])
        if not due:
            raise self._mismatch(f"the log ends as '{reason}', but turns are missing before that")
        self._compare(end, due)
