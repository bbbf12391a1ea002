"""Synthetic readers for reading.py, some of whom make one kind of error on purpose."""

import io
import re
import subprocess
from functools import cache

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

RATE = 16_000
# The first of each kind shapes the prompts and the typical rates. The others check them.
PIPER = ("ljspeech", "john")
ESPEAK = ("en-us", "en-us+f3", "en-gb+m3", "en-gb-x-rp+f2")
_VOWEL = "[aeiouæɑɐɒɔəɚɛɜɪʊʌᵻː]"  # noqa: RUF001
# Changes to the phonetic text: the contrast that each breaks, and the sounds that it spoils.
ERRORS = {
    "fronting": ("place", {"K", "G"}, {"k": "t", "ɡ": "d"}),  # noqa: RUF001
    "devoicing": (
        "voicing",
        {"B", "D", "G", "V", "Z", "JH"},
        {"dʒ": "tʃ", "b": "p", "d": "t", "ɡ": "k", "v": "f", "z": "s"},  # noqa: RUF001
    ),
    "stopping": ("manner", {"F", "S"}, {"f": "p", "s": "t"}),
    "dropped endings": (
        "final_consonants",
        {"P", "T", "K", "D", "G", "S", "Z", "V", "F", "M", "N"},
        {f"(?<={_VOWEL})[ptkdɡszvfmn](?=[ .,?]|$)": ""},  # noqa: RUF001
    ),
    "lowered vowels": ("vowels", {"IY", "UW"}, {"iː": "ɛ", "uː": "ʌ"}),  # noqa: RUF001
}


def speak(voice: str, text: str, error: str | None = None) -> np.ndarray:
    if voice in ESPEAK:
        command = ["espeak-ng", "-v", voice, "-s", "150", "--stdout", text]
        sound = subprocess.run(command, capture_output=True, check=True).stdout
        samples, rate = soundfile.read(io.BytesIO(sound), dtype="float32")
    else:
        piper = _piper(voice)
        phonemes = " ".join("".join(sentence) for sentence in piper.phonemize(text))
        for old, new in ERRORS[error][2].items() if error else ():
            phonemes = re.sub(old, new, phonemes)
        samples = piper.phoneme_ids_to_audio(piper.phonemes_to_ids(list(phonemes)))
        rate = piper.config.sample_rate
    samples = np.pad(soxr.resample(samples, rate, RATE), RATE // 3)
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(samples))
    return (0.5 * samples / np.abs(samples).max() + hiss).astype(np.float32)


@cache
def _piper(voice: str) -> PiperVoice:
    file = f"en/en_US/{voice}/medium/en_US-{voice}-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{file}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", file))
