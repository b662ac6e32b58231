"""The fake API on a real socket, on loopback. The tests and bench.loop share it.

To watch a long run with no key: .venv/bin/python -m bench.fake_server
It types the cave's recorded playthrough. No model takes part.
"""

import json
import re
import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import urljoin

import httpx2

from agents import Json
from lab.selftest.fake_api import FakeApi, move, replies_in, text

_THOUGHT = ("This scripted thought weighs what the screen said against what was tried. " * 5)[:300]
_ASIDE = "The scripted friend beside it has a sentence to add. And then, as friends do, another."


class FakeServer(ThreadingHTTPServer):
    """Listens on a free port. `serve_forever` starts it."""

    def __init__(self, api: FakeApi, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api = api
        self.connections = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.url = self.url.replace("http", "https")


class _Handler(BaseHTTPRequestHandler):
    server: FakeServer
    protocol_version = "HTTP/1.1"  # which keeps a connection open
    disable_nagle_algorithm = True

    def setup(self) -> None:
        super().setup()
        self.server.connections += 1

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        url = urljoin("http://127.0.0.1", self.path)
        request = httpx2.Request(self.command, url, content=body, headers=dict(self.headers))
        try:
            self._send(self.server.api.handle(request))
        except (ConnectionError, json.JSONDecodeError):  # the client was killed, or a test cut in
            self.close_connection = True

    do_GET = do_POST

    def _send(self, response: httpx2.Response) -> None:
        self.send_response(response.status_code)
        self.send_header("transfer-encoding", "chunked")
        for name in ("content-type", "retry-after"):
            self.send_header(name, response.headers.get(name, ""))
        self.end_headers()
        for chunk in response.iter_bytes():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: object) -> None:
        pass


def walkthrough() -> FakeApi:
    """Types the playthrough that comes with the cave. It wins on --seed 2."""
    recording = (files("adventure") / "tests" / "walkthrough2.txt").read_text()
    calls = re.findall(r"^>>> (\w+(?:\(\w+\))?)$", recording, re.MULTILINE)  # such as get(lamp)
    commands = [" ".join(re.findall(r"\w+", call)) for call in calls]

    def player(request: Json) -> list[Json]:
        api.requests.clear()  # a long run's would fill the memory
        return move(commands[replies_in(request) % len(commands)], _THOUGHT)

    api = FakeApi(player, friend=lambda request: [text(_ASIDE)])
    return api


def main() -> None:
    server = FakeServer(walkthrough())
    print("In another terminal:")
    print(f"ANTHROPIC_BASE_URL={server.url} ANTHROPIC_API_KEY=none ./adventure.sh --seed 2")
    server.serve_forever()


if __name__ == "__main__":
    main()
