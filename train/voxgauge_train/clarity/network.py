"""Whisper's frozen encoder, with a head that finds the sounds and reasons to give no score."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from voxgauge.features import Floats
from voxgauge.tasks.phones import PHONES
from voxgauge_train.whisper import TOKEN_FRAMES, Encoder, Tensor
from voxgauge_train.whisper.weights import from_whisper, random_layers

WINDOW_FRAMES = 200
TOKENS = WINDOW_FRAMES // TOKEN_FRAMES
REASONS = ("no_speech", "exercise", "too_noisy", "clipped")
SILENCE = -36.0  # What the front end gives for it.
RANGE_DB = 64.0
# Standardised values are cached as 8-bit integers, so the rare larger ones are cut off.
TOKEN_LIMIT = 5.0
_LAYERS, _LAYERS_READ = 4, 2
_SOUND_WIDTH, _SCENE_WIDTH = 256, 48
_SOUNDS_ONLY = np.r_[0, np.ones(len(PHONES))].astype(np.float32)[:, None]


@dataclass(frozen=True)
class Heard:
    """Each is shaped (windows, TOKENS, values), but `reasons`, which has a row for a window."""

    tokens: Tensor
    phones: Tensor  # Logits, the first for no new sound.
    speaking: Tensor  # A logit.
    reasons: Tensor  # Logits.


class Network(Encoder):
    def encode(self, frames: Tensor) -> Tensor:
        """The last layers side by side, each standardised. Nothing in this part is trained."""
        do, tokens = self.do, self.embedded(self.levels(frames, RANGE_DB)[0], RANGE_DB)
        last = [self.normalised(each, "standard") for each in self.layers(tokens)[-_LAYERS_READ:]]
        return do.clip(do.concat(last, 2), -TOKEN_LIMIT, TOKEN_LIMIT)

    def hear(self, tokens: Tensor) -> Heard:
        do = self.do
        sounds = self._in_context(do.gelu(self.dense(tokens, "sounds")), "context")
        scene = self._in_context(do.gelu(self.dense(tokens, "scene")), "scene_context")
        summary = do.concat([do.mean(scene, 1), do.largest(scene, 1)], 2)
        summary = do.gelu(self.dense(do.reshape(summary, (-1, 2 * _SCENE_WIDTH)), "summary"))
        phones, speaking = self.dense(sounds, "phones"), self.dense(scene, "speaking")
        return Heard(tokens, phones, speaking, self.dense(summary, "reasons"))

    def pooled_sounds(self, heard: Heard) -> Tensor:
        """What the score is read from: the means of the tokens and of the confidence.

        A token counts as far as a new sound begins in it. So each sound counts once, however
        long it lasts, and pauses do not count.
        """
        do, shares = self.do, self.do.softmax(heard.phones)
        sounding = do.project(shares, _SOUNDS_ONLY) + 1e-6
        confidence = do.largest(shares[:, :, 1:], 2) / sounding
        weights = sounding * do.sigmoid(heard.speaking) + 1e-4
        values = do.concat([heard.tokens, confidence * 10], 2)
        return do.reshape(do.mean(values * weights, 1) / do.mean(weights, 1), (-1, values.shape[2]))

    def _in_context(self, rows: Tensor, name: str) -> Tensor:
        return rows + self.do.gelu(self.dense(self.with_neighbours(rows), name))


def whisper_weights(whisper: str) -> dict[str, Floats]:
    return from_whisper(whisper, layers=_LAYERS, tokens=TOKENS, range_db=RANGE_DB)


def frozen_weights(whisper: str) -> dict[str, Floats]:
    encoder = whisper_weights(whisper)
    zeros = np.zeros_like(encoder["conv1.bias"])
    return encoder | {"standard.weight": zeros + 1, "standard.bias": zeros}


def new_head(token_values: int, rng: Generator) -> dict[str, Floats]:
    layers = {
        "sounds": (_SOUND_WIDTH, token_values, 1.0),
        "context": (_SOUND_WIDTH, 3 * _SOUND_WIDTH, 1.0),
        "phones": (1 + len(PHONES), _SOUND_WIDTH, 0.3),
        "scene": (_SCENE_WIDTH, token_values, 1.0),
        "scene_context": (_SCENE_WIDTH, 3 * _SCENE_WIDTH, 1.0),
        "speaking": (1, _SCENE_WIDTH, 0.3),
        "summary": (_SCENE_WIDTH, 2 * _SCENE_WIDTH, 1.0),
        "reasons": (len(REASONS), _SCENE_WIDTH, 0.3),
    }
    return random_layers(layers, rng)
