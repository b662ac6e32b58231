"""The words on the two cards that open and close the show."""

from agents import Json
from tui import Show, figure

_ENDINGS = {
    "turns": "all turns were played",
    "game_over": "the game is over",
    "script_end": "there are no more commands",
    "budget": "the budget is spent",
    "context_full": "the player's context is full",
    "stalled": "the player stopped making moves",
    "refused": "the model refused",
    "api_error": "the API failed",
    "game_error": "the game failed",
    "interrupted": "the run was interrupted",
}
_PLAYERS = {
    "script": "a script",
    "human": "a person (Ctrl-D ends the run)",
    "demo": "a scripted stand-in, not a model",
}


def draw(show: Show, record: Json) -> None:
    """Draw a record of any type."""
    if record["type"] == "run":
        show.card("honest-adventure", _heading(record))
    elif record["type"] == "end":
        cause, _, last_screen = (record["detail"] or "").partition("\n")
        if last_screen:
            show.watch("screen", last_screen)
            cause = cause.removesuffix(":") + " is above."
        show.card("summary", _summary(show.run, record, cause))
    else:
        show.record(record)


def _heading(run: Json) -> dict[str, str | None]:
    player = _PLAYERS.get(run["player"]) or run["model"]
    seat = run["seats"]["player"]
    return {
        "game": f"{run['about']['title']}, seed {run['seed']}",
        "note": run["about"]["note"],
        "unseeded": None if run["about"]["seeded"] else "this game may not replay exactly",
        "player": f"{player}, effort {run['effort']}" if run["effort"] else player,
        "friend": _PLAYERS["demo"] if run["player"] == "demo" else run["friend_model"],
        "guessed": "the server did not describe the model" if seat and seat["guessed"] else None,
        "memory": "wiped at each new life" if run["forget"] else None,
        "label": run["label"],
        "NOT BLIND": run["goal"],
    }


def _summary(run: Json, end: Json, cause: str) -> dict[str, str | None]:
    asides = f", asides {end['asides']}" if run["friend_model"] or end["asides"] else ""
    return {
        "ended": f"{end['reason']}: {_ENDINGS.get(end['reason'], 'unknown')}",
        "cause": cause,
        "played": f"turns {end['turns']}, lives {end['lives']}{asides}",
        "score": f"gain {figure(end['gain'], '{:+}')} over the start; "
        f"best {figure(end['best_score'])}, final {figure(end['score'])}",
        **{role: bill_line(bill) for role, bill in end["usage"].items() if bill["calls"]},
        "cost": figure(end["cost"], "${:.4f}"),
        "flagged": ", ".join(end["flags"]),
        "scripted": "no model took part in this demo" if run["player"] == "demo" else None,
        "NOT BLIND": run["goal"],
    }


def bill_line(bill: Json) -> str:
    cached = bill["cached_tokens"] / bill["input_tokens"] if bill["input_tokens"] else None
    return (
        f"{bill['input_tokens']:,} tokens in (cache share {figure(cached, '{:.0%}')}), "
        f"{bill['output_tokens']:,} out; mean latency {bill['seconds'] / bill['calls']:.2f} s; "
        f"cost {figure(bill['cost'], '${:.4f}')}"
    )
