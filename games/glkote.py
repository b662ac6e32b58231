"""The released path of the Inform adapter's display."""

from games.inform._glkote import Display as Display
from games.inform._glkote import Page as Page
