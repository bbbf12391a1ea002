"""Rates trials against their clean sentence, on a thread of its own."""

from concurrent.futures import Executor, Future
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import asdict

from voxgauge.errors import SettingsError
from voxgauge.hearing.channels import Ears
from voxgauge.intrusive import CleanSentence, ReferenceFolder, ReferenceTrial, warm_up
from voxgauge.results import Rating
from voxgauge.sources.decoding import AUDIO_SUFFIXES
from voxgauge.summaries.summarizer import Session

# Each holds its audio.
_MOST_WAITING = 64
_MOST_NAMES = 1000
_LONGEST_NAME_BYTES = 200


class ReferenceTrials:
    """Use it on the audio loop's thread. Making it takes seconds, so that no trial has to."""

    def __init__(self, folder: Path, ears: Ears | None, worker: Executor) -> None:
        self._folder, self._ears, self._worker = ReferenceFolder(folder), ears, worker
        self._path = folder
        self._sentences: dict[str, CleanSentence] = {}  # These two are by the session's id.
        self._trials: dict[str, ReferenceTrial] = {}
        self._waiting: list[Future[Rating]] = []
        warm_up()

    def names(self) -> Future[list[str]]:
        return self._worker.submit(_audio_names, self._path)

    def prepare(self, session: Session, reference: str) -> None:
        """Raises VoxgaugeError if the trial cannot be rated."""
        self._waiting = [rating for rating in self._waiting if not rating.done()]
        if len(self._waiting) >= _MOST_WAITING:
            raise SettingsError(f"{_MOST_WAITING} trials are still being rated; wait for a result")
        self._sentences[session.id] = self._folder.load(reference)

    def hear(self, session: Session, samples: np.ndarray, sample_rate: float) -> None:
        # Only now is the source's rate certain.
        if sentence := self._sentences.pop(session.id, None):
            options = asdict(session.conditions)
            trial = ReferenceTrial(sentence, sample_rate, **options, ears=self._ears)
            self._trials[session.id] = trial
        if session.id in self._trials:
            self._trials[session.id].push(samples)

    def rate(self, session_id: str) -> Future[Rating]:
        trial = self.drop(session_id)
        rating = self._worker.submit(trial.finish if trial else lambda: Rating(reason="no_speech"))
        self._waiting.append(rating)
        return rating

    def drop(self, session_id: str) -> ReferenceTrial | None:
        self._sentences.pop(session_id, None)
        return self._trials.pop(session_id, None)


def _audio_names(folder: Path) -> list[str]:
    """As `start` takes them, without hidden files. A very large folder gives only some."""
    paths = islice(folder.rglob("*"), 10 * _MOST_NAMES)
    found = (each for each in paths if each.suffix.lower() in AUDIO_SUFFIXES)
    names = (each.relative_to(folder).as_posix() for each in found)
    shown = (name for name in names if name.isprintable() and "/." not in f"/{name}")
    return sorted(name for name in shown if len(name.encode()) <= _LONGEST_NAME_BYTES)[:_MOST_NAMES]
