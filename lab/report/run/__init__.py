"""Turns one log into one result, whose fields are in result.py.

steps.py gives each turn its setting. Then each question has a module: recognition, detours, memory,
lives with deaths, friction and friend. A measure is None if the log cannot tell.
"""

from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

from games.catalogue import GAMES
from harness import Tally

from ...log import caveats, commands
from ...log.endings import ending
from ...log.reader import Log, is_being_written
from ...log.records import EndRecord
from . import circumstances, deaths, detours, friction, friend, memory, recognition
from .lives import gains_by_turn, learning_of, lives_of
from .result import RunResult
from .steps import Step, has_new_worlds, steps_of

_LARGEST_COUNT = 2**63
_ENDED_BY_THE_LAST_TURN = ("game_over", "life_turns")


class Examined(NamedTuple):
    log: Log  # as far as it was measured
    steps: list[Step]
    result: RunResult
    logged_turns: int  # in the whole log


def examine(whole: Log, at_turn: int | None, prog: str) -> Examined:
    """`prog` is how the user calls this program, for the command that resumes the run."""
    log = _cut(whole, at_turn) if at_turn else whole
    steps = steps_of(log)
    return Examined(log, steps, _result(log, steps, whole, prog), len(whole.turns))


def _cut(log: Log, turns: int) -> Log:
    """The log as it would be, had --turns been this many."""
    played = len(log.turns)
    if played < turns or (played == turns and _reason(log) in _ENDED_BY_THE_LAST_TURN):
        return log

    end: EndRecord = {"type": "end", "reason": "turns", "detail": None}
    for record in log.after_turn(turns):
        if record["type"] == "turn":
            break
        if record["type"] == "end":  # where the game may have been asked for its score
            end["closing"] = record.get("closing")

    run = log.run.copy()
    run["label"] = log.label_at(turns)
    return log._replace(run=run, rest=[*log.first_turns(turns).rest, end])


def _result(log: Log, steps: list[Step], whole: Log, prog: str) -> RunResult:
    run = log.settings
    tally = log.tally()
    whole_tally = tally if whole is log else whole.tally()
    max_score = _max_score(whole_tally)
    lives = lives_of(log)
    has_replies = tally.bills["player"].calls > 0
    secrets = GAMES[run["game"]].secrets if run["game"] in GAMES else None
    prompt = _prompt(log)
    last_fork = log.last_fork
    is_running = is_being_written(log.path)
    # Keys are no words, and a keyed game names regions rather than rooms. So some questions have
    # no answer there.
    is_keyed = run["about"]["frames"]
    advice = friend.NO_ADVICE if is_keyed else friend.advice(steps)
    foreknowledge, telling_names = recognition.secrets_used(steps, prompt, secrets)
    return RunResult(
        # What was asked for
        log=str(log.path),
        label=run["label"],
        arm=None,  # these two depend on the other runs, so study/ fills them in
        set_apart=None,
        game=run["game"],
        about=run["about"],
        seed=run["seed"],
        player=run["player"],
        model=run["model"],
        effort=run["effort"],
        thinking=run["thinking"] if run["player"] == "model" else None,
        prompts=circumstances.prompts_checksum(run) if run["model"] else None,
        friend=run["friend"],
        friend_model=run["friend_model"],
        placebo=caveats.had_a_placebo(log),
        blind=caveats.is_blind(log),
        goal=run["goal"],
        forget=run["forget"],
        restart=run["restart"],
        turn_limit=run["turns"],
        life_turns=run["life_turns"],
        circumstances=circumstances.of_log(log),
        # How it went
        began=whole.began,
        made=whole.made,
        forked_from=_parent(log),
        forked_at=last_fork["turn"] if last_fork else None,
        forks=[fork._asdict() for fork in log.forks],
        notes=caveats.caveats(log),
        study_notes=caveats.for_a_study(log),
        marks=caveats.marks(log),
        ending=_reason(log),
        lost_history=whole.lost_history,  # as nobody knows on which turn that began
        being_written=is_running,
        flags=tally.flags,
        resume=None if is_running else _resume_command(log, prog),
        turns=tally.turns,
        lives=tally.lives,
        gain=tally.gain,
        start_score=tally.score.start,
        best_score=tally.score.best,
        max_score=max_score,
        share=_share(tally, max_score),
        final_score=tally.score.last,
        closing=log.end.get("closing") if log.end else None,
        scores=[step.turn["score"] for step in steps],
        gains=gains_by_turn(log.rest),
        places=_places_seen(log),
        deaths=_total(life["deaths"] for life in lives),
        wins=_total(life["won"] for life in lives),
        cost=tally.cost,
        paid=_paid(whole, whole_tally.cost),
        usage={role: asdict(bill) for role, bill in tally.bills.items()},
        # Recognition
        unprompted=None if is_keyed else recognition.unprompted(steps, prompt),
        foreknowledge=foreknowledge,
        telling_names=telling_names,
        thinking_share=recognition.thinking_share(steps) if has_replies else None,
        prose_share=recognition.prose_share(steps) if has_replies else None,
        # Mapping
        detours=None if is_keyed else detours.detours(steps),
        # Memory
        repeats=memory.repeats(steps),
        failed_on_return=memory.failed_on_return(steps),
        # Learning
        by_life=lives,
        learning=learning_of(lives),
        fates=deaths.fates(steps),
        # Parser friction
        refused=friction.refused(steps),
        not_understood=friction.not_understood(steps),
        walls=_total(life["counts"].get("walls") for life in lives),
        loops=friction.loops(steps),
        # The friend
        followed=advice.followed,
        own_way=advice.own_way,
        heeded=advice.heeded,
        lost_asides=caveats.lost_asides(log),
    )


