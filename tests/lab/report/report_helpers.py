"""What the tests of the report share."""

import csv
import gzip
import io
import json
import os
from html.parser import HTMLParser
from pathlib import Path

import pytest
from helpers import ROOT, read_records, write_records

import agents
from games.inform import Inform
from lab.report.run import examine

# Past the grate and into the Hall of Mists, which is worth 25, at the ninth command.
DEEP = ["no", "in", "take lamp", "xyzzy", "on", "pit", "down", "west", "look"]
IDLE = ["no", *["look"] * 8]
READ_THE_NOTE = ["no", "in", "get keys", "get lamp", "out", "depression", "open grate", "d", "on"]
READ_THE_NOTE += ["w", "w"]
# It falls in the dark and declines a revival. In its second life it lights the lamp, and gains 27.
_TO_THE_CRAWL = ["no", "in", "get lamp", "get keys", "out", "s", "s", "s", "unlock grate", "d", "w"]
LEARNER = [*_TO_THE_CRAWL, "get cage", "w", "w", "no", *_TO_THE_CRAWL, "get cage", "on lamp"]
LEARNER += ["w", "w", "w", "get bird", "w", "d", "s", "get gold", "n"]

EXAMPLES = ROOT / "docs" / "examples"


def example(name):
    return EXAMPLES / f"turns-{name}.jsonl.gz"


def examined(log):
    return examine(log, at_turn=None, prog="")


def report(run, *paths):
    result = run("report", *paths, "--json")
    assert result.status == 0, result.err
    return json.loads(result.out, parse_constant=pytest.fail)


def rows(run, *args):
    return list(csv.DictReader(io.StringIO(run("report", *args, "--csv").out)))


def findings(run, *flags, script=None):
    return report(run, run("--seed", 2, *flags, script=script).log)["runs"][0]


def uses(found):
    return [(use["word"], use["turn"], use["source"]) for use in found]


def arm(run, label, scripts, *flags):
    for seed, script in scripts.items():
        last = run("--label", label, "--seed", seed, *flags, script=script)
    return last


def edit(log, change, to=None):
    """Rewrite a log, or a copy that began at another time, with `change` applied to each record."""
    records = [change(record) for record in read_records(log)]
    if to:
        records[0] |= {"time": to}
    write_records(log.with_name(f"turns-{to}.jsonl") if to else log, records)


def with_settings(**settings):
    return lambda record: record | settings if record["type"] == "run" else record


def compared(run, *flags):
    (game,) = report(run, "logs", *flags)["comparisons"]
    return game


def means(arm):
    return {name: found["mean"] for name, found in arm["measures"].items()}


def effects(comparison, measure="gain"):
    """Each effect under its name, such as "friend minus solo" or "friend minus solo: big"."""
    found = {}
    for effect in comparison["effects"]:
        name = f"{effect['of']} minus {effect['against']}"
        if effect["model"]:
            name += f": {effect['model']}"
        if effect["covers"]:
            name += f" ({effect['covers']})"
        if effect["measure"] == measure:
            assert found.setdefault(name, effect) is effect, "two rows have one name"
    return found


def effect_means(comparison, measure="gain"):
    return {name: effect["mean"] for name, effect in effects(comparison, measure).items()}


_REAL = [json.loads(line) for line in gzip.decompress(example("cave-21").read_bytes()).splitlines()]
FRIEND = {"friend": "model", "friend_model": "pal", "prompts": agents.prompts("", solo=False)}
SHUFFLED = {"game": "shuffled", "about": _REAL[0]["about"] | {"title": "Shuffled Cave"}}


def story(digit, title="fresh.z8"):
    about = _REAL[0]["about"] | {"title": title, "sha256": digit * 64}
    return {"game": "inform", "about": about, "prompts": agents.prompts(Inform.keyboard, solo=True)}


def made_up(seed, *gains, reason="turns", **settings):
    """Write a log under logs/ with a life of two turns for each gain. No model played it."""
    first, life = _REAL[:2]
    turn = next(record for record in _REAL if record["type"] == "turn")
    Path("logs").mkdir(exist_ok=True)
    log = Path(f"logs/turns-{len(os.listdir('logs')):04}.jsonl")

    records = [first | {"time": log.name, "seed": seed, "turns": 2 * len(gains)} | settings]
    for number, gain in enumerate(gains, 1):
        last = {"turn": 2 * number, "score": life["score"] + gain, "out_of_turns": True}
        records += [life, turn | {"turn": 2 * number - 1}, turn | last]
        records[-3:] = [record | {"life": number, "won": None} for record in records[-3:]]
    write_records(log, [*records, {"type": "end", "reason": reason, "detail": None}])
    return log


def changed(part, **fields):
    return lambda record: record | {part: record[part] | fields} if part in record else record


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(Path(name).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, *names):
        return [value for name, value in self.attributes if name in names]


def with_closing(**closing):
    return lambda record: record | {"closing": closing} if record["type"] == "end" else record
