"""TORGO: `<speaker>/Session*/wav_{head,array}Mic/NNNN.wav`, with `prompts/NNNN.txt` beside them."""

import re
from collections.abc import Iterator
from pathlib import Path

from voxgauge_train.data.corpora.audio import audio_files
from voxgauge_train.data.corpora.clip import Clip

_PATH = re.compile(r"/(?P<speaker>[FM]C?\d\d)/(?P<session>Session\w+)/wav_(?P<mic>\w+Mic)/[^/]+$")
_DISCARDED_TAKE = "xxx"
# The grouping that is common in the literature. Controls have a C in their name.
_SEVERITY = {
    **dict.fromkeys(("F03", "F04", "M03"), "mild"),
    **dict.fromkeys(("F01", "M05"), "moderate"),
    **dict.fromkeys(("M01", "M02", "M04"), "severe"),
}


def read(folder: Path) -> Iterator[Clip]:
    for path in audio_files(folder):
        if not (match := _PATH.search(path.as_posix())):
            continue
        speaker, session = match["speaker"], match["session"]
        text = _prompt_text(path.parent.parent / "prompts" / f"{path.stem}.txt")
        if text.lower() == _DISCARDED_TAKE:
            continue
        kind, prompt = _interpret(text)
        yield Clip(
            path=path,
            speaker=speaker,
            label="typical" if "C" in speaker else _SEVERITY.get(speaker),
            sex=speaker[0],
            session=session,
            microphone=match["mic"],
            prompt_kind=kind,
            prompt=prompt,
            take=f"{speaker}/{session}/{path.stem}",
        )


def _prompt_text(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace").strip() if path.is_file() else ""


def _interpret(text: str) -> tuple[str | None, str | None]:
    """A prompt's kind, and its words without hints such as `tear [as in ...]`."""
    if not text:
        return None, None
    if text.lower().endswith(".jpg"):
        return "picture", text
    words = re.sub(r"\[[^\]]*\]?", " ", text).split()
    if not words:
        return "instruction", text
    return "word" if len(words) == 1 else "sentence", " ".join(words)
