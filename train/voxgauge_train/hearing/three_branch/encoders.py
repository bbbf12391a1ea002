"""The frozen, pretrained encoders, and a cache of what they make of each signal."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from voxgauge.errors import AudioError
from voxgauge.features import SAMPLE_RATE, Floats, FrontEnd, extract
from voxgauge_train.hearing.three_branch.pretrained import pretrained
from voxgauge_train.hearing.three_branch.settings import Settings
from voxgauge_train.optimiser import device

MEL_BANDS = 40
# The encoders' 20 ms steps are pooled in pairs, which halves the cache. Mel frames are 10 ms.
MEL_FRAMES_PER_STEP = 4
_SHORTEST_S, _LONGEST_S = 0.2, 30.0
_WHISPER_RMS = 0.05

# `whisper`, `speech` and `mel`, each shaped (ears, time, width).
Encoded = dict[str, torch.Tensor]


class Encoders:
    """The encoders are loaded only if a signal is not in the cache."""

    def __init__(self, settings: Settings, cache: Path) -> None:
        self._settings, self._cache = settings, cache
        self._type = torch.bfloat16 if settings.bfloat16 else torch.float32
        self._identity = repr(
            (settings.whisper, settings.speech_encoder, settings.speech_layers, settings.bfloat16)
        )

    def cached(self, ears: Floats) -> Path:
        """The file from which `load` reads the outputs for (ears, samples) at 16 kHz."""
        digest = hashlib.sha256(self._identity.encode() + ears.tobytes()).hexdigest()
        path = self._cache / f"{digest[:32]}.safetensors"
        if not path.exists():
            outputs = {name: each.half().contiguous() for name, each in self.encode(ears).items()}
            self._cache.mkdir(parents=True, exist_ok=True)
            save_file(outputs, path.with_suffix(".partial"))
            path.with_suffix(".partial").replace(path)
        return path

    @torch.no_grad()
    def encode(self, ears: Floats) -> Encoded:
        """Each ear is brought to one level first, so gain changes nothing."""
        seconds = ears.shape[1] / SAMPLE_RATE
        if not _SHORTEST_S <= seconds <= _LONGEST_S:
            raise AudioError(f"lasts {seconds:.2f} s, and not {_SHORTEST_S} to {_LONGEST_S:g} s")
        ears = (ears - ears.mean(axis=1, keepdims=True)) / (ears.std(axis=1, keepdims=True) + 1e-9)
        speech = self._speech(torch.from_numpy(ears).to(device(), self._type)).last_hidden_state
        whisper = self._hear(_log_mel(ears, self._whisper.num_mel_bins).to(device(), self._type))
        steps = min(speech.shape[1], whisper.shape[1]) // 2
        return {
            "whisper": whisper[:, : 2 * steps].unflatten(1, (steps, 2)).mean(2).cpu(),
            "speech": speech[:, : 2 * steps].unflatten(1, (steps, 2)).mean(2).cpu(),
            "mel": _log_mel(ears, MEL_BANDS)[:, : steps * MEL_FRAMES_PER_STEP],
        }

    def _hear(self, mel: torch.Tensor) -> torch.Tensor:
        """Whisper's own `forward` pads to 30 s, which is several times a sentence's work."""
        encoder = self._whisper
        steps = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(mel.mT)))).mT
        steps = steps + encoder.embed_positions.weight[: steps.shape[1]]
        for layer in encoder.layers:
            steps = layer(steps, None)
        return encoder.layer_norm(steps)

    @cached_property
    def _whisper(self) -> Any:
        return pretrained(self._settings.whisper, "--whisper", ["whisper"]).encoder.to(self._type)

    @cached_property
    def _speech(self) -> Any:
        kinds = ["wavlm", "wav2vec2", "hubert"]
        model = pretrained(self._settings.speech_encoder, "--speech-encoder", kinds)
        model.encoder.layers = model.encoder.layers[: self._settings.speech_layers]
        return model.to(self._type)


def load(path: Path) -> Encoded:
    return {name: each.to(device(), torch.float32) for name, each in load_file(path).items()}


def _log_mel(ears: Floats, bands: int) -> torch.Tensor:
    """On Whisper's scale."""
    front_end = FrontEnd(
        frame_samples=400,
        hop_samples=160,
        fft_samples=400,
        preemphasis=0.0,
        filters="slaney",
        bands=bands,
        low_hz=0.0,
        high_hz=8000.0,
        range_db=None,
    )
    frames = np.stack([extract(ear * _WHISPER_RMS, front_end) for ear in ears])
    decades = (frames + np.log(front_end.fft_samples)) / np.log(10)
    decades = np.maximum(decades, decades.max(axis=(1, 2), keepdims=True) - 8)
    return torch.from_numpy((decades + 4) / 4).float()
