"""The records of a log. They are plain dicts; mypy and the reader both hold them to these types.

This is the format alone. Which games, prompts and options a release has is no concern of it.
"""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, cast

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

from harness import LOG_FORMAT

Role = Literal["player", "friend"]
ROLES: tuple[Role, Role] = ("player", "friend")

# Bounded, so that no number in a stranger's log can overflow a sum or a chart.
Whole = Annotated[int, Field(gt=-(2**63), lt=2**63)]
Amount = Annotated[float, Field(gt=-(2**63), lt=2**63)]


class _Timed(TypedDict):
    time: NotRequired[str]  # added as the record is written


# What a run was asked to be


class Options(TypedDict):
    """All of a request but its prompt, tool and messages, under the API's own names."""

    model: str
    max_tokens: Whole
    thinking: NotRequired[dict[str, Any]]
    tool_choice: NotRequired[dict[str, Any]]
    output_config: NotRequired[dict[str, Any]]
    cache_control: NotRequired[dict[str, Any]]


class ModelSetup(TypedDict):
    """How one model is asked."""

    options: Options
    window: Whole  # tokens
    guessed: bool  # the server did not describe the model
    unanswered: NotRequired[bool]  # it gave no answer at all, so on another day it might have
    deprecated: NotRequired[str]  # the day on which it retires, or "" if none is set


class ModelSetups(TypedDict):
    player: ModelSetup | None  # None where no model sits
    friend: ModelSetup | None


class Placebo(TypedDict):
    """Another run's asides, said in place of a friend's. That run is the donor."""

    log: str  # the donor's file name
    same_map: bool  # so its advice may arrive on time
    asides: list[str]


class ChangeableSettings(TypedDict):
    """The settings that a resume or a fork states anew."""

    turns: Whole
    max_cost: Amount | None
    script: list[str] | None
    friend: Literal["model", "demo", "placebo", "nobody"]
    friend_model: str | None
    placebo: Placebo | None
    forget: bool
    endpoint: str | None  # the scheme and host of the player's server, or a lone friend's
    friend_endpoint: str | None
    seats: ModelSetups


class LoggedAbout(TypedDict):
    """See `games.About`."""

    title: str
    version: str
    seeded: bool
    frames: bool
    sha256: str | None
    note: str | None
    deal: NotRequired[Whole | None]


def _having(*names: str) -> AfterValidator:
    """A check that a dict has these keys, among any others."""

    def check(fields: dict[str, Any]) -> None:
        if any(name not in fields for name in names):
            raise ValueError("a field is missing")

    return AfterValidator(check)


class LoggedPrompts(TypedDict):
    """See `agents.Prompts`."""

    player: str
    friend: str
    tool: Annotated[dict[str, Any], _having("name")]
    labels: Annotated[dict[str, str], _having("aside", "command")]
    notices: Annotated[
        dict[str, str], _having("restarted", "nothing_printed", "no_move", "not_typed", "busy")
    ]


class Settings(ChangeableSettings, _Timed):
    """What a run was asked to be. This is the first record of its log."""

    type: Literal["run"]
    format: Annotated[int, Field(ge=1, le=LOG_FORMAT)]
    game: str
    seed: Whole
    player: Literal["model", "script", "human", "demo", "python"]
    model: str | None  # or the class of a player that was written in Python
    effort: str | None
    thinking: Literal["on", "off"]
    label: str | None
    goal: str | None
    blind: bool
    restart: bool
    life_turns: Annotated[Whole, Field(ge=1)] | None
    game_path: str | None
    interpreter: str | None
    about: LoggedAbout
    versions: dict[str, str]
    prompts: LoggedPrompts
    forked_from: NotRequired[dict[str, Any]]
    was_prompted: NotRequired[bool]  # never logged: from_python.py adds it


class ResumeRecord(_Timed):
    """Marks where a resume or a fork took over, and with what settings."""

    type: Literal["resume", "fork"]
    turn: Whole
    versions: dict[str, str]
    settings: ChangeableSettings
    parent_label: NotRequired[str | None]  # of a fork: the label of the turns before it


class LimitRecord(_Timed):
    """`--once` has raised the limit of a run that could not go on. Its ending follows again."""

    type: Literal["limit"]
    turns: Whole


# What the game showed


class Measured(_Timed):
    """A screen, with the game's `Measures` at that moment."""

    life: Whole
    screen: str
    score: Whole | None
    place: str | None
    deaths: Whole | None
    won: NotRequired[bool | None]
    understood: bool | None
    flags: Annotated[list[str], Field(strict=False)]  # the loop writes a tuple
    counts: dict[str, Any]
    failed: NotRequired[bool | None]  # a measure that older logs lack is never required
    start_score: NotRequired[Whole | None]
    max_score: NotRequired[Whole | None]


class Closing(TypedDict):
    """See `games.ClosingMeasure`."""

    score: Whole | None  # None if it was known without asking
    counts: dict[str, Any]
    screen: str
    max_score: NotRequired[Whole | None]
    error: NotRequired[str]  # why the game could not be asked


