"""UA-Speech: `audio/<version>/<speaker>/<speaker>_B<block>_<word>_M<microphone>.wav`."""

import re
from collections.abc import Iterator
from pathlib import Path

from voxgauge_train.data.corpora.audio import audio_files
from voxgauge_train.data.corpora.clip import Clip

_NAME = re.compile(r"(?P<speaker>C?(?P<sex>[FM])\d\d)_(?P<block>B\d)_(?P<word>\w+)_(?P<mic>M\d)")
# The corpus's intelligibility bands: high is mild, mid is moderate, low and very low are severe.
_BANDS = {
    **dict.fromkeys(("F05", "M08", "M09", "M10", "M14"), "high"),
    **dict.fromkeys(("F04", "M05", "M11"), "mid"),
    **dict.fromkeys(("F02", "M06", "M07", "M16"), "low"),
    **dict.fromkeys(("F03", "M01", "M04", "M12"), "very low"),
}
_SEVERITY = {
    "control": "typical",
    "high": "mild",
    "mid": "moderate",
    "low": "severe",
    "very low": "severe",
}


def read(folder: Path) -> Iterator[Clip]:
    """Where a recording comes in several versions, the original is read and the others are not."""
    seen = set()
    for path in sorted(audio_files(folder), key=lambda path: "original" not in path.parts):
        if not (match := _NAME.fullmatch(path.stem)) or path.stem in seen:
            continue
        seen.add(path.stem)
        speaker = match["speaker"]
        band = "control" if speaker.startswith("C") else _BANDS.get(speaker, "")
        yield Clip(
            path=path,
            speaker=speaker,
            label=_SEVERITY.get(band),
            sex=match["sex"],
            session=match["block"],
            microphone=match["mic"],
            prompt_kind="word",
            prompt=match["word"],
            take=f"{speaker}/{match['block']}/{match['word']}",
            extra={"band": band},
        )
