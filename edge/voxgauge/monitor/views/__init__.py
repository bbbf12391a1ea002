"""What the monitor shows to whoever started it."""

from typing import Protocol

import numpy as np

from voxgauge.messages import Message


class View(Protocol):
    interval_s: float  # The longest it wants to go without hearing audio.

    def hear(self, samples: np.ndarray) -> None: ...

    def show(self, message: Message) -> None: ...


class Together:
    """Several views as one."""

    def __init__(self, *views: View) -> None:
        self._views = views
        self.interval_s = min(view.interval_s for view in views)

    def hear(self, samples: np.ndarray) -> None:
        for view in self._views:
            view.hear(samples)

    def show(self, message: Message) -> None:
        for view in self._views:
            view.show(message)
