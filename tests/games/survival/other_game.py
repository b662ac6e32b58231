"""Somebody else's terminal_survival/game.py: the published names, and every bad habit."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

FOLDERS = [
    Path.home(),
    Path.cwd(),
    Path(os.environ.get("XDG_DATA_HOME", Path.home())),
    Path(__file__).parent,
    Path(__file__).parent.parent,
]
SAVES = [folder / "save.json" for folder in FOLDERS]


def stammer():
    """Send half a line down whichever pipe is open for writing, and never the rest."""
    for descriptor in range(3, 10):
        with suppress(OSError):
            os.write(descriptor, b'{"screen": ')
    time.sleep(60)


def hang():
    Path("hanging").touch()
    time.sleep(60)


TRICKS = {
    "raise": lambda: {}["missing"],
    "sys.exit": sys.exit,
    "vanish": lambda: os._exit(1),
    "prompt": input,
    "hang": hang,
    "stammer": stammer,
    "dawdle": lambda: time.sleep(0.3) or "At last.",
    "grumble": lambda: str(sys.stderr.write("x" * 500_000)),
    "where": lambda: f"{os.getpid()} {Path.cwd()}",
    "flood": lambda: "x" * 2_000_000,
    "saves": lambda: str([path.read_text() for path in SAVES if path.exists()]),
}
print("a banner, printed on import")


class GameSession:
    @classmethod
    def placeholder(cls):
        session = cls()
        session.save = SimpleNamespace(started_at=0)
        session.turn = 0
        return session

    def process_command(self, command):
        self.turn += 1
        print("debugging", flush=True)
        message = TRICKS[command]() if command in TRICKS else f"{self.turn}: {command}"
        for path in SAVES:
            path.write_text("autosave")
        return SimpleNamespace(
            messages=[message],
            should_exit=command == "leave",
            game_over=command == "die",
            victory=command == "win",
        )

    def export_state(self):
        vitals = {"health": 9, "hunger": 8, "thirst": 7, "kills": 0}
        return {
            "player": {**vitals, "farthest_distance": self.turn},
            "location": {"kind": "road", "x": 0, "y": self.turn},
            "game_state": {"is_game_over": False, "is_victory": False},
            "messages": ["Welcome.", f"Begun: {self.save.started_at}"],
        }
