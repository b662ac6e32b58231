"""Which engine plays a story, how emglken is installed, and what makes its runs replay."""

import importlib.util
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import LOGS, needs_voxam, read_records
from inform_helpers import FERRY, HERE, compile_story, needs_emglken, needs_inform6, on_each_engine

from games import GameError, SetupError
from games.inform import Inform, _emglken
from lab import selftest

HABITS = HERE / "habits.inf"
FISHING = ["", "fish", "fish"]
GLULXE = "glulxe 0.6.1 (emglken 0.7.2)"
INSTALL = "npm install --prefix ~/.cache/honest-adventure/emglken-0.7.2 emglken@0.7.2"


@pytest.fixture(scope="module")
def habits(tmp_path_factory):
    return compile_story(HABITS, tmp_path_factory.mktemp("habits") / "habits.ulx", "-G")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A machine without emglken, whose only programs are those that `add` writes in Python."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(_emglken, "_FOLDER", tmp_path / "cache" / "emglken")
    monkeypatch.setattr(_emglken, "_IS_CHECKOUT", True)

    def add(name, source):
        (folder / name).write_text(f"#!{sys.executable} -IS\nimport pathlib, sys, time\n{source}\n")
        (folder / name).chmod(0o755)

    return add


NODE = """print('["/real/node", 20]')"""
NPM = """
assert sys.argv[-1] == "emglken@0.7.2" and "--ignore-scripts" in sys.argv
build = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "node_modules/emglken/build")
build.mkdir(parents=True)
for name in ("glulxe.js", "glulxe.wasm", "bocfel-noz6.js", "bocfel-noz6.wasm"):
    (build / name).touch()
time.sleep(0.2)
"""


def test_runs_that_start_together_share_one_whole_install(programs):
    programs("npm", NPM)
    with ThreadPoolExecutor(4) as pool:
        installs = [pool.submit(_emglken.find, _emglken.GLULXE) for _ in range(4)]
    (module,) = {install.result() for install in installs}
    assert module.is_file()
    assert os.listdir(_emglken._FOLDER.parent) == ["emglken"]

    programs("npm", "sys.exit('installed twice')")
    assert _emglken.find(_emglken.GLULXE) == module


def test_node_is_run_by_its_own_path_and_not_through_a_wrapper(programs):
    programs("node", NODE)
    assert _emglken.find_node() == "/real/node"


@pytest.mark.parametrize(
    ("node", "npm", "cause"),
    [
        (None, None, "Node.js is missing. Install Node.js 20 or newer"),
        ("""print('["/real/node", 18]')""", NPM, "Node.js 18 is too old"),
        ("sys.exit('No version is set')", NPM, "does not run (No version is set)"),
        ("print('Hello')", NPM, "does not run"),
        (NODE, None, "npm is missing"),
        (
            NODE,
            "sys.exit('npm error code ENOTFOUND')",
            f"ENOTFOUND). To try by hand, run: {INSTALL}",
        ),
        (NODE, "pass", "npm left an engine out"),
    ],
)
@needs_voxam
def test_without_emglken_a_story_plays_on_voxam_and_a_heavy_one_says_why(
    programs, capsys, monkeypatch, node, npm, cause
):
    if node:
        programs("node", node)
    if npm:
        programs("npm", npm)
    assert Inform().about.version.startswith("voxam")
    assert "slowly" not in capsys.readouterr().err

    monkeypatch.setattr("games.inform.interpreters._LIGHT_STORY_BYTES", 0)
    assert Inform(FERRY).about.version.startswith("voxam")
    assert cause in capsys.readouterr().err
    assert list(_emglken._FOLDER.parent.glob("*")) == []


