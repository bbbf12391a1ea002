"""The synthetic recording that `demo` and `bench` play."""

from pathlib import Path

RECORDING = Path(__file__).with_name("speech.ogg")
