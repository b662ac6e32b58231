"""A credential goes only to the server that its own place names."""

import itertools
import json
import os
import threading
from pathlib import Path

import httpx2
import pytest

from games import SetupError
from lab.api import client
from lab.selftest.fake_api import FakeApi, playing

HOSTED = "api.anthropic.com"
A, B = "BASE_URL=http://127.0.0.1:1", "BASE_URL=http://127.0.0.1:2"
AT_A, AT_B = "127.0.0.1:1", "127.0.0.1:2"


@pytest.fixture
def sent(monkeypatch):
    """Every request, whatever its address. One fake answers them all, and no socket is opened."""
    api, requests = FakeApi(playing(["no"])), []

    def answer(transport, request):
        requests.append(request)
        return api.handle(request)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", answer)
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    return requests


@pytest.fixture
def put(monkeypatch, tmp_path):
    def set_variables(shell, saved, prefix="ANTHROPIC_"):
        for line in shell:
            monkeypatch.setenv(*(prefix + line).split("=", 1))
        (tmp_path / ".env").write_text("".join(f"{prefix}{line}\n" for line in saved))

    return set_variables


def play(run, prefix):
    """One turn, in which only that seat has a model."""
    if prefix == "FRIEND_":
        return run("--friend-model", "claude-haiku-4-5", script=["no"])
    return run("--solo", "--turns", 1)


def keys(requests):
    return {(r.url.netloc.decode(), r.headers["authorization"].split()[1]) for r in requests}


both_seats = pytest.mark.parametrize("prefix", ["ANTHROPIC_", "FRIEND_"])


@both_seats
@pytest.mark.parametrize(
    ("shell", "saved", "address", "key"),
    [
        ([], ["API_KEY=mine"], HOSTED, "mine"),
        (["API_KEY=mine"], [], HOSTED, "mine"),
        (["API_KEY=mine"], ["API_KEY=old"], HOSTED, "mine"),
        (["AUTH_TOKEN=mine"], ["API_KEY=old"], HOSTED, "mine"),
        ([f"BASE_URL=https://{HOSTED}/"], ["API_KEY=mine"], HOSTED, "mine"),
        (["BASE_URL="], ["API_KEY=mine"], HOSTED, "mine"),
        (["BASE_URL="], [A, "API_KEY=gate"], AT_A, "gate"),
        ([A, "AUTH_TOKEN=gate"], ["API_KEY=mine"], AT_A, "gate"),
        ([A, "AUTH_TOKEN=gate", "API_KEY=mine"], [], AT_A, "gate"),
        ([A, "API_KEY=gate"], [B, "AUTH_TOKEN=mine"], AT_A, "gate"),
        ([], [A, "AUTH_TOKEN=gate", "API_KEY=mine"], AT_A, "gate"),
        ([A], [A, "API_KEY=gate"], AT_A, "gate"),
        (["API_KEY=none"], [A], AT_A, "none"),
        ([A], ["API_KEY=none"], AT_A, "none"),
        (["API_KEY="], ["API_KEY=mine"], HOSTED, "mine"),
        ([], ["API_KEY=mine", "API_KEY=", 'API_KEY=" "'], HOSTED, "mine"),
        ([], [A, "API_KEY=gate", "BASE_URL="], AT_A, "gate"),
        ([f"BASE_URL=https://{HOSTED}", "API_KEY=mine"], [A, "API_KEY=gate"], HOSTED, "mine"),
        ([], ["API_KEY=a${HOME}b"], HOSTED, "a${HOME}b"),
    ],
)
def test_a_key_reaches_its_own_server(run, sent, put, prefix, shell, saved, address, key):
    put(shell, saved, prefix)
    assert (play(run, prefix).status, keys(sent)) == (0, {(address, key)})


