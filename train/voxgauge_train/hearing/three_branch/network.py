"""The trained part of the three-branch network, on top of the frozen encoders' outputs."""

import torch
from torch import nn

from voxgauge.hearing import FREQUENCIES_HZ
from voxgauge_train.hearing.three_branch.encoders import Encoded
from voxgauge_train.hearing.three_branch.routing import RoutingBranch

_HEADS = 4
_DROPOUT = 0.1


class Adapter(nn.Module):
    """A residual bottleneck, and a projection to the width that the branches share."""

    def __init__(self, encoder_width: int, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(encoder_width)
        self.bottleneck = nn.Sequential(
            nn.Linear(encoder_width, width // 2), nn.GELU(), nn.Linear(width // 2, encoder_width)
        )
        self.projection = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(encoder_width, width))

    def forward(self, steps: torch.Tensor) -> torch.Tensor:
        steps = self.norm(steps)
        return self.projection(steps + self.bottleneck(steps))


class ThreeBranchNetwork(nn.Module):
    def __init__(self, whisper_width: int, speech_width: int, width: int) -> None:
        super().__init__()
        self.whisper = Adapter(whisper_width, width)
        self.speech = Adapter(speech_width, width)
        self.routing = RoutingBranch(width)
        self.listener = nn.Linear(len(FREQUENCIES_HZ), 3 * width)
        self.lstm = nn.LSTM(3 * width, width // 2, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    width, _HEADS, 2 * width, _DROPOUT, "gelu", batch_first=True, norm_first=True
                )
                for _ in range(2)
            )
        )
        self.pool = nn.AdaptiveAvgPool1d(1)
        self.head = nn.Sequential(
            nn.Linear(width, width),
            nn.GELU(),
            nn.Linear(width, width // 2),
            nn.GELU(),
            nn.Linear(width // 2, 1),
            nn.Sigmoid(),
        )

    def forward(self, encoded: Encoded, audiograms: torch.Tensor) -> torch.Tensor:
        """A score from 0 to 1 for each ear. `audiograms` is (ears, 6), in dB HL."""
        branches = [
            self.whisper(encoded["whisper"]),
            self.speech(encoded["speech"]),
            self.routing(encoded["mel"]),
        ]
        steps = torch.cat(branches, -1) + self.listener(audiograms / 30 - 1)[:, None]
        steps = self.attention(self.lstm(steps)[0])
        return self.head(self.pool(steps.mT)[..., 0])[:, 0]
