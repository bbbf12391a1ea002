"""Aligns a recording with its clean sentence, and computes the three indices."""

from functools import lru_cache

import numpy as np
import soxr

from voxgauge.features import Floats
from voxgauge.hearing import Audiogram, HearingLoss, level
from voxgauge.hearing.channels import dead_ear
from voxgauge.intrusive import alignment, auditory
from voxgauge.intrusive.alignment import Match
from voxgauge.intrusive.cochlea import RATE
from voxgauge.intrusive.haspi import Reference
from voxgauge.intrusive.hasqi import QualityReference
from voxgauge.intrusive.mbstoi import mbstoi
from voxgauge.intrusive.references import CleanSentence
from voxgauge.results import Rating

_SILENT_DBFS = -100.0
# An ear this far under the other is dead: without the sentence in it, or even with its crosstalk.
_HISS_DB, _CROSSTALK_DB = 20.0, 50.0
_MOST_MISSING_SHARE = 0.1
_LEAD_S = 0.02  # For the resamplers to settle.
_LOUDEST_DB_SPL = 150.0


def rate(
    sentence: CleanSentence,
    recording: Floats,
    sample_rate: float,
    loss: HearingLoss,
    full_scale_db_spl: float | None,
) -> Rating:
    """`recording` is shaped (1 or 2, samples)."""
    recording = recording - recording.mean(axis=1, keepdims=True)
    if recording.var(axis=1).max() < 10 ** (_SILENT_DBFS / 10):
        return Rating(reason="no_speech")
    matches = [
        alignment.find(_of(sentence.channels, side), sentence.sample_rate, ear, sample_rate)
        for side, ear in enumerate(recording)
    ]
    if not any(matches):
        return Rating(reason="reference_not_found")
    # Both ears get one delay, since the time between them is what binaural hearing uses.
    match = max(filter(None, matches), key=lambda each: (each.drift is not None, each.certainty))
    recorded_s = (np.array([0, recording.shape[1] / sample_rate]) - match.delay_s) / match.stretch
    inside = np.diff(np.searchsorted(sentence.spoken_at_s, recorded_s))[0]
    share = inside / len(sentence.spoken_at_s)
    speech_s = float(share * sentence.speech_s)
    if share < 1 - _MOST_MISSING_SHARE:
        return Rating(reason="too_short", unscored_s={"too_short": speech_s})

    clean = auditory.at_model_rate(sentence.channels, sentence.sample_rate)
    first, end = np.rint(recorded_s * RATE).astype(int).clip(0, clean.shape[1])
    heard = _aligned(recording, sample_rate, match, clean.shape[1])[:, first:end]
    clean = clean[:, first:end]
    dbfs = [level.active_dbfs(level.block_powers(ear)) for ear in heard]
    alive = [
        max(dbfs) - own < (_CROSSTALK_DB if found else _HISS_DB)
        for own, found in zip(dbfs, matches, strict=True)
    ]
    two_ears = len(heard) == 2 or len(clean) == 2 or loss.left != loss.right
    sides = [side for side in range(1 + two_ears) if alive[side % len(alive)]]
    models, scores, qualities = _Models(clean), {}, []
    for side in sides:
        audiogram, own_dbfs = (loss.left, loss.right)[side], dbfs[side % len(dbfs)]
        db_spl = level.comfortable_db_spl(audiogram)
        if full_scale_db_spl is not None:
            db_spl = min(own_dbfs + full_scale_db_spl, _LOUDEST_DB_SPL)
        at_unit_level = _of(heard, side) * np.float32(10 ** (-own_dbfs / 20))
        scores[side], quality = models.rate(side % len(clean), at_unit_level, audiogram, db_spl)
        qualities.append(quality)

    better = max(scores, key=scores.__getitem__)
    better_dbfs = dbfs[better % len(dbfs)]
    # With one ear there is nothing binaural to gain, so that ear stands for both.
    pair = [sides[0], sides[-1]]
    return Rating(
        score=scores[better],
        left=scores.get(0) if two_ears else None,
        right=scores.get(1),
        mbstoi=mbstoi(_of(clean, pair), _of(heard, pair)),
        hasqi=max(qualities),
        dead_ear=dead_ear(alive),
        speech_s=speech_s,
        level_dbfs=better_dbfs,
        level_db_spl=None if full_scale_db_spl is None else better_dbfs + full_scale_db_spl,
        gain_db=None
        if match.drift is None
        else alignment.gain_db(_of(clean, better), _of(heard, better)),
        delay_ms=1000 * match.delay_s,
        drift_ppm=None if match.drift is None else 1e6 * match.drift,
    )


class _Models:
    """Hears each channel of the clean sentence once, if both ears can share it."""

    def __init__(self, clean: Floats) -> None:
        self._parts = [auditory.sounding(channel) for channel in clean]
        clean = clean / [[each[part].std()] for each, part in zip(clean, self._parts, strict=True)]
        clean = clean.astype(np.float32)
        self._haspi = lru_cache(1)(lambda channel: Reference(clean[channel], 1.0, RATE))
        self._clean = clean
        self._hasqi: dict[tuple[int, Audiogram], QualityReference] = {}

    def rate(
        self, channel: int, samples: Floats, audiogram: Audiogram, db_spl: float
    ) -> tuple[float, float]:
        """HASPI times 100, and HASQI."""
        if (channel, audiogram) not in self._hasqi:
            self._hasqi.clear()  # First, since it is large.
            self._hasqi[channel, audiogram] = QualityReference(self._clean[channel], audiogram)
        haspi, hasqi = self._haspi(channel), self._hasqi[channel, audiogram]
        part = auditory.beside(samples, self._parts[channel])
        heard = auditory.Sound(part).heard(audiogram, db_spl, waveforms=True)
        return 100 * haspi.label(heard).score, hasqi.quality(heard)


def _of(channels: Floats, sides: int | list[int]) -> Floats:
    """One channel serves both sides."""
    return np.asarray(channels[np.mod(sides, len(channels))])


def _aligned(recording: Floats, sample_rate: float, match: Match, count: int) -> Floats:
    """So many samples at the model's rate, on the reference's clock."""
    start = int((match.delay_s - _LEAD_S) * sample_rate)
    span = int((count / RATE * match.stretch + 3 * _LEAD_S) * sample_rate)
    samples = auditory.at_model_rate(alignment.excerpt(recording, start, span), sample_rate)
    if match.drift:
        samples = soxr.resample(samples.T, RATE * match.stretch, RATE).T
    return alignment.excerpt(samples, round((match.delay_s - start / sample_rate) * RATE), count)
