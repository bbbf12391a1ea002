"""Messages about the monitor itself: its session, set-up and health."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from voxgauge.messages.base import Message
from voxgauge.messages.commands import Action, CommandId
from voxgauge.messages.scores import Ending
from voxgauge.results import Reason, Task
from voxgauge.sources import MicrophoneState

SetupTask = Literal["enroll", "calibrate"]
SetupState = Literal["idle", "listening", "needs_reading", "done", "failed"]


class SessionState(Message, frozen=True, kw_only=True):
    """The answer to a command. It has no `action` when the monitor changed state by itself."""

    id: CommandId | None
    action: Action | None
    error: str | None = None  # Why the command was refused.
    state: Literal["idle", "active", "muted"]
    session: str | None
    label: str | None  # In the answer to `stop`, that of the session that it ended.
    started: Annotated[datetime, Meta(tz=True)] | None = None  # When the session began.
    task: Task | None = None
    prompt: str | None = None
    reference: str | None = None
    ended_by: Ending | None = None  # Set if a session has just ended.
    offset_s: float
    hearing_loss: str | None = None  # What hearing models assume from here on.
    full_scale_db_spl: float | None = None


class Setup(Message, frozen=True, kw_only=True):
    """What the device knows of its user and microphone, and how its latest task is going."""

    task: SetupTask | None
    state: SetupState
    progress: Annotated[float, Meta(ge=0, le=1)]
    problem: str | None  # Why the latest sound is of no use, or why the task failed.
    enrolled_at: datetime | None
    calibrated_at: datetime | None  # Of the microphone in use.
    can_enroll: bool = False  # Enough was heard in practice to enrol from that.


class InputLevel(Message, frozen=True, kw_only=True):
    """Of whatever the source hears, for the terminal's meter. It has no topic."""

    level_dbfs: float


class Health(Message, frozen=True, kw_only=True):
    """The state of the device. Totals count from the start of the process."""

    source: str
    microphone: MicrophoneState
    muted: bool
    lag_s: float
    dropped_s: float
    unscored_s: Mapping[Reason, float]
    outbox_depth: int
    store_id: str  # Changes when `seq` starts again.
    first_seq: int  # Of the oldest summary held, or `last_seq` + 1 if there is none.
    last_seq: int
    revisions: int = 0  # How many summaries were ever changed or removed.
    first_revised_seq: int | None = None
    store_error: str | None
    store_damage: str | None = None  # What was set aside and what was saved, in this run.
    summaries_lost: int = 0
    clock_synced: bool | None
    backend: str
    versions: Mapping[str, str]
    models: Mapping[str, str]
    model_kinds: Mapping[str, Literal["speech", "hearing"]] = {}
