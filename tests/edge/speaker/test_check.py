import shutil
from pathlib import Path

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from support.voices import RATE, hear, in_a_room, larger_speaker, measure, vowel

from voxgauge import AudioError, BundleError, Scorer, SettingsError
from voxgauge.profile import Profile
from voxgauge.speaker.encoder import FOLDER, Encoder
from voxgauge.speaker.enrolment import Enrolment
from voxgauge.voice.totals import MeasureTally

SPLIT = 17 * RATE
PROMPT = "Thank you for listening."
NEAR = 1.13


def enrolled(samples):
    scorer, enrolment = Scorer(), Enrolment()
    scorer.collect(enrolment)
    hear(scorer, samples)
    return enrolment


@pytest.fixture(scope="module")
def profile(speech):
    return Profile(voiceprint=enrolled(speech[:SPLIT]).finish(microphone="file"))


@pytest.fixture(scope="module")
def scorer(profile):
    return Scorer(include_declined=True, profile=profile)


def seconds(results, reason):
    return sum(result.speech_s for result in results if result.reason == reason)


def test_nine_tenths_of_the_users_new_words_are_scored(speech):
    """Each sixth of the recording in turn, enrolled on the rest."""
    parts, results = np.array_split(speech, 6), []
    for index, part in enumerate(parts):
        rest = np.concatenate(parts[:index] + parts[index + 1 :])
        profile = Profile(voiceprint=enrolled(rest).finish(microphone="file"))
        results += hear(Scorer(include_declined=True, profile=profile), part)
    assert seconds(results, None) > max(12, 9 * seconds(results, "other_speaker"))
    assert all(result.enrolled for result in results if result.score is not None)


def test_gain_changes_no_likeness(scorer, speech):
    loud, quiet = (
        [each.likeness for each in hear(scorer, speech[SPLIT:] * gain) if each.likeness is not None]
        for gain in (1, 0.05)
    )
    assert loud and quiet == pytest.approx(loud, abs=0.01)


def test_another_voice_is_neither_scored_nor_measured(scorer, speech):
    results = hear(scorer, larger_speaker(speech[SPLIT:]))
    assert seconds(results, "other_speaker") > 3
    assert not any(r.score or r.voice or r.level_dbfs or r.enrolled for r in results)


def test_in_a_conversation_only_the_users_turns_count(scorer, speech):
    own = speech[SPLIT:]
    other = in_a_room(3 * larger_speaker(own), margin_s=0.7)
    scorer.reset()
    results = hear(scorer, np.r_[other, own, other])
    together, alone = MeasureTally(results).measures(), measure(Scorer(), own)
    assert seconds(results, None) == pytest.approx(seconds(hear(Scorer(), own), None), abs=1.2)
    measured_at = [each.offset_s * RATE - len(other) for each in results if each.voicing]
    assert 0 < min(measured_at) < max(measured_at) < len(own) + RATE
    assert together.level_dbfs == pytest.approx(alone.level_dbfs, abs=1.5)


def test_a_held_vowel_counts_only_near_the_users_pitch(scorer, profile):
    hz = profile.voiceprint.pitch_hz
    assert measure(scorer, vowel(2, hz)).longest_vowel_s
    assert measure(scorer, vowel(2, hz / 2)).longest_vowel_s is None


@settings(max_examples=5)
@given(st.lists(st.integers(0, 6 * RATE), max_size=20))
def test_block_sizes_change_nothing(scorer, speech, cuts):
    samples = np.r_[speech[: 3 * RATE], vowel(2, 190), speech[:RATE]]
    scorer.reset()
    whole = hear(scorer, samples)
    scorer.reset()
    pieces = [result for block in np.split(samples, sorted(cuts)) for result in scorer.push(block)]
    assert pieces + scorer.flush() == whole


def test_a_live_scorer_takes_and_drops_a_profile_and_enrols_anew(profile, speech):
    scorer, other = Scorer(), larger_speaker(speech[SPLIT:])
    assert hear(scorer, other)
    scorer.set_profile(profile)
    assert not hear(scorer, other)
    enrolment = Enrolment()
    scorer.collect(enrolment)
    assert not any(result.enrolled for result in hear(scorer, other))
    assert 0 < enrolment.progress < 1
    hear(scorer, np.tile(other, 7))
    assert enrolment.progress == 1
    assert not hear(scorer, other)
    scorer.set_profile(None)
    assert hear(scorer, other)


def test_too_little_speech_is_refused_with_the_cause(speech):
    with pytest.raises(AudioError, match=r"needs 10 s.*gain is too high"):
        enrolled(np.clip(speech[: 6 * RATE] * 60, -1, 1)).finish(microphone="file")


def test_a_voiceprint_of_another_encoder_is_refused(profile):
    with pytest.raises(SettingsError, match="enrol again"):
        Scorer(profile=Profile(voiceprint=replace(profile.voiceprint, encoder="older")))


def test_a_damaged_encoder_is_refused(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "speaker")
    (folder / "speaker.tflite").write_bytes(b"cut short")
    with pytest.raises(BundleError, match="damaged"):
        Encoder(folder)


def test_a_voiceprint_stored_by_the_first_release_still_works(speech, tmp_path):
    """`voxgauge enroll` wrote the file from the demo's recording."""
    shutil.copy(Path(__file__).with_name("profile-0.1.0.json"), tmp_path / "profile.json")
    scorer = Scorer(include_declined=True, profile=Profile.load(tmp_path))
    assert seconds(hear(scorer, speech[SPLIT:]), "other_speaker") == 0
    assert seconds(hear(scorer, larger_speaker(speech[SPLIT:])), None) == 0


def likenesses(profile, samples, **options):
    results = hear(Scorer(include_declined=True, profile=profile, **options), samples)
    return np.array([each.likeness for each in results if each.likeness is not None])


def test_a_session_is_trusted_more_than_everyday_speech_and_a_reading_most(profile, speech):
    deeper = soxr.resample(speech[SPLIT:], RATE * 0.9, RATE)
    everyday, session, reading = (
        likenesses(profile, deeper, **options)
        for options in ({}, {"task": "speech"}, {"task": "reading", "prompt": PROMPT})
    )
    assert everyday[-1] + 0.05 < session[-1] < reading[-1] - 0.05


def test_a_reading_by_plainly_another_person_is_still_not_scored(profile, speech):
    scorer = Scorer(include_declined=True, profile=profile, task="reading", prompt=PROMPT)
    results = hear(scorer, larger_speaker(speech[SPLIT:]))
    assert seconds(results, "other_speaker") > 3 * max(seconds(results, None), 1)


def test_a_near_voice_passes_alone_but_not_once_the_user_has_been_heard(profile, speech):
    """As for a partner in the user's room, whom the room brings nearer to the voiceprint."""
    near = np.pad(soxr.resample(speech[SPLIT:], RATE * NEAR, RATE), RATE)
    scorer = Scorer(include_declined=True, profile=profile, task="speech")
    alone = hear(scorer, near)
    scorer.push(np.pad(speech[:SPLIT], (0, 2 * RATE)))
    after_the_user = hear(scorer, near)
    assert seconds(alone, None) > 3 * seconds(alone, "other_speaker")
    assert seconds(after_the_user, "other_speaker") > 2 * seconds(after_the_user, None)
    assert seconds(hear(scorer, near), None) == seconds(alone, None)
