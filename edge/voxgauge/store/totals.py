"""The sums of a day's summaries of one task. Days add up to weeks in the same way."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from voxgauge.measures import MEASURES, Part, pool
from voxgauge.messages import Summary
from voxgauge.results import Share, SpeechKind, add_share, mostly_connected
from voxgauge.results import pool as pool_shares
from voxgauge.store.origin import COUNTED, OTHER_VOICES, UNFAMILIAR, own_seconds

MOST_WORDS_IN_A_DRILL = 2


def series_name(basis: str, kind: SpeechKind) -> str:
    return f"{basis}/{kind}"


class Totals(Struct, omit_defaults=True):
    scores: dict[str, Share] = {}  # By series name.
    left_out_s: dict[str, float] = {}  # By reason.
    measured: dict[str, dict[str, Part]] = {}  # By basis, then by the measure's name.
    heard_s: dict[str, float] = {}  # The user's voice by basis, whether it got a score or not.
    lost_s: dict[str, float] = {}  # By basis: what should have been rated and could not be.
    sessions: int = 0
    last_speech: float | None = None  # In Unix time. A held vowel counts too.

    @classmethod
    def of_summary(cls, summary: Summary, basis: str, fresh: float = 1.0) -> "Totals":
        """`fresh` is the part of the summary, from 0 to 1, that no other has counted."""
        own_s = own_seconds(summary)
        unscored_s: dict[str, float] = {reason: s for reason, s in summary.unscored_s.items() if s}
        if basis not in COUNTED:
            others = {reason: s for reason, s in unscored_s.items() if reason in OTHER_VOICES}
            # It may be the user's worst speech, so the trend must not stay `stable` without it.
            doubted = {"practice": own_s} if basis == UNFAMILIAR else {}
            return cls(left_out_s={basis: own_s} | others, lost_s=doubted)
        overlap_s = (summary.speech_s + sum(unscored_s.values())) * (1 - fresh)
        if not fresh:
            return cls(left_out_s={"overlap": overlap_s})
        exercised = unscored_s.pop("exercise", 0)
        # Outside a session, other voices are only the rest of the household.
        harmless = ("no_speech", *(() if basis == "practice" else OTHER_VOICES))
        lost_s = sum(s for reason, s in unscored_s.items() if reason not in harmless)
        kinds = kinds_by_prompt(summary, summary.kinds)
        connected = mostly_connected(kinds)
        parts = {
            name: Part(value, own_s * fresh)
            for name, measure in MEASURES.items()
            if (value := getattr(summary, name)) is not None
            and (connected or not measure.connected_only)
        }
        return cls(
            scores={
                series_name(basis, kind): Share(share.score, share.speech_s * fresh)
                for kind, share in kinds.items()
            },
            left_out_s={reason: s * fresh for reason, s in unscored_s.items()}
            | ({"overlap": overlap_s} if overlap_s else {}),
            measured={basis: parts} if own_s else {},
            heard_s={basis: own_s * fresh},
            lost_s={basis: lost_s * fresh} if lost_s else {},
            sessions=int(summary.kind == "session"),
            last_speech=summary.end.timestamp() if summary.kinds or exercised else None,
        )

    @classmethod
    def sum(cls, all_totals: Iterable["Totals"]) -> "Totals":
        total = cls()
        gathered: defaultdict[tuple[str, str], list[Part]] = defaultdict(list)
        for each in all_totals:
            for name, share in each.scores.items():
                add_share(total.scores, name, share)
            _add(total.left_out_s, each.left_out_s)
            _add(total.heard_s, each.heard_s)
            _add(total.lost_s, each.lost_s)
            for basis, parts in each.measured.items():
                for name, part in parts.items():
                    gathered[basis, name].append(part)
            total.sessions += each.sessions
            total.last_speech = max(total.last_speech or 0, each.last_speech or 0) or None
        for (basis, name), same in gathered.items():
            if name in MEASURES and (pooled := pool(name, same)):
                total.measured.setdefault(basis, {})[name] = pooled
        return total

    def part(self, name: str, basis: str | None = None) -> Part | None:
        """One measure and the seconds behind it, of one basis or of both."""
        if basis is not None:
            return self.measured.get(basis, {}).get(name)
        found = [parts[name] for parts in self.measured.values() if name in parts]
        return found[0] if len(found) == 1 else pool(name, found)

    def measures(self, basis: str | None = None) -> dict[str, float | None]:
        parts = {name: self.part(name, basis) for name in MEASURES}
        return {name: part.value if part else None for name, part in parts.items()}

    def measured_s(self, name: str, basis: str | None = None) -> float:
        return part.seconds if (part := self.part(name, basis)) else 0.0


def kinds_by_prompt(summary: Summary, kinds: dict[SpeechKind, Share]) -> dict[SpeechKind, Share]:
    """A reading's kind follows its prompt. By its timing, a halting sentence would be `words`."""
    if not (summary.words and kinds):
        return kinds
    kind: SpeechKind = "words" if len(summary.words) <= MOST_WORDS_IN_A_DRILL else "connected"
    return {kind: pool_shares(*kinds.values())}


def _add(sums: dict[str, float], more: Mapping[str, float]) -> None:
    for key, value in more.items():
        if value:
            sums[key] = sums.get(key, 0) + value
