"""Each property of a valid score, as a measured figure beside its bound."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from voxgauge.models.spec import ModelSpec
from voxgauge_train.evaluation.validity import conditions, garbling, pace
from voxgauge_train.evaluation.validity.figures import (
    MARKED,
    Finding,
    auc,
    gap,
    r_with_severity,
    resampled,
    share_scored,
)
from voxgauge_train.evaluation.validity.speakers import rated, rows, speaker_means

_SENTENCES_IN_A_SESSION = 8
_SENTENCES_IN_A_SET = 10
_POINTS_ALLOWED = {"quieter": 1, "dc_offset": 1, "mains_buzz": 4, "quiet_room": 5}


def findings(trials: pd.DataFrame, spec: ModelSpec) -> list[Finding]:
    """The findings that these trials allow; the others are left out."""
    clean = rows(trials, "graded")
    sentences = clean[clean.kind == "sentence"]
    points = gap(speaker_means(sentences))
    found = [
        *_severity(sentences, clean[clean.kind == "word"], spec),
        *_pace(trials, points),
        *_unintelligible(trials, points),
        *_surroundings(trials, points),
        *_healthy_voices(trials, spec),
        *_one_person(trials, sentences, points),
        *_declining(trials, sentences),
    ]
    return [finding for finding in found if np.isfinite(finding.value)]


def slurred_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each speaker, and a column for each level of slurring."""
    slurred = trials[trials.set == "slurred"]
    return slurred.groupby(["speaker", "condition"]).score.mean().unstack()


def shifts(trials: pd.DataFrame, condition: str) -> pd.DataFrame:
    """Each speaker's mean change in `score`, over the sentences scored both ways."""
    return speaker_means(_changes(trials, condition))


def _changes(trials: pd.DataFrame, condition: str) -> pd.DataFrame:
    before = rows(trials, "graded").set_index("clip").score
    changed = rows(trials, "graded", condition)
    return changed.assign(score=changed.score - changed["clip"].map(before))


def _severity(sentences: pd.DataFrame, words: pd.DataFrame, spec: ModelSpec) -> Iterator[Finding]:
    speakers, by_words = rated(sentences, spec), speaker_means(words)
    yield resampled("Speaker r with severity, sentences", r_with_severity, speakers, least=0.93)
    yield resampled("Speaker r with severity, words", r_with_severity, by_words, least=0.85)
    for kind, clips in ("sentences", sentences), ("words", words):
        paces = speaker_means(clips.assign(score=clips.words_per_s))
        yield resampled(f"The same r from words per second alone, {kind}", r_with_severity, paces)
    yield resampled(
        "AUC of one sentence, typical against moderate or severe",
        lambda table: auc(table, ["typical"], MARKED),
        sentences.dropna(subset="score").set_index("speaker")[["label", "score"]],
        least=0.97,
    )
    yield resampled("The gap: points from typical to severe speakers", gap, speakers, least=35)
    too_low = (speakers.label == "typical") & speakers.rating.isin(MARKED)
    too_high = (speakers.label == "severe") & speakers.rating.isin(["typical", "mild"])
    yield Finding("Typical speakers rated moderate or severe", int(too_low.sum()), most=0)
    yield Finding("Severe speakers rated typical or mild", int(too_high.sum()), most=0)
    if len(severe := rated(words[words.label == "severe"], spec, refit=False)):
        typical = int((severe.rating == "typical").sum())
        yield Finding("Severe speakers whose words rate typical", typical, most=0)


def _pace(trials: pd.DataFrame, points: float) -> Iterator[Finding]:
    for change in pace.PACES:
        moved, name = shifts(trials, change.__name__), change.__name__
        yield _mean_move(name, moved, points, most=0.1)
        largest = moved.groupby("label").score.mean().abs().max()
        yield Finding(f"Largest move of a severity group, points: {name}", largest, most=6)


def _unintelligible(trials: pd.DataFrame, points: float) -> Iterator[Finding]:
    """A declined sentence counts as a fall of the whole gap."""
    for change in garbling.UNINTELLIGIBLE:
        falls = _changes(trials, change.__name__).fillna({"score": -points})
        yield resampled(
            f"Fall of a typical speaker, over the gap: {change.__name__.replace('_', ' ')}",
            lambda table: -table.score.mean() / points,
            speaker_means(falls),
            least=0.667,
        )


