"""Keeps `games.glkote` importable for users' programs. The code is in games/inform/."""

from games.inform._glkote import Display as Display
from games.inform._glkote import Page as Page
