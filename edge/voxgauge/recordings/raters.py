"""What runs on other cores, to rate a few recordings ahead of the one being stored."""

from functools import cache
from pathlib import Path

from voxgauge.batch.workers import usable_cores
from voxgauge.profile import Profile
from voxgauge.recordings.rating import Rated, Request, rate_recording
from voxgauge.scoring.scorer import Scorer

# The voice check lags by as many recordings as are rated at once.
_MOST_PROCESSES = 4
_FILES_FOR_A_PROCESS = 6  # It takes about as long to start as a few recordings take to rate.


def useful_processes(files: int) -> int:
    return min(usable_cores(), _MOST_PROCESSES, files // _FILES_FOR_A_PROCESS)


def rate(
    models: tuple[str | Path, ...], microphone: str, profile: Profile, request: Request
) -> Rated:
    scorer = _scorer(models)
    scorer.set_profile(profile, microphone=microphone)
    return rate_recording(scorer, request)


@cache
def _scorer(models: tuple[str | Path, ...]) -> Scorer:
    return Scorer(models=models, include_declined=True)
