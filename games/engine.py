"""The released path of the Inform adapter's engine process."""

from games.inform._engine import Engine as Engine