def _surroundings(trials: pd.DataFrame, points: float) -> Iterator[Finding]:
    for change in conditions.HARMLESS:
        key = change.__name__
        moved, name = shifts(trials, key), key.replace("_", " ").replace("dc", "DC")
        if key not in _POINTS_ALLOWED:
            yield _mean_move(name, moved, points, most=0.12)
            scored = rows(trials, "graded", key)
            yield share_scored(f"Sentences still scored: {name}", scored, least=0.8)
        yield Finding(
            f"Largest move of a speaker, points: {name}",
            moved.score.abs().max(),
            most=_POINTS_ALLOWED.get(key, round(0.12 * points, 1)),
        )
    quiet = rows(trials, "graded", "quiet_room")
    severe = quiet[quiet.label == "typical"].severity == "severe"
    yield Finding("Typical sentences called severe in a quiet room", severe.mean(), most=0)


def _mean_move(name: str, moved: pd.DataFrame, points: float, *, most: float) -> Finding:
    measure = f"Mean move of a speaker, over the gap: {name}"
    return resampled(measure, lambda table: table.score.abs().mean() / points, moved, most=most)


def _healthy_voices(trials: pd.DataFrame, spec: ModelSpec) -> Iterator[Finding]:
    yield resampled(
        "Healthy accented speakers rated typical",
        lambda table: (table.rating == "typical").mean(),
        rated(rows(trials, "accented"), spec),
        least=0.9,
    )
    foreign = rows(trials, "languages").dropna(subset="score")
    yield resampled(
        "Healthy sentences in unseen languages rated moderate or severe",
        lambda table: table.severity.isin(MARKED).mean(),
        foreign.set_index("session")[["severity"]],
        most=0.05,
    )
    if len(controls := rated(rows(trials, "parkinson"), spec)):
        marked = int(controls.rating.isin(MARKED).sum())
        yield Finding("Healthy controls of Parkinson's rated moderate or severe", marked, most=0)
    yield resampled(
        "AUC of speakers, Parkinson's against elderly controls",
        lambda table: auc(table, ["elderly_control"], ["parkinson"]),
        speaker_means(rows(trials, "parkinson", "common_floor")),
    )


def _one_person(trials: pd.DataFrame, sentences: pd.DataFrame, points: float) -> Iterator[Finding]:
    yield resampled(
        "Steps of slurring that lower the speaker's score",
        lambda table: np.mean(np.diff(table.to_numpy()) < 0),
        slurred_scores(trials).dropna(),
        least=0.95,
    )
    sessions = sentences.groupby(["speaker", "session"]).score.agg(["mean", "var", "count"])
    variance = sessions[sessions["count"] >= 2 * _SENTENCES_IN_A_SET]["var"].mean()
    yield Finding(
        "Deviation between two sets of ten sentences, over the gap",
        np.sqrt(2 * variance / _SENTENCES_IN_A_SET) / points,
        most=0.1,
    )
    means = sessions[sessions["count"] >= _SENTENCES_IN_A_SESSION]["mean"].groupby("speaker")
    spans = (means.max() - means.min())[means.count() > 1]
    yield Finding("Largest difference between one speaker's sessions, points", spans.max())


def _declining(trials: pd.DataFrame, sentences: pd.DataFrame) -> Iterator[Finding]:
    noises = rows(trials, "noise").score.notna()
    yield Finding("Noise and music clips scored", noises.mean(), most=0.02)
    yield share_scored("Pauses of clips scored", rows(trials, "graded", "pauses"), most=0)
    yield share_scored("Held vowels scored", rows(trials, "vowels"), most=0.05)
    yield share_scored("Syllable drills scored", rows(trials, "drills"), most=0.05)
    clean, severe_sentences = rows(trials, "graded"), sentences[sentences.label == "severe"]
    yield share_scored("Severe sentences scored", severe_sentences, least=0.95)
    severe_words = clean[(clean.label == "severe") & (clean.kind == "word")]
    yield share_scored("Severe words scored", severe_words)
    for change in conditions.RUINOUS:
        ruined = rows(trials, "graded", change.__name__)
        severe = ruined[ruined.label == "typical"].severity == "severe"
        yield share_scored(f"Sentences scored when {change.__name__}", ruined)
        yield Finding(
            f"Typical sentences called severe when {change.__name__}", severe.mean(), most=0
        )
