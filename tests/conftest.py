import os
import sys
import threading
from pathlib import Path

import pytest
from helpers import DEATH, KEY, ROOT, Result, newest_log
from hypothesis import settings

import tui
from bench.fake_server import FakeServer
from lab import cli
from lab.selftest.fake_api import FakeApi, playing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's key or profile, or can reach the hosted API."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "FRIEND_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:0")
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setattr("games.inform._emglken._IS_CHECKOUT", False)  # so nothing is downloaded
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))  # for children, if Python skips the .pth file


@pytest.fixture
def serve():
    """Puts a fake API on loopback, and returns its server."""
    servers = []

    def start(api):
        servers.append(FakeServer(api))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return servers[-1]

    yield start
    for http in servers:
        http.shutdown()
        http.server_close()
        assert [why for why in http.api.rejections if why.startswith("messages")] == []


@pytest.fixture
def server(monkeypatch, isolated, serve):
    """The fake API on loopback, with the SDK's variables aimed at it. Set `player` and `friend`."""
    api = FakeApi(playing(DEATH))
    api.models["stand-in"] = api.models["scripted"]  # as the frozen logs call it
    monkeypatch.setenv("ANTHROPIC_BASE_URL", serve(api).url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    return api


@pytest.fixture
def pauses(monkeypatch):
    """Backoff takes no time, and is listed here."""
    taken = []
    monkeypatch.setattr("lab.api.server.sleep", taken.append)
    return taken


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command line, in this process and an empty folder. `script=` is a list of commands."""
    monkeypatch.chdir(tmp_path)

    def call(*args, script=None):
        if script is not None:
            Path("script.txt").write_text("".join(f"{line}\n" for line in script))
            args = (*args, "--script", "script.txt")
        environment = dict(os.environ)
        with pytest.raises(SystemExit) as stop:
            cli.main([str(arg) for arg in args])
        os.environ.clear()
        os.environ.update(environment)
        return Result(stop.value.code, *capsys.readouterr(), newest_log(tmp_path))

    return call


@pytest.fixture
def watched(monkeypatch):
    """The command line draws the show, as on a terminal, but without its colours."""
    real = tui.view

    def view(file, notices=None):
        return tui.Show(tui.console(file), notices) if file is sys.stdout else real(file, notices)

    monkeypatch.setattr(tui, "view", view)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[-1]}"
    return report
