"""Sums up a whole recording as one session, with the code that sums up live speech."""

import hashlib
import math
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from voxgauge.errors import AudioError
from voxgauge.measures import Task
from voxgauge.messages import LONGEST_SESSION_S, Summary
from voxgauge.profile import Profile
from voxgauge.scoring.scorer import Scorer
from voxgauge.sources import pick_channel
from voxgauge.sources.decoding import open_recording
from voxgauge.summaries.summarizer import Session, Summarizer


class Request(NamedTuple):
    path: Path
    began: datetime
    task: Task = "speech"
    prompt: str | None = None
    channel: int | None = None


class Rated(NamedTuple):
    audio: str  # Identifies the file, and the channel if one was picked.
    samples: str  # The same for any file that decodes to these samples.
    summaries: list[Summary]  # One for each model.
    learned: Profile | None  # See `Scorer.learned_profile`.


def rate_recording(scorer: Scorer, request: Request) -> Rated:
    """`scorer` must include declined results."""
    path, began, task, prompt, channel = request
    if path.exists() and not path.is_file():
        raise AudioError(f"{path}: is not a regular file")
    with open_recording(path) as recording:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        audio = f"{digest}/{channel}" if channel else digest
        scorer.reset(recording.sample_rate)
        scorer.set_task(task, prompt)
        start = began.astimezone(UTC)
        summarizer = Summarizer(scorer.specs, audio, lambda s: start + timedelta(seconds=s))
        whole = Session(id=audio, ends_at_s=math.inf, conditions=scorer.conditions, prompt=prompt)
        summarizer.cut(0.0, whole)
        samples = hashlib.sha256()
        for block in recording.blocks:
            picked = pick_channel(block, channel)
            samples.update(picked.tobytes())
            summarizer.add(scorer.push(picked))
            if scorer.offset_s > LONGEST_SESSION_S:
                raise AudioError("a recording may last 24 hours at most")
        if not scorer.offset_s:
            raise AudioError("the file holds no samples")
        summarizer.add(scorer.flush())
    summaries = summarizer.cut(scorer.offset_s, ended_by="input", outcome=scorer.outcome())
    return Rated(audio, samples.hexdigest(), summaries, scorer.learned_profile())
