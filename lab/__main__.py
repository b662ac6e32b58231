"""The way in for `adventure.sh`, whose `.env` and `logs` are in the checkout."""

from pathlib import Path

from .cli import main

main(checkout=Path(__file__).resolve().parent.parent)
