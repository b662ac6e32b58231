"""The SDK's client, from the SDK's own variables: the shell's, or else those of `.env`."""

import os
import re
from collections.abc import Mapping

import anthropic
import httpx2

from games import SetupError

_KEY = "ANTHROPIC_API_KEY"
_TOKEN = "ANTHROPIC_AUTH_TOKEN"
_URL = "ANTHROPIC_BASE_URL"
_CREDENTIALS = (_KEY, _TOKEN, "ANTHROPIC_PROFILE")
_NO_KEY = """no API key. Put ANTHROPIC_API_KEY=... in {env}, or set it in your shell.
A server of your own (ANTHROPIC_BASE_URL) that wants none takes ANTHROPIC_API_KEY=none.
These work without a key: --demo, --human, --script FILE."""


def connect(saved: Mapping[str, str], env_file: str) -> anthropic.Anthropic:
    """The client. `saved` is what `env_file` holds."""
    _adopt(saved, env_file)
    for name in (_KEY, _TOKEN, _URL):
        _tidy(name)
    if _TOKEN in os.environ and _URL in os.environ:
        os.environ.pop(_KEY, None)  # the SDK would prefer the key, and send it to the gateway

    http = _http_client()
    try:
        client = anthropic.Anthropic(max_retries=0, http_client=http)
    except (anthropic.AnthropicError, httpx2.InvalidURL, ValueError) as error:
        raise SetupError(f"the ANTHROPIC_ variables cannot be used: {error}") from None

    if not (client.api_key or client.auth_token or client.credentials):
        raise SetupError(_NO_KEY.format(env=env_file))
    if client.base_url.scheme not in ("http", "https"):
        raise SetupError(f"{_URL} must begin with http:// or https://.")
    return client


def network_variables(certificates: bool = True) -> str:
    """The names of those that are set. Never their values: a proxy's may hold a password."""
    pattern = "(https?|all)_proxy"
    if certificates:
        pattern += "|ssl_cert_(file|dir)"
    names = [name for name in os.environ if re.fullmatch(pattern, name.lower())]
    return ", ".join(sorted(name for name in names if os.environ[name]))


def _http_client() -> httpx2.Client:
    try:
        return anthropic.DefaultHttpxClient()
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        cause = re.sub(r"//\S*@", "//", str(error))  # without a proxy's password
        raise SetupError(f"{network_variables()} cannot be used as set: {cause}") from None


def _tidy(name: str) -> None:
    """Strip a variable, and unset it if it is blank."""
    value = os.environ.pop(name, "").strip()
    if not value:
        return
    if not re.fullmatch("[!-~]+", value):
        raise SetupError(f"{name} holds a space, a curly quote or the like. Retype it.")
    os.environ[name] = value


def _adopt(saved: Mapping[str, str], env_file: str) -> None:
    """Credentials come from one source, and never go to a server that was named for others."""
    in_shell = [name for name in _CREDENTIALS if os.environ.get(name, "").strip()]
    if any(name in saved for name in _CREDENTIALS):
        shell_url = os.environ.get(_URL)
        is_split = bool(in_shell) if shell_url is None else not in_shell
        if is_split and saved.get(_URL) not in (None, shell_url):
            raise SetupError(
                f"{env_file} names a server and its key, but your shell sets only "
                f"{in_shell[0] if in_shell else _URL}. Set both in one place."
            )
        if in_shell:
            return
    for name, value in saved.items():
        if name.startswith("ANTHROPIC_"):
            os.environ.setdefault(name, value)
