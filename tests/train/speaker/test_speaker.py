import shutil

import numpy as np
import pytest
import soundfile
from support.voices import larger_speaker

from voxgauge import BundleError, Scorer
from voxgauge.demo import RECORDING
from voxgauge.speaker.encoder import FOLDER, Encoder, unit
from voxgauge_train.data.augment import Acoustics
from voxgauge_train.data.corpora import Clip, Corpus, load_audio
from voxgauge_train.speaker.build import export, fit
from voxgauge_train.speaker.examples import Examples
from voxgauge_train.speaker.network import joined
from voxgauge_train.speaker.space import fit_space
from voxgauge_train.speaker.trials import Trials
from voxgauge_train.speaker.voices import Voice, across_sessions, read_voices


def test_training_tells_voices_apart_and_the_export_agrees_at_any_gain(tmp_path):
    speech = load_audio(RECORDING)[: 7 * 16_000]
    speakers = [speech, larger_speaker(speech).astype(np.float32)]
    examples = Examples(speakers, Acoustics.load(None, None), np.random.default_rng(0))
    models = fit(examples, steps=45, seed=0)
    export(models, tmp_path, {})
    chunks, voices = examples.batch(100)
    encoder = Encoder(tmp_path)
    vectors = np.array([encoder.embed(chunk - 8) for chunk in chunks])
    assert (vectors * unit(joined(models, chunks).numpy())).sum(axis=1).min() > 0.98
    likeness, same = vectors @ vectors.T, voices == voices[:, None]
    assert likeness[same & ~np.eye(100, dtype=bool)].mean() > likeness[~same].mean() + 0.1


def test_no_speaker_has_two_roles(tmp_path):
    soundfile.write(tmp_path / "clip.wav", np.zeros(40 * 16_000), 16_000)
    corpus = Corpus("c", "manifest", tuple(Clip(tmp_path / "clip.wav", str(n)) for n in range(10)))
    roles = [read_voices([corpus], role) for role in ("fit", "threshold", "report")]
    assert list(map(len, roles)) == [6, 2, 2]
    assert len({voice.speaker for voices in roles for voice in voices}) == 10


def test_sessions_are_paired_by_microphone(tmp_path):
    clips = []
    for number, (session, microphone) in enumerate([("1", "far"), ("1", "near"), ("2", "near")]):
        soundfile.write(
            path := tmp_path / f"{number}.wav", np.full(40 * 16_000, number / 4), 16_000
        )
        clips.append(Clip(path, "a", session=session, microphone=microphone))
    corpus = Corpus("c", "manifest", tuple(clips))
    for same, enrolled in ((True, 0.25), (False, 0)):
        (voice,) = across_sessions(corpus, same_microphone=same)
        assert (voice.enrolment[0], voice.trial[0]) == (enrolled, 0.5)


def test_the_space_centres_the_vectors_and_a_damaged_one_is_refused(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "speaker")
    speech = load_audio(RECORDING)
    speakers = [speech, larger_speaker(speech).astype(np.float32)]
    fit_space(folder, speakers, Acoustics.load(None, None), np.random.default_rng(0))
    encoder = Encoder(folder)
    steps = [each[16_384:32_768].reshape(16, -1)[:15] for each in speakers]
    one, other = unit(encoder.space.place([encoder.embed_steps(each) for each in steps]))
    assert one @ other < 0
    (folder / "space.npy").write_bytes(b"cut short")
    with pytest.raises(BundleError, match="damaged"):
        Encoder(folder).space.place(one)


def test_trials_report_each_conversation_in_a_session_and_outside_one():
    speech, encoder = load_audio(RECORDING), Encoder()
    voices = [
        Voice("demo", name, samples, samples[: 9 * 16_000])
        for name, samples in (("a", speech), ("b", larger_speaker(speech).astype(np.float32)))
    ]
    trials = Trials(Scorer(include_declined=True), encoder)
    figures = trials.as_recorded(voices, np.random.default_rng(0)).figures(encoder.spec.threshold)
    for name in ("user_kept", "others_rejected"):
        assert min(figures[name], figures[f"{name}_in_a_session"]) > 0.5
