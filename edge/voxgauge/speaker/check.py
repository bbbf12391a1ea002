"""Decides, as speech comes, whether it is the enrolled user's."""

import math

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import SettingsError
from voxgauge.features import Floats
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.profile import Voiceprint
from voxgauge.speaker.encoder import CHUNK_STEPS, Encoder, unit
from voxgauge.voice.frames import STEP_S
from voxgauge.voice.vowels import Vowel

# All in steps of 64 ms. After a gap this long, someone else may be speaking.
_TURN_GAP = 5
_STEPS_FOR_A_CHECK = 12
# One second of speech is weak evidence, so earlier seconds count too, as far as they sound like it.
_MOST_KEPT = 0.8
# The cosine at which the same speaker is as likely as another, and the log odds for each unit more.
_EVEN_COSINE, _ODDS_PER_COSINE = 0.5, 16.0
_ODDS_IN_A_TURN, _ODDS_AFTER_A_GAP = 2.0, -1.0
# A voice that agreed closely with itself at enrolment is held to a higher standard.
_STRICTNESS = 0.25
_VOWEL_SEMITONES = 7.0


class SpeakerCheck:
    def __init__(self, encoder: Encoder, voiceprint: Voiceprint) -> None:
        if (voiceprint.encoder, len(voiceprint.embedding)) != (encoder.spec.version, encoder.width):
            raise SettingsError("the voice was enrolled with another speaker model: enrol again")
        self._encoder, self.threshold = encoder, encoder.spec.threshold
        mean = np.array(voiceprint.embedding, np.float32)
        count, length = voiceprint.speech_s / (CHUNK_STEPS * STEP_S), float(np.linalg.norm(mean))
        # How like the mean a vector would be that had not gone into it.
        agreement = (count * length**2 - 1) / ((count - 1) * length)
        self._voice, self._standard = unit(mean), _STRICTNESS * agreement
        self._pitch = voiceprint.pitch_hz and 12 * math.log2(voiceprint.pitch_hz)
        self.reset()

    def reset(self) -> None:
        self._heard, self._weight = np.zeros_like(self._voice), 0.0
        self._checked_until = -WINDOW_STEPS

    def can_judge(self, speaking: NDArray[np.bool_], uncounted_steps: int, hop_steps: int) -> bool:
        """False if all the uncounted speech is a turn that has just begun, and can wait a hop."""
        places = np.flatnonzero(speaking)
        turn = _last_turn(places)
        first_uncounted = places[np.searchsorted(places, WINDOW_STEPS - uncounted_steps) :][:1]
        return not (_is_young(turn) and turn[0] >= hop_steps and turn[0] in first_uncounted)

    def likeness(self, window: Floats, speaking: NDArray[np.bool_], now: int) -> float:
        """Of the newest speech in the window, which has a row for each step up to `now`."""
        places = np.flatnonzero(speaking)
        checked = self._checked_until - (now - WINDOW_STEPS)
        turn = _last_turn(places)
        if _is_young(turn) and len(turn) < len(places) and self._weight:
            turn = _last_turn(places[: -len(turn)])
        new = turn[turn >= checked]
        gap = int(new[0]) - checked if len(new) == len(turn) else 0
        if len(new) >= _STEPS_FOR_A_CHECK or gap >= _TURN_GAP or not self._weight:
            chunk = turn[-CHUNK_STEPS:]
            self._add(window[chunk], _ODDS_AFTER_A_GAP if gap >= _TURN_GAP else _ODDS_IN_A_TURN)
            self._checked_until = now - WINDOW_STEPS + int(chunk[-1]) + 1
        return float(self._heard @ self._voice) / self._weight - self._standard

    def could_hold(self, vowel: Vowel) -> bool:
        """One vowel says too little about its speaker, so only its pitch is compared."""
        return self._pitch is None or abs(vowel.pitch - self._pitch) < _VOWEL_SEMITONES

    def _add(self, speech: Floats, log_odds: float) -> None:
        """`log_odds` that the same person is still speaking, before this is heard."""
        # The network takes a whole chunk, so a short word is repeated.
        whole = np.resize(speech, (CHUNK_STEPS, speech.shape[1]))
        vector = self._encoder.embed(self._encoder.log_mel(whole))
        weight, cosine = len(speech) / CHUNK_STEPS, float(vector @ unit(self._heard))
        log_odds += weight * _ODDS_PER_COSINE * (cosine - _EVEN_COSINE)
        kept = _MOST_KEPT / (1 + math.exp(-log_odds))
        self._heard = kept * self._heard + weight * vector
        self._weight = kept * self._weight + weight


def _last_turn(places: NDArray[np.intp]) -> NDArray[np.intp]:
    gaps = np.flatnonzero(np.diff(places) > _TURN_GAP)
    return places[gaps[-1] + 1 :] if len(gaps) else places


def _is_young(turn: NDArray[np.intp]) -> bool:
    """Still going on, and too short as yet to tell whose it is."""
    return len(turn) < _STEPS_FOR_A_CHECK and bool(turn[-1] >= WINDOW_STEPS - _TURN_GAP)
