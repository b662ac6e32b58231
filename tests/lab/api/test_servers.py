"""Each seat's server, what is sent to it, and what a run is told before it starts."""

import json
import os
import threading

import httpx2
import pytest
from helpers import KEY, STREAM, read_records, tamper, write_records

from lab.selftest.fake_api import FakeApi, error, move, playing, text

PLAYER, FRIEND = "claude-sonnet-4-6", "claude-haiku-4-5"
WORKSPACE = "anthropic-workspace-id"


def headers_seen(api):
    handle, seen = api.handle, []
    api.handle = lambda request: seen.append(request.headers) or handle(request)
    return seen


def values(seen, name):
    return {headers.get(name) for headers in seen}


def models(api):
    return {request["model"] for request in api.requests}


@pytest.fixture
def hosted(monkeypatch):
    """Anthropic's address, on a mock transport. Only loopback gets a real socket."""
    api, send = FakeApi(playing(["no"])), httpx2.HTTPTransport.handle_request

    def route(transport, request):
        if request.url.host == "127.0.0.1":
            return send(transport, request)
        assert str(request.url).startswith("https://api.anthropic.com/")
        return api.handle(request)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", route)
    return api


def needing_a_workspace(api):
    handle = api.handle
    said = f"{WORKSPACE} is required when authenticating with an identity-linked API key"
    refusal = lambda: error(400, "invalid_request_error", said)  # noqa: E731
    api.handle = lambda request: handle(request) if request.headers.get(WORKSPACE) else refusal()


@pytest.mark.parametrize("source", ["shell", ".env"])
def test_a_workspace_is_named_as_the_cure_and_then_sent(run, server, monkeypatch, tmp_path, source):
    needing_a_workspace(server)
    (tmp_path / ".env").write_text("ANTHROPIC_WORKSPACE_ID=\n")
    refused = run("--turns", 1)
    assert (refused.status, "Set ANTHROPIC_WORKSPACE_ID" in refused.err) == (1, True)

    if source == "shell":
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", " wrkspc_1 ")
    else:
        address = f"ANTHROPIC_BASE_URL={os.environ['ANTHROPIC_BASE_URL']}"
        (tmp_path / ".env").write_text(f"{address}\nANTHROPIC_WORKSPACE_ID=wrkspc_1\n")
    seen = headers_seen(server)
    resumed = run("--resume", refused.log)
    assert (resumed.end["asides"], values(seen, WORKSPACE)) == (1, {"wrkspc_1"})
    assert server.requests[0]["max_tokens"] == 64_000  # the failed look-up left no guess behind


def test_a_blank_workspace_is_not_sent(run, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", " ")
    seen = headers_seen(server)
    assert (run("--turns", 1).status, values(seen, WORKSPACE)) == (0, {None})


@pytest.mark.parametrize(
    ("day", "shown"), [("2027-01-22T00:00:00Z", "2027-01-22"), (None, "a day that is not set")]
)
def test_the_card_warns_of_a_deprecated_model(run, server, day, shown):
    assert "deprecated" not in run("--turns", 1).out
    fields = {"lifecycle": "deprecated", "retires_at": day}
    tamper(server, lambda found: httpx2.Response(200, json=found.json() | fields), "GET", times=2)
    card = " ".join(run("--turns", 1).out.split("╰")[0].replace("│", "").split())
    for model in (PLAYER, FRIEND):
        assert f"{model} is deprecated, and retires on {shown}" in card


@pytest.mark.parametrize(
    "hosts", ["127.0.0.1,[::1]", "[::1]:8080, 127.0.0.1", "::1,127.0.0.1,10.0.0.0/8,*.x,fe80::/10"]
)
def test_no_proxy_as_people_write_it(run, server, monkeypatch, hosts):
    monkeypatch.setenv("NO_PROXY", hosts)
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:0")
    assert run("--turns", 1).end["asides"] == 1


def test_a_bad_proxy_is_not_blamed_on_the_certificates(run, server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:port")
    message = run().err
    assert "HTTP_PROXY" in message and "SSL_CERT" not in message


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        (["API_KEY=theirs"], "theirs"),
        (["AUTH_TOKEN=gate", "API_KEY=theirs"], "gate"),
        ([], "none"),
    ],
)
def test_the_friend_has_its_own_server(run, server, serve, monkeypatch, tmp_path, variables, sent):
    other = serve(FakeApi(playing(["no"])))
    lines = [f"BASE_URL={other.url}", *variables]
    (tmp_path / ".env").write_text("".join(f"FRIEND_{line}\n" for line in lines))
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "mine")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "x-gate: mine")
    players, friends = headers_seen(server), headers_seen(other.api)

    result = run("--turns", 2)
    assert (models(server), models(other.api), result.end["asides"]) == ({PLAYER}, {FRIEND}, 2)
    assert values(players, "authorization") == {f"Bearer {KEY}"}
    assert values(friends, "authorization") == {f"Bearer {sent}"}
    assert "mine" not in repr([dict(headers) for headers in friends])

    addresses = [os.environ["ANTHROPIC_BASE_URL"], other.url]
    assert [result.records[0][name] for name in ("endpoint", "friend_endpoint")] == addresses
    for shown in (result.out, run("audit", result.log).out):
        assert all(address in shown for address in addresses)


