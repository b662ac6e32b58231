"""The shape of the code, and the Python names that are released."""

import ast
import graphlib
import io
from importlib.util import resolve_name

from helpers import ROOT

import agents
import harness
import tui
from games.cave import Cave
from lab.fake_api import move, text
from lab.log import records

CORE = ["agents.py", "harness.py", "tui.py"]
SOURCES = [*(ROOT / name for name in CORE), *ROOT.glob("games/**/*.py"), *ROOT.glob("lab/**/*.py")]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCES
}


def imports_of(module):
    path, found = MODULES[module], set()
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{source}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else source for name in names}
    return found & MODULES.keys()


def test_imports_run_one_way_and_in_no_circle():
    graph = {module: imports_of(module) for module in MODULES}
    graphlib.TopologicalSorter(graph).prepare()
    assert graph["agents"] == set()
    assert graph["harness"] | graph["tui"] == {"agents", "games"}
    of_games = {name for module in graph if module.startswith("games") for name in graph[module]}
    assert {name.split(".")[0] for name in of_games} == {"games"}


def test_a_program_can_build_a_run_by_itself():
    def answering(content, stop):
        reply = {"content": content, "stop_reason": stop, "usage": {}, "error": None}
        return lambda request: reply | {"cost": 0, "seconds": 0}

    prompts = agents.prompts("", False, None)
    call = [block | {"id": "1"} for block in move("no")]
    player, friend = agents.Player(prompts, answering(call, "tool_use")), agents.Friend(prompts)
    friend.join(answering([text("Hm.")], "end_turn"), 10_000)
    settings = {"seed": 2, "turns": 2, "restart": True, "forget": False, "max_cost": None}
    out, tally, made = io.StringIO(), harness.Tally(), []
    show = tui.Show(tui.console(out), {"about": {"frames": False}, "goal": None})

    def record(fields):
        made.append(fields)
        tally.add(fields)
        show.record(fields)

    end = harness.Run(Cave(), player, friend, settings, tally, record, show.watch).play()
    assert (end["reason"], end["turns"], end["asides"]) == ("turns", 2, 2)
    assert [fields["type"] for fields in made] == ["life", *["call", "call", "turn"] * 2]
    assert "friend: Hm." in out.getvalue() and "turn 2 · life 1 · score 36" in out.getvalue()


def test_what_is_written_has_just_the_fields_of_its_type(run, server):
    result = run("--resume", run("--turns", 1).log, "--turns", 2)
    for record in result.records:
        kind = records.TYPES[record["type"]]
        assert records.type_error(record, kind) is None
        assert record["type"] == "end" or record.keys() <= kind.__annotations__.keys()
    assert result.of("call")[0]["reply"].keys() <= records.ModelReply.__annotations__.keys()
