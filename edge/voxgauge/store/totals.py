"""The sums of a day's summaries. Days add up to weeks in the same way."""

from collections.abc import Iterable, Mapping
from typing import get_args

from msgspec import Struct

from voxgauge.messages import Basis, Summary
from voxgauge.results import Share, SpeechKind, add_share, mostly_connected

_OF_ANY_SPEECH = ("level_dbfs", "level_db_spl", "snr_db", "pitch_hz")
# A word drill is mostly pause, so these would follow the exercise and not the speaker.
_OF_CONNECTED_SPEECH = ("pitch_range_semitones", "syllables_per_s", "pause_share")
MEASURES = (*_OF_ANY_SPEECH, *_OF_CONNECTED_SPEECH, "longest_vowel_s")


def series_name(basis: str, kind: SpeechKind) -> str:
    return f"{basis}/{kind}"


class Totals(Struct, omit_defaults=True):
    scores: dict[str, Share] = {}  # By series name.
    left_out_s: dict[str, float] = {}  # By reason.
    measure_sums: dict[str, float] = {}  # Each measure times its seconds.
    measured_s: dict[str, float] = {}
    longest_vowel_s: float = 0.0
    sessions: int = 0
    last_speech: float | None = None  # In Unix time.

    @classmethod
    def of_summary(cls, summary: Summary, basis: str, fresh: float) -> "Totals":
        """`fresh` is the part of the summary that no other has counted."""
        heard_s = summary.speech_s + sum(summary.unscored_s.values())
        others_s = summary.unscored_s.get("other_speaker", 0)
        if basis not in get_args(Basis):
            return cls(left_out_s={basis: heard_s - others_s, "other_speaker": others_s})
        left_out_s: dict[str, float] = {r: s * fresh for r, s in summary.unscored_s.items()}
        left_out_s["overlap"] = heard_s * (1 - fresh)
        own_s = (heard_s - others_s) * fresh
        names = _OF_ANY_SPEECH + (_OF_CONNECTED_SPEECH if mostly_connected(summary.kinds) else ())
        known = {name: value for name in names if (value := getattr(summary, name)) is not None}
        return cls(
            scores={
                series_name(basis, kind): Share(share.score, share.speech_s * fresh)
                for kind, share in summary.kinds.items()
            },
            left_out_s=left_out_s,
            measure_sums={name: value * own_s for name, value in known.items()},
            measured_s=dict.fromkeys(known, own_s),
            longest_vowel_s=summary.longest_vowel_s or 0.0,
            sessions=int(summary.kind == "session"),
            last_speech=summary.end.timestamp() if summary.kinds and fresh else None,
        )

    @classmethod
    def sum(cls, parts: Iterable["Totals"]) -> "Totals":
        totals = cls()
        for part in parts:
            totals.add(part)
        return totals

    def add(self, other: "Totals") -> None:
        for name, share in other.scores.items():
            add_share(self.scores, name, share)
        _add(self.left_out_s, other.left_out_s)
        _add(self.measure_sums, other.measure_sums)
        _add(self.measured_s, other.measured_s)
        self.longest_vowel_s = max(self.longest_vowel_s, other.longest_vowel_s)
        self.sessions += other.sessions
        self.last_speech = max(self.last_speech or 0, other.last_speech or 0) or None

    def measures(self) -> dict[str, float | None]:
        means = {
            name: self.measure_sums.get(name, 0) / s for name, s in self.measured_s.items() if s
        }
        return dict.fromkeys(MEASURES) | means | {"longest_vowel_s": self.longest_vowel_s or None}


def _add(sums: dict[str, float], more: Mapping[str, float]) -> None:
    for key, value in more.items():
        if value:
            sums[key] = sums.get(key, 0) + value
