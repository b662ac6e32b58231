"""The bench around the experiment. Its only public face is the command line."""

__version__ = "0.5.0"
