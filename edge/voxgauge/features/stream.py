"""Feature frames for several front ends at once, computing what they share only once."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from voxgauge.features.filters import cepstral_transform
from voxgauge.features.front_end import Floats, FrontEnd
from voxgauge.features.stages import POWER_FLOOR, LogMel, Spectra


class FeatureStreams:
    """Turns 16 kHz mono blocks of any size into frames; the sizes do not change the result.

    Frame k ends at sample (k + 1) * hop_samples, with silence before the stream's start.
    """

    def __init__(self, front_ends: Iterable[FrontEnd]) -> None:
        spectra: dict[object, Spectra] = {}
        log_mels: dict[FrontEnd, LogMel] = {}
        self._routes = []
        for spec in front_ends:
            framing = spec.frame_samples, spec.hop_samples, spec.fft_samples
            banding = replace(spec, cepstra=None, lifter=0, energy_as_c0=False)
            self._routes.append(
                (
                    spectra.setdefault((framing, spec.window, spec.preemphasis), Spectra(spec)),
                    log_mels.setdefault(banding, LogMel(spec)),
                    cepstral_transform(spec) if spec.cepstra else None,
                    spec.energy_as_c0,
                )
            )

    def reset(self) -> None:
        for spectra, log_mel, _, _ in self._routes:
            spectra.reset()
            log_mel.reset()

    def skip(self, samples: int) -> None:
        """Let whole hops of quiet go by unheard."""
        for log_mel in {log_mel for _, log_mel, _, _ in self._routes}:
            log_mel.skip(samples)

    def push(self, samples: Floats) -> list[Floats]:
        """The frames that these samples complete, shaped (frames, width), for each front end."""
        computed: dict[Spectra | LogMel, Floats] = {}
        outputs = []
        for spectra, log_mel, transform, energy_as_c0 in self._routes:
            if spectra not in computed:
                computed[spectra] = spectra.push(samples)
            if log_mel not in computed:
                computed[log_mel] = log_mel.push(computed[spectra])
            frames = computed[log_mel]
            if transform is not None:
                frames = frames @ transform
                if energy_as_c0:
                    frames[:, 0] = np.log(np.maximum(computed[spectra].sum(axis=1), POWER_FLOOR))
            outputs.append(frames)
        return outputs


def extract(samples: Floats, front_end: FrontEnd) -> Floats:
    """The frames of a whole 16 kHz mono recording, as the runtime computes them."""
    return FeatureStreams([front_end]).push(np.asarray(samples, np.float32))[0]