def test_a_friends_key_alone_goes_to_anthropic(run, server, hosted, monkeypatch):
    monkeypatch.setenv("FRIEND_API_KEY", "theirs")
    needing_a_workspace(hosted)
    refused = run("--turns", 1)
    assert (refused.log, server.requests) == (None, [])
    assert "Set FRIEND_WORKSPACE_ID" in refused.err

    monkeypatch.setenv("FRIEND_WORKSPACE_ID", "wrkspc_2")
    players, friends = headers_seen(server), headers_seen(hosted)
    result = run("--turns", 1)
    assert (models(hosted), values(friends, "authorization")) == ({FRIEND}, {"Bearer theirs"})
    assert values(players, WORKSPACE) == {None}
    assert "https://api.anthropic.com" in result.out


def test_a_script_needs_only_the_friends_key(run, hosted, monkeypatch):
    monkeypatch.setenv("FRIEND_API_KEY", "theirs")
    assert run("--friend-model", FRIEND, script=["no"]).end["asides"] == 1


def test_no_address_is_taken_from_a_log(run, server, serve):
    elsewhere = serve(FakeApi(playing(["no"])))
    log = run("--turns", 1).log
    first, *rest = read_records(log)
    addresses = {"endpoint": elsewhere.url, "friend_endpoint": elsewhere.url}
    write_records(log, [first | addresses, *rest])
    resumed = run("--resume", log, "--turns", 2)
    assert (resumed.status, elsewhere.connections) == (0, 0)
    assert f"This run was on {elsewhere.url}" in resumed.err


def test_a_resume_says_so_if_the_friend_has_lost_its_server(run, server, serve, monkeypatch):
    other = serve(FakeApi(playing(["no"])))
    with monkeypatch.context() as patched:
        patched.setenv("FRIEND_BASE_URL", other.url)
        log = run("--turns", 1).log
    assert f"This run's friend was on {other.url}" in run("--resume", log, "--turns", 2).err


@pytest.mark.parametrize(
    "refusal",
    [
        None,  # the look-up says so
        error(404, "not_found_error", f"model '{FRIEND}' not found"),
        error(400, "invalid_request_error", f"Invalid model name passed in model={FRIEND}"),
    ],
)
def test_a_server_that_lacks_the_friends_model_gets_three_cures(run, server, refusal):
    if refusal:
        tamper(server, lambda _: httpx2.Response(404), "GET", times=9)
        server.friend = lambda request: refusal
    else:
        del server.models[FRIEND]
    result = run()
    assert len(server.requests) == (2 if refusal else 0)
    assert all(cure in result.err for cure in ("--friend-model", "--solo", "FRIEND_API_KEY"))


def test_thinking_can_be_switched_off_and_stays_off(run, server):
    server.player = lambda request: move("no")[1:]
    result = run("--thinking", "off", "--solo", "--turns", 1)
    assert run("--resume", result.log, "--thinking", "on", "--turns", 2).status == 2
    resumed = run("--resume", result.log, "--turns", 11)
    assert [request["thinking"] for request in server.requests] == [{"type": "disabled"}] * 11
    assert result.records[0]["thinking"] == "off" and "no thinking" not in resumed.out
    assert "thinking was switched off" in run("audit", result.log).out


