"""What the pipeline says about a window of audio, and about a stretch of speech."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from msgspec import Struct

from voxgauge.measures import Measures
from voxgauge.measures import Task as Task
from voxgauge.measures import VoiceMeasures as VoiceMeasures

Reason = Literal[
    "no_speech",
    "too_short",
    "too_noisy",
    "clipped",
    "other_speaker",
    "two_voices",
    "exercise",  # A vowel, a glide or syllables were asked for, and those get no clarity score.
    "off_prompt",  # Something other than the prompt was read.
    "reference_not_found",
]
SpeechKind = Literal["words", "connected"]
Method = Literal["blind", "haspi"]
Side = Literal["left", "right"]

_Key = TypeVar("_Key")


class Voicing(Struct, frozen=True, kw_only=True):
    """What one result adds to the voice measures. No other result of its model repeats it."""

    pitches: tuple[int, ...] = ()  # Of each voiced 16 ms, in tenths of a semitone above 1 Hz.
    syllables: int = 0
    articulating_s: float = 0.0  # Speech, with the gaps that are too short to be pauses.
    pause_s: float = 0.0
    vowel_s: float = 0.0  # The length so far of the vowel being held.


class Conditions(Struct, frozen=True):
    """What hearing models assumed. Without such a model both are None."""

    hearing_loss: str | None = None
    full_scale_db_spl: float | None = None  # None means a comfortable level.


class Result(Struct, frozen=True, kw_only=True):
    """One model's answer for one window. Either `score` or `reason` is set."""

    model: str
    offset_s: float  # The window's end, from the stream's start.
    score: float | None = None  # 0 to 100, higher is clearer.
    severity: str | None = None
    probabilities: Mapping[str, float] | None = None
    reason: Reason | None = None
    speech_s: float = 0.0  # Speech that no earlier result of this model counted, so it adds up.
    level_dbfs: float | None = None  # Of the window's speech, unless it is someone else's.
    level_db_spl: float | None = None
    snr_db: float | None = None
    voice: VoiceMeasures | None = None  # Of the last six seconds, while the user is heard.
    voicing: Voicing | None = None
    likeness: float | None = None  # To the enrolled voice. Under a threshold it is someone else's.
    enrolled: bool = False  # The voice was checked, and is the enrolled user's.
    # A hearing model's `score` is the better of these. An ear that heard nothing has None.
    left: float | None = None
    right: float | None = None
    ears: "tuple[Result, ...]" = ()  # Each ear's own result, since each weighs its own speech.


class Rating(Struct, frozen=True, kw_only=True):
    """A recording beside its clean sentence. Either `score` or `reason` is set."""

    method: Method = "haspi"
    score: float | None = None  # HASPI times 100, of the better ear.
    left: float | None = None
    right: float | None = None
    mbstoi: float | None = None  # From 0 to 1. None for under 0.4 s of speech.
    hasqi: float | None = None  # From 0 to 1, of the ear in which it is higher.
    dead_ear: Side | None = None
    reason: Reason | None = None
    speech_s: float = 0.0
    unscored_s: Mapping[Reason, float] = {}
    level_dbfs: float | None = None  # These two and the gain are the better ear's.
    level_db_spl: float | None = None
    gain_db: float | None = None  # Of the sentence, over its level in the reference.
    delay_ms: float | None = None  # Of the reference's start, from the recording's.
    drift_ppm: float | None = None  # Positive if the recording is longer.


class Pulse(Struct, frozen=True, kw_only=True):
    """The sound of a tenth of a second, for a display that follows the voice in a task."""

    offset_s: float
    level_dbfs: float
    level_db_spl: float | None = None
    pitch_hz: float | None = None  # None unless a voice is sounding.
    # Of an exercise: how many were done so far, and how long the present one has lasted.
    repetitions: int | None = None
    held_s: float | None = None


class Word(Struct, frozen=True):
    """One word of a prompt."""

    word: str
    recognised: float | None  # From 0 to 1. None if the dictionary lacks the word.


class SoundCount(Struct, frozen=True, array_like=True):
    """How often a prompt asked for a sound or a contrast, and how often it was not heard."""

    asked: int
    failed: int


class Take(Struct, frozen=True, kw_only=True):
    """One held vowel, one glide, or one run of syllables."""

    start_s: float  # From the task's start.
    duration_s: float
    level_dbfs: float
    level_db_spl: float | None = None


class TaskFields(Measures, frozen=True, kw_only=True):
    """What a file's verdict and a summary say beside the clarity score."""

    task: Task = "speech"
    words: tuple[Word, ...] | None = None
    unknown_words: tuple[str, ...] | None = None
    sounds: Mapping[str, SoundCount] | None = None
    takes: tuple[Take, ...] | None = None
    # Nobody is enrolled, and this is plainly not the voice of the earlier recordings.
    unfamiliar_voice: bool = False


class Outcome(TaskFields, frozen=True, kw_only=True):
    """What a task found. Its measures replace those that the results add up to."""

    reason: Reason | None = None  # If set, the whole task is declined.


class Share(Struct, frozen=True):
    """Some scored speech."""

    score: float
    speech_s: float


def add_share(shares: dict[_Key, Share], key: _Key, share: Share) -> None:
    if share.speech_s > 0:
        shares[key] = pool(shares[key], share) if key in shares else share


def pool(*shares: Share) -> Share:
    speech_s = sum(share.speech_s for share in shares)
    mean = sum(share.score * share.speech_s for share in shares) / speech_s
    return Share(min(mean, 100.0), speech_s)  # Rounding can carry a mean of 100s past 100.


def mostly_connected(shares: Mapping[SpeechKind, Share]) -> bool:
    seconds = {kind: share.speech_s for kind, share in shares.items()}
    return seconds.get("connected", 0) > seconds.get("words", 0)


class Stretch(Struct, frozen=True, kw_only=True):
    """A part of a session. Its times count from the session's start."""

    start_s: float
    end_s: float
    kinds: dict[SpeechKind, Share]


def by_kind(course: list[Stretch]) -> dict[SpeechKind, Share]:
    kinds: dict[SpeechKind, Share] = {}
    for stretch in course:
        for kind, share in stretch.kinds.items():
            add_share(kinds, kind, share)
    return kinds