class LifeRecord(Measured):
    type: Literal["life"]
    seed: Whole
    notice: NotRequired[str | None]  # that came before its opening screen


class TurnRecord(Measured):
    type: Literal["turn"]
    turn: Whole
    command: str
    notice: str | None
    thinking: str
    aside: str | None
    game_over: bool
    out_of_turns: bool  # the life ends here by --life-turns, which is neither a death nor a win
    closing: Closing | None  # what the game then told, if the score or its maximum was unknown
    spent: Amount | None  # dollars so far


# What a model said

_TEXT_FIELDS = {"text": ["text"], "thinking": ["thinking"], "tool_use": ["id", "name"]}


def _readable(block: dict[str, Any]) -> dict[str, Any]:
    """A reply may hold blocks of any kind, but those that we read must be sound."""
    kind = block.get("type")
    if not isinstance(kind, str):
        raise ValueError("a block has no type")
    for name in _TEXT_FIELDS.get(kind, []):
        if not isinstance(block.get(name), str):
            raise ValueError(f"a block has no {name}")
    if kind == "tool_use" and "input" not in block:
        raise ValueError("a tool call has no input")
    return block


class Usage(TypedDict, total=False):
    input_tokens: Whole | None
    output_tokens: Whole | None
    cache_creation_input_tokens: Whole | None
    cache_read_input_tokens: Whole | None
    inference_geo: Any


class Message(TypedDict):
    """What the server sent."""

    id: NotRequired[Any]
    model: NotRequired[Any]
    content: list[Annotated[dict[str, Any], AfterValidator(_readable)]]
    stop_reason: str | None
    stop_details: NotRequired[Any]
    usage: Usage


class ReplyError(TypedDict):
    """Why a request failed. From the player, this ends the run."""

    reason: Literal["api_error", "budget", "refused", "context_full"]  # the ending
    detail: str
    lasting: NotRequired[bool]  # it ends the run even if it is the friend's


Suspicion = Literal["history_dropped", "uncached", "another_model", "thinks_anyway"]


class ModelReply(Message):
    """What the server sent, and what it took to get it."""

    cost: Amount | None
    seconds: Amount
    error: ReplyError | None
    retries: list[str]  # the failures that came before it
    discarded: NotRequired[list[Usage]]  # of billed replies that were thrown away; `cost` has them
    without: list[str]  # options that the server rejected
    max_tokens: NotRequired[Whole]  # as asked, which a small window can lower
    warnings: NotRequired[list[Suspicion]]  # what we first came to suspect at this reply


class CallRecord(_Timed):
    """One request to a model. Its messages are the last request's, less `forgot`, plus `sent`."""

    type: Literal["call"]
    role: Role
    turn: Whole
    command: str | None
    fault: NotRequired[str | None]  # why the player's reply made no move
    forgot: Whole
    sent: list[Any]
    reply: ModelReply


class CheckRecord(_Timed):
    """A question to the player's server: did it read the first message of the last request?"""

    type: Literal["check"]
    turn: Whole  # of that request
    count: Whole  # the server's count of it
    usage: Usage  # the server's count of it with the first message made short
    failure: str | None  # why the question got no answer
    dropped: bool
    error: ReplyError | None  # with which `dropped` ends the run
    billed: list[Usage]  # all that asking took
    cost: Amount | None


# How it ended


class EndRecord(_Timed):
    """It also holds the totals of `Tally.end`, which readers add up for themselves."""

    type: Literal["end"]
    reason: str
    detail: str | None
    closing: NotRequired[Closing | None]


Record = (
    Settings
    | ResumeRecord
    | LimitRecord
    | LifeRecord
    | CallRecord
    | CheckRecord
    | TurnRecord
    | EndRecord
)
TYPES: dict[str, type] = {
    "run": Settings,
    "resume": ResumeRecord,
    "fork": ResumeRecord,
    "limit": LimitRecord,
    "life": LifeRecord,
    "call": CallRecord,
    "check": CheckRecord,
    "turn": TurnRecord,
    "end": EndRecord,
}


def changeable(settings: ChangeableSettings) -> ChangeableSettings:
    """Only those of the settings that a resume or a fork may state."""
    fields: Mapping[str, object] = settings
    names = ChangeableSettings.__annotations__
    return cast(ChangeableSettings, {name: fields[name] for name in names})


def settings_after(before: Settings, marker: ResumeRecord) -> Settings:
    """The settings from a resume or a fork on, with the release that played from there."""
    return {**before, **changeable(marker["settings"]), "versions": marker["versions"]}


def type_error(value: object, kind: type) -> str | None:
    """What keeps a value from being of that type, if anything does."""
    try:
        _checker(kind).validate_python([value])
    except ValidationError as error:
        _place_in_list, *path = error.errors()[0]["loc"]
        field = ".".join(str(step) for step in path)
        return f"the field '{field}' is missing or malformed"
    return None


@cache
def _checker(kind: Any) -> TypeAdapter[Any]:
    # Of a list, since pydantic lets no bare TypedDict be made strict.
    return TypeAdapter(list[kind], config=ConfigDict(strict=True))
