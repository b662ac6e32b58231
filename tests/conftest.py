import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urljoin

import httpx2
import pytest
from helpers import DEATH, KEY, ROOT, Result, newest_log
from hypothesis import settings

from lab import cli
from lab.fake_api import FakeApi, playing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's key or profile, or can reach the hosted API."""
    for name in list(os.environ):
        if name.startswith("ANTHROPIC_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:0")
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))  # for children, if Python skips the .pth file


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = httpx2.Request(
            self.command,
            urljoin("http://127.0.0.1", self.path),
            content=body,
            headers=dict(self.headers),
        )
        try:
            response = self.server.fake_api.handle(request)
            self.send_response(response.status_code)
            self.send_header("transfer-encoding", "chunked")
            for name in ("content-type", "retry-after"):
                self.send_header(name, response.headers.get(name, ""))
            self.end_headers()
            for chunk in response.iter_bytes():
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")
        except (ConnectionError, json.JSONDecodeError):  # the client was killed, or a test cut in
            self.close_connection = True

    do_GET = do_POST

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, isolated):
    """The fake API on loopback, with the SDK's variables aimed at it. Set `player` and `friend`."""
    http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    http.fake_api = FakeApi(playing(DEATH))
    http.fake_api.models["stand-in"] = http.fake_api.models["scripted"]  # as frozen logs call it
    threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{http.server_port}")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    yield http.fake_api
    http.shutdown()
    http.server_close()
    assert [fault for fault in http.fake_api.rejections if fault.startswith("messages")] == []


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


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr[-1]}"
    return report
