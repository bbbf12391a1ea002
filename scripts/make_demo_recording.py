# /// script
# requires-python = ">=3.11"
# dependencies = ["piper-tts>=1.3", "huggingface-hub", "numpy", "soundfile", "soxr"]
# ///
"""Synthesizes the recording that `voxgauge demo` plays: uv run scripts/make_demo_recording.py

The voice is Piper's `en_US-ljspeech-medium`, trained on the public-domain LJ Speech recordings.
"""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
TARGET = Path(__file__).parents[1] / "edge/voxgauge/demo/speech.ogg"
SAMPLE_RATE = 16_000
PAUSE_S = 0.6
SENTENCES = TARGET.with_name("sentences.txt").read_text("utf-8").splitlines()


def main() -> None:
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json"))
    voice = PiperVoice.load(model, config)
    pause = np.zeros(round(PAUSE_S * SAMPLE_RATE), np.float32)
    parts = [pause]
    for chunk in voice.synthesize(" ".join(SENTENCES)):
        parts += [soxr.resample(chunk.audio_float_array, chunk.sample_rate, SAMPLE_RATE), pause]
    speech = 0.5 * np.concatenate(parts)
    # A real room is never digitally silent.
    speech += np.random.default_rng(0).normal(0, 10 ** (-66 / 20), len(speech))
    with soundfile.SoundFile(TARGET, "w", SAMPLE_RATE, 1, compression_level=0.5) as file:
        file.title = "voxgauge demo (synthetic speech)"
        file.comment = "Synthesized with Piper, voice en_US-ljspeech-medium. Not a real person."
        file.write(speech)
    print(f"{TARGET}: {len(speech) / SAMPLE_RATE:.1f} s, {TARGET.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
