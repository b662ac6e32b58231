"""What a command returns."""

from dataclasses import dataclass, field


@dataclass
class CommandResult:
    """The game's answer to one command, and whether that ended the game."""

    messages: list[str] = field(default_factory=list)
    should_exit: bool = False  # the player asked to leave
    game_over: bool = False  # the player died
    victory: bool = False
