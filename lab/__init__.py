"""The bench around the experiment. Its only public face is the command line."""

__version__ = "0.1.0"

# The modules of `games/` that hold an adapter. No other string, from a log or elsewhere, picks one.
GAMES = ["cave", "inform", "cdda", "survival"]
EFFORTS = ["low", "medium", "high", "xhigh", "max"]
