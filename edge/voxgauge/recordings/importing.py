"""Adds recordings to a history."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from voxgauge.batch.workers import workers
from voxgauge.errors import AudioError, SettingsError, VoxgaugeError
from voxgauge.models.backend import CPU, Backend
from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge.profile import Profile
from voxgauge.recordings.dates import is_day_only, parse_time, time_in_name
from voxgauge.recordings.listing import Listed, find_recordings
from voxgauge.recordings.raters import rate, useful_processes
from voxgauge.recordings.rating import Rated, Request, rate_recording
from voxgauge.scoring.scorer import Scorer
from voxgauge.sources.decoding import open_recording
from voxgauge.store import STORE_FILE, Origin, history_zone
from voxgauge.store.database import device_value, snapshot
from voxgauge.store.editing import editing
from voxgauge.store.recordings import find_copies
from voxgauge.store.rows import shifted
from voxgauge.store.store import LONGEST_NAME
from voxgauge.tasks import check_task

# `moved`: the same audio was there with another date. `updated`: it was rated differently.
Outcome = Literal["added", "moved", "updated", "unchanged"]
_USUAL_MICROPHONE = "file"


class Imported(Listed, frozen=True, kw_only=True):
    outcome: Outcome


class Importer:
    """Loads the models once, for many files. Use it from one thread.

    `models` is by default the one that the history's trend follows. Each `microphone` name has its
    own baseline. `zone` is that of dates with no offset; the history's own zone is the default,
    and is changed only if the history is new.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        models: str | Path | Iterable[str | Path] | None = None,
        microphone: str | None = None,
        zone: ZoneInfo | None = None,
        backend: Backend = CPU,
    ) -> None:
        self._folder, self._microphone = Path(folder), microphone or _USUAL_MICROPHONE
        self.zone = zone or history_zone(self._folder)
        models = models or self._followed_model() or DEFAULT_MODEL
        self._models = (models,) if isinstance(models, str | Path) else tuple(models)
        self._scorer = Scorer(models=self._models, include_declined=True, backend=backend)
        if any(spec.kind != "speech" for spec in self._scorer.specs.values()):
            raise SettingsError("a history takes speech models; use `score` for a hearing model")
        # For each time that was given, the offset of each recording that it was given to.
        self._one_after_another: dict[datetime, dict[str, float]] = {}
        self._free_from_s: dict[datetime, float] = {}

    def date_of(self, path: Path, name: str | None = None) -> datetime:
        """From the file's name, or else its own tag. Raises AudioError if it has neither."""
        if found := own_date(path, self.zone, name):
            return found
        raise AudioError(
            f"{name or path}: has no date: give --recorded-at, or put one such as 2025-03-01 in"
            " its name"
        )

    def add(
        self,
        path: str | Path,
        recorded_at: str | date | datetime | None = None,
        *,
        task: str = "speech",
        prompt: str | None = None,
        name: str | None = None,
        channel: int | None = None,
    ) -> Imported:
        """Rate a file and store it. `name` stands in for the file's own, as for an upload.

        Different recordings that are given one time of day are taken to follow each other.
        Raises AudioError for the file's faults, and another VoxgaugeError for the rest.
        """
        path, checked = Path(path), check_task(task, prompt)
        began = parse_time(recorded_at, self.zone) if recorded_at else self.date_of(path, name)
        with _named(path, name):
            return self._add(Request(path, began, checked, prompt, channel), name or path.name)

    def add_all(self, requests: Sequence[Request]) -> Iterator[Imported | AudioError]:
        """One item for each request, in order. Many files are rated on several cores."""
        processes = useful_processes(len(requests)) if self._scorer.backend == CPU else 1
        # The first goes alone, so that the others are checked against its voice.
        alone = 1 if processes > 1 else len(requests)
        for request in requests[:alone]:
            try:
                yield self._add(request, request.path.name)
            except AudioError as error:
                yield error
        if requests[alone:]:
            yield from self._add_in_parallel(requests[alone:], processes)

    def _add(self, request: Request, name: str) -> Imported:
        profile = Profile.load(self._folder)
        self._scorer.set_profile(profile, microphone=self._microphone)
        return self._keep_and_learn(rate_recording(self._scorer, request), request, name, profile)

    def _add_in_parallel(
        self, requests: Sequence[Request], processes: int
    ) -> Iterator[Imported | AudioError]:
        waiting = deque(requests)
        running: deque[tuple[Request, Profile, Future[Rated]]] = deque()
        with workers(processes, "import the rest again") as pool:
            while waiting or running:
                while waiting and len(running) <= processes:
                    request, profile = waiting.popleft(), Profile.load(self._folder)
                    rating = pool.submit(rate, self._models, self._microphone, profile, request)
                    running.append((request, profile, rating))
                request, profile, rating = running.popleft()
                try:
                    yield self._keep_and_learn(rating.result(), request, request.path.name, profile)
                except AudioError as error:
                    yield error

    def _keep_and_learn(
        self, rated: Rated, request: Request, name: str, profile: Profile
    ) -> Imported:
        imported = self._keep(rated, request.began, name)
        # What was learned or enrolled since the rating began must not be overwritten.
        if rated.learned and imported.outcome == "added" and Profile.load(self._folder) == profile:
            rated.learned.save(self._folder)
        return imported

    def _keep(self, rated: Rated, began: datetime, name: str) -> Imported:
        day_only = is_day_only(began)
        later_s = 0.0 if day_only else self._take_turn(rated, began)
        new = not (self._folder / STORE_FILE).exists()
        with editing(self._folder, self.zone if new else None) as store:
            if day_only:
                began = parse_time(began.date(), store.zone)
                later_s = began.timestamp() - rated.summaries[0].start.timestamp()
            summaries = [shifted(each, later_s) for each in rated.summaries]
            origin = Origin(
                microphone=self._microphone,
                recording=rated.audio,
                samples=rated.samples,
                name=name.encode(errors="replace").decode()[:LONGEST_NAME],
                began=summaries[0].start,
                day_only=day_only,
            )
            with snapshot(self._folder) as database:
                copies = find_copies(database, origin)
            counts = store.seq_range()[1], store.revisions()[0]
            stored = store.add(summaries, origin)
            changed = counts != (store.seq_range()[1], store.revisions()[0])
            trending = [spec.name for spec in self._scorer.specs.values() if spec.trend]
            if trending and not self._followed_model():
                store.note_trend_model(trending[0])
        outcome: Outcome = "added" if not copies else "updated" if changed else "unchanged"
        if copies and copies[0].began != summaries[0].start.timestamp():
            outcome = "moved"
        (listed,) = find_recordings(self._folder, [stored[0].session or ""])
        return Imported(**asdict(listed), outcome=outcome)

    def _take_turn(self, rated: Rated, began: datetime) -> float:
        """Otherwise the files of one visit would overlap, and count as copies of each other."""
        offsets = self._one_after_another.setdefault(began, {})
        if rated.samples not in offsets:
            offsets[rated.samples] = self._free_from_s.get(began, 0.0)
            length = rated.summaries[0].end - rated.summaries[0].start
            self._free_from_s[began] = offsets[rated.samples] + length / timedelta(seconds=1)
        return offsets[rated.samples]

    def _followed_model(self) -> str | None:
        with suppress(VoxgaugeError), snapshot(self._folder) as database:
            return device_value(database, "trend_model")
        return None


def own_date(path: Path, zone: ZoneInfo, name: str | None = None) -> datetime | None:
    """From the file's name, or else its own tag. Raises AudioError for one that cannot be right."""
    try:
        if found := time_in_name(name or path.name, zone):
            return found
        with _named(path, name), open_recording(path) as recording:
            tag = recording.recorded_at
        return None if tag is None else parse_time(tag, zone)
    except SettingsError as error:
        raise AudioError(f"{name or path}: {error}") from error


@contextmanager
def _named(path: Path, name: str | None) -> Iterator[None]:
    """The user knows an upload by its name, and not by where it was put."""
    try:
        yield
    except AudioError as error:
        raise AudioError(str(error).replace(str(path), name or str(path), 1)) from error
