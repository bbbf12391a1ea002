"""Decides, as speech comes, whether it is the enrolled user's."""

import math

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import SettingsError
from voxgauge.features import Floats
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.profile import Voiceprint
from voxgauge.speaker.encoder import CHUNK_STEPS, Encoder
from voxgauge.voice.vowels import Sound

# All in steps of 64 ms. After a gap this long, someone else may be speaking.
_TURN_GAP = 7
_NEW_STEPS_FOR_A_CHECK = 12
_MEMORY = 80
# One second of speech is weak evidence, so earlier seconds count too. The cap lets a clearly
# different voice overturn any length of agreement at once.
_KEPT_IN_A_TURN, _KEPT_ACROSS_TURNS = 0.8, 0.4
_MOST_EVIDENCE = 0.25
_VOWEL_SEMITONES = 7


class SpeakerCheck:
    def __init__(self, encoder: Encoder, voiceprint: Voiceprint) -> None:
        if (voiceprint.encoder, len(voiceprint.embedding)) != (encoder.spec.version, encoder.width):
            raise SettingsError("the voice was enrolled with another speaker model: enrol again")
        self._encoder, self._pitch_hz = encoder, voiceprint.pitch_hz
        self._voice = np.array(voiceprint.embedding, np.float32)
        self.reset()

    def reset(self) -> None:
        self._evidence = 0.0
        self._checked_until = self._heard_until = self._turn_start = -WINDOW_STEPS - _MEMORY

    def is_user(self, window: Floats, speaking: NDArray[np.bool_], now: int) -> bool:
        """Who spoke last in the window, which is shaped (steps, samples) and ends at step `now`."""
        spoken = (np.flatnonzero(speaking) + (now - WINDOW_STEPS)).tolist()
        for step in spoken:
            if step >= self._heard_until + _TURN_GAP:
                self._turn_start = step
                fading = math.exp((self._heard_until - step) / _MEMORY)
                self._evidence *= _KEPT_ACROSS_TURNS * fading
            self._heard_until = max(self._heard_until, step + 1)
        new = sum(step >= self._checked_until for step in spoken)
        if new >= _NEW_STEPS_FOR_A_CHECK or self._turn_start >= self._checked_until:
            # A turn's first sound is too little to go by alone.
            in_turn = sum(step >= self._turn_start for step in spoken)
            chunk = window[speaking][-min(max(in_turn, _TURN_GAP), CHUNK_STEPS) :]
            margin = float(self._encoder.embed(chunk) @ self._voice) - self._encoder.spec.threshold
            kept = min(max(self._evidence, -_MOST_EVIDENCE), _MOST_EVIDENCE) * _KEPT_IN_A_TURN
            self._evidence = kept + margin * len(chunk) / CHUNK_STEPS
            self._checked_until = now
        return self._evidence > 0

    def could_hold(self, vowel: Sound) -> bool:
        """One vowel says too little about its speaker, so only its pitch is compared."""
        return abs((vowel.pitch or 0) - 12 * math.log2(self._pitch_hz)) < _VOWEL_SEMITONES
