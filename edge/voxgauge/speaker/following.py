"""Remembers how the user has sounded lately, since a voice, a room and a microphone all change."""

import numpy as np
from msgspec.structs import replace

from voxgauge.profile import LEAST_ENROLMENT_S, Profile, Voiceprint
from voxgauge.speaker.encoder import Encoder, unit

# Under this cosine between two voiceprints, they are plainly not of one person.
_PLAINLY_ANOTHER = 0.35
# Older speech counts as this much at most, and one task as half of it.
_MEMORY_S = 80.0


def is_unfamiliar(profile: Profile, voice: Voiceprint, encoder: Encoder) -> bool:
    """Whether nobody is enrolled, and this is plainly not the voice that was heard before."""
    if profile.voiceprint or not (heard := profile.heard) or not encoder.made(heard):
        return False
    return heard.speech_s >= LEAST_ENROLMENT_S and not _alike(heard, voice, encoder)


def followed(profile: Profile, voice: Voiceprint, encoder: Encoder) -> Profile | None:
    """The profile after one task in this voice, or None if the task teaches nothing."""
    # The enrolment is the anchor, so that small steps cannot lead to another person.
    if profile.voiceprint and not _alike(profile.voiceprint, voice, encoder):
        return None
    known = profile.heard or profile.voiceprint
    if known is None or not encoder.made(known):
        return replace(profile, heard=voice)
    known_s = min(known.speech_s, _MEMORY_S)
    if not profile.voiceprint and not _alike(known, voice, encoder):
        # Two voices are never mixed. One that keeps coming wears the old one out.
        worn_out = known_s / 2 < LEAST_ENROLMENT_S
        return replace(profile, heard=voice if worn_out else replace(known, speech_s=known_s / 2))
    weights = known_s, min(voice.speech_s, _MEMORY_S / 2)
    mean = np.average([known.embedding, voice.embedding], axis=0, weights=weights)
    pitches = known.pitch_hz or voice.pitch_hz, voice.pitch_hz or known.pitch_hz
    pitch_hz = None if None in pitches else float(np.average(np.array(pitches), weights=weights))
    embedding = tuple(mean.round(5).tolist())
    heard = replace(voice, embedding=embedding, pitch_hz=pitch_hz, speech_s=sum(weights))
    return replace(profile, heard=heard)


def _alike(first: Voiceprint, second: Voiceprint, encoder: Encoder) -> bool:
    one, other = unit(encoder.space.place([first.embedding, second.embedding]))
    return bool(one @ other >= _PLAINLY_ANOTHER)
