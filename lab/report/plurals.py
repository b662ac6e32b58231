"""Counts in words."""


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """Such as "1 turn", or "3 lives"."""
    if number == 1:
        return f"1 {singular}"
    return f"{number} {plural or singular + 's'}"
