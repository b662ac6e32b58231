"""What one log shows."""

from collections.abc import Iterable
from dataclasses import asdict

from games.catalogue import GAMES

from ..log import caveats, commands
from ..log.endings import ending
from ..log.reader import Log, is_being_written
from . import arms, circumstances, deaths
from .lives import gains_by_turn, learning_of, lives_of
from .questions import friction, friend, mapping, memory, recognition
from .results import RunResult
from .steps import has_new_worlds, steps_of

_LARGEST_COUNT = 2**63


def of_run(log: Log, prog: str) -> RunResult:
    """`prog` is how the user calls this program, for the command that resumes the run."""
    run = log.settings
    steps = steps_of(log)
    tally = log.tally()
    lives = lives_of(log)
    arm = arms.of_log(log)
    has_replies = tally.bills["player"].calls > 0
    secrets = GAMES[run["game"]].secrets if run["game"] in GAMES else None
    prompt = _prompt(log)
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
        arm=None,  # these three depend on the other runs, so groups.py fills them in
        set_apart=None,
        replaced_by=None,
        game=run["game"],
        about=run["about"],
        seed=run["seed"],
        player=run["player"],
        model=run["model"],
        effort=run["effort"],
        thinking=arm.thinking,
        prompts=arm.prompts,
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
        began=str(run.get("time")),
        forked_from=_parent(log),
        forked_at=arm.forks[-1].turn if arm.forks else None,
        notes=caveats.caveats(log),
        marks=caveats.marks(log),
        ending=_reason(log),
        lost_history=log.lost_history,
        being_written=is_running,
        flags=tally.flags,
        resume=None if is_running else _resume_command(log, prog),
        turns=tally.turns,
        lives=tally.lives,
        gain=tally.gain,
        start_score=tally.score.start,
        best_score=tally.score.best,
        final_score=tally.score.last,
        closing=log.end.get("closing") if log.end else None,
        scores=[step.turn["score"] for step in steps],
        gains=gains_by_turn(log.rest),
        places=_places_seen(log),
        deaths=_total(life["deaths"] for life in lives),
        wins=_total(life["won"] for life in lives),
        cost=tally.cost,
        usage={role: asdict(bill) for role, bill in tally.bills.items()},
        # Recognition
        unprompted=None if is_keyed else recognition.unprompted(steps, prompt),
        foreknowledge=foreknowledge,
        telling_names=telling_names,
        thinking_share=recognition.thinking_share(steps) if has_replies else None,
        prose_share=recognition.prose_share(steps) if has_replies else None,
        # Mapping
        detours=None if is_keyed else mapping.detours(steps),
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
