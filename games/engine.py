"""Keeps `games.engine` importable for users' programs. The code is in games/inform/."""

from games.inform._engine import Engine as Engine
