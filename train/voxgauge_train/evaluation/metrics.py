"""Classification figures from verdicts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import Struct
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from voxgauge.scoring.verdict import Verdict
from voxgauge_train.data.corpora import Clip
from voxgauge_train.data.labels import class_of
from voxgauge_train.errors import CorpusError


class ClassFigures(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    clips: int


class SpeakerFigures(Struct, frozen=True):
    label: str  # The commonest among their clips.
    score: float
    clips: int


class Metrics(Struct, frozen=True, kw_only=True):
    """Over the clips that got a score. The others are counted in `declined`, by reason."""

    clips: int
    declined: dict[str, int]
    accuracy: float
    balanced_accuracy: float  # The mean recall of the classes that have clips.
    classes: dict[str, ClassFigures]
    confusion: list[list[int]]  # A row for each true class.
    speakers: dict[str, SpeakerFigures]


def labelled(clips: Sequence[Clip], labels: Sequence[str]) -> list[Clip]:
    """The clips that have a label, all of which the model must know."""
    found = {clip.label for clip in clips if clip.label}
    if not found:
        raise CorpusError(
            "no clip has a label: the manifest needs a severity, label or rating column"
        )
    if unknown := {label for label in found if class_of(label, labels) is None}:
        raise CorpusError(
            f"the label {min(unknown)!r} is not one of the model's ({', '.join(labels)})"
        )
    return [clip for clip in clips if clip.label]


def measure(verdicts: Mapping[Clip, Verdict], labels: Sequence[str]) -> Metrics:
    truth, predicted, by_speaker = [], [], defaultdict(list)
    for clip, verdict in verdicts.items():
        place = class_of(clip.label or "", labels)
        if place is not None and verdict.score is not None:
            truth.append(labels[place])
            predicted.append(verdict.severity)
            by_speaker[clip.speaker].append((str(clip.label), verdict.score))
    declined = Counter(str(verdict.reason) for verdict in verdicts.values() if verdict.reason)
    if not truth:
        raise CorpusError(f"no clip got a score; the reasons are {dict(declined)}")
    confusion = confusion_matrix(truth, predicted, labels=list(labels))
    columns = precision_recall_fscore_support(
        truth, predicted, labels=list(labels), zero_division=0
    )
    classes = {
        label: ClassFigures(float(precision), float(recall), float(f1), int(count))
        for label, precision, recall, f1, count in zip(labels, *columns, strict=True)
    }
    return Metrics(
        clips=len(truth),
        declined=dict(declined),
        accuracy=float(confusion.trace() / len(truth)),
        balanced_accuracy=fmean(figures.recall for figures in classes.values() if figures.clips),
        classes=classes,
        confusion=confusion.tolist(),
        speakers={name: _speaker(rows) for name, rows in sorted(by_speaker.items())},
    )


def _speaker(rows: Sequence[tuple[str, float]]) -> SpeakerFigures:
    labels, scores = zip(*rows, strict=True)
    return SpeakerFigures(Counter(labels).most_common(1)[0][0], fmean(scores), len(rows))
