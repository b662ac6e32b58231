"""Parts of a log in words, as the cards and the report both show them."""

from agents import JsonView
from tui import figure

from . import known_prompts
from .records import ChangeableSettings, Role, Settings, Suspicion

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
    "thinks_anyway": "the {role} is thinking, though the server was asked to switch that off",
}


def warning_line(warning: Suspicion, role: Role) -> str:
    return _WARNINGS[warning].format(role=role)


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
