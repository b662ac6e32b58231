"""`audit`: check a log against the game and the honesty rule, with no key."""

from collections import Counter
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path

import tui
from games import Game, SetupError
from games.catalogue import GAMES

from .log import known_prompts, reader
from .log.caveats import caveats
from .log.describe import THINKING_OFF
from .log.endings import ENDINGS, ending_after
from .log.reader import Log, LogError
from .log.records import EndRecord, ModelSetup, ResumeRecord, Settings, changeable
from .run.game import reopen_game
from .run.invocation import Flags
from .run.playback import Mismatch, Playback, check_options, difference
from .run.settings import same_placebo
from .run.stopping import warn


def audit(paths: list[Path], flags: Flags) -> int:
    """Print a verdict on each log, and return the exit status."""
    files = reader.find(paths)
    verdicts = Counter[str]()
    for file in files:
        if len(files) > 1:
            _say(f"{file}:")
        verdicts[_verdict(file, flags)] += 1

    if verdicts["PASSED"]:
        _say("This checked the .jsonl, and not the transcript. `replay` draws one anew.")
        _say("No audit can prove that a model wrote the replies, or was sent nothing else.")
    if len(files) > 1:
        counts = [f"{count} {verdict.lower()}" for verdict, count in verdicts.items()]
        _say(f"Of {len(files)} logs: {', '.join(counts)}")

    if verdicts["FAILED"] or verdicts["OTHER WORDS"]:
        return 1
    if verdicts["NOT CHECKED"]:
        return 2
    return 0


def _say(text: str) -> None:
    print(tui.harmless(text), flush=True)


def _verdict(file: Path, flags: Flags) -> str:
    """Check one log, and say what was found."""
    try:
        log = reader.read(file)
        game = reopen_game(log.run, _flags_of_its_game(log, flags))
    except LogError as error:  # to an audit, a damaged log is a finding
        warn(str(error))
        return "FAILED"
    except SetupError as error:
        warn(str(error))
        return "NOT CHECKED"

    try:
        check(log, game)
    except Mismatch as mismatch:
        _say(f"FAILED at {mismatch}")
        logged_version = log.run["about"]["version"]
        if game.about.version != logged_version:
            _say(f"The log's game is {logged_version}; this one is {game.about.version}.")
        return "FAILED"

    verdict = _judge_the_prompts(log)
    for caveat in caveats(log):
        _say(f"note: {caveat}")
    return verdict


def _flags_of_its_game(log: Log, flags: Flags) -> Flags:
    """The logs in a folder may be of several games. Each takes only its own game's flags."""
    if log.run["game"] not in GAMES:
        return {}
    options = GAMES[log.run["game"]].options
    return {name: value for name, value in flags.items() if name in options}


def _judge_the_prompts(log: Log) -> str:
    """The verdict on a log that has played back as it should."""
    tally = log.tally()
    reason = log.end and log.end["reason"]
    gain = tui.figure(tally.gain)
    result = f"turns {tally.turns}, lives {tally.lives}, gain {gain}, ended as {reason}."

    if known_prompts.are_known(log.run):
        _say(f"PASSED: {result}")
        _say("The game gives every logged screen and score.")
        _say("The log shows nothing sent to a model that the rule forbids.")
        return "PASSED"

    _say(f"OTHER WORDS: {result}")
    _say("The game gives every logged screen and score, but no release used these prompts.")
    _say("Judge for yourself whether they are blind:")
    known = known_prompts.candidates(log.run)
    differences = [difference(log.run["prompts"], prompts, "ours") for prompts in known]
    _say(min(differences, key=len))
    return "OTHER WORDS"


def check(log: Log, game: Game) -> None:
    """Play the log back in its own words. Raises `Mismatch` at the first thing that is wrong."""
    _Audit(log, game).check()


class _PlayedBack(Exception):
    """Stops the loop at the end of the log, where a resume would play on."""


