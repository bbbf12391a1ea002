"""Learns HASPI from a window and its clean reference, so that it can score remixed windows."""

from itertools import pairwise

import torch
from torch import nn

from voxgauge.hearing.loss import FREQUENCIES_HZ
from voxgauge.intrusive.auditory import CEPSTRAL_BASIS
from voxgauge_train.hearing.examples import MODULATION_RATES
from voxgauge_train.hearing.streaming.frame_ear import RATES_HZ, FrameEar
from voxgauge_train.hearing.streaming.network import TOKENS
from voxgauge_train.hearing.streaming.windows import Windows
from voxgauge_train.whisper import TOKEN_FRAMES

_BANDS, _CEPSTRA = CEPSTRAL_BASIS.shape
_MOMENTS = 48


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self._ear = FrameEar()
        # HASPI's higher rates follow the pitch, and must be judged from what spoils it.
        self.moments = _layers(TOKEN_FRAMES * 2 * _BANDS, 96, _MOMENTS)
        measures = len(RATES_HZ) * (2 * _CEPSTRA + 1) + 2 * _BANDS + len(FREQUENCIES_HZ)
        self.judge = _layers(measures + _MOMENTS, 192, 192, 1 + MODULATION_RATES)

    def forward(self, windows: Windows) -> dict[str, torch.Tensor]:
        """The logits of the scores, and the correlations, for each window and listener."""
        found = self._ear.compare(windows)
        both = torch.cat([found.clean.expand_as(found.heard), found.heard], 3) / 15
        audible = found.audible.unflatten(2, (TOKENS, -1)).sum(3)
        moments = self.moments(both.unflatten(2, (TOKENS, -1)).flatten(3)) * audible
        measures = [
            found.correlations.mean(3) * 16 - 8,
            found.correlations * 2 - 1,
            found.depths / 4,
            found.mean_db / 40 - 0.7,
            found.lags.abs().sqrt() / 4,
            moments.sum(2) / (audible.sum(2) + 1),
            windows.audiograms / 30 - 1,
        ]
        outputs = self.judge(torch.cat([each.flatten(2) for each in measures], 2))
        return {"scores": outputs[..., 0], "correlations": outputs[..., 1:]}


def _layers(*widths: int) -> nn.Sequential:
    layers = [each for pair in pairwise(widths) for each in (nn.Linear(*pair), nn.GELU())]
    return nn.Sequential(*layers[:-1])
