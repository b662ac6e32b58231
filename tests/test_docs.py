"""What the docs say is run, or compared with the code."""

import json
import re
import subprocess
import sys

import pytest
from helpers import ROOT, needs

import agents
from games import cave, highlights, inform
from games.keyed import Keyed, _screen
from lab.log import reader
from lab.log.endings import ENDINGS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def example(name, holding):
    (block,) = [b for b in re.findall(r"```\w+\n(.*?)```", page(name), re.DOTALL) if holding in b]
    return block


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text))


def test_the_flags_are_those_of_help(run):
    table = page("playing.md").split("## Flags")[1].split("\n## ")[0]
    assert flags(table) == flags(run("--help").out)
    pages = {"replay": "playing.md", "audit": "audit.md", "report": "studies.md"}
    for command, name in pages.items():
        assert flags(run(command, "--help").out) - flags(page(name)) <= {"--help"}


def the_rule():
    return " ".join(re.sub(r"(?m)^>|\\", "", page("rule.md")).split())


def test_the_rule_quotes_every_fixed_word():
    prompts = agents.prompts()
    fixed = [*prompts["player"].split("\n"), prompts["friend"], prompts["tool"]["description"]]
    fixed += [*prompts["notices"].values(), *prompts["labels"].values()]
    assert [words for words in fixed if words.strip() not in the_rule()] == []


def _is_wording(name, value):
    return isinstance(value, str) and re.fullmatch("[A-Z][A-Z_]+", name)


def test_the_rule_quotes_all_that_an_adapter_adds():
    added = [inform._KEYBOARD, Keyed.keyboard]
    added += [cave._SAVED.upper(), cave._SAVE_NAME_TAKEN.upper()]
    added += [words for name, words in vars(highlights).items() if _is_wording(name, words)]
    added += [words for name, words in vars(_screen).items() if re.fullmatch("[A-Z][A-Z_]+", name)]
    added += [words for name, words in vars(inform.saves).items() if _is_wording(name, words)]
    assert len(added) > 10
    assert [words for words in added if words not in the_rule()] == []


def test_every_keyboard_sentence_is_known_to_the_audit():
    known = json.loads((ROOT / "lab/log/known-prompts.json").read_text())["keyboards"]
    assert (known["inform"][-1], known["cdda"][-1]) == (inform._KEYBOARD, Keyed.keyboard)


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for source in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text()):
            target = source.parent / name if name else source
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((source.name, name, anchor))
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name}" not in readme] == []


def first_example(name):
    """A page's first command that is followed by what it prints, and that output."""
    return re.search(r"```sh\n([^`]*)```\n\n```text\n(.*?)```", page(name), re.DOTALL).groups()


@pytest.mark.parametrize(
    "name",
    ["../README.md", "playing.md", "audit.md", pytest.param("rule.md", marks=pytest.mark.slow)],
)
def test_a_page_shows_what_its_command_really_prints(run, monkeypatch, request, name):
    if name == "playing.md":
        request.getfixturevalue("watched")
    command, shown = first_example(name)
    monkeypatch.chdir(ROOT)
    printed = run(*command.split("|")[0].split()[1:]).out
    assert [part for part in shown.split("...\n") if part not in printed] == []


def test_the_readme_gives_the_examples_gains():
    for game in ("cave", "shuffled"):
        logs = [reader.read(ROOT / f"docs/examples/turns-{game}-{n}.jsonl.gz") for n in (21, 23)]
        assert "gains of {} and {} |".format(*(log.tally().gain for log in logs)) in page(
            "../README.md"
        )


@pytest.mark.parametrize("seed", [41, 52])
def test_the_readme_gives_the_gain_of_each_life(run, seed):
    cells = []
    for name in ("lives", "forget"):
        log = ROOT / f"docs/examples/turns-shuffled-{seed}-{name}.jsonl.gz"
        (result,) = json.loads(run("report", log, "--json").out)["runs"]
        cells.append(", ".join(str(life["gain"]) for life in result["by_life"]))
    assert f"| {seed} | {cells[0]} | {cells[1]} |" in page("../README.md")


def estimate(turns, new, out, price, least_cached):
    """Dollars for one history, where a million tokens in cost `price`."""
    tokens = 5 * out * turns
    cached = 0
    for turn in range(turns):
        prompt = turn * (new + out) + new
        if prompt < least_cached:
            tokens += prompt
        else:
            tokens += 0.1 * cached + 1.25 * (prompt - cached)
            cached = prompt
    return tokens * price / 1e6


def test_the_costs_follow_from_the_manual_s_assumptions():
    sonnet, haiku, friend = (150, 250, 3, 1024), (150, 250, 1, 4096), (110, 40, 1, 4096)
    for role in (sonnet, friend):
        assert f"| ${estimate(200, *role):.2f} |\n" in page("figures.md")

    # Each of these is in 20 of the recipe's runs that remember, and in 20 that forget.
    pairs = [estimate(160, *one) + 4 * estimate(40, *one) for one in (sonnet, haiku, friend)]
    assert f"${round(20 * sum(pairs), -1):.0f}," in page("studies.md")


def test_the_table_of_endings_is_the_real_one():
    rows = re.findall(r"(?m)^\| (`.*`) \| .* \| (\d+).* \| (yes|no) \|$", page("playing.md"))
    listed = {}
    for names, status, resumes in rows:
        listed |= dict.fromkeys(re.findall(r"\w+", names), (min(int(status), 1), resumes == "yes"))
    assert listed == {name: (how.status, how.resumable) for name, how in ENDINGS.items()}


@needs("jq")
def test_the_log_page_names_every_field_and_its_examples_run(run, server):
    result = run("--fork", run("--seed", 2, "--turns", 6, "--solo").log, "--at-turn", 3)
    fields = {name for r in result.records for name in (*r, *r.get("reply", ()))}
    assert fields - set(re.findall(r"`(\w+)`", page("logs.md"))) == set()

    command, shown = first_example("logs.md")
    assert subprocess.check_output(command, shell=True, text=True, cwd=ROOT) == shown
    rebuilt = subprocess.check_output(
        f"LOG={result.log}\n{example('logs.md', 'jq -s')}", shell=True
    )
    assert json.loads(rebuilt) == server.requests[-1]["messages"]


def run_as_a_user(code):
    """In a process of its own, to see that it needs nothing of lab/."""
    check = "\nimport sys\nassert 'lab' not in sys.modules"
    return subprocess.check_output([sys.executable, "-c", code + check], text=True)


def test_a_users_own_player_plays_from_python(run):
    printed = run_as_a_user(example("python.md", "class Wanderer"))
    assert printed == example("python.md", "turns 50")
    assert "wanderer" in run("report").out


@pytest.mark.slow
def test_a_model_and_a_friend_play_from_python_on_the_bare_sdk(server):
    printed = run_as_a_user(example("python.md", "anthropic.Anthropic()"))
    assert printed.count("friend: A scripted aside.") == 20
    assert (printed.splitlines()[-1], len(server.requests), server.rejections) == (
        "turns 0",
        40,
        [],
    )
