"""Reads a corpus in whichever layout it has."""

from collections.abc import Callable, Iterator
from pathlib import Path

from voxgauge_train.data.corpora import manifest, torgo, uaspeech
from voxgauge_train.data.corpora.audio import has_audio
from voxgauge_train.data.corpora.clip import Clip, Corpus
from voxgauge_train.errors import CorpusError

# Tried in this order. A layout that does not fit yields nothing.
LAYOUTS: dict[str, Callable[[Path], Iterator[Clip]]] = {
    "manifest": manifest.read,
    "torgo": torgo.read,
    "uaspeech": uaspeech.read,
}


def read_corpus(path: str | Path, layout: str | None = None) -> Corpus:
    """The clips of a folder or CSV manifest. Those without readable audio are set aside."""
    path = Path(path).expanduser().absolute()
    if layout is not None and layout not in LAYOUTS:
        raise CorpusError(f"no layout {layout!r}: choose from {', '.join(LAYOUTS)}")
    if not path.exists():
        raise CorpusError(f"{path}: no such file or folder")
    candidates = [layout] if layout else list(LAYOUTS)
    for candidate in candidates:
        if listed := list(LAYOUTS[candidate](path)):
            return _without_unreadable(_name(path), candidate, listed)
    raise CorpusError(f"{path}: found no clips in the layout {' or '.join(candidates)}")


def _name(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name
    return path.resolve().parent.name if path.name == manifest.MANIFEST_FILE else path.stem


def _without_unreadable(name: str, layout: str, listed: list[Clip]) -> Corpus:
    unreadable = dict.fromkeys(clip.path for clip in listed if not has_audio(clip.path))
    clips = tuple(clip for clip in listed if clip.path not in unreadable)
    if not clips:
        raise CorpusError(f"none of {len(listed)} clips can be read; the first is {listed[0].path}")
    return Corpus(name, layout, clips, tuple(unreadable))
