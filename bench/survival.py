"""How hard is our Terminal Survival? `python -m bench.survival`.

Three scripts each play one life on each seed. The figures do not depend on the hardware.
"""

from tests.players.survival_scripts import (
    MOST_COMMANDS,
    measure,
    play_by_rule,
    play_randomly,
    walk_north,
)

_SEEDS = 200


def main() -> None:
    print(f"Terminal Survival: seeds 0 to {_SEEDS - 1}, at most {MOST_COMMANDS} commands each")
    scripts = {"north": walk_north, "random": play_randomly, "HybridAgent": play_by_rule}
    for name, script in scripts.items():
        figures = [f"{label} {value:.3g}" for label, value in measure(script, _SEEDS).items()]
        print(f"{name}: {', '.join(figures)}")


if __name__ == "__main__":
    main()
