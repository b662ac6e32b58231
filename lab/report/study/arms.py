"""An arm is all that the experimenter chose for a run, but for its seed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from games.catalogue import GAMES

from ...log.reader import Fork
from ..plurals import counted
from ..run.result import RunResult

POOLED = "pooled"  # the edition of every story under --pool
SHORT_HASH = 8  # characters

_EFFORTS = ["default", "low", "medium", "high", "xhigh", "max"]


class Choice(NamedTuple):
    """One value of a setting. An effect is always the greater choice minus the lesser."""

    rank: int
    words: str
    since: int | None = None  # the turn after which a fork made this choice


SOLO = Choice(0, "solo")
PLACEBO = Choice(1, "placebo")
FRIEND = Choice(2, "friend")
_FORGET = Choice(0, "forget")
_REMEMBER = Choice(1, "remember")


@dataclass(frozen=True)
class Arm:
    label: str | None
    model: str  # or the kind of player, such as "script"
    game: str
    edition: str  # a story's hash, or else the game's version
    title: str = field(compare=False)  # a story's is only the name of its file
    effort: str | None  # this and the next two are None where they do not apply
    thinking: str | None
    prompts: str | None  # a checksum
    friend: str
    friend_model: str | None
    forget: bool
    life_turns: int | None
    restart: bool
    goal: str | None
    turns: int  # the limit
    forks: tuple[Fork, ...]

    @property
    def real_game(self) -> str:
        """The game itself, or the one for which it is a control."""
        entry = GAMES.get(self.game)
        if entry and entry.control_for:
            return entry.control_for
        return self.game

    @property
    def is_pooled(self) -> bool:
        return self.edition == POOLED

    @property
    def title_and_edition(self) -> str:
        is_hash = len(self.edition) == 64 and self.edition.isalnum()
        return f"{self.title} ({self.edition[:SHORT_HASH] if is_hash else self.edition})"

    @cached_property
    def parent(self) -> "Arm | None":
        """The arm as it was before its last fork."""
        if not self.forks:
            return None
        *earlier, last = self.forks
        return replace(
            self,
            friend=last.friend,
            friend_model=last.friend_model,
            forget=last.forget,
            forks=tuple(earlier),
        )

    @cached_property
    def choices(self) -> dict[str, Choice]:
        """The settings that can have an effect. A fork's reads like "solo after turn 40"."""
        if self.parent is None:
            return self._last_choices

        found = dict(self.parent.choices)
        for setting, choice in self._last_choices.items():
            if choice != self.parent._last_choices.get(setting):
                found[setting] = _made_at_a_fork(choice, self.forks[-1].turn, found.get(setting))
        return found

    @cached_property
    def traits(self) -> dict[str, str]:
        """The words for all that can set it apart from another arm, the most telling first."""
        found = {setting: choice.words for setting, choice in self.choices.items()}
        found["edition"] = self.title_and_edition
        found["turns"] = counted(self.turns, "turn")
        found["label"] = self.label or "no label"
        return found

    @cached_property
    def _last_choices(self) -> dict[str, Choice]:
        """As the run ended, less those that do not apply to this arm."""
        found = {
            "model": Choice(0, self.model),
            "game": Choice(self.game != self.real_game, self.game),
            "friend": {"nobody": SOLO, "placebo": PLACEBO}.get(self.friend, FRIEND),
            "forget": _FORGET if self.forget else _REMEMBER,
            "restart": Choice(1, "restart") if self.restart else Choice(0, "no restart"),
            "goal": Choice(1, f'goal "{self.goal}"') if self.goal else Choice(0, "no goal"),
            "life_turns": Choice(0, "whole lives"),
        }
        if self.life_turns:
            found["life_turns"] = Choice(self.life_turns, f"lives of {self.life_turns}")
        if self.friend_model:
            found["friend_model"] = Choice(0, f"{self.friend_model} as friend")
        if self.effort:
            rank = _EFFORTS.index(self.effort) if self.effort in _EFFORTS else len(_EFFORTS)
            found["effort"] = Choice(rank, f"effort {self.effort}")
        if self.thinking:
            found["thinking"] = Choice(self.thinking == "on", f"thinking {self.thinking}")
        if self.prompts:
            found["prompts"] = Choice(0, f"prompts {self.prompts}")
        return found


def _made_at_a_fork(choice: Choice, turn: int, before: Choice | None) -> Choice:
    words = f"{choice.words} after turn {turn}"
    if before is not None and before not in (FRIEND, _REMEMBER):  # which go without saying
        words = f"{before.words} then {words}"
    return Choice(choice.rank, words, since=turn)


def of_run(run: RunResult, at_turn: int | None) -> Arm:
    return Arm(
        label=run["label"],
        model=_who_played(run),
        game=run["game"],
        edition=run["about"]["sha256"] or run["about"]["version"],
        title=run["about"]["title"],
        effort=(run["effort"] or "default") if run["player"] == "model" else None,
        thinking=run["thinking"],
        prompts=run["prompts"],
        friend=run["friend"],
        friend_model=run["friend_model"],
        forget=run["forget"],
        life_turns=run["life_turns"],
        restart=run["restart"],
        goal=run["goal"],
        turns=at_turn or run["turn_limit"],
        forks=tuple(Fork(**fork) for fork in run["forks"]),
    )


def _who_played(run: RunResult) -> str:
    if run["player"] == "python":
        return f"{run['model']} in Python"
    return run["model"] or run["player"]


def what_varies(arms: Collection[Arm]) -> list[str]:
    """The settings of which these arms have more than one choice."""
    seen = defaultdict(set)
    for arm in arms:
        for setting, choice in arm.choices.items():
            seen[setting].add(choice)
    return [setting for setting, choices in seen.items() if len(choices) > 1]
