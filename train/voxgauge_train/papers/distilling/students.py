"""The CNN and the LSTM in PyTorch, rating every hop of whole recordings at once.

Each takes log-mel frames shaped (recordings, frames, bands), and gives for each hop the logits of
the classes and one more, for an exercise. `final_weights` are laid out as `architectures` has them.
"""

from typing import Any, cast

import torch
from torch import nn
from torch.nn import functional

from voxgauge.features import Floats, FrontEnd
from voxgauge.features.filters import cepstral_transform
from voxgauge_train.papers.scaling import feature_scale

HOP_FRAMES = 16
SILENCE = -1.0
CLASSES = 4
_WINDOW_FRAMES, _WINDOW_COLUMNS = 128, 14


class Cnn(nn.Module):
    front_end = FrontEnd()

    def __init__(self) -> None:
        super().__init__()
        sizes = ((3, 32), (32, 64), (64, 128))
        self.layers = nn.ModuleList([*(nn.Conv2d(*size, 3) for size in sizes), nn.Linear(128, 128)])
        self.norms = nn.ModuleList([*(nn.BatchNorm2d(n) for _, n in sizes), nn.BatchNorm1d(128)])
        self.classes = nn.Linear(128, CLASSES + 1)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        frames = functional.pad(frames, (0, 0, _WINDOW_FRAMES - HOP_FRAMES, 0), value=SILENCE)
        current = frames[:, 2:]
        ramp = torch.linspace(-1, 1, frames.shape[2], device=frames.device).expand_as(current)
        image = torch.stack([current, current - frames[:, 1:-1], ramp], 3).permute(0, 3, 1, 2)
        for layer, norm in zip(self.layers[:3], self.norms[:3], strict=True):
            image = functional.max_pool2d(norm(layer(image)), 2).relu()
        windows = functional.avg_pool1d(image.mean(3), _WINDOW_COLUMNS, 2).transpose(1, 2)
        hidden = self.norms[3](self.layers[3](windows).transpose(1, 2)).transpose(1, 2)
        return self.classes(hidden.relu())

    def final_weights(self) -> list[Floats]:
        weights = []
        layer: Any
        norm: Any
        for layer, norm in zip(self.layers, self.norms, strict=True):
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            kernel = layer.weight.permute(2, 3, 1, 0) if layer.weight.ndim == 4 else layer.weight.T
            weights += [kernel * gain, (layer.bias - norm.running_mean) * gain + norm.bias]
        return _arrays([*weights, self.classes.weight.T, self.classes.bias])


class Lstm(nn.Module):
    front_end = FrontEnd(cepstra=40)

    def __init__(self) -> None:
        super().__init__()
        transform = cepstral_transform(self.front_end) * feature_scale(self.front_end)
        self.transform = nn.Buffer(torch.from_numpy(transform))
        self.lstm = cast(Any, nn.LSTM(self.front_end.width, 128, batch_first=True))
        self.classes = nn.Linear(128, CLASSES + 1)
        with torch.no_grad():  # From the start, its units remember for 2 to 200 frames.
            spans = torch.empty(128).uniform_(0, 5.3)
            self.lstm.bias_ih_l0[:256] = torch.cat([-spans, spans])

    def states(self, frames: torch.Tensor) -> torch.Tensor:
        with torch.autocast(frames.device.type, enabled=False):
            return self.lstm(frames @ self.transform)[0]

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.classes(self.states(frames)[:, HOP_FRAMES - 1 :: HOP_FRAMES])

    def final_weights(self) -> list[Floats]:
        lstm = self.lstm
        recurrence = [lstm.weight_ih_l0.T, lstm.weight_hh_l0.T, lstm.bias_ih_l0 + lstm.bias_hh_l0]
        return _arrays([*recurrence, self.classes.weight.T, self.classes.bias])


STUDENTS: dict[str, type[Cnn | Lstm]] = {"cnn": Cnn, "lstm": Lstm}


def _arrays(weights: list[torch.Tensor]) -> list[Floats]:
    return [each.detach().float().cpu().numpy().copy() for each in weights]
