"""Decides, as speech comes, whether it is the enrolled user's."""

import math

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import SettingsError
from voxgauge.features import Floats
from voxgauge.gate.detector import WINDOW_STEPS
from voxgauge.measures import Task
from voxgauge.profile import Voiceprint
from voxgauge.speaker.encoder import CHUNK_STEPS, Encoder, unit
from voxgauge.voice.vowels import Vowel

# All in steps of 64 ms. After a gap this long, someone else may be speaking.
_TURN_GAP = 5
_STEPS_FOR_A_CHECK = 12
# One second of speech is weak evidence, so earlier seconds count too, as far as they sound like it.
_MOST_KEPT = 0.94
# The cosine at which the same speaker is as likely as another, and the log odds for each unit more.
_EVEN_COSINE, _ODDS_PER_COSINE = 0.39, 17.0
_ODDS_IN_A_TURN, _ODDS_AFTER_A_GAP = 5.0, -0.2
# A word says little about its speaker, so it is allowed this much, which shrinks as more is heard.
_ALLOWANCE, _HALF_ALLOWED_AT = 0.7, 1.0
# Seconds that scatter understate their speaker's cosine, so it is raised by up to this share.
_SCATTER_ALLOWANCE = 0.44
# The room and the microphone are in every vector. Where they are the voiceprint's, strangers come
# nearer to it, and the user nearer still. So the standard follows the level that the best voice in
# this stream has reached: by these shares a second, upwards and downwards.
_RISE, _FALL = 0.6, 0.01
# The least level. Outside a session anyone may be talking, and losing some speech costs little.
_LEVEL_IN_A_SESSION, _LEVEL_OUTSIDE = 0.69, 0.77
# The match is the level's excess. It is capped, or a steady voice would outrun its own standard.
_UNMATCHED_LEVEL, _BEST_MATCH = 0.54, 0.3
# Each unit of match asks this much more likeness to the voiceprint, and to the earlier seconds.
_STANDARD_PER_MATCH, _EVEN_PER_MATCH = 1.8, 0.86
# Whoever reads the prompt on the user's device is most likely the user.
_PROMPTED_TRUST = 0.12
# A vowel or a syllable must have this cosine, and more for each semitone beyond the usual few.
_SOUND_COSINE, _USUAL_SEMITONES, _COSINE_PER_SEMITONE = -0.03, 5.0, 0.07
# Nobody talks this high, so a vowel that was asked for says nothing about its speaker.
_SUNG_HZ = 300.0


class SpeakerCheck:
    def __init__(
        self, encoder: Encoder, voiceprint: Voiceprint, lately: Voiceprint | None = None
    ) -> None:
        """A voice passes if it is like the enrolled one, or like the user's `lately`."""
        if not encoder.made(voiceprint):
            raise SettingsError("the voice was enrolled with another speaker model: enrol again")
        self._encoder, self.threshold = encoder, encoder.spec.threshold
        known = [voiceprint, *([lately] if lately and encoder.made(lately) else [])]
        self._voices = unit(encoder.space.place([each.embedding for each in known]))
        self._pitch_hz = known[-1].pitch_hz
        self.task: Task | None = None
        self.reset()

    def reset(self) -> None:
        self._heard, self._weight = np.zeros_like(self._voices[0]), 0.0
        self._level = self._likeness = 0.0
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
            vector = self._encoder.embed_steps(window[chunk])
            self._hear(vector, len(chunk) / CHUNK_STEPS, after_a_gap=gap >= _TURN_GAP)
            self._checked_until = now - WINDOW_STEPS + int(chunk[-1]) + 1
        return self._likeness

    def could_hold(self, vowel: Vowel, steps: Floats) -> bool:
        """For a vowel that nobody asked for, given its latest steps."""
        vector = self._encoder.embed_steps(steps[-CHUNK_STEPS:])
        return self.could_make(vector, 2 ** (vowel.pitch / 12), prompted=False)

    def could_make(self, vector: Floats | None, pitch_hz: float, *, prompted: bool) -> bool:
        """One sound says little about its speaker, so only a plain mismatch is refused."""
        if prompted and pitch_hz > _SUNG_HZ:
            return True
        semitones = abs(12 * math.log2(pitch_hz / (self._pitch_hz or pitch_hz)))
        needed = _SOUND_COSINE + _COSINE_PER_SEMITONE * max(semitones - _USUAL_SEMITONES, 0)
        return vector is None or self._cosine(self._encoder.space.place(vector)) >= needed

    def _cosine(self, placed: Floats) -> float:
        return float((self._voices @ unit(placed)).max())

    def _hear(self, vector: Floats, weight: float, *, after_a_gap: bool) -> None:
        """`weight` is the share of a whole chunk that made the vector."""
        level = max(self._level, _LEVEL_IN_A_SESSION if self.task else _LEVEL_OUTSIDE)
        match = min(level - _UNMATCHED_LEVEL, _BEST_MATCH)
        newest = self._encoder.space.place(vector)
        kept = self._share_kept(newest, weight, match, after_a_gap)
        self._heard = kept * self._heard + weight * newest
        self._weight = kept * self._weight + weight

        cosine, known = self._cosine(self._heard), self._weight / (self._weight + _HALF_ALLOWED_AT)
        scatter = 1 - float(np.linalg.norm(self._heard)) / self._weight
        standard = _STANDARD_PER_MATCH * match - _PROMPTED_TRUST * (self.task == "reading")
        self._likeness = (
            cosine * (1 + _SCATTER_ALLOWANCE * scatter)
            + _ALLOWANCE * (1 - known)
            - standard * known
        )
        rate = _RISE if cosine > level else _FALL * known
        self._level = level + rate * weight * (cosine - level)

    def _share_kept(self, newest: Floats, weight: float, match: float, after_a_gap: bool) -> float:
        """Of the earlier seconds: next to nothing if they were another person's."""
        # Short pieces of one voice are less alike than long ones.
        shortness = weight**0.3 * math.sqrt(self._weight / (self._weight + 1.5))
        even = (_EVEN_COSINE + _EVEN_PER_MATCH * match) * shortness
        log_odds = _ODDS_AFTER_A_GAP if after_a_gap else _ODDS_IN_A_TURN
        log_odds += weight * _ODDS_PER_COSINE * (float(unit(newest) @ unit(self._heard)) - even)
        return float(_MOST_KEPT**weight / (1 + math.exp(-log_odds)))


def _last_turn(places: NDArray[np.intp]) -> NDArray[np.intp]:
    gaps = np.flatnonzero(np.diff(places) > _TURN_GAP)
    return places[gaps[-1] + 1 :] if len(gaps) else places


def _is_young(turn: NDArray[np.intp]) -> bool:
    """Still going on, and too short as yet to tell whose it is."""
    return len(turn) < _STEPS_FOR_A_CHECK and bool(turn[-1] >= WINDOW_STEPS - _TURN_GAP)
