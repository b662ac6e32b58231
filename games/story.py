"""The released path of the Inform adapter's reader of story files."""

from games.inform._story import Story as Story
from games.inform._story import read_story as read_story