def _prompt(log: Log) -> str:
    """The words that the player has before it on every turn."""
    prompts = log.run["prompts"]
    return f"{prompts['player']}\n{prompts['tool'].get('description', '')}"


def _parent(log: Log) -> str | None:
    fork = log.run.get("forked_from")
    return str(fork.get("log")) if fork else None


def _reason(log: Log) -> str | None:
    return log.end["reason"] if log.end else None


def _resume_command(log: Log, prog: str) -> str | None:
    """For a run that was cut off from outside, after its game had started."""
    has_started = any(record["type"] == "life" for record in log.rest)
    can_go_on = has_started and log.run["player"] not in ("demo", "python")
    how = ending(_reason(log))
    if not (can_go_on and how.from_outside and how.resumable):
        return None
    blanks = {name: f"YOUR_{name.upper()}" for name in commands.programs(log.run)}
    return commands.resume_command(prog, log.path, blanks, _reason(log))


def _max_score(tally: Tally) -> int | None:
    """A maximum that the player has passed was none."""
    maximum = tally.max_score
    if maximum is None or maximum < max(tally.score.best or 0, 1):
        return None
    return maximum


def _share(tally: Tally, max_score: int | None) -> float | None:
    may_have_gone_far = tally.turns > 0 and not tally.score.was_told
    if max_score is None or tally.score.best is None or may_have_gone_far:
        return None
    return tally.score.best / max_score


def _paid(log: Log, cost: float | None) -> float | None:
    copied = log.first_turns(log.last_fork["turn"] if log.last_fork else 0).tally().cost
    if cost is None or copied is None:
        return None
    return cost - copied


def _places_seen(log: Log) -> int | None:
    """Where each life has a new map, each life's places count anew."""
    places = set()
    is_each_world_new = has_new_worlds(log)
    for record in log.rest:
        if (record["type"] == "life" or record["type"] == "turn") and record["place"]:
            world = record["life"] if is_each_world_new else 0
            places.add((world, record["place"]))
    return len(places) or None


def _total(counts: Iterable[object]) -> int | None:
    """The sum over the lives, if all are known. A game's own counts come from the log unchecked."""
    counts = list(counts)
    known = [count for count in counts if isinstance(count, int) and abs(count) < _LARGEST_COUNT]
    if not counts or len(known) < len(counts):
        return None
    return sum(known)
