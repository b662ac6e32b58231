"""What the docs say is run, or compared with the code."""

import json
import re
import subprocess
import sys
import types

import pytest
from helpers import ROOT, needs

import agents
from games.catalogue import GAMES, Entry

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def example(name, holding):
    (block,) = [b for b in re.findall(r"```\w+\n(.*?)```", page(name), re.DOTALL) if holding in b]
    return block


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))


def test_the_flags_are_those_of_help(run):
    table = page("running.md").split("## Flags")[1].split("\n## ")[0]
    assert flags(table) == flags(run("--help").out)
    for command, name in (("replay", "resume-and-audit.md"), ("audit", "resume-and-audit.md"),
                          ("report", "studies.md")):  # fmt: skip
        assert flags(run(command, "--help").out) - flags(page(name)) == {"--help"}


def test_the_rule_quotes_every_fixed_word():
    rule = " ".join(re.sub(r"(?m)^>", "", page("rule.md")).split())
    prompts = agents.prompts("", solo=False, goal=None)
    fixed = [*prompts["player"].split("\n"), prompts["friend"], prompts["tool"]["description"]]
    fixed += [*prompts["notices"].values(), *prompts["labels"].values()]
    assert [words for words in fixed if words.strip() not in rule] == []


def test_links_lead_somewhere():
    links = [
        (p, link) for p in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", p.read_text())
    ]
    assert links and [link for p, link in links if not (p.parent / link).exists()] == []


@needs("jq")
def test_the_log_page_names_every_field_and_its_examples_run(run, server):
    result = run("--seed", 2, "--turns", 6, "--solo")
    fields = {name for r in result.records for name in (*r, *r.get("reply", ()))}
    assert fields - set(re.findall(r"`(\w+)`", page("logs.md"))) == set()
    script = f"set -e; LOG={result.log}\n{example('logs.md', 'jq -r')}"
    out = subprocess.check_output(["sh", "-c", script], text=True)
    assert "4\t26\twest\n" in out and "thought.\n{" in out and '"reason": "turns"' in out
    assert json.loads(out[out.index("\n[") :]) == server.requests[-1]["messages"]


def test_the_example_adapter_plays_and_audits(run, monkeypatch):
    module = types.ModuleType("games.guess")
    exec(example("adding-a-game.md", "class Guess"), vars(module))
    monkeypatch.setitem(sys.modules, "games.guess", module)
    monkeypatch.setitem(GAMES, "guess", Entry("guess.Guess"))
    result = run("--game", "guess", "--no-restart", script=list("123456789"))
    assert (result.end["reason"], result.end["gain"]) == ("game_over", 1)
    assert run("audit", result.log).status == 0


def run_as_a_user(code):
    """In a process of its own, to see that it needs nothing of lab/."""
    check = "\nimport sys\nassert 'lab' not in sys.modules"
    return subprocess.check_output([sys.executable, "-c", code + check], text=True)


def test_a_users_own_player_plays_from_python():
    printed = run_as_a_user(example("python.md", "class Wanderer"))
    assert printed == example("python.md", "turns 50")


@pytest.mark.slow
def test_a_model_and_a_friend_play_from_python_on_the_bare_sdk(server):
    printed = run_as_a_user(example("python.md", "anthropic.Anthropic()"))
    assert printed.count("friend: A scripted aside.") == 20
    assert (printed.splitlines()[-1], len(server.requests), server.rejections) == (
        "turns 0",
        40,
        [],
    )
