"""Types the `adventure` package's own walkthrough blindly, and measures any scripted life."""

import re
from importlib.resources import files

from games import Measures, Reply
from games.cave import Cave

# The package keeps its walkthrough as a doctest, with commands such as `>>> get(lamp)`.
_DOCTEST = (files("adventure") / "tests" / "walkthrough2.txt").read_text()
_WALKTHROUGH = re.findall(r"^>>> (\w+(?:\(\w+\))?)$", _DOCTEST, re.MULTILINE)


class MeasuredLife:
    """A life that is measured after each command, as it is in a run."""

    def __init__(self, cave: Cave, seed: int) -> None:
        cave.start(seed)
        self._cave = cave
        self.measures: list[Measures] = [cave.measure()]

    def send(self, command: str) -> Reply:
        reply = self._cave.send(command)
        self.measures.append(self._cave.measure())
        return reply

    @property
    def gain(self) -> int:
        """The best score, less the first."""
        scores = [measures.score or 0 for measures in self.measures]
        return max(scores) - scores[0]

    @property
    def places(self) -> int:
        """How many different places the player has been in."""
        return len({measures.place for measures in self.measures if measures.place})


def gain_by_reciting(cave: Cave, seed: int, magic_words: dict[str, str]) -> int:
    """Type the walkthrough without reading a screen, with these words in place of the old ones."""
    life = MeasuredLife(cave, seed)
    for command in _WALKTHROUGH:
        reply = life.send(magic_words.get(command, command))
        if reply.game_over:
            break
    return life.gain
