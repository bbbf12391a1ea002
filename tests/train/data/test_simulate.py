from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxgauge import Scorer
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.data.simulate import speaker, symptoms
from voxgauge_train.data.simulate.sources import healthy_clips
from voxgauge_train.data.simulate.vocoder import analyse, synthesise
from voxgauge_train.evaluation.verdicts import judge


@pytest.fixture(scope="module")
def voice(speech):
    return analyse(speech[8_000:56_000])


@settings(max_examples=30)
@given(st.sampled_from(list(symptoms.SYMPTOMS)), st.floats(0.05, 1.2), st.integers(0, 99))
def test_every_symptom_leaves_a_voice_that_can_be_spoken(voice, symptom, strength, seed):
    changed = symptom(voice, strength, np.random.default_rng(seed))
    assert len(changed) == len(changed.envelope_db) == len(changed.noisiness)
    samples = synthesise(changed)
    assert np.isfinite(samples).all()
    assert samples.std() > 1e-3


def test_the_default_model_follows_the_degree_of_impairment(voice):
    scorer, rng = Scorer(include_declined=True), np.random.default_rng(0)

    def score(degree):
        samples = synthesise(speaker.impaired(voice, degree, rng)[0])
        return judge(scorer, 0.5 * samples / np.abs(samples).max()).score

    slight, middling, full = (np.mean([score(d) for _ in range(3)]) for d in (0.05, 0.5, 1))
    assert slight > middling + 10 > full + 20


def test_training_never_hears_patients_or_every_fourth_healthy_speaker():
    labels = {"a": None, "b": "typical", "c": "typical", "d": "typical", "p": "severe"}
    clips = [Clip(path=Path(n), speaker=n, label=label) for n, label in labels.items()]
    chosen = healthy_clips([Corpus("x", "manifest", tuple(clips))], ["typical"])
    assert [clip.speaker for clip in chosen] == ["x.a", "x.b", "x.d"]
