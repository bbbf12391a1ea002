"""The losses that teach the network to recognise phones, and to know when to give no score."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from voxgauge_train.clarity.studio import NOISE_DB, SPEAKING, SPEECH_DB
from voxgauge_train.clarity.takes import Kind
from voxgauge_train.optimiser import device

# Between each pair of limits a window may be scored or declined.
_FINE_SNR_DB, _HOPELESS_SNR_DB = 4.0, 0.0
_FINE_OVERDRIVE_DB, _HOPELESS_OVERDRIVE_DB = 17.0, 23.0
# Shares of a window. Less of an exercise than this looks like a word.
_LEAST_SPEECH, _LEAST_EXERCISE = 0.08, 0.3


def phone_loss(
    logits: torch.Tensor, phones: list[np.ndarray], tokens: Sequence[int] = ()
) -> torch.Tensor:
    """`logits` is shaped (recordings, tokens, phones). `tokens` are their lengths if unequal."""
    return functional.ctc_loss(
        logits.float().log_softmax(2).transpose(0, 1),
        torch.from_numpy(np.concatenate(phones).astype(np.int64)).to(logits.device),
        torch.tensor(tokens or [logits.shape[1]] * len(phones)),
        torch.tensor([len(each) for each in phones]),
        zero_infinity=True,
    )


def reasons_wanted(windows: torch.Tensor, records: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """Whether each of `REASONS` holds, and whether that is certain, for each window."""
    kind, overdrive_db = (
        torch.from_numpy(records[name].astype(np.float32)).to(device())
        for name in ("kind", "overdrive_db")
    )
    speaking = windows[:, :, SPEAKING].clamp(min=0)
    speech, noise = (
        (10 ** (windows[:, :, each] / 10) * speaking).sum(1) for each in (SPEECH_DB, NOISE_DB)
    )
    snr_db, share = 10 * torch.log10((speech + 1e-12) / (noise + 1e-12)), speaking.mean(1)
    voiceless, voiced, exercise = share == 0, share > _LEAST_SPEECH, kind == Kind.EXERCISE
    noisy, quiet = snr_db < _HOPELESS_SNR_DB, snr_db > _FINE_SNR_DB
    clipped, whole = overdrive_db > _HOPELESS_OVERDRIVE_DB, overdrive_db < _FINE_OVERDRIVE_DB
    words = voiced & ~exercise & (kind != Kind.GARBLED)
    certain = [
        voiceless | (words & ~noisy),
        ~noisy & torch.where(exercise, share > _LEAST_EXERCISE, words | voiceless),
        words & (noisy | quiet),
        words & (clipped | whole),
    ]
    holds = [voiceless, exercise, noisy, clipped]
    return torch.stack(holds, 1).float(), torch.stack(certain, 1).float()


def crossed(
    logits: torch.Tensor, wanted: torch.Tensor, weight: torch.Tensor | None = None
) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits.float(), wanted, weight)
