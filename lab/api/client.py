"""The SDK's clients. The friend shares the player's, unless FRIEND_ variables give it its own."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import anthropic
import httpx2

from games import SetupError

from ..log.describe import HOSTED
from . import credentials, network
from .credentials import FRIEND, MAIN, Variables

_NO_KEY = """no API key. Put ANTHROPIC_API_KEY=... in {env}, or set it in your shell.
For a server of your own, set it where ANTHROPIC_BASE_URL is; to "none" if the server wants none.
These work without a key: --demo, --human, --script FILE."""


def main_client(saved: Mapping[str, str], env_file: str) -> anthropic.Anthropic:
    """The client of the ANTHROPIC_ variables. `saved` is what `env_file` holds."""
    variables = credentials.choose(MAIN, saved, env_file)
    key = _key(variables)
    if not key and credentials.names_another_server(variables):
        raise SetupError(_NO_KEY.format(env=env_file))  # a profile on disk is not for that server

    client = _client(MAIN, variables, key)
    if not key and not client.credentials:
        raise SetupError(_NO_KEY.format(env=env_file))
    return client


def friend_client(saved: Mapping[str, str], env_file: str) -> anthropic.Anthropic | None:
    """The client of the FRIEND_ variables, or None if they name neither a server nor a key."""
    variables = credentials.choose(FRIEND, saved, env_file)
    if not credentials.friend_has_its_own(variables):
        return None
    return _client(FRIEND, variables, _key(variables) or credentials.NO_KEY)


def _key(variables: Variables) -> str | None:
    """The SDK sends a key and a token alike. Of the two, the key is Anthropic's."""
    if credentials.names_another_server(variables):
        return variables.get("AUTH_TOKEN") or variables.get("API_KEY")
    return variables.get("API_KEY") or variables.get("AUTH_TOKEN")


def _client(prefix: str, variables: Variables, key: str | None) -> anthropic.Anthropic:
    """With no key, the SDK looks for a profile on disk, which brings its own address."""
    http = network.http_client()
    try:
        with _hidden_from_the_sdk():
            client = anthropic.Anthropic(
                api_key=key,
                base_url=variables.get("BASE_URL", HOSTED) if key else None,
                profile=None if key else variables.get("PROFILE"),
                default_headers=_headers(variables),
                http_client=http,
                max_retries=0,
            )
    except (anthropic.AnthropicError, httpx2.InvalidURL, ValueError) as error:
        raise SetupError(f"the {prefix} variables cannot be used: {error}") from None

    if client.base_url.scheme not in ("http", "https"):
        raise SetupError(f"{prefix}BASE_URL must begin with http:// or https://.")
    return client


def _headers(variables: Variables) -> dict[str, str]:
    headers = {}
    for line in variables.get("CUSTOM_HEADERS", "").splitlines():
        name, colon, value = line.partition(":")
        if colon:
            headers[name.strip()] = value.strip()
    if "WORKSPACE_ID" in variables:
        headers["anthropic-workspace-id"] = variables["WORKSPACE_ID"]
    return headers


@contextmanager
def _hidden_from_the_sdk() -> Iterator[None]:
    """Or it would add the shell's variables to those that were chosen."""
    names = [MAIN + name for name in ("BASE_URL", "API_KEY", "AUTH_TOKEN", "CUSTOM_HEADERS")]
    hidden = {name: os.environ.pop(name) for name in names if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)
