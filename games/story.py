"""The released path of the Inform adapter's reader of story files."""

from games.inform._story import Story, read_story

__all__ = ["Story", "read_story"]
