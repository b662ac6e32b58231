"""Parts of a log in words, as the cards and the report both show them."""

import re

from agents import JsonView
from tui import figure

from . import known_prompts
from .records import ChangeableSettings, Settings, Suspicion

HOSTED = "https://api.anthropic.com"
THINKING_OFF = ({"type": "disabled"}, {"type": "between_tools"})  # as a request asks for it
SAME_MAP = "the placebo's donor played this same map, so its advice may arrive on time"

_WARNINGS: dict[Suspicion, str] = {
    "history_dropped": (  # only in the logs of releases before 0.4.0
        "the server's count of the {role}'s prompt has stopped growing, though the history has "
        "not. It may be dropping old messages. If so, give it a larger window (llama.cpp: -c; "
        "Ollama: OLLAMA_CONTEXT_LENGTH)"
    ),
    "uncached": (
        "the server reads no history from a cache for the {role}. If it bills by the token, this "
        "run costs several times as much"
    ),
    "another_model": "the {role} was answered by {model}, and any cost is that model's",
    "thinks_anyway": "the {role} is thinking, though the server was asked to switch that off",
}


def warning_lines(call: JsonView) -> list[str]:
    """What we first came to suspect at this call."""
    reply = call["reply"]
    facts = {"role": call["role"], "model": reply.get("model")}
    return [_WARNINGS[warning].format(**facts) for warning in reply.get("warnings", [])]


def is_another_model(answered: object, asked_for: str) -> bool:
    """Whether a reply names a model, and not the one that was asked for."""
    if not answered or not isinstance(answered, str):
        return False
    undated = re.sub(r"-\d{8}$", "", answered)  # an alias answers under its dated name
    return bare_name(asked_for) not in (bare_name(answered), bare_name(undated))


def bare_name(model: str) -> str:
    """A model's name, less what a gateway puts before it."""
    return re.sub(r".*(/|anthropic\.)", "", model.lower())


def why_not_blind(run: Settings) -> str | None:
    reasons = []
    if run["goal"]:
        reasons.append(f"--goal added this to the prompt: {run['goal']}")
    if not known_prompts.are_known(run):
        reasons.append("no release used these prompts, so someone has edited them")
    return "; ".join(reasons) or None


def friend_name(settings: ChangeableSettings) -> str:
    if placebo := settings["placebo"]:
        return f"a placebo (the asides of {placebo['log']})"
    return settings["friend_model"] or "nobody"


def out_of(score: int | None, maximum: int | None) -> str:
    """Such as "143 of 350"."""
    if score is None or maximum is None or score > maximum:
        return figure(score)
    return f"{score} of {maximum}"


def bill_line(bill: JsonView) -> str:
    """What one model has used. It must have been called at least once."""
    cache_share = None
    if bill["input_tokens"]:
        cache_share = bill["cached_tokens"] / bill["input_tokens"]
    line = f"{bill['input_tokens']:,} tokens in (cache share {figure(cache_share, '{:.0%}')}), "
    line += f"{bill['output_tokens']:,} out; "
    if bill["seconds"]:  # a run from Python may not have been timed
        line += f"mean latency {bill['seconds'] / bill['calls']:.2f} s; "
    return line + f"cost {figure(bill['cost'], '${:.4f}')}"
