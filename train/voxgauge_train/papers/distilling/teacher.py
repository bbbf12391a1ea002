"""The scores that the students are taught."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from voxgauge.features import Floats
from voxgauge_train.clarity import network
from voxgauge_train.clarity.studio import DRY
from voxgauge_train.clarity.tape import Tape
from voxgauge_train.optimiser import as_tensors, device
from voxgauge_train.whisper.in_torch import OPERATIONS

_OWN_SHARE = 0.3


@torch.no_grad()
def teacher_scores(
    weights: Mapping[str, Floats], reels: list[Path], *, by_group: bool
) -> np.ndarray:
    """Of each take as it was said.

    One phrase's score owes much to its words, which no student can follow. So each is drawn toward
    the mean of takes like it.
    """
    dry = Tape(reels, DRY, silence=network.SILENCE)
    teacher, scores = network.Network(as_tensors(weights), OPERATIONS), np.zeros(len(dry.records))
    for chosen in np.array_split(np.argsort(dry.records["frames"]), -(-len(scores) // 32)):
        windows = dry.whole(chosen, network.WINDOW_FRAMES, None).unflatten(
            1, (-1, network.WINDOW_FRAMES)
        )
        with torch.autocast(device().type, torch.bfloat16):
            heard = teacher.hear(teacher.encode(windows.flatten(0, 1)))
            pooled = teacher.pooled_sounds(heard)
        each = teacher.dense(pooled.float(), "score").reshape(len(chosen), -1)
        speech = heard.speaking.float().sigmoid().reshape(*each.shape, -1).sum(2) + 1e-3
        scores[chosen] = ((each * speech).sum(1) / speech.sum(1)).cpu()
    takes = dry.records
    alike = [takes["kind"], takes["group"] * by_group, np.ceil(takes["degree"] * 8), takes["word"]]
    usual = pd.Series(scores).groupby(alike).transform("mean").to_numpy()
    return np.asarray(usual + _OWN_SHARE * (scores - usual)).clip(0, 1)
