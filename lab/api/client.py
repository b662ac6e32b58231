"""The SDK's clients, from the shell's variables or else those of `.env`.

The ANTHROPIC_ variables name the player's server. The friend shares it, unless FRIEND_ variables
name another. A key or a workspace goes only to the server of its own set.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anthropic
import httpx2

from games import SetupError

from ..log.describe import HOSTED
from . import network

MAIN = "ANTHROPIC_"
FRIEND = "FRIEND_"

_NO_KEY = """no API key. Put ANTHROPIC_API_KEY=... in {env}, or set it in your shell.
A server of your own (ANTHROPIC_BASE_URL) that wants none takes ANTHROPIC_API_KEY=none.
These work without a key: --demo, --human, --script FILE."""


def main_client(saved: Mapping[str, str], env_file: str) -> anthropic.Anthropic:
    """The client of the ANTHROPIC_ variables. `saved` is what `env_file` holds."""
    _load(MAIN, saved, env_file)
    if "ANTHROPIC_AUTH_TOKEN" in os.environ and "ANTHROPIC_BASE_URL" in os.environ:
        # The SDK would prefer the key, which is Anthropic's, and send it to the gateway.
        os.environ.pop("ANTHROPIC_API_KEY", None)

    client = _client(MAIN)  # the SDK reads the key and the address from the environment
    if not (client.api_key or client.auth_token or client.credentials):
        raise SetupError(_NO_KEY.format(env=env_file))
    return client


def friend_client(saved: Mapping[str, str], env_file: str) -> anthropic.Anthropic | None:
    """The client of the FRIEND_ variables, or None if they name neither a server nor a key."""
    _load(FRIEND, saved, env_file)
    url = os.environ.get("FRIEND_BASE_URL")
    key = os.environ.get("FRIEND_API_KEY")
    token = os.environ.get("FRIEND_AUTH_TOKEN")
    if not (url or key or token):
        return None

    with _without_the_main_variables():
        if token and (url or not key):  # as for the player, a gateway is sent its token
            return _client(FRIEND, base_url=url or HOSTED, auth_token=token)
        return _client(FRIEND, base_url=url or HOSTED, api_key=key or "none")


def _client(prefix: str, **arguments: Any) -> anthropic.Anthropic:
    headers = {}
    if workspace := os.environ.get(f"{prefix}WORKSPACE_ID"):  # the SDK sends none beside a key
        headers["anthropic-workspace-id"] = workspace

    http = network.http_client()
    try:
        client = anthropic.Anthropic(
            max_retries=0, http_client=http, default_headers=headers, **arguments
        )
    except (anthropic.AnthropicError, httpx2.InvalidURL, ValueError) as error:
        raise SetupError(f"the {prefix} variables cannot be used: {error}") from None

    if client.base_url.scheme not in ("http", "https"):
        raise SetupError(f"{prefix}BASE_URL must begin with http:// or https://.")
    return client


@contextmanager
def _without_the_main_variables() -> Iterator[None]:
    """Or the SDK would give the friend's server the player's ANTHROPIC_CUSTOM_HEADERS."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(MAIN)}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _load(prefix: str, saved: Mapping[str, str], env_file: str) -> None:
    """Bring one set of variables into the environment. One that the shell has set wins."""
    if _may_use_the_file(prefix, saved, env_file):
        for name, value in saved.items():
            if name.startswith(prefix):
                os.environ.setdefault(name, value)

    for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL", "WORKSPACE_ID"):
        _tidy(prefix + name)


def _may_use_the_file(prefix: str, saved: Mapping[str, str], env_file: str) -> bool:
    """Credentials come from one source, and never go to a server that was named for others.

    The file is used, unless it has one key and the shell another. If it names a server and a key,
    the shell must replace both or neither.
    """
    credentials = [prefix + name for name in ("API_KEY", "AUTH_TOKEN", "PROFILE")]
    if not any(name in saved for name in credentials):
        return True

    in_shell = [name for name in credentials if os.environ.get(name, "").strip()]
    shell_has_another_key = any(os.environ[name].strip() != saved.get(name) for name in in_shell)

    url_name = f"{prefix}BASE_URL"
    shell_url = os.environ.get(url_name)
    if url_name in saved and saved[url_name] != shell_url:
        mixed = f"{env_file} names a server and its key, but your shell sets only"
        if in_shell and shell_url is None:
            raise SetupError(f"{mixed} {in_shell[0]}. Set both in one place.")
        if not in_shell and shell_url is not None:
            raise SetupError(f"{mixed} {url_name}. Set both in one place.")
    return not shell_has_another_key


def _tidy(name: str) -> None:
    """Strip a variable, and unset it if it is blank."""
    value = os.environ.pop(name, "").strip()
    if not value:
        return
    if not re.fullmatch("[!-~]+", value):
        raise SetupError(f"{name} holds a space, a curly quote or the like. Retype it.")
    os.environ[name] = value
