"""The recent samples and their pitch frames, which all the models of a Scorer share."""

import numpy as np
from msgspec.structs import replace

from voxgauge.features import STEP_SAMPLES, Floats
from voxgauge.features.recent_rows import RecentRows
from voxgauge.gate.detector import WINDOW_SAMPLES, WINDOW_STEPS, Speech
from voxgauge.voice.frames import FRAMES_PER_STEP, LEAD_SAMPLES, PERIODICITY, WIDTH, analyse
from voxgauge.voice.vowels import LEAST_PERIODICITY, SHORTEST_VOWEL, Vowel, VowelFinder
from voxgauge.voice.window import VoicedWindow

_KEPT_STEPS = WINDOW_STEPS + 2 * SHORTEST_VOWEL
# No vowel fits between two probes.
_STEPS_BETWEEN_PROBES = 8
# A vowel's breathy onset and its creak and echo are not speech either.
_ONSET_STEPS, _TAIL_STEPS = 4, 6
# A steady sound that has not proved a vowel by this age is a hum.
_HUM_STEPS = 3 * WINDOW_STEPS


class VoiceTrack:
    """Frames are computed only around speech and periodic sound, so silence costs a probe."""

    def __init__(self) -> None:
        self._voiced: VoicedWindow | None = None
        self.reset()

    def reset(self) -> None:
        self._samples = RecentRows(np.zeros(LEAD_SAMPLES + WINDOW_SAMPLES, np.float32))
        self._now = self._probed_at = self._analysed_until = 0
        self._forget()

    def append(self, samples: Floats) -> None:
        self._samples.append(samples)
        self._now += len(samples) // STEP_SAMPLES

    def skip(self, steps: int) -> None:
        """A window of samples must follow before the next update."""
        self._now += steps

    def update(self, *, wanted: bool) -> None:
        """Bring the frames up to date if they are wanted, or if a vowel may be sounding."""
        new_steps = self._now - self._analysed_until
        if not new_steps or not (wanted or self._finder.sounding or self._probe()):
            return
        if new_steps > WINDOW_STEPS:
            self._forget()
            new_steps = WINDOW_STEPS
        self._frames.append(self._analyse(new_steps))
        self._analysed_until, self._voiced = self._now, None
        self._finder.follow(self._frames.last(_KEPT_STEPS * FRAMES_PER_STEP), new_steps, self._now)

    def samples(self) -> Floats:
        """The window's samples, shaped (steps, STEP_SAMPLES)."""
        return self._samples.last(WINDOW_SAMPLES).reshape(WINDOW_STEPS, STEP_SAMPLES)

    def frames(self) -> Floats:
        """The window's frames, after an update that wanted them."""
        return self._frames.last(WINDOW_STEPS * FRAMES_PER_STEP)

    def voiced(self) -> VoicedWindow:
        """Of `frames`. It is worked out once for all the models."""
        self._voiced = self._voiced or VoicedWindow(self.frames())
        return self._voiced

    def vowel_after(self, step: int) -> Vowel | None:
        """The first held vowel that lasts beyond this step and is still in the window."""
        if self._analysed_until < self._now:
            return None
        step = max(step, self._now - WINDOW_STEPS)
        return next((vowel for vowel in self._finder.vowels if vowel.end > step), None)

    def without_vowels(self, speech: Speech) -> Speech | None:
        """The speech less any held vowel, or None if a model would hear mostly the vowel."""
        if not self._finder.vowels:
            return speech
        steps = np.arange(self._now - WINDOW_STEPS, self._now)
        held = np.zeros(WINDOW_STEPS, bool)
        for vowel in self._finder.vowels:
            held |= (steps >= vowel.start - _ONSET_STEPS) & (steps < vowel.end + _TAIL_STEPS)
        spoken = speech.steps & ~held
        return replace(speech, steps=spoken) if spoken.sum() > held.sum() else None

    def may_become_vowel(self) -> bool:
        """Whether a periodic sound is going on that is too young to be taken for a hum."""
        since = self._finder.steady_since
        return self._finder.sounding and (since is None or self._now - since < _HUM_STEPS)

    def may_be_vowel(self, speech: Speech, hop_steps: int) -> bool:
        """Whether the speech is all one steady sound, and can wait a hop to show what it is."""
        if self._finder.steady_since is None:
            return False
        age = self._now - self._finder.steady_since
        can_wait = age < min(WINDOW_STEPS - hop_steps, SHORTEST_VOWEL + _ONSET_STEPS)
        return can_wait and not speech.steps[: -age - _ONSET_STEPS].any()

    def _forget(self) -> None:
        self._frames = RecentRows(np.zeros((_KEPT_STEPS * FRAMES_PER_STEP, WIDTH), np.float32))
        self._finder = VowelFinder()
        self._voiced = None

    def _probe(self) -> bool:
        if self._now - self._probed_at < _STEPS_BETWEEN_PROBES:
            return False
        self._probed_at = self._now
        return bool(self._analyse(1)[:, PERIODICITY].min() > LEAST_PERIODICITY)

    def _analyse(self, steps: int) -> Floats:
        return analyse(self._samples.last(LEAD_SAMPLES + steps * STEP_SAMPLES))
