import csv

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from voxgauge import AudioError, CleanSentence, ReferenceTrial, SettingsError, score_file
from voxgauge.intrusive import ReferenceFolder

RATE = 16_000


def rated(sentence, recording, rate=RATE, block=10**9, **options):
    trial = ReferenceTrial(CleanSentence(sentence, RATE), rate, **options)
    for start in range(0, len(recording), block):
        trial.push(recording[start : start + block])
    return trial.finish()


def noisy(samples, snr_db):
    noise = np.random.default_rng(2).normal(0, samples.std(), len(samples))
    return samples + noise * 10 ** (-snr_db / 20)


@settings(max_examples=8)
@given(
    delay_s=st.floats(0, 2),
    gain_db=st.floats(-40, 10),
    drift_ppm=st.sampled_from([-300, -100, 0, 100]),
    rate=st.sampled_from([22_050, 44_100, 48_000]),
    sign=st.sampled_from([-1, 1]),
)
def test_delay_gain_and_drift_are_found_and_change_no_score(
    sentence, delay_s, gain_db, drift_ppm, rate, sign
):
    heard = soxr.resample(noisy(sentence, 5), RATE, 48_000)
    plain = rated(sentence, heard, 48_000)
    heard = soxr.resample(heard, 48_000, rate * (1 + drift_ppm / 1e6))
    heard = np.pad(heard, (round(delay_s * rate), 3000)) * sign * 10 ** (gain_db / 20)
    rating = rated(sentence, heard, rate, block=4001)
    assert rating.delay_ms == pytest.approx(1000 * delay_s, abs=0.1)
    assert rating.drift_ppm == pytest.approx(drift_ppm, abs=15)
    assert rating.gain_db == pytest.approx(gain_db, abs=0.5)
    assert 10 < rating.score == pytest.approx(plain.score, abs=2)
    assert (rating.mbstoi, rating.hasqi) == pytest.approx((plain.mbstoi, plain.hasqi), abs=0.01)


def test_the_score_rises_with_the_ratio_to_a_competing_talker(sentence, speech):
    talker = speech[160_000:208_000] * sentence.std() / speech[160_000:208_000].std()
    scores = [rated(sentence, sentence + talker * 10 ** (-db / 20)).score for db in (-20, -8, 10)]
    assert scores == sorted(scores)
    assert scores[0] < 25 and scores[2] > 90


def test_an_aid_that_shifts_frequencies_is_still_aligned(sentence):
    from scipy.signal import hilbert

    heard = np.pad(sentence, 8000)
    heard = np.real(hilbert(heard) * np.exp(2j * np.pi * 25 * np.arange(len(heard)) / RATE))
    rating = rated(sentence, heard)
    assert rating.delay_ms == pytest.approx(500, abs=8)
    assert rating.score > 80


def test_what_cannot_be_judged_has_a_reason(sentence, speech):
    recordings = {
        "reference_not_found": [speech[64_000:], np.random.default_rng(1).normal(0, 1, 60_000)],
        "too_short": [sentence[:30_000], sentence[16_000:]],
        "no_speech": [np.zeros((48_000, 2)), np.full(48_000, 0.25), np.zeros(0)],
    }
    for reason, cases in recordings.items():
        for recording in cases:
            rating = rated(sentence, recording)
            assert (rating.reason, rating.score, rating.mbstoi) == (reason, None, None)
    assert rated(sentence, sentence[20_000:20_010]).score is None


def test_a_delay_that_pushes_the_very_end_out_of_the_recording_costs_nothing(sentence):
    assert rated(sentence, np.pad(sentence, (1600, 0))[: len(sentence)]).score > 99


@pytest.mark.parametrize("leak", ["zeros", "hiss", "crosstalk"])
def test_a_dead_ear_is_named_and_the_other_gives_every_figure(sentence, leak):
    good = noisy(sentence, 3)
    hiss = np.random.default_rng(1).normal(0, 1e-4, len(good))
    dead = {"zeros": 0 * good, "hiss": hiss, "crosstalk": 1e-3 * sentence}[leak]
    alone, rating = rated(sentence, good), rated(sentence, np.column_stack([good, dead]))
    assert (rating.dead_ear, rating.right, rating.left) == ("right", None, rating.score)
    assert (rating.score, rating.mbstoi, rating.hasqi) == pytest.approx(
        (alone.score, alone.mbstoi, alone.hasqi), abs=1e-3
    )


