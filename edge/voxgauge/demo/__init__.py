"""The synthetic recording that `demo` and `bench` play, and the demo's other sounds."""

from pathlib import Path

RECORDING = Path(__file__).with_name("speech.ogg")
