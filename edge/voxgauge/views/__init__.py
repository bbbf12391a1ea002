"""What the monitor shows to whoever started it."""

from typing import Protocol

import numpy as np

from voxgauge.messages import Message


class View(Protocol):
    interval_s: float  # The longest it wants to go without hearing audio.

    def hear(self, samples: np.ndarray) -> None: ...

    def show(self, message: Message) -> None: ...