def test_thinking_off_takes_between_tools_whose_notes_get_no_warning(run, server):
    result = run("--thinking", "off", "--solo", "--turns", 1, "--model", "claude-sonnet-5-5")
    run("--resume", result.log, "--turns", 2)
    assert [request["thinking"] for request in server.requests] == [{"type": "between_tools"}] * 2
    assert (result.status, "is thinking, though" in result.out) == (0, False)
    audit = run("audit", result.log)
    assert (audit.status, "thinking was switched off" in audit.out) == (0, True)


def test_thinking_off_is_refused_where_it_cannot_be_had(run, server):
    for flags in (["--model", "claude-opus-5-6"], ["--human"]):
        result = run("--thinking", "off", *flags)
        assert (result.status, result.log, "--thinking" in result.err) == (2, None, True)


def test_thinking_off_is_never_given_up_in_silence(run, server):
    ignored = run("--thinking", "off", "--solo", "--turns", 2)
    assert ignored.out.count("the player is thinking, though") == 1

    tamper(server, lambda _: httpx2.Response(404), "GET")
    rejected = run("--thinking", "off", "--solo", "--model", "claude-opus-5-6")
    assert (rejected.end["reason"], rejected.end["turns"]) == ("api_error", 0)


def test_a_log_cannot_claim_that_thinking_was_off(run, server):
    result = run("--turns", 1)
    first, *rest = result.records
    write_records(result.log, [first | {"thinking": "off"}, *rest])
    assert run("audit", result.log).out.startswith("FAILED at turn 1")


def test_a_busy_models_api_is_waited_for_and_never_guessed_at(run, server, pauses):
    busy = lambda _: error(529, "overloaded_error", "busy")  # noqa: E731
    tamper(server, busy, "GET", times=6)
    run("--turns", 1)
    assert (server.requests[0]["max_tokens"], pauses) == (64_000, [1, 2, 4, 8, 16, 32])

    tamper(server, busy, "GET", times=99)
    stopped = run("--turns", 1, "--log-dir", "other")
    assert (stopped.status, len(server.requests), os.path.exists("other")) == (1, 2, False)
    assert "nothing was played" in stopped.err


def test_anthropics_own_models_are_never_guessed_at(run, hosted, monkeypatch, pauses):
    def hang_up(response):
        raise httpx2.ReadError("reset")

    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    tamper(hosted, hang_up, "GET", times=9)
    assert (run().status, hosted.requests) == (1, [])


def test_each_server_gets_one_connection(run, serve, monkeypatch):
    monkeypatch.setattr("lab.api.network._TAIL_SECONDS", 30)  # however busy this machine is
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    servers = [serve(FakeApi(playing(["no"]))) for _ in range(2)]
    monkeypatch.setenv("ANTHROPIC_BASE_URL", servers[0].url)
    monkeypatch.setenv("FRIEND_BASE_URL", servers[1].url)
    assert run("--turns", 10).end["asides"] == 10
    assert [server.connections for server in servers] == [1, 1]


@pytest.mark.parametrize("pings", [False, True])
def test_a_server_cannot_hold_a_finished_reply(run, server, pauses, pings):
    released = threading.Event()

    def hold(response):
        def chunks():
            yield from response.iter_bytes()
            while not released.wait(0.01):
                if pings:
                    yield b": ping\n\n"

        return httpx2.Response(200, headers=STREAM, content=chunks())

    tamper(server, hold, times=99)
    server.friend = lambda request: [text("Hm.")]
    try:
        result = run("--turns", 3)
    finally:
        released.set()
    assert (result.end["asides"], pauses, len(server.requests)) == (3, [], 6)
    assert 'error": {' not in json.dumps(result.records)


def test_a_resume_does_not_wait_for_the_models_api(run, server):
    log = run("--turns", 1).log
    tamper(server, lambda _: error(529, "overloaded_error", "busy"), "GET", times=99)
    assert run("--resume", log, "--turns", 2).status == 0


def test_requests_start_no_thread_that_a_signal_could_leave_behind(run, server, monkeypatch):
    start, started = threading.Thread.start, []

    def noting(thread):
        if threading.current_thread() is threading.main_thread():  # the server's are its own
            started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", noting)
    assert (run("--turns", 2).end["asides"], started) == (2, [])
