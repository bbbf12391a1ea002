"""Where the shipped networks are."""

from pathlib import Path

SHIPPED = Path(__file__).parent.parent / "shipped"
