"""The released path of the Inform adapter's display."""

from games.inform._glkote import Display, Page

__all__ = ["Display", "Page"]
