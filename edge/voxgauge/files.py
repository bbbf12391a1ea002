"""One verdict for each audio file."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import asdict

from voxgauge.decoding import open_recording
from voxgauge.errors import AudioError
from voxgauge.measures import MeasureTally, VoiceMeasures
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge.profile import Profile
from voxgauge.results import Reason, Result
from voxgauge.scorer import Scorer
from voxgauge.sources import pick_channel
from voxgauge.tally import Tally


class FileScore(VoiceMeasures, frozen=True, kw_only=True):
    """One model's verdict on one file. Either `score` or `reason` is set."""

    file: str
    model: str
    score: float | None  # 0 to 100, higher is clearer.
    severity: str | None
    probabilities: Mapping[str, float] | None
    reason: Reason | None
    speech_s: float  # The speech behind the score.
    unscored_s: Mapping[Reason, float]  # The rest of the speech, by reason.
    duration_s: float


class FileScorer:
    """Loads the models once, for many files. Use it from one thread.

    With a `profile`, only its voice is scored, and its calibration for recordings gives dB SPL.
    """

    def __init__(
        self,
        models: str | Path | Iterable[str | Path] = DEFAULT_MODEL,
        *,
        profile: Profile | None = None,
    ) -> None:
        self._scorer = Scorer(models=models, include_declined=True, profile=profile)

    def score(self, path: str | Path, *, channel: int | None = None) -> list[FileScore]:
        """One verdict for each model. `channel` counts from 1; by default the loudest is used.

        Raises AudioError, naming the file, if it cannot be read.
        """
        specs = self._scorer.specs
        tallies = {name: Tally(spec.scale) for name, spec in specs.items()}
        measures = {name: MeasureTally() for name in specs}
        for result in self._results(Path(path), channel):
            tallies[result.model].add(result)
            measures[result.model].add(result)
        return [
            FileScore(
                file=str(path),
                model=name,
                duration_s=self._scorer.offset_s,
                **asdict(tallies[name].verdict()),
                **asdict(measures[name].measures()),
            )
            for name in specs
        ]

    def _results(self, path: Path, channel: int | None) -> Iterator[Result]:
        with open_recording(path) as recording:
            self._scorer.reset(recording.sample_rate)
            for block in recording.blocks:
                yield from self._scorer.push(pick_channel(block, channel))
            if not self._scorer.offset_s:
                raise AudioError("the file holds no samples")
            yield from self._scorer.flush()


def score_file(
    path: str | Path,
    *,
    model: str | Path = DEFAULT_MODEL,
    channel: int | None = None,
    profile: Profile | None = None,
) -> FileScore:
    """Rate one file. For many files or several models, keep a FileScorer."""
    return FileScorer(model, profile=profile).score(path, channel=channel)[0]
