"""Which channels of an interface are the left and the right ear."""

import re
from collections.abc import Sequence

from voxgauge.errors import AudioError, SettingsError
from voxgauge.features import Floats
from voxgauge.results import Side

Ears = tuple[int, int]  # Counted from 1.
HEARING_MODEL = "hearing"  # The shipped one, which a reference implies.
NEEDS_HEARING_MODEL = (
    "hearing_loss, full_scale_db_spl, ears, target and reference are for a hearing model:"
    " add --model hearing"
)


def parse_ears(value: object) -> Ears:
    """`3,4`, `3 4` or `[3, 4]`; also `3.4`, which is what a spreadsheet makes of the first."""
    text = str(value).replace("'", "").strip(" []()")
    match = re.fullmatch(r"([1-9]\d?) *[ ,;./+&-] *([1-9]\d?)", text)
    if not match or match[1] == match[2]:
        raise SettingsError(
            f"ears {text[:40]!r}: give the left and the right channel, counted from 1, as in 3,4"
        )
    return int(match[1]), int(match[2])


def dead_ear(alive: Sequence[bool]) -> Side | None:
    """The one ear of two that is silent, from whether the left and the right have a signal."""
    if len(alive) < 2 or alive[0] == alive[1]:
        return None
    return "right" if alive[0] else "left"


def pick_ears(samples: Floats, ears: Ears | None) -> Floats:
    """One channel or two. Of more, none is guessed: a reference microphone would get a score."""
    channels = samples.shape[1]
    if ears is None:
        if channels > 2:
            raise AudioError(
                f"the audio has {channels} channels: say which are the left and the right ear,"
                " as in --ears 1,2"
            )
        return samples
    if max(ears) > channels:
        raise AudioError(f"there is no channel {max(ears)}: the audio has {channels}")
    return samples[:, [ears[0] - 1, ears[1] - 1]]
