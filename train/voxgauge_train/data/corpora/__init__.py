"""Speech corpora on disk. Each layout is one module, listed in `reader.LAYOUTS`."""

from voxgauge_train.data.corpora.audio import load_audio
from voxgauge_train.data.corpora.clip import Clip, Corpus
from voxgauge_train.data.corpora.reader import LAYOUTS, read_corpus

__all__ = ["LAYOUTS", "Clip", "Corpus", "load_audio", "read_corpus"]