class _Audit:
    """A playback, with checks of what the loop does not make: the settings and the endings."""

    def __init__(self, log: Log, game: Game) -> None:
        self._log = log
        self._game = game
        self._playback = Playback(
            log.run, log.rest, game, at_end_of_log=self._at_end_of_log, at_break=self._check_break
        )

    def check(self) -> None:
        with closing(self._playback), suppress(_PlayedBack):
            self._check_game()
            self._check_settings(self._log.run)
            self._playback.play()

    def _require(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise self._playback.mismatch(otherwise)

    def _at_end_of_log(self) -> None:
        self._require(
            self._log.end is not None,
            "the log stops with no ending, so it may not be complete. All before this is sound. "
            "If the run was killed, resume it.",
        )
        raise _PlayedBack

    def _check_game(self) -> None:
        """The log must describe the game as the game describes itself."""
        run = self._log.run
        logged = {"type": "run", **run["about"]}
        del logged["version"]  # this may be another copy: the screens must speak for it
        if run["game_path"]:
            del logged["title"]  # it is only the file's name
        self._playback.compare(logged, {"type": "run", **asdict(self._game.about)})

    def _check_settings(self, settings: Settings) -> None:
        """The requests must be what the settings say that they are."""
        check_options(settings)
        player = settings["seats"]["player"]
        friend = settings["seats"]["friend"]

        self._require(
            _is_seated(settings["player"], settings["model"], player),
            "the player's requests did not go to the model that is named",
        )
        self._require(
            _is_seated(settings["friend"], settings["friend_model"], friend),
            "the friend's requests did not go to the model that is named",
        )
        self._require(
            bool(settings["placebo"]) == (settings["friend"] == "placebo"),
            "the friend is said to be a placebo and is none, or the reverse",
        )
        self._require(
            not (settings["blind"] and settings["goal"]),
            "the run is called blind, but has a goal",
        )
        if player:
            effort = player["options"].get("output_config", {}).get("effort")
            self._require(
                effort == settings["effort"],
                "the player's requests did not ask for the effort that is named",
            )
            thinking = player["options"].get("thinking", {"type": "disabled"})
            self._require(
                settings["thinking"] == "on" or thinking in THINKING_OFF,
                "the player's thinking is said to be off, but its requests asked for it",
            )

    def _check_break(self, record: EndRecord | ResumeRecord) -> None:
        if record["type"] == "end":
            self._check_end(record)
        else:
            self._check_resume(record)

    def _check_resume(self, record: ResumeRecord) -> None:
        before = self._playback.settings
        after: Settings = {**before, **changeable(record["settings"])}
        self._check_settings(after)

        self._require(
            record["turn"] == self._playback.tally.turns,
            f"a {record['type']} record is out of place",
        )
        self._require(
            after["forget"] or not before["forget"],
            "--forget is switched off, which nothing may do",
        )
        if record["type"] == "resume":
            same_model = before["friend_model"] == after["friend_model"]
            self._require(
                same_model and same_placebo(before, after) and before["forget"] == after["forget"],
                "the friend or --forget changes, which only a fork may do",
            )

    def _check_end(self, end: EndRecord) -> None:
        """The ending must be the one that was due, with the right totals."""
        tally = self._playback.tally
        due = tally.ending(self._playback.settings)
        if self._is_on_trust(end["reason"], another_is_due=bool(due)):
            due = tally.end(end["reason"], end["detail"])

        if due is None:
            problem = f"the log ends as '{end['reason']}', but turns are missing before that"
            raise self._playback.mismatch(problem)
        if self._can_ask_again(end):
            due = self._playback.run.with_closing_measure(due)
        else:
            due = ending_after(tally, {**due, "closing": end.get("closing")})
        self._playback.compare({"closing": None, **end}, {**due, "detail": end["detail"]})

    def _can_ask_again(self, end: EndRecord) -> bool:
        """Whether to repeat the ending's closing measure. If not, it has no score that counts."""
        if end is not self._log.end:  # it was resumed, and to ask would spoil the game
            return False

        closing = end.get("closing")
        if closing and (closing["score"] is not None or closing["counts"]):
            return True
        has_failed = closing is not None and "error" in closing  # as a busy machine can make it
        return not has_failed and not _is_from_the_machine(end["reason"])

    def _is_on_trust(self, reason: str, another_is_due: bool) -> bool:
        """Some endings come from outside the loop. We can check only that they were possible."""
        settings = self._playback.settings
        if reason == "script_end":
            script_is_played = self._playback.tally.turns >= len(settings["script"] or [])
            return script_is_played and not settings["model"] and not another_is_due
        return _is_from_the_machine(reason)


def _is_from_the_machine(reason: str) -> bool:
    return reason in ENDINGS and ENDINGS[reason].source == "machine"


def _is_seated(kind: str, model: str | None, setup: ModelSetup | None) -> bool:
    """Whether a seat's requests go to the model that it names, or nowhere if it has no model."""
    if kind in ("model", "demo"):
        return setup is not None and setup["options"]["model"] == model
    return model is None and setup is None
