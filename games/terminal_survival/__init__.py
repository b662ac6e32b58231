"""Our own game behind Terminal Survival's published interface. It is not the original.

`game`, `types` and `agent` are the published names. Under them:

    content.toml   the things, creatures, places and story, which `_content` reads
    _world         the map
    _life          the state of one life
    _turn          what the world does as time passes
    _commands      what the player can do

Imports here are relative, so that the package also works as plain `terminal_survival`, with
games/ on PYTHONPATH.
"""

# Logs and saves replay only on the version that made them: raise it when a player's screens change.
# One more throw of the dice, or the same throws in another order, changes them.
__version__ = "2"
