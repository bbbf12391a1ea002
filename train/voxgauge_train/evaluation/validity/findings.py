"""Each property of a valid score, as a measured figure beside its target."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from msgspec import Struct

from voxgauge.models.spec import ModelSpec
from voxgauge_train.evaluation.validity import conditions
from voxgauge_train.evaluation.validity.speakers import interval, rated, rows, speaker_means

GRADES = {"typical": 0, "mild": 1, "moderate": 2, "severe": 3}
_MARKED = ["moderate", "severe"]
_SENTENCES_IN_A_SESSION = 8


class Finding(Struct, frozen=True):
    measure: str
    value: float
    interval: tuple[float, float] | None = None
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        above = self.least is None or self.value >= self.least
        return above and (self.most is None or self.value <= self.most)


def findings(trials: pd.DataFrame, spec: ModelSpec) -> list[Finding]:
    """The findings that these trials allow; the others are left out."""
    clean = rows(trials, "graded")
    sentences = clean[clean.kind == "sentence"]
    found = [
        *_severity(sentences, clean[clean.kind == "word"], spec),
        *_surroundings(trials, sentences, spec),
        *_healthy_voices(trials, spec),
        *_one_person(trials, sentences),
        *_declining(trials, sentences),
    ]
    return [finding for finding in found if np.isfinite(finding.value)]


def slurred_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each speaker, and a column for each level of slurring."""
    slurred = trials[trials.set == "slurred"]
    return slurred.groupby(["speaker", "condition"]).score.mean().unstack()


def shifts(trials: pd.DataFrame, condition: str) -> pd.DataFrame:
    """Each speaker's mean change in `score`, over the sentences scored both ways."""
    before = rows(trials, "graded").set_index("clip").score
    changed = rows(trials, "graded", condition)
    return speaker_means(changed.assign(score=changed.score - changed["clip"].map(before)))


def _severity(sentences: pd.DataFrame, words: pd.DataFrame, spec: ModelSpec) -> Iterator[Finding]:
    speakers = rated(sentences, spec)
    yield _resampled("Speaker r with severity, sentences", _r, speakers, least=0.93)
    yield _resampled("Speaker r with severity, words", _r, speaker_means(words), least=0.85)
    each = sentences.dropna(subset="score").set_index("speaker")[["label", "score"]]
    yield _resampled(
        "AUC of one sentence, typical against moderate or severe",
        lambda table: _auc(table, ["typical"], _MARKED),
        each,
        least=0.97,
    )
    yield _resampled("Points from typical to severe speakers", _gap, speakers, least=35)
    too_low = (speakers.label == "typical") & speakers.rating.isin(_MARKED)
    too_high = (speakers.label == "severe") & speakers.rating.isin(["typical", "mild"])
    yield Finding("Typical speakers rated moderate or severe", int(too_low.sum()), most=0)
    yield Finding("Severe speakers rated typical or mild", int(too_high.sum()), most=0)


def _surroundings(
    trials: pd.DataFrame, sentences: pd.DataFrame, spec: ModelSpec
) -> Iterator[Finding]:
    for change in conditions.HARMLESS:
        changed, name = rows(trials, "graded", change.__name__), change.__name__.replace("_", " ")
        yield _resampled(
            f"Largest move of a speaker: {name}",
            lambda table: table.score.abs().max(),
            shifts(trials, change.__name__),
            most=1 if change is conditions.quieter else 5,
        )
        if change not in (conditions.quieter, conditions.quiet_room):
            yield _scored(f"Sentences still scored: {name}", changed, least=0.8)
    quiet = rows(trials, "graded", "quiet_room")
    severe = quiet[quiet.label == "typical"].severity == "severe"
    yield Finding("Typical sentences called severe in a quiet room", severe.mean(), most=0)


def _healthy_voices(trials: pd.DataFrame, spec: ModelSpec) -> Iterator[Finding]:
    yield _resampled(
        "Healthy accented speakers rated typical",
        lambda table: (table.rating == "typical").mean(),
        rated(rows(trials, "accented"), spec),
        least=0.9,
    )
    if len(controls := rated(rows(trials, "parkinson"), spec)):
        marked = int(controls.rating.isin(_MARKED).sum())
        yield Finding(
            "Healthy readers of another language rated moderate or severe", marked, most=0
        )
    yield _resampled(
        "AUC of speakers, Parkinson's against elderly controls",
        lambda table: _auc(table, ["elderly_control"], ["parkinson"]),
        speaker_means(rows(trials, "parkinson", "common_floor")),
        least=0.75,
    )


def _one_person(trials: pd.DataFrame, sentences: pd.DataFrame) -> Iterator[Finding]:
    yield _resampled(
        "Steps of slurring that lower the speaker's score",
        lambda table: np.mean(np.diff(table.to_numpy()) < 0),
        slurred_scores(trials).dropna(),
        least=0.95,
    )
    sessions = sentences.groupby(["speaker", "session"]).score.agg(["mean", "count"])
    means = sessions[sessions["count"] >= _SENTENCES_IN_A_SESSION]["mean"].groupby("speaker")
    spans = (means.max() - means.min())[means.count() > 1]
    yield Finding("Largest difference between one speaker's sessions", spans.max(), most=5)


def _declining(trials: pd.DataFrame, sentences: pd.DataFrame) -> Iterator[Finding]:
    noises = rows(trials, "noise").score.notna()
    yield Finding("Noise and music clips scored", noises.mean(), most=0.02)
    yield _scored("Pauses of clips scored", rows(trials, "graded", "pauses"), most=0)
    yield _scored("Held vowels scored", rows(trials, "vowels"), most=0)
    yield _scored("Severe sentences scored", sentences[sentences.label == "severe"], least=0.95)
    clean = rows(trials, "graded")
    yield _scored("Severe words scored", clean[(clean.label == "severe") & (clean.kind == "word")])
    for change in conditions.RUINOUS:
        ruined = rows(trials, "graded", change.__name__)
        severe = ruined[ruined.label == "typical"].severity == "severe"
        yield _scored(f"Sentences scored when {change.__name__}", ruined)
        yield Finding(
            f"Typical sentences called severe when {change.__name__}", severe.mean(), most=0
        )


def _resampled(
    measure: str, statistic: Callable[[pd.DataFrame], float], table: pd.DataFrame, **target: float
) -> Finding:
    if table.empty:
        return Finding(measure, np.nan)
    return Finding(measure, float(statistic(table)), interval(statistic, table), **target)


def _scored(measure: str, clips: pd.DataFrame, **target: float) -> Finding:
    table = clips.set_index("speaker")[["score"]]
    return _resampled(measure, lambda table: table.score.notna().mean(), table, **target)


def _r(speakers: pd.DataFrame) -> float:
    """Signed so that a score which falls with severity is positive."""
    grades = speakers.label.map(GRADES)
    if grades.nunique() < 2 or speakers.score.nunique() < 2:
        return np.nan
    return -float(np.corrcoef(grades, speakers.score)[0, 1])


def _gap(speakers: pd.DataFrame) -> float:
    typical, severe = (speakers.score[speakers.label == label] for label in ("typical", "severe"))
    return float(typical.mean() - severe.mean())


def _auc(table: pd.DataFrame, clearer: list[str], less_clear: list[str]) -> float:
    high, low = (table.score[table.label.isin(side)].to_numpy() for side in (clearer, less_clear))
    if not len(high) or not len(low):
        return np.nan
    return float(np.mean(np.sign(high[:, None] - low)) + 1) / 2
