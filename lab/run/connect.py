"""Reaching the run's models, and asking their server how each should be asked."""

import sys
from typing import TYPE_CHECKING

import tui
from agents import Json
from games import SetupError
from harness import messages_of

from ..api import credentials
from ..log.reader import Log
from ..log.records import ModelSetup, Role, Settings, settings_after
from .invocation import Invocation
from .stopping import warn

if TYPE_CHECKING:
    from ..api.sender import Sender
    from ..api.server import Server


def connect(
    invocation: Invocation, asked: Settings, earlier: Log | None = None
) -> "tuple[Settings, dict[Role, Sender]]":
    """Ask each model's server to describe it. `earlier` is the log that is being continued.

    Returns the settings with `seats` and both endpoints filled in, and a sender for each model.
    """
    settings = asked.copy()
    settings["seats"] = {"player": None, "friend": None}
    settings["endpoint"] = None
    settings["friend_endpoint"] = None
    models = _models(settings)
    if not models:
        return settings, {}

    spinner = tui.Show(tui.console(sys.stderr))
    spinner.watch("wait", "connecting")
    try:
        # The SDK takes seconds to import, so a run with no model never does.
        from ..api.models import set_up
        from ..api.sender import Sender

        servers = _servers(invocation, list(models))
        senders = {}
        for role, model in models.items():
            server = servers[role]
            _check_price(settings, model, server)
            setup = _logged_setup(earlier, role, model)
            if setup is None:
                setup = set_up(server, role, model, settings, spinner.watch)
            settings["seats"][role] = setup
            senders[role] = Sender(server, role, setup)
    finally:
        spinner.watch("done", "")

    _check_friends_server(servers)
    _note_endpoints(settings, servers)
    if earlier:
        _remind(senders, settings, earlier)
        _warn_of_other_servers(earlier.settings, settings)
    return settings, senders


def _models(settings: Settings) -> dict[Role, str]:
    """The seats in which a model sits, and its name."""
    models: dict[Role, str] = {}
    if settings["model"]:
        models["player"] = settings["model"]
    if settings["friend_model"]:
        models["friend"] = settings["friend_model"]
    return models


def _servers(invocation: Invocation, roles: list[Role]) -> "dict[Role, Server]":
    """Each seat's server. Addresses and keys come from the user's variables, never from a log."""
    from ..api import client
    from ..api.server import Server

    if invocation.client:
        return dict.fromkeys(roles, Server(invocation.client, credentials.MAIN))

    env_file = str(invocation.env_file.path)
    saved = invocation.env_file.values
    servers: dict[Role, Server] = {}
    if "friend" in roles and (own := client.friend_client(saved, env_file)):
        servers["friend"] = Server(own, credentials.FRIEND)

    on_the_main_server = [role for role in roles if role not in servers]
    if on_the_main_server:
        main = Server(client.main_client(saved, env_file), credentials.MAIN)
        servers.update(dict.fromkeys(on_the_main_server, main))
    return servers


def would_reach_anthropic(invocation: Invocation, role: Role) -> bool:
    """Whether that seat's server is Anthropic's own. Telling takes no key, and no SDK."""
    env_file = str(invocation.env_file.path)
    saved = invocation.env_file.values
    variables = credentials.choose(credentials.FRIEND, saved, env_file) if role == "friend" else {}
    if not credentials.friend_has_its_own(variables):
        variables = credentials.choose(credentials.MAIN, saved, env_file)
    return not credentials.names_another_server(variables)


def _check_price(settings: Settings, model: str, server: "Server") -> None:
    from ..api.prices import price_list

    if settings["max_cost"] is not None and price_list(model, server.url) is None:
        raise SetupError(f"the price of {model} is unknown. Leave out --max-cost.")


def _check_friends_server(servers: "dict[Role, Server]") -> None:
    """If it cannot work, stop now. If it is the player's too, the first request will say so."""
    friends = servers.get("friend")
    if friends and friends.look_up_failure and friends is not servers.get("player"):
        raise ConnectionError(f"for the friend, {friends.look_up_failure}")


def _note_endpoints(settings: Settings, servers: "dict[Role, Server]") -> None:
    if "friend" in servers:
        settings["friend_endpoint"] = servers["friend"].endpoint
    if "player" in servers:
        settings["endpoint"] = servers["player"].endpoint
    else:
        settings["endpoint"] = settings["friend_endpoint"]


def _warn_of_other_servers(before: Settings, now: Settings) -> None:
    if before["endpoint"] not in (None, now["endpoint"]):
        warn(f"This run was on {before['endpoint']}, and goes on at {now['endpoint']}.")

    was = before["friend_endpoint"]
    is_now = now["friend_endpoint"]
    moves_with_the_player = was == before["endpoint"] and is_now == now["endpoint"]
    if was and is_now and was != is_now and not moves_with_the_player:
        warn(f"This run's friend was on {was}, and goes on at {is_now}.")


def _logged_setup(log: Log | None, role: Role, model: str) -> ModelSetup | None:
    """A model that has answered must be asked just as it was, whatever the server says today."""
    if log is None:
        return None
    has_answered = any(call["role"] == role and not call["reply"]["error"] for call in log.calls)
    if has_answered and _models(log.settings).get(role) == model:
        return log.settings["seats"][role]
    return None


def _remind(senders: "dict[Role, Sender]", settings: Settings, log: Log) -> None:
    """Let each sender learn from its model's logged replies what was learned when they came."""
    models = _models(settings)
    models_then = _models(log.run)
    messages: dict[Role, list[Json]] = {"player": [], "friend": []}
    for record in log.rest:
        if record["type"] == "resume" or record["type"] == "fork":
            models_then = _models(settings_after(log.run, record))
        elif record["type"] == "call":
            role = record["role"]
            messages[role] = messages_of(record, messages[role])
            if role in senders and models_then.get(role) == models[role]:
                senders[role].recall({"messages": messages[role]}, record["reply"])
