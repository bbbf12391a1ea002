"""Decides, as speech comes, whether it is the enrolled user's."""

import math

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import SettingsError
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.profile import Voiceprint
from voxgauge.speaker.encoder import CHUNK_STEPS, Encoder, unit
from voxgauge.voice.frames import pitches_in, voiced_frames
from voxgauge.voice.track import VoiceTrack
from voxgauge.voice.vowels import Vowel

# All in steps of 64 ms. After a gap this long, someone else may be speaking.
_TURN_GAP = 6
_NEW_STEPS_FOR_A_CHECK = 13
_MEMORY = 80
# One second of speech is weak evidence, so earlier seconds count too.
_KEPT_IN_A_TURN, _KEPT_ACROSS_TURNS = 0.65, 0.3
# A voice that agreed closely with itself at enrolment is held to a higher standard.
_STRICTNESS = 0.5
# Pitch counts against a voice only past what effort and mood explain, and never decides alone.
_FREE_SEMITONES, _COST_PER_SEMITONE, _MOST_PITCH_COST = 3.0, 0.04, 0.2
_FRAMES_FOR_PITCH = 5
_VOWEL_SEMITONES = 7.0


class SpeakerCheck:
    def __init__(self, encoder: Encoder, voiceprint: Voiceprint) -> None:
        if (voiceprint.encoder, len(voiceprint.embedding)) != (encoder.spec.version, encoder.width):
            raise SettingsError("the voice was enrolled with another speaker model: enrol again")
        self._encoder, self.threshold = encoder, encoder.spec.threshold
        mean = np.array(voiceprint.embedding, np.float32)
        self._voice, self._standard = unit(mean), _STRICTNESS * float(np.linalg.norm(mean))
        self._pitch = 12 * math.log2(voiceprint.pitch_hz)
        self.reset()

    def reset(self) -> None:
        self._likeness = self._weight = 0.0
        self._checked_until = self._heard_until = self._turn_start = -2 * WINDOW_STEPS

    def likeness(self, track: VoiceTrack, speaking: NDArray[np.bool_], now: int) -> float:
        """Of whoever spoke last in the window that ends at step `now`."""
        places = np.flatnonzero(speaking)
        spoken = (places + (now - WINDOW_STEPS)).tolist()
        for step in spoken:
            if step >= self._heard_until + _TURN_GAP:
                self._turn_start = step
                self._weight *= _KEPT_ACROSS_TURNS * math.exp((self._heard_until - step) / _MEMORY)
            self._heard_until = max(self._heard_until, step + 1)
        new = sum(step >= self._checked_until for step in spoken)
        in_turn = sum(step >= self._turn_start for step in spoken)
        # While a turn is young, every bit of it is news.
        young = new and in_turn - new < _TURN_GAP
        if young or new >= _NEW_STEPS_FOR_A_CHECK or not self._weight:
            chunk = places[-min(max(in_turn, _TURN_GAP), CHUNK_STEPS) :]
            weight = (len(chunk) / CHUNK_STEPS) ** 2
            self._weight = self._weight * _KEPT_IN_A_TURN + weight
            self._likeness += (self._compare(track, chunk) - self._likeness) * weight / self._weight
            self._checked_until = now
        return self._likeness

    def could_hold(self, vowel: Vowel) -> bool:
        """One vowel says too little about its speaker, so only its pitch is compared."""
        return abs(vowel.pitch - self._pitch) < _VOWEL_SEMITONES

    def _compare(self, track: VoiceTrack, chunk: NDArray[np.intp]) -> float:
        vector = self._encoder.embed(self._encoder.log_mel(track.samples()[chunk]))
        likeness = float(vector @ self._voice) - self._standard
        frames = track.frames()
        pitches = np.sort(pitches_in(frames, voiced_frames(frames), chunk))
        if len(pitches) < _FRAMES_FOR_PITCH:
            return likeness
        excess = abs(float(pitches[len(pitches) // 2]) - self._pitch) - _FREE_SEMITONES
        return likeness - min(max(excess, 0) * _COST_PER_SEMITONE, _MOST_PITCH_COST)
