"""The shape of the code."""

import ast
import graphlib
from importlib.util import resolve_name

from helpers import ROOT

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


def test_what_is_written_has_just_the_fields_of_its_type(run, server):
    result = run("--resume", run("--turns", 1).log, "--turns", 2)
    for record in result.records:
        kind = records.TYPES[record["type"]]
        assert records.type_error(record, kind) is None
        assert record["type"] == "end" or record.keys() <= kind.__annotations__.keys()
    assert result.of("call")[0]["reply"].keys() <= records.ModelReply.__annotations__.keys()
