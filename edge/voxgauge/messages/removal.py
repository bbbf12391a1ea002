"""The message that takes a summary back."""

from voxgauge.messages.base import Message


class Removal(Message, frozen=True, kw_only=True):
    """The summary with this `id` was removed from the history. Delete your copy of it."""

    id: str
    seq: int  # The summary's own, so that the numbering has no gap.
    revision: int  # A summary with the same id and a higher revision has been imported again.
    model: str
