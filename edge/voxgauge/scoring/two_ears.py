"""The Scorer's path for a hearing model: each ear by itself, and then the better one."""

from collections.abc import Sequence
from itertools import zip_longest

from msgspec.structs import replace

from voxgauge.features import Floats
from voxgauge.hearing import Ear, HearingLoss, Target, check_full_scale
from voxgauge.models.bundle import Bundle
from voxgauge.resample import Resampler
from voxgauge.results import Result


class TwoEarScorer:
    """Gives one result a hop. Call `reset` before the first block.

    One channel is played to both ears, and so is rated twice only if their losses differ.
    """

    def __init__(self, bundle: Bundle) -> None:
        self.spec, self._ears = bundle.spec, (Ear(bundle), Ear(bundle))

    def set_listener(
        self, loss: HearingLoss, full_scale_db_spl: float | None, target: Target | None
    ) -> None:
        """Only between streams."""
        check_full_scale(full_scale_db_spl)
        for ear, audiogram in zip(self._ears, (loss.left, loss.right), strict=True):
            ear.audiogram, ear.full_scale_db_spl = audiogram, full_scale_db_spl
            ear.target = target

    def reset(self, sample_rate: float, offset_s: float) -> None:
        self._sample_rate, self._origin_s = sample_rate, offset_s
        self._resamplers: list[Resampler] = []
        self._speech_s = [0.0, 0.0]
        for ear in self._ears:
            ear.reset(offset_s=offset_s)

    def push(self, block: Floats) -> list[Result]:
        channels = block.shape[1]
        if not self._resamplers:
            count = 2 if channels == 2 or self._ears[0].audiogram != self._ears[1].audiogram else 1
            self._resamplers = [
                Resampler(self._sample_rate, remove_offset=True) for _ in range(count)
            ]
        heard: list[list[Result]] = []
        for side, (resampler, ear) in enumerate(zip(self._resamplers, self._ears, strict=False)):
            resampler.append(block[:, side % channels, None])
            heard.append([])
            while (samples := resampler.read(self.spec.hop_samples)) is not None:
                heard[side] += ear.push(samples)
        return self._paired(heard)

    def flush(self) -> list[Result]:
        """Call `reset` next."""
        sides = zip(self._resamplers, self._ears, strict=False)
        return self._paired([ear.push(each.drain()) + ear.flush() for each, ear in sides])

    def _paired(self, heard: list[list[Result]]) -> list[Result]:
        """An ear that has rated all it heard has no last result."""
        if not any(heard):
            return []
        end_s = self._origin_s + self._resamplers[0].received / self._sample_rate
        blank = Result(model=self.spec.name, offset_s=0.0, reason="no_speech")
        return [self._better(ears, end_s) for ears in zip_longest(*heard, fillvalue=blank)]

    def _better(self, ears: Sequence[Result], end_s: float) -> Result:
        two_voices = any(ear.reason == "two_voices" for ear in ears)
        # One ear may count a word a hop before the other, and it must add up to once.
        before_s = max(self._speech_s)
        for side, ear in enumerate(ears):
            self._speech_s[side] += ear.speech_s
        # An ear that hears one voice while the other hears two may be scoring the wrong one.
        shown = [ear for ear in ears if ear.reason == "two_voices" or not two_voices]
        left, right = [ear.score for ear in shown] if len(shown) == 2 else (None, None)
        return replace(
            max(shown, key=lambda ear: -1 if ear.score is None else ear.score),
            offset_s=min(max(ear.offset_s for ear in ears), end_s),
            speech_s=max(self._speech_s) - before_s,
            left=left,
            right=right,
            ears=tuple(ears),
        )