def test_an_ear_full_of_noise_is_not_dead_and_scores_nothing(sentence):
    rating = rated(sentence, np.column_stack([noisy(sentence, -50) / 300, sentence]))
    assert (rating.dead_ear, rating.left < 5, rating.right > 99) == (None, True, True)


def test_each_ear_has_its_own_loss_and_a_calibrated_level_counts(sentence):
    options = {"hearing_loss": "left=none right=moderately_severe"}
    quiet, loud = (rated(sentence, sentence, full_scale_db_spl=db, **options) for db in (70, 105))
    assert quiet.right < 50 < 90 < quiet.left == quiet.score
    assert loud.right > quiet.right + 30
    assert loud.level_db_spl == pytest.approx(loud.level_dbfs + 105)


def test_a_folder_gives_only_its_own_sentences(sentence, tmp_path):
    (tmp_path / "clean" / "list 1").mkdir(parents=True)
    for name in ("clean/list 1/a.wav", "private.wav"):
        soundfile.write(tmp_path / name, sentence, RATE)
    soundfile.write(tmp_path / "clean/silent.wav", np.zeros(RATE), RATE)
    (tmp_path / "clean/link.wav").symlink_to(tmp_path / "private.wav")
    folder = ReferenceFolder(tmp_path / "clean")
    assert folder.load("list 1\\a.wav").duration_s == 3
    for name in ("../private.wav", str(tmp_path / "private.wav"), "link.wav", "", "a\0", "b" * 999):
        with pytest.raises(AudioError, match="has no file"):
            folder.load(name)
    with pytest.raises(AudioError, match=r"^silent\.wav: the reference is silent"):
        folder.load("silent.wav")
    with pytest.raises(SettingsError, match="not a folder"):
        ReferenceFolder(tmp_path / "private.wav")


def test_files_manifests_and_python_agree(sentence, speech, run_voxgauge, tmp_path):
    soundfile.write(tmp_path / "clean.wav", sentence, RATE)
    soundfile.write(tmp_path / "other.wav", speech[160_000:208_000], RATE)
    soundfile.write(tmp_path / "a.wav", np.column_stack([noisy(sentence, 3), 0 * sentence]), RATE)
    rows = ["a.wav,clean.wav", "a.wav,other.wav", "a.wav,", "a.wav,gone.wav"]
    (tmp_path / "trials.csv").write_text("\n".join(["File,Reference", *rows]))
    done = run_voxgauge("score", tmp_path / "trials.csv", "--csv", "--jobs", 2)
    found, wrong, blind = csv.DictReader(done.stdout.splitlines())
    expected = score_file(tmp_path / "a.wav", reference=tmp_path / "clean.wav")
    for name in ("score", "left", "mbstoi", "hasqi"):
        assert float(found[name]) == pytest.approx(getattr(expected, name), abs=1e-3)
    assert (found["method"], wrong["reason"], wrong["score"]) == (
        "haspi",
        "reference_not_found",
        "",
    )
    assert (blind["method"], blind["mbstoi"], blind["left"]) == ("blind", "", blind["score"])
    assert found["dead_ear"] == blind["dead_ear"] == "right"
    assert (done.returncode, "gone.wav" in done.stderr) == (1, True)
    with pytest.raises(SettingsError, match="hearing model"):
        score_file(tmp_path / "a.wav", reference=tmp_path / "clean.wav", model="cnn")


def test_a_reference_that_would_exhaust_a_small_board_is_refused(monkeypatch):
    noise = np.random.default_rng(0).normal(0, 0.1, 30 * RATE)
    assert CleanSentence(noise, RATE).duration_s == 30
    monkeypatch.setattr("voxgauge.intrusive.references.installed_memory_mb", lambda: 1000)
    with pytest.raises(AudioError, match="memory for a reference of 20 s at most"):
        CleanSentence(noise, RATE)
