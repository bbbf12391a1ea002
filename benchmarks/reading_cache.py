"""Keeps synthetic speech, and the recogniser's frames, between runs of reading.py."""

import hashlib
import os
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from reading_voices import RATE, speak

from voxgauge.tasks.reading.pauses import CatchingUp
from voxgauge.tasks.recogniser import Recogniser

_recogniser = cache(Recogniser)


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def frames(self, name: str, samples: Callable[[], np.ndarray]) -> np.ndarray:
        """`samples` is called only if these weights have not yet heard the sound of that name."""
        return self._kept(self._weights, name, lambda: _recognise(samples()))

    def speech(self, voice: str, text: str, error: str | None = None) -> np.ndarray:
        return self._kept("speech", f"{voice}/{error}/{text}", lambda: speak(voice, text, error))

    def spoken(self, voice: str, text: str, error: str | None = None) -> np.ndarray:
        return self.frames(f"{voice}/{error}/{text}", lambda: self.speech(voice, text, error))

    @cached_property
    def _weights(self) -> str:
        probe = np.random.default_rng(0).normal(0, 0.1, 5 * RATE).astype(np.float32)
        return hashlib.sha256(_recognise(probe).tobytes()).hexdigest()[:12]

    def _kept(self, group: str, name: str, make: Callable[[], np.ndarray]) -> np.ndarray:
        path = self._folder / group / f"{hashlib.sha256(name.encode()).hexdigest()[:20]}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}.npy")
            np.save(draft, make().astype(np.float16))
            draft.replace(path)
        return np.load(path).astype(np.float32)


def _recognise(samples: np.ndarray) -> np.ndarray:
    recogniser = CatchingUp(_recogniser())
    return np.concatenate([*recogniser.push(samples - samples.mean()), *recogniser.flush()])