@both_seats
@pytest.mark.parametrize(
    ("shell", "saved"),
    [
        ([A], ["API_KEY=secret"]),
        ([A], ["AUTH_TOKEN=secret"]),
        ([A], [B, "AUTH_TOKEN=secret"]),
        ([f"BASE_URL=https://{HOSTED}"], [B, "AUTH_TOKEN=secret"]),
        (["API_KEY=secret"], [A]),
        (["API_KEY=secret"], [A, "AUTH_TOKEN=gate"]),
        (["AUTH_TOKEN=secret"], [A, "API_KEY=none"]),
        (["PROFILE=secret"], [A]),
        (["WORKSPACE_ID=secret"], [A, "API_KEY=gate"]),
        (["CUSTOM_HEADERS=x-gate: secret"], [A, "API_KEY=gate"]),
    ],
)
def test_a_mix_sends_nothing_and_names_both_places(run, sent, put, prefix, shell, saved):
    put(shell, saved, prefix)
    result = play(run, prefix)
    assert (result.status, result.log, sent) == (2, None, [])
    for words in ("your shell", ".env", f"{prefix}BASE_URL", "Set both in one place"):
        assert words in result.err
    assert "secret" not in result.err


@both_seats
@pytest.mark.parametrize("shell", [[], ["API_KEY=secret"]])
@pytest.mark.parametrize("saved", [[], ["API_KEY=none"]])
def test_anthropics_address_does_not_beat_a_keyless_server(run, sent, put, prefix, shell, saved):
    put([f"BASE_URL=https://{HOSTED}", *shell], [A, *saved], prefix)
    result = play(run, prefix)
    assert (result.status, sent, "your shell, but another in .env" in result.err) == (2, [], True)


def as_a_pipe(path):
    """Make the file a named pipe that gives its text once, as a password manager does."""
    text = path.read_text()
    path.unlink()
    os.mkfifo(path)
    threading.Thread(target=path.write_text, args=(text,), daemon=True).start()


def test_a_pipe_is_read_like_any_file(run, sent, put, tmp_path):
    for turns in (1, 2):
        put([], [A, "API_KEY=gate"])
        as_a_pipe(tmp_path / ".env")
        assert run("--once", "--seed", 1, "--turns", turns).end["turns"] == turns
        (tmp_path / ".env").unlink()
    assert keys(sent) == {(AT_A, "gate")}

    put(["API_KEY=secret"], [A])
    as_a_pipe(tmp_path / ".env")
    assert (run().status, keys(sent)) == (2, {(AT_A, "gate")})


