"""An encoder that hears the signal whatever its level, and a head that knows the listener."""

from dataclasses import dataclass

import numpy as np

from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, Floats
from voxgauge.features.filters import mel_filters
from voxgauge.hearing.level import NETWORK_FULL_SCALE_DB_SPL
from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge_train.whisper import BANDS_HEARD, FRONT_END, TOKEN_FRAMES, Encoder, Tensor

WINDOW_FRAMES = 288
# An `Ear` first rates a full window, so the window must be a whole number of hops.
HOP_FRAMES = WINDOW_FRAMES // 3
TOKENS = WINDOW_FRAMES // TOKEN_FRAMES
LEVEL_BANDS = BANDS_HEARD // 4
# HASPI follows so many cepstral coefficients, which describe the shape of the spectrum.
SHAPES = 5
# Under a window's peak. The recogniser that training starts from has the same range.
RANGE_DB = 64.0

_STEPS = WINDOW_FRAMES * FRONT_END.hop_samples // STEP_SAMPLES
_TOKEN_VALUES = TOKEN_FRAMES * BANDS_HEARD


@dataclass(frozen=True)
class Sound:
    """What is known of a window before any listener is. Most are (batch, TOKENS, values)."""

    tokens: Tensor
    speech: Tensor  # The logit that the target is speaking.
    fidelity: Tensor  # An estimate of the map in `fidelity.py`.
    levels_db_spl: Tensor  # In LEVEL_BANDS.
    voices: Tensor  # What the layer `rival` reads.
    two_voices: Tensor  # One logit for the window.


class Network(Encoder):
    def rate(self, frames: Tensor, audiogram: Tensor) -> dict[str, Tensor]:
        """The outputs that an `Ear` reads."""
        do, sound = self.do, self.hear(frames)
        speech = do.reshape(do.sigmoid(sound.speech), (-1, TOKENS))
        return {
            "score": do.sigmoid(self.dense(self.judge(sound, audiogram, 0.0), "score")),
            "speech": do.project(speech, _TO_STEPS),
            "two_voices": do.sigmoid(sound.two_voices),
        }

    def hear(self, frames: Tensor) -> Sound:
        do, (over_floor_db, floor_db) = self.do, self.levels(frames, RANGE_DB)
        # Against each band's own mean, a hearing aid's frequency response disappears.
        contrast = (over_floor_db - do.mean(over_floor_db, 1)) / 40
        contrast = self.dense(do.reshape(contrast, (-1, TOKENS, _TOKEN_VALUES)), "contrast")
        layers = self.layers(self.embedded(over_floor_db, RANGE_DB) + contrast)
        # The first layer still knows the acoustics that a recogniser's last has learnt to ignore.
        tokens = self.normalised(layers[0], "early") + self.normalised(layers[-1], "late")
        tokens = tokens - self.weights["usual"]
        levels_db = do.project(self.pooled(over_floor_db, TOKENS), _TO_LEVELS) + floor_db
        voices = do.gelu(self.dense(tokens, "voices"))
        pooled = do.concat([do.mean(voices, 1), do.largest(voices, 1) / 3], 2)
        counted = do.gelu(self.dense(do.reshape(pooled, (-1, pooled.shape[2])), "counted"))
        return Sound(
            tokens=tokens,
            speech=self.dense(tokens, "speech"),
            fidelity=self.dense(tokens, "fidelity"),
            levels_db_spl=levels_db + NETWORK_FULL_SCALE_DB_SPL,
            voices=voices,
            two_voices=self.dense(counted, "two_voices"),
        )

    def judge(self, sound: Sound, audiogram: Tensor, gain_db: Tensor) -> Tensor:
        """What the layers `score` and `correlations` read, for a listener who hears it louder."""
        do = self.do
        losses_db = do.relu(audiogram)
        thresholds_db = do.reshape(do.project(losses_db, TO_THRESHOLDS), (-1, 1, LEVEL_BANDS))
        levels_db = sound.levels_db_spl + gain_db
        above_db = levels_db - thresholds_db
        shapes = do.project(do.relu(above_db), _TO_SHAPES)
        slow, fast = shapes - do.mean(shapes, 1), shapes - self.delayed(self.delayed(shapes))
        slow, fast = slow * slow, fast * fast
        audibility = [
            sound.fidelity * 3,
            do.sigmoid(above_db / 8 - 1.5) * 2 - 1,
            do.relu(above_db + 10) / 30 - 1.3,
            do.relu(levels_db) / 30 - 1.5,
            *(energy / (energy + 100) * 3 - 1 for energy in (slow, fast)),
        ]
        heard = do.gelu(
            self.dense(sound.tokens, "signal") + self.dense(do.concat(audibility, 2), "audibility")
        )
        heard = heard + do.gelu(self.dense(heard, "heard"))
        # In a correlation, the moments count most in which the spectrum changes most.
        speaking = do.sigmoid(sound.speech) + 0.02
        weights = [speaking, speaking * (do.mean(fast, 2) / 100 + 0.1)]
        means = [do.mean(heard * each, 1) / do.mean(each, 1) for each in weights]
        pooled = do.reshape(do.concat(means, 2), (-1, 2 * heard.shape[2]))
        judged = do.gelu(self.dense(do.concat([pooled, losses_db / 30 - 1], 1), "pooled"))
        return judged + do.gelu(self.dense(judged, "judged"))


def _projections() -> list[Floats]:
    levels = np.repeat(np.eye(LEVEL_BANDS), BANDS_HEARD // LEVEL_BANDS, axis=0)
    hz = np.fft.rfftfreq(FRONT_END.fft_samples, 1 / SAMPLE_RATE)
    filters = mel_filters(FRONT_END)[:, :BANDS_HEARD] @ levels
    places = np.log(hz @ filters / filters.sum(axis=0))
    thresholds = [np.interp(places, np.log(FREQUENCIES_HZ), row) for row in np.eye(6)]
    cosines = np.cos(np.outer(range(LEVEL_BANDS), range(1, SHAPES + 1)) * np.pi / (LEVEL_BANDS - 1))
    # How much of each of the runtime's steps each token covers.
    steps = np.repeat(np.eye(TOKENS), _STEPS, axis=1).reshape(TOKENS, _STEPS, TOKENS).mean(axis=2)
    shapes = cosines / np.linalg.norm(cosines, axis=0)
    return [
        np.array(each, np.float32) for each in (levels / levels.sum(0), thresholds, shapes, steps)
    ]


_TO_LEVELS, TO_THRESHOLDS, _TO_SHAPES, _TO_STEPS = _projections()
