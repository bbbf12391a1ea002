"""Runs a collector on a source, for the commands that work without the monitor."""

from collections.abc import Iterator

from voxgauge.errors import AudioError
from voxgauge.scoring.scorer import Collector, Scorer
from voxgauge.sources import Source, pick_channel

PATIENCE_S = 30.0  # How long a microphone may give a collector nothing that it can use.
_READ_S = 0.25


def collect(
    collector: Collector, source: Source, *, channel: int | None, patience_s: float
) -> Iterator[None]:
    """Yields after each block, until the collector has enough or the source ends.

    A live source ends when the collector has made no progress for `patience_s`.
    """
    scorer = Scorer()
    scorer.collect(collector)
    progress = progressed_at_s = 0.0
    while collector.progress < 1 and (block := source.read(_READ_S)) is not None:
        if (state := source.health().microphone) in ("missing", "busy"):
            raise AudioError(f"the microphone {source.name!r} is {state}; see `voxgauge devices`")
        if block.gap_s or block.sample_rate != scorer.sample_rate:
            scorer.flush(gap_s=block.gap_s)
            scorer.reset(block.sample_rate, offset_s=scorer.offset_s)
        scorer.push(pick_channel(block.samples, channel))
        if collector.progress > progress:
            progress, progressed_at_s = collector.progress, scorer.offset_s
        elif source.live and scorer.offset_s - progressed_at_s > patience_s:
            break
        yield
    scorer.flush()
