"""A made-up history, to show what months of practice look like."""

import random
import uuid
from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from voxgauge.messages import Summary
from voxgauge.models.spec import ModelSpec
from voxgauge.results import Share, SpeechKind, Stretch, by_kind, pool
from voxgauge.store import Origin, Store

_STRETCH_S = 30.0
_STRETCHES = 12
_WORD_STRETCHES = 6
_GAIN = 12.0  # Points that therapy brings, over the middle half of the history.
_FADE = 4.0  # Points lost from the start of a session to its end.


def fill_simulated(
    folder: Path, model: ModelSpec, *, days: int = 90, zone: ZoneInfo | None = None, seed: int = 0
) -> None:
    """Give a new state folder a session on most of the `days` before today.

    The store is marked as simulated, and none of it is queued for a broker.
    """
    chance = random.Random(seed)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with closing(Store(folder, zone=zone)) as store:
        store.mark_simulated()
        store.note_trend_model(model.name)
        morning = datetime.combine(datetime.now(store.zone).date(), time(10), store.zone)
        sessions = [
            _session(model, (morning - timedelta(ago)).astimezone(UTC), 1 - ago / days, chance)
            for ago in range(days, 0, -1)
            if chance.random() < 0.85
        ]
        store.add(sessions, Origin(microphone="simulated"), queue=False)


def _session(model: ModelSpec, start: datetime, elapsed: float, chance: random.Random) -> Summary:
    progress = min(max(2 * elapsed - 0.5, 0), 1)
    form = 58 + _GAIN * progress + chance.gauss(0, 2)
    course = []
    for index in range(_STRETCHES):
        drill = index < _WORD_STRETCHES
        kind: SpeechKind = "words" if drill else "connected"
        score = form + 6 * drill - _FADE * index / _STRETCHES + chance.gauss(0, 3)
        share = Share(score, chance.uniform(11, 15) if drill else chance.uniform(17, 23))
        start_s = index * _STRETCH_S
        course.append(Stretch(start_s=start_s, end_s=start_s + _STRETCH_S, kinds={kind: share}))
    kinds = by_kind(course)
    whole = pool(*kinds.values())
    shares = dict(zip(model.scale.labels, model.scale.probabilities(whole.score), strict=False))
    end = start + timedelta(seconds=_STRETCHES * _STRETCH_S)
    name = str(uuid.UUID(int=chance.getrandbits(128)))
    return Summary(
        time=end,
        id=name,
        kind="session",
        model=model.name,
        model_version=model.version,
        start=start,
        end=end,
        speech_s=whole.speech_s,
        unscored_s={"too_noisy": chance.expovariate(1 / 8), "too_short": chance.uniform(0, 3)},
        score=whole.score,
        severity=model.scale.severity(whole.score, shares) if model.scale.boundaries else None,
        probabilities=None,
        reason=None,
        session=name,
        label="simulated practice",
        kinds=kinds,
        course=course,
        level_dbfs=chance.gauss(-31 + 5 * progress, 1),
        snr_db=chance.gauss(24 + 5 * progress, 2),
        pitch_hz=chance.gauss(128, 3),
        pitch_range_semitones=chance.gauss(5 + 1.5 * progress, 0.4),
        syllables_per_s=chance.gauss(2.8 + 0.3 * progress, 0.12),
        pause_share=chance.gauss(0.3 - 0.05 * progress, 0.02),
        longest_vowel_s=chance.gauss(8 + 4 * progress, 0.8),
    )
