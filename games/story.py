"""Keeps `games.story` importable for users' programs. The code is in games/inform/."""

from games.inform._story import Story as Story
from games.inform._story import read_story as read_story
