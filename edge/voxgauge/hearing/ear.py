"""Rates one ear's stream with a bundle whose `kind` is `hearing`.

Such a network takes a window of natural-log mel `frames`, on the scale of
NETWORK_FULL_SCALE_DB_SPL, and an `audiogram`. It gives a `score` from 0 to 1, and in `speech` the
probability that the target is speaking in each 64 ms. It may also give `two_voices`, the
probability that a second talker can be heard.
"""

import numpy as np
from msgspec.structs import replace

from voxgauge.errors import BundleError
from voxgauge.features import SAMPLE_RATE, STEP_SAMPLES, FeatureStreams, Floats, extract
from voxgauge.features.recent_rows import RecentRows
from voxgauge.hearing import level
from voxgauge.hearing.loss import GRADES, Audiogram
from voxgauge.hearing.target import Target
from voxgauge.models.bundle import Bundle
from voxgauge.results import Result

# Under this there is nothing but a converter's rounding, and the network is not run.
_SILENT_DBFS = -90.0
# Under these, sound in which no speech is found is a rig at rest, and not buried speech.
_RESTING_DBFS, _RESTING_DB_SPL = -55.0, 50.0
# Steady noise reaches about 0.7, since it could be hiding speech.
_SURE_OF_SPEECH = 0.85
_SURE_OF_TWO_VOICES = 0.5
_LEAST_SPEECH_STEPS = 2
_LEAST_SPEECH_S = 1e-4


class Ear:
    """Gives one `Result` a hop, whatever the sizes of its blocks. Use it from one thread.

    It finds speech by itself, since the shared gate drops speech that is buried or clipped.

    - Silence, and faint sound without speech, gives `reason="no_speech"`.
    - So does a hop that waits for the window to fill. An utterance is first scored about 3 s after
      it starts, or at `flush`; the wait loses none of it.
    - Two talkers give `reason="two_voices"`, since either could be the one that is wanted. With
      `target="louder"`, the louder is scored.
    - Any other window gets a score. Noise cannot be told from speech buried in it, so it scores
      about 0, with a `speech_s` near 0 but never 0.
    - `speech_s` is new speech, so it adds up. Windows must be weighted by it, as in
      `Tally`, and no least amount may be asked of them.

    `severity`, `probabilities`, `snr_db` and the voice measures are always None. `level_db_spl` is
    None unless `full_scale_db_spl` is given.
    """

    def __init__(
        self,
        bundle: Bundle,
        audiogram: Audiogram = GRADES["none"],
        *,
        full_scale_db_spl: float | None = None,
        target: Target | None = None,
    ) -> None:
        self.spec = spec = bundle.spec
        if spec.kind != "hearing":
            raise BundleError(f"{spec.name} is not a hearing model")
        level.check_full_scale(full_scale_db_spl)
        # These may be changed at any time, and holds from the next result on.
        self.audiogram, self.full_scale_db_spl = audiogram, full_scale_db_spl
        self.target = target
        self._network = bundle.load()
        self._features = FeatureStreams([spec.front_end])
        window = np.zeros(spec.context_frames * spec.front_end.hop_samples, np.float32)
        self._silence = extract(window, spec.front_end)
        self._window_steps = len(window) // STEP_SAMPLES
        self._hop_steps = spec.hop_samples // STEP_SAMPLES
        self.reset()

    def reset(self, *, offset_s: float = 0.0) -> None:
        """Start another stream, at this position."""
        self._features.reset()
        self._frames = RecentRows(self._silence)
        self._powers = RecentRows(np.zeros(self._window_steps, np.float32))
        self._held: list[Floats] = []
        self._origin_s = offset_s
        self._received = self._step = self._counted_until = 0

    def push(self, samples: Floats) -> list[Result]:
        """Take finite float32 samples of one channel at 16 kHz, as a `Resampler` gives them."""
        self._held.append(samples.copy())
        self._received += len(samples)
        hop = self.spec.hop_samples
        if self._received - self._step * STEP_SAMPLES < hop:
            return []
        held = np.concatenate(self._held)
        *hops, rest = np.split(held, range(hop, len(held) + 1, hop))
        self._held = [rest]
        results = []
        for whole in hops:
            self._advance(whole)
            results.append(self._rate(final=False))
        return results

    def flush(self) -> list[Result]:
        """Rate the sound still waiting. No later window reaches back across this point."""
        if missing := -self._received % STEP_SAMPLES:
            self._held.append(np.zeros(missing, np.float32))
        if self._held:
            self._advance(np.concatenate(self._held))
        results = [self._rate(final=True)] if self._step > self._counted_until else []
        self.reset(offset_s=self._origin_s + self._received / SAMPLE_RATE)
        return results

    def _advance(self, samples: Floats) -> None:
        if len(samples):
            self._frames.append(self._features.push(samples)[0])
            self._powers.append(level.block_powers(samples))
            self._step += len(samples) // STEP_SAMPLES

    def _rate(self, *, final: bool) -> Result:
        heard_s = min(self._step * STEP_SAMPLES, self._received) / SAMPLE_RATE
        blank = Result(model=self.spec.name, offset_s=self._origin_s + heard_s, reason="no_speech")
        dbfs = level.active_dbfs(self._powers.last(self._window_steps))
        if dbfs < _SILENT_DBFS or (not final and self._step < self._window_steps):
            return blank
        outputs = self._run(dbfs)
        spoken = np.flatnonzero(outputs["speech"] > _SURE_OF_SPEECH)
        found = len(spoken) >= _LEAST_SPEECH_STEPS
        level_db_spl = None if self.full_scale_db_spl is None else dbfs + self.full_scale_db_spl
        faint = dbfs < _RESTING_DBFS and (level_db_spl is None or level_db_spl < _RESTING_DB_SPL)
        if faint and not found:
            return blank
        first_new = max(0, self._window_steps - (self._step - self._counted_until))
        # The next window will hold all of this speech, and more of the utterance.
        if not final and found and spoken[0] >= self._hop_steps:
            return blank
        self._counted_until = self._step
        # Sharpening keeps the doubt in a long noise from outweighing a short sentence.
        sure, unsure = outputs["speech"][first_new:] ** 3, (1 - outputs["speech"][first_new:]) ** 3
        speech_s = float(np.sum(sure / (sure + unsure))) * STEP_SAMPLES / SAMPLE_RATE
        two = self.target is None and float(outputs.get("two_voices", [0])[0]) > _SURE_OF_TWO_VOICES
        return replace(
            blank,
            reason="two_voices" if two else None,
            score=None if two else 100 * float(outputs["score"][0]),
            speech_s=max(speech_s if found or two else 0.0, _LEAST_SPEECH_S),
            level_dbfs=dbfs,
            level_db_spl=level_db_spl,
        )

    def _run(self, dbfs: float) -> dict[str, Floats]:
        full_scale = self.full_scale_db_spl
        if full_scale is None:
            full_scale = level.comfortable_db_spl(self.audiogram) - dbfs
        frames = self._frames.last(self.spec.context_frames)
        return self._network.step(
            level.amplified(frames, full_scale - level.NETWORK_FULL_SCALE_DB_SPL),
            audiogram=np.array(self.audiogram, np.float32),
        )
