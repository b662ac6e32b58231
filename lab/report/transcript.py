"""A log as the entries of a page's transcript."""

from dataclasses import dataclass

import agents
from tui import styled_parts

from ..log.reader import Log
from ..log.records import CallRecord, Closing, EndRecord
from .sections import Paragraph, note, turn_link, warning
from .steps import Step, steps_of

Styled = list[tuple[str, str]]  # pieces of a model's text, each with its style


@dataclass(frozen=True)
class LifeStart:
    number: int
    screen: str


@dataclass(frozen=True)
class Screen:
    """A screen that belongs to no turn."""

    text: str


@dataclass(frozen=True)
class Thoughts:
    """What the player thought and said before its command."""

    thinking: Styled
    prose: Styled


@dataclass(frozen=True)
class Turn:
    number: int
    facts: list[str]
    thoughts: Thoughts
    command: str
    screen: str
    warnings: list[str]
    aside_from: str
    aside: Styled


Entry = LifeStart | Turn | Thoughts | Screen | Paragraph


def entries(log: Log) -> list[Entry]:
    steps = {step.number: step for step in steps_of(log)}
    found: list[Entry] = []
    for record in log.rest:
        if record["type"] == "life":
            found.append(LifeStart(record["life"], _screen(record["screen"])))
        elif record["type"] == "turn":
            found.append(_turn(steps[record["turn"]]))
            found += _of_closing(record["closing"])
        elif record["type"] == "call":
            found += _of_call(record, is_played=record["turn"] in steps)
        elif record["type"] == "resume" or record["type"] == "fork":
            found.append(note([f"{record['type']} after turn ", turn_link(record["turn"])]))
        elif record["type"] == "end":
            found += _of_end(record)
    return found


def _screen(text: str) -> str:
    if not text.strip():
        return "(nothing was printed)"
    return text.strip("\n")


def _styled(markdown: str) -> Styled:
    """For a model's text alone. A game's screen is shown just as it was."""
    pieces = []
    for line in markdown.strip().splitlines(keepends=True):
        pieces += styled_parts(line)
    return pieces


def _turn(step: Step) -> Turn:
    turn = step.turn
    facts = []
    if turn["place"]:
        facts.append(turn["place"])
    if turn["score"] is not None:
        facts.append(f"score {turn['score']}")
    if turn["game_over"]:
        facts.append("game over")
    if turn["out_of_turns"]:
        facts.append("out of turns")
    warnings = [name.replace("_", " ") for name in (turn["notice"], *turn["flags"]) if name]
    return Turn(
        number=step.number,
        facts=facts,
        thoughts=Thoughts(_styled(turn["thinking"]), _styled(step.prose)),
        command=turn["command"],
        screen=_screen(turn["screen"]),
        warnings=warnings,
        aside_from="placebo" if step.has_placebo else "friend",
        aside=_styled(turn["aside"] or ""),
    )


def _of_call(call: CallRecord, is_played: bool) -> list[Entry]:
    """What a request adds to its turn's entry. The last turn may never have been played."""
    found: list[Entry] = []
    number = turn_link(call["turn"]) if is_played else str(call["turn"])
    if call["role"] == "player" and not is_played:
        thinking = agents.words(call["reply"], "thinking")
        prose = agents.words(call["reply"], "text")
        found.append(Thoughts(_styled(thinking), _styled(prose)))
    if error := call["reply"]["error"]:
        opening = f"The {call['role']}'s request in turn "
        found.append(warning([opening, number, f" failed: {error['detail']}"]))
    elif call["command"] is None:
        found.append(warning(["A reply in turn ", number, " made no move."]))
    return found


def _of_end(end: EndRecord) -> list[Entry]:
    detail = f" ({end['detail']})" if end["detail"] else ""
    return [note(f"ended: {end['reason']}{detail}"), *_of_closing(end.get("closing"))]


def _of_closing(closing: Closing | None) -> list[Entry]:
    if not closing or not closing["screen"].strip():
        return []
    asked = note("The game was then asked for its score. No model saw its answer:")
    return [asked, Screen(_screen(closing["screen"]))]
