"""Our own game behind Terminal Survival's published interface. It is not the original."""

# Logs and saves replay only on the version that made them: raise this when any screen changes.
__version__ = "1"
