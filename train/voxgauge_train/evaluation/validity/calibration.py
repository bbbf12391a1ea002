"""Sets a bundle's class boundaries from real speakers. Its weights and scores stay as they are."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd
from msgspec.structs import replace

from voxgauge.models.bundle import Bundle
from voxgauge.models.spec import ModelSpec
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.evaluation.metrics import labelled
from voxgauge_train.evaluation.validity.boundaries import fit_boundaries, healthy_floor
from voxgauge_train.evaluation.validity.speakers import speaker_means
from voxgauge_train.evaluation.verdicts import judge_clips

_CLIPS_PER_HEALTHY_SPEAKER = 6
_SUFFIX = "-calibrated"


def calibrate(bundle: Bundle, graded: Corpus, healthy: Sequence[Clip]) -> ModelSpec:
    """The first boundary stays under the scores of healthy voices. Without any of those, it is
    never raised: a clinic's few controls, on one microphone, say little about everyone else."""
    spec = bundle.spec
    clips = labelled(graded.clips, spec.scale.labels)
    speakers = _speakers(bundle, [c for c in clips if c.prompt_kind in ("sentence", None)])
    floor = floor_of(bundle, healthy)
    boundaries = fit_boundaries(speakers, spec.scale.labels, floor)
    record = {"corpus": graded.name, "speakers": list(speakers.index), "floor": floor}
    return replace(
        spec,
        scale=replace(spec.scale, boundaries=boundaries),
        training={**spec.training, "calibration": record},
    )


def renamed(spec: ModelSpec) -> ModelSpec:
    """Its severities mean something else now, so it must not pass for the model it came from."""
    digest = hashlib.sha256(repr(spec.scale.boundaries).encode()).hexdigest()[:4]
    return replace(
        spec,
        name=f"{spec.name.removesuffix(_SUFFIX)}{_SUFFIX}",
        version=f"{spec.version.partition('+')[0]}+{digest}",
        results={},
    )


def floor_of(bundle: Bundle, healthy: Sequence[Clip]) -> float:
    """The highest that the first boundary may be."""
    by_speaker, scale = defaultdict(list), bundle.spec.scale
    for clip in healthy:
        by_speaker[clip.speaker].append(clip)
    # One clip says little about a speaker, so those with few count only if nobody has more.
    known = [own for own in by_speaker.values() if len(own) >= _CLIPS_PER_HEALTHY_SPEAKER]
    voices = known if len(known) > 1 else list(by_speaker.values())
    if len(voices) < 2:
        return scale.boundaries[0] if scale.boundaries else sum(scale.values[:2]) / 2
    sample = [clip for own in voices for clip in own[:_CLIPS_PER_HEALTHY_SPEAKER]]
    return round(healthy_floor(_speakers(bundle, sample).score), 1)


def _speakers(bundle: Bundle, clips: Sequence[Clip]) -> pd.DataFrame:
    verdicts = judge_clips(bundle, clips).items()
    table = [(clip.speaker, clip.label, verdict.score) for clip, verdict in verdicts]
    return speaker_means(pd.DataFrame(table, columns=["speaker", "label", "score"]))
