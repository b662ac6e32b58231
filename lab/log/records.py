"""The records of a log. They are plain dicts; mypy and the reader both hold them to these types.

This is the format alone. Which games, words and options a release has is no concern of it.
"""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, cast

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict  # before Python 3.12, pydantic takes no other

FORMAT = 2

Role = Literal["player", "friend"]
Whole = Annotated[int, Field(gt=-(2**63), lt=2**63)]
Amount = Annotated[float, Field(gt=-(2**63), lt=2**63)]


class Options(TypedDict):
    model: str
    max_tokens: Whole
    thinking: NotRequired[dict[str, Any]]
    tool_choice: NotRequired[dict[str, Any]]
    output_config: NotRequired[dict[str, Any]]
    cache_control: NotRequired[dict[str, Any]]


class ModelSetup(TypedDict):
    """How one model is asked."""

    options: Options
    window: Whole
    guessed: bool  # the server did not describe the model


class ModelSetups(TypedDict):
    player: ModelSetup | None
    friend: ModelSetup | None


class Placebo(TypedDict):
    log: str  # the donor's file name
    same_map: bool  # so its advice may arrive on time
    asides: list[str]


class ChangeableSettings(TypedDict):
    """The settings that a `resume` or `fork` record states anew."""

    turns: Whole
    max_cost: Amount | None
    script: list[str] | None
    friend: Literal["model", "demo", "placebo", "nobody"]
    friend_model: str | None
    placebo: Placebo | None
    forget: bool
    endpoint: str | None
    seats: ModelSetups


class LoggedAbout(TypedDict):
    title: str
    version: str
    seeded: bool
    frames: bool
    sha256: str | None
    note: str | None
    revision: Whole


def _having(*names: str) -> AfterValidator:
    def check(fields: dict[str, Any]) -> None:
        if not fields.keys() >= {*names}:
            raise ValueError("a field is missing")

    return AfterValidator(check)


class LoggedPrompts(TypedDict):
    player: str
    friend: str
    tool: Annotated[dict[str, Any], _having("name")]
    labels: Annotated[dict[str, str], _having("aside", "command")]
    notices: Annotated[
        dict[str, str], _having("restarted", "nothing_printed", "no_move", "not_typed", "busy")
    ]
    line_end: NotRequired[str]


class _Timed(TypedDict):
    time: NotRequired[str]  # added as the record is written


class Settings(ChangeableSettings, _Timed):
    """What a run was asked to be, which is the first record of its log."""

    type: Literal["run"]
    format: Annotated[int, Field(ge=1, le=FORMAT)]
    game: str
    seed: Whole
    player: Literal["model", "script", "human", "demo"]
    model: str | None
    effort: str | None
    label: str | None
    goal: str | None
    blind: bool
    restart: bool
    game_path: str | None
    interpreter: str | None
    about: LoggedAbout
    versions: dict[str, str]
    prompts: LoggedPrompts
    forked_from: NotRequired[dict[str, Any]]


class ResumeRecord(_Timed):
    type: Literal["resume", "fork"]
    turn: Whole
    versions: dict[str, str]
    settings: ChangeableSettings


class Measured(_Timed):
    life: Whole
    screen: str
    score: Whole | None
    place: str | None
    deaths: Whole | None
    understood: bool | None
    flags: Annotated[list[str], Field(strict=False)]  # the loop writes a tuple
    counts: dict[str, Any]
    failed: NotRequired[bool | None]  # a measure that is added later is never required
    score_in_prose: NotRequired[bool]


class LifeRecord(Measured):
    type: Literal["life"]
    seed: Whole


class TurnRecord(Measured):
    type: Literal["turn"]
    turn: Whole
    command: str
    notice: str | None
    thinking: str
    aside: str | None
    game_over: bool
    spent: Amount | None


def _readable(block: dict[str, Any]) -> dict[str, Any]:
    """A reply may hold blocks of any kind, but those that we read must be sound."""
    kind = str(block.get("type"))
    texts = {"text": ["text"], "thinking": ["thinking"], "tool_use": ["id", "name"]}.get(kind, [])
    lacks_input = kind == "tool_use" and "input" not in block
    if lacks_input or not all(isinstance(block.get(name), str) for name in ("type", *texts)):
        raise ValueError("a malformed block")
    return block


class Usage(TypedDict, total=False):
    input_tokens: Whole | None
    output_tokens: Whole | None
    cache_creation_input_tokens: Whole | None
    cache_read_input_tokens: Whole | None


class ReplyError(TypedDict):
    reason: Literal["api_error", "refused", "context_full"]
    detail: str
    lasting: NotRequired[bool]  # it ends the run even if it is the friend's


class Message(TypedDict):
    """What the server sent."""

    id: NotRequired[Any]
    model: NotRequired[Any]
    content: list[Annotated[dict[str, Any], AfterValidator(_readable)]]
    stop_reason: str | None
    stop_details: NotRequired[Any]
    usage: Usage


class ModelReply(Message):
    cost: Amount | None
    seconds: Amount
    error: ReplyError | None
    retries: list[str]
    without: list[str]  # options that the server rejected
    max_tokens: NotRequired[Whole]  # as asked, which a small window can lower
    rules: Whole


class CallRecord(_Timed):
    type: Literal["call"]
    role: Role
    turn: Whole
    command: str | None
    forgot: Whole
    sent: list[Any]
    reply: ModelReply


class EndRecord(_Timed):
    """Also holds the totals of `Tally.end`, which readers add up for themselves."""

    type: Literal["end"]
    reason: str
    detail: str | None


Record = Settings | ResumeRecord | LifeRecord | CallRecord | TurnRecord | EndRecord
TYPES = {
    "run": Settings,
    "life": LifeRecord,
    "call": CallRecord,
    "turn": TurnRecord,
    "end": EndRecord,
}
TYPES |= {"resume": ResumeRecord, "fork": ResumeRecord}


def changeable(settings: ChangeableSettings) -> ChangeableSettings:
    fields: Mapping[str, object] = settings
    return cast(
        ChangeableSettings, {name: fields[name] for name in ChangeableSettings.__annotations__}
    )


@cache
def _checker(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(list[kind], config=ConfigDict(strict=True))  # a bare TypedDict takes none


def type_error(value: object, kind: type) -> str | None:
    """What keeps a value from being of that type, if anything."""
    try:
        _checker(kind).validate_python([value])
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"][1:]))
        return f"the field '{field}' is missing or malformed"
    return None
