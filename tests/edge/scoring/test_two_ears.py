import numpy as np
import pytest
import soundfile
import soxr

from voxgauge import AudioError, FileScorer, Scorer, SettingsError, score_file
from voxgauge.hearing import Ear
from voxgauge.models.spec import Scale
from voxgauge.results import Result
from voxgauge.scoring.verdict import Tally

RATE = 16_000


@pytest.fixture(scope="module")
def clear(speech):
    return speech[: 4 * RATE] / 2


@pytest.fixture(scope="module")
def buried(clear):
    return clear + np.random.default_rng(0).normal(0, 4 * clear.std(), len(clear))


@pytest.fixture
def score(tmp_path):
    scorer = FileScorer("hearing")

    def score(*channels, rate=48_000, **options):
        samples = soxr.resample(np.stack(channels, axis=1), RATE, rate)
        soundfile.write(tmp_path / "trial.wav", samples, rate, "FLOAT")
        return scorer.score(tmp_path / "trial.wav", **options)[0]

    return score


@pytest.mark.parametrize("rate", [32_000, 44_100, 48_000])
def test_each_ear_is_scored_as_if_alone_and_the_better_one_counts(score, clear, buried, rate):
    both, alone = score(buried, clear, rate=rate), score(clear, rate=rate)
    assert both.score == both.right == alone.score > both.left + 20
    assert both.left == score(buried, rate=rate).score
    assert (alone.left, alone.right, both.severity) == (None, None, None)
    assert both.score == pytest.approx(score(clear).score, abs=3)


def test_a_dead_ear_has_no_score_and_silence_has_a_reason(score, clear):
    one = score(clear, 0 * clear)
    assert (one.score, one.right) == (one.left, None)
    silent = score(0 * clear, 0 * clear, hearing_loss="mild")
    assert (silent.score, silent.reason, silent.hearing_loss) == (None, "no_speech", "mild")
    assert score(np.clip(60 * clear, -1, 1)).reason is None


def test_the_channels_of_an_interface_are_chosen_and_never_guessed(score, clear, buried):
    four = (0 * clear, clear, 0 * clear, buried)
    assert score(*four, ears=(4, 2)) == score(buried, clear)
    assert score(*four, channel=2) == score(clear)
    with pytest.raises(AudioError, match=r"trial\.wav: .*4 channels.*--ears"):
        score(*four)
    with pytest.raises(AudioError, match="no channel 5"):
        score(*four, ears=(4, 5))


def test_each_ear_has_its_own_loss_and_none_lasts_into_the_next_file(score, clear):
    options = {"full_scale_db_spl": 80}
    normal = score(clear, clear, **options)
    impaired = score(clear, clear, hearing_loss="Moderately Severe", **options)
    assert impaired.score < normal.score
    assert (impaired.hearing_loss, impaired.full_scale_db_spl) == ("moderately_severe", 80)
    for channels in ((clear,), (clear, clear)):
        uneven = score(*channels, hearing_loss={"left": "mod-sev", "right": "none"}, **options)
        assert (uneven.left, uneven.right) == (impaired.left, normal.right)
    assert score(clear, clear, **options) == normal


def test_gain_is_a_benefit_only_once_the_rig_is_calibrated(score, clear):
    def gained(gain, **options):
        return score(gain * clear, hearing_loss="moderately_severe", **options)

    assert gained(0.1).score == pytest.approx(gained(1).score, abs=0.5)
    assert (gained(1).level_db_spl, gained(1).full_scale_db_spl) == (None, None)
    soft, loud = gained(0.1, full_scale_db_spl=100), gained(1, full_scale_db_spl=100)
    assert soft.score < loud.score - 5
    assert loud.level_db_spl == pytest.approx(loud.level_dbfs + 100)


def test_the_better_ear_is_that_of_the_whole_sentence():
    def window(*scores):
        ears = [Result(model="hearing", offset_s=0, score=each, speech_s=1) for each in scores]
        return Result(model="hearing", offset_s=0, score=max(scores), ears=tuple(ears))

    verdict = Tally(Scale(), [window(90, 10), window(20, 70)]).verdict()
    assert (verdict.score, verdict.left, verdict.right, verdict.speech_s) == (55, 55, 40, 2)


def test_beside_another_model_results_are_the_same_and_in_order(clear, buried):
    def run(*models):
        scorer = Scorer(models=models, include_declined=True)
        return scorer.push(np.c_[clear, buried]) + scorer.flush()

    together = run("hearing", "cnn")
    for model in ("hearing", "cnn"):
        assert [each for each in together if each.model == model] == run(model)
    assert [each.offset_s for each in together] == sorted(each.offset_s for each in together)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"hearing_loss": "mild"}, "add --model hearing"),
        ({"model": "hearing", "full_scale_db_spl": -20}, "sound level at 0 dBFS"),
        ({"model": "hearing", "ears": (0, 1)}, "counted from 1"),
        ({"model": "hearing", "ears": (1, 2), "channel": 1}, "not both"),
    ],
)
def test_an_option_that_would_be_ignored_or_misread_is_refused(speech_file, options, cause):
    with pytest.raises(SettingsError, match=cause):
        score_file(speech_file, **options)


def test_a_dead_ear_is_named(score, clear):
    assert score(clear, 0 * clear).dead_ear == "right"
    assert score(clear, clear).dead_ear is score(0 * clear, 0 * clear).dead_ear is None


def test_two_voices_in_one_ear_leave_the_other_without_a_score(score, clear, monkeypatch):
    """The other ear may be nearer the wrong talker. Here the louder ear stands for two voices."""
    run = Ear._run
    monkeypatch.setattr(
        Ear, "_run", lambda ear, dbfs: run(ear, dbfs) | {"two_voices": np.array([dbfs > -35.0])}
    )
    both = score(clear / 5, clear)
    assert (both.reason, both.score, both.left, both.right) == ("two_voices", None, None, None)
    assert Scorer(models="hearing").push(np.column_stack([clear / 5, clear])) == []
    assert score(clear / 5).score > 50
    louder = score(clear / 5, clear, target="Louder")
    assert (louder.target, louder.method, louder.left > 50) == ("louder", "blind", True)
    with pytest.raises(SettingsError, match="give louder"):
        score(clear, target="left")
