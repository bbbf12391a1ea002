"""Sets a bundle's class boundaries from real speakers. Its weights and scores stay as they are."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd
from msgspec.structs import replace

from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.evaluation.metrics import labelled
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries, healthy_floor
from voxgauge_train.evaluation.validity.speakers import speaker_means
from voxgauge_train.evaluation.verdicts import judge_clips

_CLIPS_PER_HEALTHY_SPEAKER = 10


def calibrate(bundle: Bundle, graded: Corpus, healthy: Sequence[Clip]) -> tuple[float, ...]:
    spec = bundle.spec
    clips = labelled(graded.clips, spec.scale.labels)
    speakers = _speakers(bundle, [c for c in clips if c.prompt_kind in ("sentence", None)])
    by_speaker = defaultdict(list)
    for clip in healthy:
        by_speaker[clip.speaker].append(clip)
    sample = [clip for own in by_speaker.values() for clip in own[:_CLIPS_PER_HEALTHY_SPEAKER]]
    floor = healthy_floor(_speakers(bundle, sample).score) if len(by_speaker) > 1 else 100.0
    boundaries = fit_boundaries(speakers, spec.scale.labels, floor)
    record = {"corpus": graded.name, "speakers": list(speakers.index), "floor": round(floor, 1)}
    calibrated = replace(
        spec,
        scale=replace(spec.scale, boundaries=boundaries),
        training={**spec.training, "calibration": record},
    )
    write_spec(bundle.folder / SPEC_FILE, calibrated)
    return boundaries


def _speakers(bundle: Bundle, clips: Sequence[Clip]) -> pd.DataFrame:
    verdicts = judge_clips(bundle, clips).items()
    table = [(clip.speaker, clip.label, verdict.score) for clip, verdict in verdicts]
    return speaker_means(pd.DataFrame(table, columns=["speaker", "label", "score"]))
