"""What a bundle's last layer reads from a recording, heard through the runtime."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from voxgauge import Scorer
from voxgauge.features import Floats
from voxgauge.models.backend import Backend
from voxgauge.models.bundle import Bundle
from voxgauge.models.interpreted import Interpreted
from voxgauge.scoring.verdict import Tally


class _Overheard(Interpreted):
    def __init__(self, content: bytes | Path, latest: dict[str, np.ndarray]) -> None:
        super().__init__(content)
        self._latest = latest

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        self._latest.update(outputs := super().run(inputs))
        return outputs


class Reader:
    def __init__(self, bundle: Bundle) -> None:
        self._spec, latest = bundle.spec, dict[str, np.ndarray]()

        class Overhearing(Backend, frozen=True):
            def open(self, content: bytes | Path) -> Any:
                return _Overheard(content, latest)

        self._latest = latest
        self._scorer = Scorer(models=bundle.folder, include_declined=True, backend=Overhearing())

    def row(self, samples: Floats) -> np.ndarray | None:
        """The score from 0 to 1 and then `pooled`, averaged as a verdict is. None if declined."""
        scorer, hop = self._scorer, self._spec.hop_samples
        scorer.reset()
        tally, rows, seconds = Tally(self._spec.scale), [], []
        # A hop at a time, so that the latest outputs are those of the result.
        for start in range(0, len(samples) + hop, hop):
            block = samples[start : start + hop]
            for result in scorer.push(block) if len(block) else scorer.flush():
                tally.add(result)
                if result.score is not None:
                    rows.append(np.r_[self._latest["score"][0], self._latest["pooled"][0]])
                    seconds.append(result.speech_s)
        if tally.verdict().score is None:
            return None
        return np.asarray(np.average(rows, axis=0, weights=seconds), np.float32)
