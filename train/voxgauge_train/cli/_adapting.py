"""`voxgauge-train fit`, when it is given a model to adapt and not a recipe."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import msgspec
import numpy as np
import pandas as pd

from voxgauge.models.bundle import Bundle
from voxgauge.models.spec import Scale
from voxgauge_train.clarity.adapt import Adaptation, Hearing
from voxgauge_train.clarity.adapted_bundle import write_adapted
from voxgauge_train.data.corpora import Clip, Corpus
from voxgauge_train.data.labels import class_of
from voxgauge_train.data.ratings import ratings_of
from voxgauge_train.errors import CorpusError, RunError
from voxgauge_train.evaluation.agreement import agreement
from voxgauge_train.evaluation.metrics import labelled
from voxgauge_train.export.naming import checked_name

# The scores of the first and the last class. They leave room above and below.
_CLEAREST, _LEAST_CLEAR = 88.0, 35.0


def adapt(
    parent: Bundle,
    corpora: Sequence[Corpus],
    out: Path,
    *,
    labels: Sequence[str],
    rating: str | None,
) -> None:
    if "pooled" not in parent.load().outputs:
        raise RunError(f"{parent.spec.name} cannot be adapted this way: give its recipe and --from")
    if out.resolve() == parent.folder.resolve():
        raise RunError(f"{out}: is the model being adapted; give another --out")
    name = checked_name(out.resolve().name)
    if name == parent.spec.name:
        name += "-adapted"
    several = len(corpora) > 1
    clips = [
        replace(clip, speaker=f"{corpus.name}.{clip.speaker}") if several else clip
        for corpus in corpora
        for clip in corpus.clips
        if clip.prompt_kind in ("word", "sentence", None)
    ]
    ratings = {} if labels else ratings_of(clips, rating)
    wanted, scale = (
        (ratings, Scale()) if ratings else _by_class(clips, labels or parent.spec.scale.labels)
    )
    hearing = Hearing.of(parent, list(wanted))
    if len({wanted[clip] for clip in hearing.clips}) < 2:
        raise CorpusError("the scored clips need at least two different labels or ratings")
    if ratings:
        wanted = _on_the_scale(ratings, hearing)
    adaptation = Adaptation(hearing, wanted)
    table = pd.DataFrame(
        [(c.speaker, wanted[c]) for c in hearing.clips], columns=["speaker", "rating"]
    )
    click.echo(f"Scored {len(table)} of {len(wanted)} clips. Each speaker is left out in turn:")
    if met := set(table.speaker) & set(parent.spec.training.get("speakers", ())):
        click.echo(
            f"{parent.spec.name} met {len(met)} of them in training, which flatters both rows."
        )
    for stage, scores in ("Before", hearing.scores), ("After", adaptation.left_out_scores()):
        speakers = table.assign(score=scores).groupby("speaker").mean()
        error = (speakers.score - speakers.rating).abs().mean()
        click.echo(f"{stage}: {agreement(table.assign(score=scores))}; {error:.1f} points off")
    inherited = {
        key: value
        for key, value in parent.spec.training.items()
        if key not in ("calibration", "guided_design")
    }
    training = inherited | {
        "started_from": f"{parent.spec.name} {parent.spec.version}",
        "corpora": [*inherited.get("corpora", ()), *(corpus.name for corpus in corpora)],
        "speakers": [*inherited.get("speakers", ()), *sorted(set(table.speaker))],
    }
    spec = msgspec.structs.replace(parent.spec, name=name, scale=scale, training=training)
    write_adapted(parent, adaptation.weights(), out, spec)
    click.echo(f"Wrote the bundle {out}. Use it with: voxgauge score --model {out} FILE")


def _by_class(clips: Sequence[Clip], labels: Sequence[str]) -> tuple[dict[Clip, float], Scale]:
    values = np.linspace(_CLEAREST, _LEAST_CLEAR, len(labels))
    places = {clip: class_of(clip.label or "", labels) for clip in labelled(clips, labels)}
    boundaries = tuple(((values[1:] + values[:-1]) / 2).round(1).tolist())
    wanted = {clip: float(values[place]) for clip, place in places.items() if place is not None}
    return wanted, Scale(labels=tuple(labels), boundaries=boundaries)


def _on_the_scale(ratings: dict[Clip, float], hearing: Hearing) -> dict[Clip, float]:
    """Percentages stay as they are. Other ratings are stretched, with the clearer end on top."""
    values = np.array([ratings[clip] for clip in hearing.clips])
    rising = np.corrcoef(values, hearing.scores)[0, 1] > 0
    if rising and values.min() >= 0 and 10 < values.max() <= 100:
        return ratings
    worst, best = (values.min(), values.max())[:: 1 if rising else -1]
    click.echo(f"A rating of {best:g} becomes {_CLEAREST:g}, and {worst:g} {_LEAST_CLEAR:g}.")
    slope = (_CLEAREST - _LEAST_CLEAR) / (best - worst)
    return {clip: _LEAST_CLEAR + slope * (value - worst) for clip, value in ratings.items()}
