"""Which variables make a client: the shell's, or those of `.env`.

The rule: a credential goes only to the server that its own place names. A place that names no
server means Anthropic's. The rule is the same for the player's variables and for the friend's.
"""

import os
import re
from collections.abc import Mapping

from games import SetupError

from ..log.describe import HOSTED

MAIN = "ANTHROPIC_"
FRIEND = "FRIEND_"

KEYS = ("API_KEY", "AUTH_TOKEN", "PROFILE")  # any one of them lets a request in
CREDENTIALS = (*KEYS, "WORKSPACE_ID", "CUSTOM_HEADERS")
NAMES = ("BASE_URL", *CREDENTIALS)

NO_KEY = "none"  # for a server that wants none. It is no secret, so it may go anywhere.

Variables = dict[str, str]  # by name, less the prefix


def choose(prefix: str, saved: Mapping[str, str], env_file: str) -> Variables:
    """The address and the credentials to use. `saved` is what `env_file` holds."""
    shell = _read(prefix, os.environ)
    file = _read(prefix, saved)

    if _server(shell) == _server(file):
        chosen = shell if _have_different_keys(shell, file) else file | shell
    elif "BASE_URL" in shell and _server(shell) == HOSTED and _is_keyless(file):
        raise SetupError(
            f"{prefix}BASE_URL names Anthropic's server in your shell, but another in {env_file}, "
            "so nothing was sent. Unset the one that you do not mean."
        )
    elif "BASE_URL" in shell and _keys(shell):
        chosen = shell
    elif "BASE_URL" in shell:
        _refuse_to_mix(prefix, file, credential_in=env_file, address_in="your shell")
        chosen = _only_no_key(file) | shell
    else:
        _refuse_to_mix(prefix, shell, credential_in="your shell", address_in=env_file)
        chosen = _only_no_key(shell) | file

    for name, value in chosen.items():
        _check_characters(prefix + name, value)
    return chosen


def friend_has_its_own(variables: Variables) -> bool:
    """Whether the FRIEND_ variables name a server or a key. If not, it shares the player's."""
    return any(name in variables for name in ("BASE_URL", "API_KEY", "AUTH_TOKEN"))


def names_another_server(variables: Variables) -> bool:
    """Whether the address is any but Anthropic's own."""
    return _server(variables) != HOSTED


def _read(prefix: str, place: Mapping[str, str]) -> Variables:
    """Those of our variables that are not blank."""
    values = {name: place.get(prefix + name, "").strip() for name in NAMES}
    return {name: value for name, value in values.items() if value}


def _server(place: Variables) -> str:
    return place.get("BASE_URL", HOSTED).rstrip("/")


def _keys(place: Variables) -> Variables:
    return {name: place[name] for name in KEYS if name in place}


def _have_different_keys(shell: Variables, file: Variables) -> bool:
    """If so, the file's workspace and headers belong to a key that is not being used."""
    return bool(_keys(file)) and not _keys(shell).items() <= _keys(file).items()


def _only_no_key(place: Variables) -> Variables:
    return {name: value for name, value in _keys(place).items() if value == NO_KEY}


def _is_keyless(place: Variables) -> bool:
    return _keys(place) == _only_no_key(place)


def _refuse_to_mix(prefix: str, place: Variables, credential_in: str, address_in: str) -> None:
    """`place` is not the one that names the server, so it may hold no credential."""
    for name in CREDENTIALS:
        if place.get(name, NO_KEY) != NO_KEY:
            raise SetupError(
                f"{prefix}{name} is set in {credential_in}, but {prefix}BASE_URL in {address_in}, "
                "so nothing was sent. Set both in one place, or unset the one that you do not mean."
            )


def _check_characters(name: str, value: str) -> None:
    if name.endswith("CUSTOM_HEADERS"):
        if not re.fullmatch(r"[ -~\t\r\n]+", value):
            raise SetupError(f"{name} holds a curly quote or the like. Retype it.")
    elif not re.fullmatch("[!-~]+", value):
        raise SetupError(f"{name} holds a space, a curly quote or the like. Retype it.")
