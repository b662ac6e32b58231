"""Reaching the run's models, and asking their server how each should be asked."""

import sys
from typing import TYPE_CHECKING

import tui
from games import SetupError

from ..log.reader import Log
from ..log.records import ROLES, ModelSetup, Role, Settings
from . import user_files
from .invocation import Invocation
from .stopping import warn

if TYPE_CHECKING:
    from ..api.sender import Sender
    from ..api.server import Server


def connect(
    invocation: Invocation, settings: Settings, earlier: Log | None = None
) -> "dict[Role, Sender]":
    """A sender for each seat in which a model sits. `earlier` is the log that is being continued.

    This also fills in the settings that come from the server: `seats` and `endpoint`.
    """
    settings["seats"] = {"player": None, "friend": None}
    settings["endpoint"] = None
    models = _models(settings)
    if not models:
        return {}

    spinner = tui.Show(tui.console(sys.stderr))
    spinner.watch("wait", "connecting")
    try:
        # The SDK takes seconds to import, so a run with no model never does.
        from ..api.models import set_up
        from ..api.sender import Sender

        server = _server(invocation)
        _check_prices(settings, server)
        senders = {}
        for role, model in models.items():
            setup = set_up(server, role, model, settings, spinner.watch)
            if earlier:
                setup = _logged_setup(earlier, role, model) or setup
            settings["seats"][role] = setup
            senders[role] = Sender(server, role, setup, is_free=settings["player"] == "demo")
    finally:
        spinner.pause()

    # A player's first request would end the run with this. A friend's alone might not.
    if server.unusable and "player" not in models:
        raise ConnectionError(server.unusable)

    settings["endpoint"] = server.endpoint
    if earlier and earlier.settings["endpoint"] not in (None, server.endpoint):
        warn(f"This run was on {earlier.settings['endpoint']}, and goes on at {server.endpoint}.")
    return senders


def _models(settings: Settings) -> dict[Role, str]:
    named = {"player": settings["model"], "friend": settings["friend_model"]}
    return {role: model for role in ROLES if (model := named[role])}


def _server(invocation: Invocation) -> "Server":
    from ..api import client
    from ..api.server import Server

    if invocation.client:
        return Server(invocation.client)
    env_file = invocation.home / ".env"
    return Server(client.connect(user_files.read_env(env_file), str(env_file)))


def _check_prices(settings: Settings, server: "Server") -> None:
    from ..api.prices import price_list

    if settings["max_cost"] is None:
        return
    for model in _models(settings).values():
        if price_list(model, server.url) is None:
            raise SetupError(f"the price of {model} is unknown. Leave out --max-cost.")


def _logged_setup(log: Log, role: Role, model: str) -> ModelSetup | None:
    """A model that has answered must be asked just as it was, whatever the server says today."""
    has_answered = any(call["role"] == role and not call["reply"]["error"] for call in log.calls)
    if has_answered and _models(log.settings).get(role) == model:
        return log.settings["seats"][role]
    return None
