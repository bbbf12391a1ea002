"""What the page calls things, and how it writes numbers."""

from datetime import date

SERIES = {
    "practice/connected": "Sentences and reading, in practice",
    "practice/words": "Single words, in practice",
    "everyday/connected": "Everyday speech",
    "everyday/words": "Everyday single words",
}
DIRECTIONS = {
    "improving": "▲ Improving",
    "declining": "▼ Declining",
    "stable": "● Stable",
    "insufficient_data": "○ Too little to tell",
}
LEFT_OUT = {
    "too_noisy": "The room was too noisy",
    "clipped": "Too loud for the microphone",
    "too_short": "Too short to judge",
    "no_speech": "Not words, such as a held vowel",
    "other_speaker": "Someone else's voice",
    "unverified": "Outside a session, and not known to be the user",
    "forgotten_session": "In a session that nobody ended",
    "overlap": "Already counted from another recording",
}
# What to do when much more speech is left out than at first.
REMEDIES = {
    "other_speaker": "If that is the user, their voice or the room has changed: enrol again.",
    "too_noisy": "The room may be louder, or the voice weaker.",
    "clipped": "Turn the microphone's gain down, and calibrate again.",
}
# Each measure's title, unit and decimals.
MEASURES = {
    "level_db_spl": ("Loudness", "dB SPL", 0),
    "level_dbfs": ("Recorded level", "dBFS", 0),
    "pitch_hz": ("Median pitch", "Hz", 0),
    "pitch_range_semitones": ("Pitch range", "semitones", 1),
    "syllables_per_s": ("Speaking rate", "syllables/s", 1),
    "pause_share": ("Pauses", "share of time", 2),
    "longest_vowel_s": ("Longest held vowel", "s", 1),
}


def day(value: date) -> str:
    return f"{value.day} {value:%b %Y}"


def number(value: float | None, decimals: int = 0) -> str:
    return "\N{EN DASH}" if value is None else f"{value:z.{decimals}f}"


def signed(value: float | None, decimals: int = 1) -> str:
    return "\N{EN DASH}" if value is None else f"{value:+z.{decimals}f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
