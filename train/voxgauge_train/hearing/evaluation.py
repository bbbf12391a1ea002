"""Checks a hearing bundle, through the runtime, on speakers, rooms and noises it never met."""

from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np
from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge.hearing import GRADES, comfortable_db_spl
from voxgauge.hearing.level import full_scale_for
from voxgauge.intrusive.haspi import Reference
from voxgauge.models.bundle import Bundle
from voxgauge_train.data.augment.channel import overdriven
from voxgauge_train.hearing.aids import SYSTEMS
from voxgauge_train.hearing.examples import Example
from voxgauge_train.hearing.labelling import draw_examples
from voxgauge_train.hearing.material import Material
from voxgauge_train.hearing.metrics import agreement
from voxgauge_train.hearing.rig import Rig
from voxgauge_train.hearing.scenes import Scene, Sentence
from voxgauge_train.hearing.voices_check import declined_percent

SNRS_DB = (-15, -10, -5, 0, 5, 10, 15, 20)
_CLIPPING_DB = (0, 10, 20, 30, 40)
# A fall of more than this, where the score should rise, is counted as a reversal.
_REVERSAL = 2.0
_SENTENCES_PER_SWEEP = 4


def evaluate(bundle: Bundle, material: Material, sentences: int, seed: int) -> dict[str, Any]:
    rig, rng = Rig(bundle), np.random.default_rng([seed, sentences])
    scenes: list[tuple[Sentence, Scene]] = []
    while len(scenes) < max(2, sentences // _SENTENCES_PER_SWEEP):
        sentence = Sentence.draw(material, rng)
        # Under a louder voice, nothing but the reference could say which is the target.
        if (scene := Scene.draw(sentence, material, rng)).masker != "talker":
            scenes.append((sentence, scene))
    results = {
        "speakers": len(material.speakers),
        "sentences": _sentences(rig, draw_examples(material, sentences, seed)),
        "systems": _systems(rig, scenes, rng),
        **_sweeps(rig, [scene for _, scene in scenes]),
        "two_voices": {
            "sentences": sentences,
            "declined_percent": declined_percent(rig, material, sentences, rng),
        },
    }
    return dict(msgspec.to_builtins(results))


def _sentences(rig: Rig, examples: Iterable[Example]) -> dict[str, Any]:
    """Of two voices the louder is scored. A sentence that gets no score counts as 0."""
    ours, haspi = [], []
    for example in examples:
        first, second = map(tuple, example.audiograms.tolist())
        calibrated = rig.score(example.samples, second, float(example.full_scales_db_spl[1]))
        ours.append([rig.score(example.samples, first), calibrated])
        haspi.append(100 * example.scores)
    columns = zip(np.nan_to_num(ours).T, np.transpose(haspi), strict=True)
    comfortable, true_level = (agreement(*column) for column in columns)
    unscored = int(np.isnan(ours).any(axis=1).sum())
    return {"comfortable": comfortable, "calibrated": true_level, "unscored": unscored}


def _systems(rig: Rig, scenes: list[tuple[Sentence, Scene]], rng: Generator) -> dict[str, Any]:
    """Every system processes the same scenes, for listeners with a loss."""
    scores = np.zeros((len(scenes), len(SYSTEMS), 2))
    for row, (sentence, scene) in zip(scores, scenes, strict=True):
        reference, snr_db = Reference(sentence.dry, 1.0), rng.uniform(-5, 15)
        audiogram = list(GRADES.values())[rng.integers(1, len(GRADES))]
        for pair, aid in zip(row, SYSTEMS.values(), strict=True):
            samples = aid.process(scene, snr_db, audiogram, rng)
            listener = audiogram, full_scale_for(samples, comfortable_db_spl(audiogram))
            haspi = 100 * reference.labels(samples, [listener])[0].score
            pair[:] = rig.score(samples, audiogram), haspi
    means = np.nan_to_num(scores).mean(axis=0)
    return {
        "sentences": agreement(*np.nan_to_num(scores).reshape(-1, 2).T),
        "ranking": agreement(*means.T),
        "unscored": int(np.isnan(scores).sum()),
        "model_and_haspi": dict(zip(SYSTEMS, means.round(1).tolist(), strict=True)),
    }


def _sweeps(rig: Rig, scenes: list[Scene]) -> dict[str, Any]:
    def heard(samples: Floats, grade: str = "none", gain_db: float = 0.0) -> float:
        peak = 0.5 * 10 ** (gain_db / 20)
        return rig.score(samples * np.float32(peak / np.abs(samples).max()), GRADES[grade])

    by_snr = np.array([[heard(scene.mixed(snr)) for snr in SNRS_DB] for scene in scenes])
    by_loss = np.array([[heard(scene.mixed(5), grade) for grade in GRADES] for scene in scenes])
    by_clipping = np.array(
        [[heard(overdriven(scene.mixed(10), over)) for over in _CLIPPING_DB] for scene in scenes]
    )
    quieter = np.array([heard(scene.mixed(5), gain_db=-30) for scene in scenes])
    noise = np.nan_to_num([heard(scene.noise) for scene in scenes])
    return {
        "snr": _trend(SNRS_DB, by_snr, 1),
        "hearing_loss": _trend(GRADES, by_loss, -1),
        "clipping": _trend(_CLIPPING_DB, by_clipping, -1),
        "largest_change_30_db_quieter": round(float(np.abs(quieter - by_loss[:, 0]).max()), 2),
        "noise_alone": {
            "mean": round(float(noise.mean()), 1),
            "most": round(float(noise.max()), 1),
        },
    }


def _trend(steps: Iterable[object], scores: np.ndarray, direction: int) -> dict[str, Any]:
    filled = np.nan_to_num(scores)
    changes = direction * np.diff(filled, axis=1)
    return {
        "means": dict(zip(map(str, steps), filled.mean(axis=0).round(1).tolist(), strict=True)),
        "steps": changes.size,
        "reversals": int((changes < -_REVERSAL).sum()),
        "unscored": int(np.isnan(scores).sum()),
    }
