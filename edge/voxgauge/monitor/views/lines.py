"""Plain log lines, for a service manager or a pipe."""

import logging

from voxgauge.messages import Cleared, Message, Score, SessionState, Setup, Summary, Trend

log = logging.getLogger(__name__)


class LineView:
    """Scores, trends and labels are at debug level: a journal is not private, nor ever erased."""

    def __init__(self) -> None:
        self._session: tuple[str, str | None] = ("idle", None)
        self._standing: tuple[str, int | None] | None = None

    def receive(self, message: Message | Cleared) -> None:
        verbose = log.isEnabledFor(logging.DEBUG)
        match message:
            case Score() if verbose:
                values = message.offset_s, message.model, describe_score(message)
                log.debug("%7.2f s  %s %s", *values)
            case Summary() if type(message) is Summary:
                stored = f"{message.kind} summary, {message.model}: stored"
                log.info("%s", describe_summary(message) if verbose else stored)
            case Trend() if (message.direction, message.days_needed) != self._standing:
                self._standing = message.direction, message.days_needed
                log.debug("trend: %s", describe_trend(message))
            case SessionState() if (message.state, message.session) != self._session:
                self._session = message.state, message.session
                log.info("session: %s", describe_session(message) if verbose else message.state)
            case Setup(state="done"):
                log.info("%s: done", message.task)
            case Setup(state="failed"):
                log.warning("%s: %s", message.task, message.problem)


def describe_score(rated: Score | Summary) -> str:
    words = [f"{rated.score:.0f}", rated.severity]
    if (rated.left, rated.right) != (None, None):
        left, right = ("-" if ear is None else f"{ear:.0f}" for ear in (rated.left, rated.right))
        words.append(f"(left {left}, right {right})")
    if rated.hearing_loss:
        words.append(f"with hearing loss {rated.hearing_loss}")
        if rated.full_scale_db_spl:
            words.append(f"at {rated.full_scale_db_spl:g} dB SPL full scale")
    return " ".join(filter(None, words))


def describe_summary(summary: Summary) -> str:
    label = f" ({summary.label})" if summary.label else ""
    head = f"{summary.kind} summary{label}, {summary.model}:"
    if summary.score is None:
        return f"{head} no score ({summary.reason})"
    return f"{head} {describe_score(summary)}, {summary.speech_s:.0f} s of speech"


def describe_trend(trend: Trend) -> str:
    if trend.direction != "insufficient_data" and trend.change is not None:
        return f"{trend.direction}, {trend.change:+.0f} from a baseline of {trend.baseline:.0f}"
    recent = "" if trend.score is None else f" (recent score {trend.score:.0f})"
    needed = f"days still needed: {trend.days_needed}" if trend.days_needed else trend.doubt
    return f"{needed}{recent}"


def describe_session(session: SessionState) -> str:
    return (
        f"{session.state} ({session.label})" if session.session and session.label else session.state
    )
