"""Our own game behind Terminal Survival's published interface. It is not the original."""

# Logs and saves replay only on the version that made them: raise it when a player's screens change.
__version__ = "1"
