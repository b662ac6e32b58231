"""What a command returns."""

from dataclasses import dataclass, field


@dataclass
class CommandResult:
    messages: list[str] = field(default_factory=list)
    should_exit: bool = False
    game_over: bool = False  # the player died
    victory: bool = False