def test_an_install_that_hangs_or_finds_a_broken_copy_is_given_up(programs, monkeypatch):
    programs("npm", NPM)
    (_emglken._FOLDER / "node_modules").mkdir(parents=True)
    with pytest.raises(_emglken.Unavailable, match="broken copy, which must be deleted"):
        _emglken.find(_emglken.GLULXE)
    programs("npm", "time.sleep(99)")
    monkeypatch.setattr(_emglken, "_INSTALL_SECONDS", 0.2)
    with pytest.raises(_emglken.Unavailable, match=r"no answer in 0\.2 seconds"):
        _emglken.find(_emglken.GLULXE)


@needs_voxam
def test_only_a_story_in_a_checkout_installs_anything(run, programs, monkeypatch):
    programs("node", NODE)
    programs("npm", NPM)
    assert Inform(FERRY, "voxam").about.version.startswith("voxam")
    selftest._answers_if_installed("inform")
    monkeypatch.setattr(_emglken, "_IS_CHECKOUT", False)
    assert Inform(FERRY).about.version.startswith("voxam")
    assert f"Run: {INSTALL}" in run("--interpreter", "emglken", script=["look"]).err
    assert not _emglken._FOLDER.exists()


@needs_emglken
def test_every_story_plays_without_voxam_as_under_python_3_11(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with closing(Inform(FERRY)) as game:
        assert (game.about.version, game.about.seeded, game.about.note) == (GLULXE, True, None)
        assert game.start(1) == "THE FERRY\n\n[Press any key.]"
    with closing(Inform()) as game:
        assert game.about.version == "bocfel 2.5.1 (emglken 0.7.2)"
        assert game.start(1).endswith("[Press any key.]")


def test_with_neither_engine_the_story_is_refused(programs, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"Install Node\.js 20.*Python 3\.12"):
        Inform(FERRY)


@pytest.mark.parametrize("chosen", [True, False], ids=["chosen", "fallen back to"])
@pytest.mark.slow
@needs_voxam
@needs_emglken
def test_a_run_on_voxam_plays_back_there_with_no_flag(run, monkeypatch, chosen):
    flags = ["--interpreter", "voxam"] if chosen else []
    with monkeypatch.context() as machine:
        if not chosen:
            machine.setenv("PATH", "")
        first = run("--game-path", FERRY, *flags, script=FISHING)
    resumed = run("--resume", first.log, script=[*FISHING, "fish"])
    assert (resumed.status, resumed.end["turns"]) == (0, 4)
    assert run("audit", first.log).out.startswith("PASSED: turns 4")


@pytest.mark.slow
@needs_emglken
def test_a_run_on_emglken_says_what_to_install_where_that_is_missing(run, monkeypatch):
    log = run("--game", "inform", script=FISHING).log
    monkeypatch.setenv("PATH", "")
    result = run("audit", log)
    assert (result.status, "Install Node.js 20" in result.out) == (2, True)


@pytest.mark.slow
@needs_voxam
@pytest.mark.parametrize("name", ["inform", "restore"])
def test_a_zcode_log_of_the_last_release_audits_and_resumes_as_it_is(run, server, tmp_path, name):
    frozen = LOGS / f"turns-format-4-{name}.jsonl"
    log = shutil.copyfile(frozen, tmp_path / "turns-0.jsonl")
    first, *_, end = read_records(log)
    assert run("audit", log).status == 0
    script = first["script"] and [*first["script"], "x"]
    resumed = run("--resume", log, "--turns", end["turns"] + 1, script=script)
    assert (resumed.end["turns"], run("audit", log).status) == (end["turns"] + 1, 0)


@pytest.mark.slow
@needs_emglken
def test_a_log_has_a_tilde_for_the_home_folder(run):
    story = shutil.copy(FERRY, os.environ["HOME"])
    result = run("--game-path", story, script=FISHING)
    assert result.records[0]["game_path"] == "~/ferry.ulx"
    assert os.environ["HOME"] not in result.log.read_text()
    assert run("audit", result.log).status == 0


@pytest.mark.slow
@needs_emglken
def test_bocfel_never_speaks_for_itself_and_outlasts_many_undos():
    with closing(Inform()) as game:
        game.start(1)
        screens = [
            game.send(line).screen for line in ("", "save", "a", "restore", "a", "restore", "b")
        ]
        assert screens[4].endswith("Moves: 0\n\nOk.\n\n>")
        assert screens[6].endswith("Moves: 0\n\nRestore failed.\n\n>")
        for _ in range(50):
            game.send("north")
            assert "undone" in game.send("undo").screen


@pytest.mark.slow
@needs_emglken
@needs_inform6
@pytest.mark.parametrize("version", ["-v3", "-v5"])
def test_bocfel_plays_through_two_slips_offers_no_colour_and_tells_a_restart(tmp_path, version):
    with closing(Inform(compile_story(HERE / "slips.inf", tmp_path / "slips", version))) as game:
        game.start(1)
        assert game.send("before").screen.endswith("Read.\n\n>")
        assert game.send("header").screen.endswith("Written.\n\n>")
        assert game.send("colour").screen.endswith("Plain.\n\n>")
        assert game.send("anew").game_over  # though nobody typed RESTART


@pytest.mark.slow
@needs_voxam
@needs_emglken
@needs_inform6
def test_a_story_that_glulxe_cannot_start_plays_on_voxam(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("games.inform.interpreters._LIGHT_STORY_BYTES", 0)
    story = compile_story(HABITS, tmp_path / "old.ulx", "-G", "$#SLIPS_AT_ONCE")
    with closing(Inform(story)) as game:
        assert game.about.version.startswith("voxam")
        assert "glk_request_mouse_event" in capsys.readouterr().err
        game.start(1)
        assert game.send("").screen == "Done.\n\n>"


@pytest.mark.slow
@needs_emglken
@needs_inform6
def test_a_later_stop_on_glulxe_gives_its_reason_and_names_voxam(habits):
    with closing(Inform(habits)) as game:
        game.start(1)
        with pytest.raises(GameError, match=r"glk_request_mouse_event\. .*--interpreter voxam"):
            game.send("no window")


@on_each_engine("ulx")
@pytest.mark.slow
@needs_inform6
def test_true_chance_and_the_clock_follow_the_seed(habits, kind, interpreter):
    with closing(Inform(habits, interpreter)) as game:

        def screens(seed):
            game.start(seed)
            return [game.send(command).screen for command in ("true chance", "clock")]

        first = screens(1)
        assert screens(1) == first
        assert set(screens(7200)).isdisjoint(first)
        assert game.send("clock").screen.startswith("Hour 2 of second 17356968")
        assert game.send("wait").screen == "Waited.\n\n>"


@on_each_engine("ulx")
@pytest.mark.slow
@needs_inform6
def test_a_restart_ends_the_life_and_no_last_words_are_lost(habits, kind, interpreter):
    with closing(Inform(habits, interpreter)) as game:
        game.start(1)
        assert game.send("restart").game_over
        game.start(2)
        farewell = game.send("leave")
        assert (farewell.game_over, farewell.screen.count("A long farewell.")) == (True, 20000)


@on_each_engine("ulx")
@pytest.mark.slow
@needs_inform6
def test_a_file_that_the_story_names_stays_in_the_scratch_folder(
    habits, tmp_path, monkeypatch, kind, interpreter
):
    scratch = tmp_path / "a" / "b"
    scratch.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with closing(Inform(habits, interpreter)) as game:
        game.start(1)
        assert game.send("file").screen == "Written.\n\n>"
        (written,) = tmp_path.rglob("*.glkdata")
        assert (written.parent / "story.ulx").exists()


@on_each_engine("ulx")
@pytest.mark.slow
def test_a_story_that_prints_the_command_and_offers_no_restore(kind, interpreter):
    with closing(Inform(FERRY, interpreter)) as game:
        game.start(1)
        game.send("")
        assert game.send("north").screen == " Jetty\n\nYou can't go that way.\n\n>"
        assert game.measure().failed
        assert game.send("dive").game_over
