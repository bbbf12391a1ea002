"""Counts, for the store, how often each sound and contrast was asked for and not heard.

The names are the dictionary's phones (`K`), the contrasts (`place`), and one phone heard as
another (`K>T`) or not at all (`K>`).
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from voxgauge.results import SoundCount
from voxgauge.tasks.reading.marks import Mark
from voxgauge.tasks.reading.phones import CONSONANTS, VOWELS

CONTRASTS = ("voicing", "place", "manner", "final_consonants", "vowels")
_WITH_VOICING = ("stop", "fricative", "affricate")


def count_sounds(words: Iterable[Sequence[Mark]]) -> dict[str, SoundCount]:
    asked: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    for marks in words:
        for place, each in enumerate(marks, 1):
            for name, failure in _trials(each, final=place == len(marks)):
                asked[name] += 1
                failed[name] += failure
    return {name: SoundCount(asked[name], failed[name]) for name in sorted(asked)}


def _trials(mark: Mark, final: bool) -> Iterator[tuple[str, bool]]:
    failed = mark.credit < 1 and mark.heard != mark.phone
    yield mark.phone, failed
    if failed:
        yield f"{mark.phone}>{mark.heard or ''}", True
    if mark.phone in VOWELS:
        yield "vowels", failed and mark.heard in VOWELS
        return
    meant = CONSONANTS[mark.phone]
    heard = CONSONANTS.get(mark.heard or "") if failed else meant
    if final:
        yield "final_consonants", heard is None
    # Only a consonant that was heard as some consonant shows which contrast it kept.
    if heard:
        if meant.manner in _WITH_VOICING and heard.manner in _WITH_VOICING:
            yield "voicing", heard.voiced != meant.voiced
        yield "place", heard.manner == meant.manner and heard.place != meant.place
        yield "manner", heard.manner != meant.manner