def test_a_link_to_nowhere_is_an_error_and_a_folder_is_not(run, sent, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    (tmp_path / ".env").symlink_to("unmounted")
    assert ("cannot read .env" in run().err, sent) == (True, [])
    (tmp_path / "unmounted").mkdir()
    assert run("--turns", 1).status == 0


@pytest.mark.parametrize("prefix", ["ANTHROPIC_", "FRIEND_"])
@pytest.mark.parametrize("order", [1, -1])
def test_once_takes_no_rehearsal_for_the_real_run(run, sent, put, prefix, order):
    first, second = [[A, "API_KEY=none"], ["API_KEY=mine"]][::order]
    flags = ["--once", "--seed", 1, "--friend-model", "claude-haiku-4-5"]
    script = ["no"] * 2 if prefix == "FRIEND_" else None
    put([], first, prefix)
    log = run(*flags, "--turns", 1, script=script).log

    sent.clear()
    put([], second, prefix)
    for turns in (1, 2):
        result = run(*flags, "--turns", turns, script=script)
        assert (result.status, sent) == (2, [])
        assert log.name in result.err and "--log-dir" in result.err


def test_once_goes_on_at_another_server_of_your_own(run, sent, put):
    for turns, address in enumerate([A, B], 1):
        put([], [address, "API_KEY=none"])
        assert run("--once", "--seed", 1, "--turns", turns).end["turns"] == turns


@both_seats
def test_an_address_that_is_a_variable_does_not_vanish(run, sent, put, prefix):
    put([], ["BASE_URL=${UNSET}", "API_KEY=gate"], prefix)
    result = play(run, prefix)
    assert (result.status, sent) == (2, [])
    assert f"{prefix}BASE_URL must begin with http" in result.err


def test_no_mix_of_variables_takes_a_credential_to_another_server(monkeypatch):
    """Each value names its place, so the headers show where they came from."""
    http = httpx2.Client(transport=httpx2.MockTransport(None))
    monkeypatch.setattr("lab.api.network.http_client", lambda: http)
    names = ["BASE_URL", "API_KEY", "AUTH_TOKEN", "WORKSPACE_ID", "CUSTOM_HEADERS"]
    subsets = [chosen for size in range(6) for chosen in itertools.combinations(names, size)]

    def variables(chosen, place):
        special = {"BASE_URL": f"http://{place}.invalid", "CUSTOM_HEADERS": f"x-{place}: {place}"}
        return {f"ANTHROPIC_{name}": special.get(name, place) for name in chosen}

    made = 0
    for in_shell, in_file in itertools.product(subsets, repeat=2):
        for name in names:
            monkeypatch.delenv(f"ANTHROPIC_{name}", raising=False)
        for name, value in variables(in_shell, "exported").items():
            monkeypatch.setenv(name, value)
        try:
            sdk = client.main_client(variables(in_file, "saved"), ".env")
        except SetupError:
            continue
        made += 1
        for place, chosen in (("exported", in_shell), ("saved", in_file)):
            if place in repr(sdk.default_headers):
                assert sdk.base_url.host == (f"{place}.invalid" if "BASE_URL" in chosen else HOSTED)
    assert made > 500


@pytest.mark.parametrize(
    ("shell", "saved", "workspace"),
    [
        (["API_KEY=mine"], ["WORKSPACE_ID=w"], "w"),
        (["WORKSPACE_ID=w"], ["API_KEY=mine"], "w"),
        (["API_KEY=mine"], ["API_KEY=mine", "WORKSPACE_ID=w"], "w"),
        (["API_KEY=mine"], ["API_KEY=old", "WORKSPACE_ID=w"], None),
        ([A, "API_KEY=gate"], ["WORKSPACE_ID=w"], None),
    ],
)
def test_a_workspace_stays_with_its_key_and_server(run, sent, put, shell, saved, workspace):
    put(shell, saved)
    assert run("--turns", 1).status == 0
    assert {request.headers.get("anthropic-workspace-id") for request in sent} == {workspace}


def test_the_files_own_headers_are_sent(run, sent, put):
    put([], [A, "API_KEY=gate", r'CUSTOM_HEADERS="x-one: 1\nx-two: a b"'])
    run("--turns", 1)
    assert {(r.headers["x-one"], r.headers["x-two"]) for r in sent} == {("1", "a b")}


@pytest.fixture
def profile():
    """A made-up login, where the SDK looks for one in this test's own home folder."""
    folder = Path(os.environ["HOME"], ".config", "anthropic")
    files = {
        "configs": {"authentication": {"type": "user_oauth"}},
        "credentials": {"type": "oauth_token", "access_token": "on-disk", "expires_at": 2**33},
    }
    for name, content in files.items():
        (folder / name).mkdir(parents=True, mode=0o700)
        (folder / name / "default.json").write_text(json.dumps(content))
        (folder / name / "default.json").chmod(0o600)


@pytest.mark.parametrize("saved", [[], ["PROFILE=default"]])
def test_a_profile_on_disk_reaches_anthropic(run, sent, put, profile, saved):
    put([], saved)
    assert (run("--turns", 1).status, keys(sent)) == (0, {(HOSTED, "on-disk")})


@pytest.mark.parametrize(("shell", "saved"), [([A], []), ([], [A]), ([], [A, "PROFILE=default"])])
def test_a_profile_on_disk_reaches_no_other_server(run, sent, put, profile, shell, saved):
    put(shell, saved)
    result = run("--turns", 1)
    assert (result.status, sent, "no API key" in result.err) == (2, [], True)


def test_a_friends_address_alone_gets_no_profile(run, sent, put, profile):
    put([], [B], "FRIEND_")
    run("--turns", 1)
    assert keys(sent) == {(HOSTED, "on-disk"), (AT_B, "none")}


def test_a_local_player_with_a_claude_friend_as_the_manual_shows(run, sent, put, monkeypatch):
    put([A, "API_KEY=none"], ["API_KEY=mine", "WORKSPACE_ID=w"])
    monkeypatch.setenv("FRIEND_API_KEY", "theirs")
    assert run("--turns", 1).end["asides"] == 1
    assert keys(sent) == {(AT_A, "none"), (HOSTED, "theirs")}


def test_the_file_puts_nothing_in_the_environment(sent):
    before = dict(os.environ)
    client.main_client({"ANTHROPIC_API_KEY": "mine", "ANTHROPIC_CONFIG_DIR": "."}, ".env")
    assert dict(os.environ) == before
