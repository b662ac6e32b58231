"""`audit`: check a log against the game and the honesty rule, with no key."""

from collections import Counter
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import tui
from games import Game, SetupError
from games.catalogue import GAMES
from harness import Run, Tally

from .log import known_prompts, reader
from .log.caveats import caveats
from .log.describe import THINKING_OFF
from .log.endings import ENDINGS, ending_after
from .log.reader import Damaged, Log, LogError
from .log.records import EndRecord, ModelSetup, ResumeRecord, Settings, settings_after
from .run.game import reopen_game
from .run.invocation import Flags
from .run.mismatch import Mismatch, at_turn, compare, difference, require
from .run.options import check_options
from .run.playback import Playback
from .run.settings import same_placebo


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
        check(log, reopen_game(log.run, _flags_of_its_game(log, flags)))
    except Mismatch as mismatch:
        _say(f"FAILED at {mismatch}")
        return "FAILED"
    except Damaged as error:
        _say(f"FAILED: {error}")
        return "FAILED"
    except (SetupError, LogError) as error:
        _say(f"not checked: {error}")
        return "NOT CHECKED"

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
    """Play the log back, and then check what the loop does not make: its settings and endings."""
    with closing(Playback(log, game, will_play_on=False)) as playback:
        with at_turn(1, log.run, game):
            _check_game(log.run, game)
            _check_settings(log.run)
        playback.play_back()
        _check_breaks(log, playback.run)


def _check_game(run: Settings, game: Game) -> None:
    """The log must describe the game as the game describes itself."""
    may_differ = ["version"]  # this may be another copy: the screens must speak for it
    if run["game_path"]:
        may_differ += ["title", "note"]  # they tell of the file's name, and of the engine
    compare({"type": "run", **run["about"]}, {"type": "run", **asdict(game.about)}, may_differ)


def _check_settings(settings: Settings) -> None:
    """The requests must be what the settings say that they are."""
    check_options(settings)
    player = settings["seats"]["player"]
    friend = settings["seats"]["friend"]

    require(
        _is_seated(settings["player"], settings["model"], player),
        "the player's requests did not go to the model that is named",
    )
    require(
        _is_seated(settings["friend"], settings["friend_model"], friend),
        "the friend's requests did not go to the model that is named",
    )
    require(
        bool(settings["placebo"]) == (settings["friend"] == "placebo"),
        "the friend is said to be a placebo and is none, or the reverse",
    )
    require(
        not (settings["blind"] and settings["goal"]),
        "the run is called blind, but has a goal",
    )
    if player:
        effort = player["options"].get("output_config", {}).get("effort")
        require(
            effort == settings["effort"],
            "the player's requests did not ask for the effort that is named",
        )
        thinking = player["options"].get("thinking", {"type": "disabled"})
        require(
            settings["thinking"] == "on" or thinking in THINKING_OFF,
            "the player's thinking is said to be off, but its requests asked for it",
        )


def _check_breaks(log: Log, replayed: Run) -> None:
    """The run must have ended wherever that was due and nowhere else, and resumed unchanged."""
    settings = log.run
    tally = Tally()
    is_mid_turn = False  # a turn that has begun is played out, whatever it costs
    for record in log.rest:
        with at_turn(tally.turns + 1, settings, replayed.game):
            if record["type"] == "resume" or record["type"] == "fork":
                _check_resume(record, settings, tally)
                settings = settings_after(settings, record)
            elif record["type"] == "limit":
                settings = {**settings, "turns": record["turns"]}
            elif record["type"] == "end":
                _check_end(record, settings, tally, replayed if record is log.end else None)
            elif record["type"] != "check":  # which may come after the last turn
                may_go_on = is_mid_turn or not tally.ending(settings)
                require(may_go_on, "the log goes on, though the run was due to end")
                is_mid_turn = record["type"] == "call" and record["command"] is not None
        tally.add(record)

    with at_turn(tally.turns + 1, settings, replayed.game):
        require(
            log.end,
            "the log stops with no ending, so it may not be complete. All before this is sound. "
            "If the run was killed, resume it.",
        )


def _check_resume(marker: ResumeRecord, before: Settings, tally: Tally) -> None:
    after = settings_after(before, marker)
    _check_settings(after)

    require(marker["turn"] == tally.turns, f"a {marker['type']} record is out of place")
    require(
        after["forget"] or not before["forget"],
        "--forget is switched off, which nothing may do",
    )
    if marker["type"] == "resume":
        same_model = before["friend_model"] == after["friend_model"]
        require(
            same_model and same_placebo(before, after) and before["forget"] == after["forget"],
            "the friend or --forget changes, which only a fork may do",
        )


def _check_end(end: EndRecord, settings: Settings, tally: Tally, replayed: Run | None) -> None:
    """The ending must be the one that was due, with the right totals.

    `replayed` is given for the last ending alone, whose closing measure is the one that counts.
    """
    reason = tally.ending(settings)
    if _is_on_trust(end["reason"], settings, tally):
        reason = end["reason"]
    require(reason, f"the log ends as '{end['reason']}', but turns are missing before that")

    made = ending_after(tally, {**end, "reason": reason})
    if replayed and _must_ask_again(end):
        replayed.finish(str(reason))
        asked = replayed.end["closing"]
        # Until format 5, nobody asked for the maximum alone.
        if end.get("closing") or (asked and asked["score"] is not None):
            made = replayed.end
    compare({"closing": None, **end}, made, but=["detail"])


def _must_ask_again(end: EndRecord) -> bool:
    """Whether to repeat the closing measure. One that failed or was never due has no score."""
    closing = end.get("closing")
    if closing and (closing["score"] is not None or closing["counts"] or closing.get("max_score")):
        return True
    has_failed = closing is not None and "error" in closing  # as a busy machine can make it
    return not has_failed and not _is_from_the_machine(end["reason"])


def _is_on_trust(reason: str, settings: Settings, tally: Tally) -> bool:
    """Some endings come from outside the loop. We can check only that they were possible."""
    if reason == "script_end":
        script_is_played = tally.turns >= len(settings["script"] or [])
        return script_is_played and not settings["model"] and not tally.ending(settings)
    return _is_from_the_machine(reason)


def _is_from_the_machine(reason: str) -> bool:
    return reason in ENDINGS and ENDINGS[reason].source == "machine"


def _is_seated(kind: str, model: str | None, setup: ModelSetup | None) -> bool:
    """Whether a seat's requests go to the model that it names, or nowhere if it has no model."""
    if kind in ("model", "demo"):
        return setup is not None and setup["options"]["model"] == model
    return model is None and setup is None
