"""`voxgauge-train evaluate`"""

from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec.structs import replace

from voxgauge.models.bundle import SPEC_FILE, Bundle, write_spec
from voxgauge_train.cli._options import (
    EXISTING_FOLDER,
    FOLDER,
    layout_option,
    rating_option,
    read_and_report,
)
from voxgauge_train.data.corpora import Clip
from voxgauge_train.data.ratings import ratings_of
from voxgauge_train.errors import CorpusError
from voxgauge_train.evaluation.selection import Selection, select
from voxgauge_train.evaluation.verdicts import judge_clips
from voxgauge_train.papers.fitting.run_folder import RunFolder


@click.command()
@click.argument("model")
@click.argument("corpus", type=click.Path(path_type=Path))
@click.option("--out", type=FOLDER, help="Write tables and pictures here.")
@layout_option
@rating_option
@click.option("--test-part-of", type=EXISTING_FOLDER, help="Use only this run's test clips.")
@click.option("--include-seen", is_flag=True, help="Keep training speakers, and say so.")
@click.option("--namesakes", is_flag=True, help="Speakers with training ids are other people.")
@click.option(
    "--record", is_flag=True, help="Note the headline figures in the bundle's model.yaml."
)
@click.option("--validity", is_flag=True, help="Test the score's validity instead of its accuracy.")
@click.option(
    "--left-out",
    type=EXISTING_FOLDER,
    help="For validity: a folder of bundles, each named for the speaker whom it never met.",
)
@click.option("--noise", type=EXISTING_FOLDER, help="For validity: noise and music.")
@click.option("--rooms", type=EXISTING_FOLDER, help="For validity: room responses.")
@click.option("--accented", type=EXISTING_FOLDER, help="For validity: healthy accented speakers.")
@click.option("--languages", type=EXISTING_FOLDER, help="For validity: healthy speech by language.")
@click.option("--parkinson", type=EXISTING_FOLDER, help="For validity: patients and controls.")
def command(
    model: str,
    corpus: Path,
    out: Path | None,
    layout: str | None,
    rating: str | None,
    test_part_of: Path | None,
    include_seen: bool,
    namesakes: bool,
    record: bool,
    validity: bool,
    left_out: Path | None,
    noise: Path | None,
    rooms: Path | None,
    accented: Path | None,
    languages: Path | None,
    parkinson: Path | None,
) -> None:
    """Measure a bundle on speakers that it was not trained on.

    MODEL is a shipped model or a bundle's folder. CORPUS is a folder or a CSV manifest.
    """
    from voxgauge_train.evaluation.metrics import labelled

    bundle = Bundle.find(model)
    spec, source = bundle.spec, read_and_report(corpus, layout)
    known = {clip.label for clip in source.clips} & set(spec.scale.labels)
    ratings = {} if known and not rating else ratings_of(source.clips, rating)
    clips = list(ratings) or labelled(source.clips, spec.scale.labels)
    if test_part_of:
        wanted = set(RunFolder(test_part_of).setup().test_clips)
        clips = [clip for clip in clips if str(clip.path.resolve()) in wanted]
        if not clips:
            raise CorpusError(f"{corpus}: has none of the test clips of {test_part_of}")
    stand_ins = (
        {path.parent.name: path.parent for path in left_out.glob(f"*/{SPEC_FILE}")}
        if left_out
        else {}
    )
    selection = select(
        clips, spec, include_seen=include_seen, namesakes=namesakes, left_out_in_turn=stand_ins
    )
    if selection.left_out:
        click.echo(f"Left out {len(selection.left_out)} speakers heard in training", err=True)
    if validity or left_out or noise or rooms or accented or languages or parkinson:
        from voxgauge_train.evaluation.validity.run import measure_validity

        found, text = measure_validity(
            bundle,
            selection.clips,
            left_out=stand_ins,
            accented=read_and_report(accented, None) if accented else None,
            languages=read_and_report(languages, None) if languages else None,
            parkinson=read_and_report(parkinson, None) if parkinson else None,
            noise=noise,
            rooms=rooms,
            out=out,
        )
        click.echo(f"{text}Measured on: {selection.novelty}.")
        results: dict[str, Any] = {
            "validity": {finding.measure: round(float(finding.value), 3) for finding in found}
        }
    elif ratings:
        results = {source.name: _agreement(bundle, source.name, selection, ratings, out)}
    else:
        results = {source.name: _accuracy(bundle, source.name, selection, out)}
    if record:
        write_spec(bundle.folder / SPEC_FILE, replace(spec, results={**spec.results, **results}))


def _agreement(
    bundle: Bundle, corpus: str, selection: Selection, ratings: dict[Clip, float], out: Path | None
) -> dict[str, Any]:
    import pandas as pd

    from voxgauge_train.evaluation import report
    from voxgauge_train.evaluation.agreement import agreement

    verdicts = judge_clips(bundle, selection.clips)
    rows = [(clip.speaker, ratings[clip], verdict.score) for clip, verdict in verdicts.items()]
    found = agreement(pd.DataFrame(rows, columns=["speaker", "rating", "score"]))
    click.echo(f"{bundle.spec.name} on {corpus}: {selection.novelty}\n{found}")
    figures = {"measured_on": selection.novelty, **msgspec.to_builtins(found)}
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / "metrics.json").write_bytes(msgspec.json.format(msgspec.json.encode(figures)))
        report.write_clips(out / "clips.csv", verdicts)
    return figures


def _accuracy(
    bundle: Bundle, corpus: str, selection: Selection, out: Path | None
) -> dict[str, Any]:
    from voxgauge_train.evaluation import report
    from voxgauge_train.evaluation.metrics import measure

    spec = bundle.spec
    verdicts = judge_clips(bundle, selection.clips)
    if damaged := len(set(selection.clips) - verdicts.keys()):
        click.echo(f"Skipped {damaged} damaged clips", err=True)
    metrics = measure(verdicts, spec.scale.labels)

    title = f"{spec.name} on {corpus}: {selection.novelty}"
    if set(spec.training.get("calibration", {}).get("speakers", ())) & metrics.speakers.keys():
        title += " (the class boundaries were set on them; --validity leaves each one out)"
    click.echo(report.as_text(title, metrics))
    if out:
        out.mkdir(parents=True, exist_ok=True)
        report.write_metrics(out / "metrics.json", spec, corpus, selection.novelty, metrics)
        report.write_clips(out / "clips.csv", verdicts)
        report.draw_confusion(out / "confusion.png", title, metrics)
    return {
        "measured_on": selection.novelty,
        "speakers": len(metrics.speakers),
        "clips": metrics.clips,
        "accuracy": round(metrics.accuracy, 3),
        "balanced_accuracy": round(metrics.balanced_accuracy, 3),
    }
