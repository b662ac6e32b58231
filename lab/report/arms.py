"""An arm is all that the experimenter chose for a run, but for its seed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from games.catalogue import GAMES

from ..log.reader import Log
from ..log.records import ChangeableSettings, Settings
from .circumstances import prompts_checksum
from .sections import counted

POOLED = "pooled"  # the edition of every story under --pool
SHORT_HASH = 8  # characters

_EFFORTS = ["default", "low", "medium", "high", "xhigh", "max"]


class Choice(NamedTuple):
    """One value of a setting. An effect is always the greater choice minus the lesser."""

    rank: int
    words: str


SOLO = Choice(0, "solo")
PLACEBO = Choice(1, "placebo")
FRIEND = Choice(2, "friend")


@dataclass(frozen=True)
class Fork:
    """The turn after which a run was forked, and the settings that it had until then."""

    turn: int
    friend: str
    friend_model: str | None
    forget: bool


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
    def title_and_edition(self) -> str:
        is_hash = len(self.edition) == 64 and self.edition.isalnum()
        return f"{self.title} ({self.edition[:SHORT_HASH] if is_hash else self.edition})"

    @cached_property
    def choices(self) -> dict[str, Choice]:
        """The settings that can have an effect, less those that do not apply to this arm."""
        found = {
            "model": Choice(0, self.model),
            "game": Choice(self.game != self.real_game, self.game),
            "friend": {"nobody": SOLO, "placebo": PLACEBO}.get(self.friend, FRIEND),
            "forget": Choice(0, "forget") if self.forget else Choice(1, "remember"),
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

    @cached_property
    def parent(self) -> "Arm":
        """The arm as it was before its last fork. An arm that is no fork is its own parent."""
        if not self.forks:
            return self
        *earlier, last = self.forks
        return replace(
            self,
            friend=last.friend,
            friend_model=last.friend_model,
            forget=last.forget,
            forks=tuple(earlier),
        )


def of_log(log: Log) -> Arm:
    run = log.settings
    about = run["about"]
    has_model = run["player"] == "model"
    # A script or a person may have no more commands, and that is a limit too.
    ran_dry = log.end is not None and log.end["reason"] == "script_end"
    return Arm(
        label=run["label"],
        model=_who_played(run),
        game=run["game"],
        edition=about["sha256"] or about["version"],
        title=about["title"],
        effort=(run["effort"] or "default") if has_model else None,
        thinking=run["thinking"] if has_model else None,
        prompts=prompts_checksum(run) if run["model"] else None,
        friend=run["friend"],
        friend_model=run["friend_model"],
        forget=run["forget"],
        life_turns=run["life_turns"],
        restart=run["restart"],
        goal=run["goal"],
        turns=len(log.turns) if ran_dry else run["turns"],
        forks=_forks(log),
    )


def _who_played(run: Settings) -> str:
    if run["player"] == "python":
        return f"{run['model']} in Python"
    return run["model"] or run["player"]


def _forks(log: Log) -> tuple[Fork, ...]:
    """The last fork, and each earlier one that changed a setting: the others may be rescues."""
    forks: list[Fork] = []
    changed_nothing = False
    for before, marker in zip(log.settings_history, log.resumes, strict=False):
        if marker["type"] != "fork":
            continue
        if changed_nothing:
            forks.pop()
        forks.append(_fork(marker["turn"], before))
        changed_nothing = forks[-1] == _fork(marker["turn"], marker["settings"])
    return tuple(forks)


def _fork(turn: int, settings: ChangeableSettings) -> Fork:
    return Fork(turn, settings["friend"], settings["friend_model"], settings["forget"])


def what_varies(arms: Collection[Arm]) -> list[str]:
    """The settings of which these arms have more than one choice."""
    seen = defaultdict(set)
    for arm in arms:
        for setting, choice in arm.choices.items():
            seen[setting].add(choice)
    return [setting for setting, choices in seen.items() if len(choices) > 1]


def names(arms: Collection[Arm]) -> dict[Arm, str]:
    """Each arm's label, and what sets it apart from the other arms with that label."""
    with_label = defaultdict(list)
    for arm in arms:
        with_label[arm.label].append(arm)

    found = {}
    for label, alike in with_label.items():
        if label is None and len(with_label) > 1:
            label = "(no label)"
        varying = what_varies(alike)
        for arm in alike:
            words = [label, *_words(arm, varying, alike)]
            found[arm] = ", ".join(filter(None, words)) or arm.model
    return found


def _words(arm: Arm, varying: list[str], alike: list[Arm]) -> list[str]:
    words = [choice.words for setting, choice in arm.choices.items() if setting in varying]
    if any(other.game == arm.game and other.edition != arm.edition for other in alike):
        words.append(arm.title_and_edition)
    if any(other.turns != arm.turns for other in alike):
        words.append(counted(arm.turns, "turn"))
    return words + _history(arm)


def _history(arm: Arm) -> list[str]:
    """Such as "forked from remember at turn 40"."""
    if not arm.forks:
        return []
    now = arm.choices
    before = [
        choice.words for name, choice in arm.parent.choices.items() if choice != now.get(name)
    ]
    origin = f" from {' with '.join(before)}" if before else ""
    return [f"forked{origin} at turn {arm.forks[-1].turn}", *_history(arm.parent)]


def marked(name: str, marks: Sequence[str]) -> str:
    """A name, with what a reader must know wherever it is shown."""
    unsaid = [mark for mark in marks if mark not in name]
    if not unsaid:
        return name
    return f"{name} ({'; '.join(unsaid)})"
