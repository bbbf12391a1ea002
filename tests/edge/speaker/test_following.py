import numpy as np
import pytest
import soxr
from msgspec.structs import replace
from support.voices import RATE, do_task, hear, in_a_room, larger_speaker, vowel

from voxgauge import AudioError, Scorer, SettingsError
from voxgauge.profile import Profile
from voxgauge.scoring.verdict import Tally, conclude
from voxgauge.speaker.enrolment import Enrolment
from voxgauge.voice.totals import MeasureTally


def session(profile, samples):
    """The outcome, and the profile afterwards."""
    scorer = Scorer(task="speech", profile=profile)
    hear(scorer, samples)
    return scorer.outcome(), scorer.learned_profile() or profile


@pytest.fixture(scope="module")
def other(speech):
    return larger_speaker(speech[: 12 * RATE])


@pytest.fixture(scope="module")
def familiar(speech):
    return session(session(Profile(), speech)[1], speech)[1]


def test_two_voices_give_no_score_and_teach_nothing(speech, other):
    scorer = Scorer(task="speech", profile=Profile())
    results = hear(scorer, np.r_[speech[: 12 * RATE], other])
    (spec,) = scorer.specs.values()
    verdict, measures = Tally(spec.scale, results).verdict(), MeasureTally(results).measures()
    fields = conclude(verdict, measures, scorer.outcome())
    assert (fields["score"], fields["reason"], fields["level_dbfs"]) == (None, "two_voices", None)
    assert fields["unscored_s"] == {"two_voices": verdict.speech_s}
    assert scorer.learned_profile() is None


def test_two_voices_cannot_be_enrolled(speech, other):
    scorer, enrolment = Scorer(), Enrolment()
    scorer.collect(enrolment)
    hear(scorer, np.r_[speech[: 12 * RATE], other])
    with pytest.raises(AudioError, match="two voices"):
        enrolment.finish(microphone="file")


def test_another_person_is_unfamiliar_until_they_keep_coming(familiar, speech, other):
    own, _ = session(familiar, speech[: 12 * RATE])
    assert (own.reason, own.unfamiliar_voice) == (None, False)
    first, profile = session(familiar, other)
    assert first.unfamiliar_voice
    assert profile.heard.embedding == familiar.heard.embedding
    assert not session(session(profile, other)[1], other)[0].unfamiliar_voice


def test_the_first_sentences_can_be_enrolled(familiar, speech, other):
    assert not Profile().can_enrol
    with pytest.raises(SettingsError, match="a few more sentences"):
        Profile().enrolled_from_heard()
    assert familiar.can_enrol
    scorer = Scorer(profile=familiar.enrolled_from_heard())
    assert all(result.enrolled for result in hear(scorer, speech[: 5 * RATE]))
    assert sum(result.speech_s for result in hear(scorer, other)) < 1


def test_forgetting_the_voice_forgets_what_was_heard(familiar):
    assert familiar.with_voiceprint(None) == Profile()


def test_a_changing_voice_is_followed_and_the_enrolment_stays(familiar, speech):
    enrolled, deeper = familiar.enrolled_from_heard(), soxr.resample(speech, RATE * 0.94, RATE)
    _, followed = session(enrolled, deeper)
    before, after = (
        hear(Scorer(profile=profile, include_declined=True), deeper[: 8 * RATE])
        for profile in (enrolled, followed)
    )
    assert after[-2].likeness > before[-2].likeness + 0.03
    assert followed.voiceprint == enrolled.voiceprint


def test_a_remembered_voice_of_another_encoder_is_replaced(familiar, other):
    stale = replace(familiar, heard=replace(familiar.heard, encoder="older"))
    outcome, profile = session(stale, other)
    assert not outcome.unfamiliar_voice and profile.heard.encoder == familiar.heard.encoder


def test_another_persons_vowel_is_not_the_users_but_a_sung_one_is_trusted(familiar):
    profile = familiar.enrolled_from_heard()
    reasons = [
        do_task("vowel", in_a_room(vowel(3, hz)), profile=profile).reason for hz in (85, 190, 400)
    ]
    assert reasons == ["other_speaker", "exercise", "exercise"]
