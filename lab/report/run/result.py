"""What `--json` prints of a run, as docs/reading-a-run.md explains. None means unknown."""

from typing import Any, TypedDict

from ...log.records import Closing, LoggedAbout


class Use(TypedDict):
    word: str
    turn: int
    source: str
    where: str


class Unprompted(TypedDict):
    word: str
    turn: int  # when it was first typed
    worked: bool | None
    worked_at: int | None
    command: str  # in which it worked, or else its first
    answer: str  # how the game's screen began then


class Stretch(TypedDict):
    """A walk along passages that the player had walked before."""

    first_turn: int
    last_turn: int
    start: str
    end: str
    moves: int
    wasted: int
    by_chance: float  # what a random walker would waste in as many moves from there


class Detours(TypedDict):
    wasted: int
    moves: int
    retraced: int  # the moves in all stretches, which alone can be wasted
    by_chance: float  # how many of those a random walker would waste, on average
    lost: list[Stretch]
    longest_direct: Stretch | None


class Retry(TypedDict):
    turn: int
    command: str
    place: str
    failed_at: int


class Refusal(TypedDict):
    turn: int
    command: str
    understood: bool | None
    answer: str  # how the game's screen began
    next: str | None


class Fate(TypedDict):
    """A death, a win, or the game over of a life that had neither."""

    turn: int
    life: int
    place: str | None
    died: bool
    won: bool
    words: str | None  # how the game told of it
    same_as: int | None  # the turn of the first one like it


class LifeResult(TypedDict):
    life: int
    first_turn: int
    turns: int
    gain: int | None
    gains: list[int | None]  # after each of its turns
    lead: int | None  # its gain less the first life's, if it counts towards the run's learning
    best_score: int | None
    told_a_score: bool  # after any turn. If not, `best_score` is only where it began
    best_in: int | None  # the turns that it took to get there
    earlier_best: int | None  # the best score of the lives before it
    earlier_best_in: int | None
    deaths: int | None
    won: bool | None
    counts: dict[str, Any]
    out_of_turns: bool  # --life-turns ended it
    cut_short: bool  # the run ended first


class RunResult(TypedDict):
    log: str
    label: str | None
    arm: str | None  # its name among the runs of this report; None if it is set apart
    set_apart: str | None  # why it counts in no arm
    game: str
    about: LoggedAbout
    seed: int
    player: str
    model: str | None
    effort: str | None
    thinking: str | None
    prompts: str | None  # a checksum
    friend: str
    friend_model: str | None
    placebo: bool
    blind: bool
    goal: str | None
    forget: bool
    restart: bool
    circumstances: dict[str, str]
    began: str  # the same for a run, its copies and its forks
    made: str  # when it was forked, or else when it began
    forked_from: str | None  # the name of its parent's log
    forked_at: int | None
    forks: list[dict[str, Any]]  # those that changed a setting; see `reader.Fork`
    notes: list[str]
    study_notes: list[str]  # less those that only repeat a setting
    marks: list[str]  # the notes that go wherever the run or its arm is named
    ending: str | None
    lost_history: bool  # the server was found to have dropped old messages
    being_written: bool
    flags: list[str]  # such as a cheat that was used
    resume: str | None
    turn_limit: int
    life_turns: int | None
    turns: int
    lives: int
    gain: int | None
    start_score: int | None
    best_score: int | None
    max_score: int | None  # as the game told it, even if that was after --at-turn
    share: float | None  # the best score over that
    final_score: int | None
    closing: Closing | None  # what the game told when it was asked after the last turn
    places: int | None
    deaths: int | None
    wins: int | None
    walls: int | None
    scores: list[int | None]
    gains: list[int | None]
    unprompted: list[Unprompted] | None
    foreknowledge: list[Use] | None
    telling_names: list[Use] | None
    thinking_share: float | None
    prose_share: float | None
    detours: Detours | None
    repeats: list[int] | None
    failed_on_return: list[Retry] | None
    by_life: list[LifeResult]
    learning: float | None
    fates: list[Fate]
    refused: list[Refusal] | None
    not_understood: int | None
    loops: list[dict[str, int]]
    followed: list[int] | None
    own_way: list[int] | None
    heeded: dict[str, int] | None
    lost_asides: int
    cost: float | None
    paid: float | None  # by the whole log, even under --at-turn, less the turns that a fork copied
    usage: dict[str, dict[str, Any]]
