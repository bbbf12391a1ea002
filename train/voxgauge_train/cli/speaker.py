"""`voxgauge-train speaker`"""

import json
from pathlib import Path
from typing import get_args

import click

from voxgauge.models.bundle import DEFAULT_MODEL
from voxgauge_train.cli._options import EXISTING_FOLDER, FOLDER, read_and_report
from voxgauge_train.errors import CorpusError
from voxgauge_train.export.quiet import quiet


@click.command()
@click.argument("folder", type=FOLDER)
@click.option(
    "--steps",
    default=4000,
    type=click.IntRange(0),
    show_default=True,
    help="Of training. With 0, the encoder and threshold in FOLDER are kept.",
)
@click.option(
    "--corpus", multiple=True, required=True, type=Path, help="Split 3:1:1 by speaker. Repeatable."
)
@click.option("--unfitted", multiple=True, type=Path, help="Only for the threshold and the report.")
@click.option("--refit-space", is_flag=True, help="Fit the space again, even with --steps 0.")
@click.option("--varied", type=Path, help="Many voices and microphones, to fit the space to.")
@click.option("--sessions", type=Path, help="A corpus with several sessions for each speaker.")
@click.option("--noise", required=True, type=EXISTING_FOLDER, help="A folder of noise and music.")
@click.option("--rooms", required=True, type=EXISTING_FOLDER, help="A folder of room responses.")
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="It sets the hop.")
@click.option("--scenes", default=1, type=click.IntRange(1), show_default=True, help="A speaker.")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
def command(
    folder: Path,
    steps: int,
    corpus: tuple[Path, ...],
    unfitted: tuple[Path, ...],
    refit_space: bool,
    varied: Path | None,
    sessions: Path | None,
    noise: Path,
    rooms: Path,
    model: str,
    scenes: int,
    seed: int,
) -> None:
    """Train the speaker encoder in FOLDER, set its threshold, and record its results.

    The weights, the threshold and the results each come from different speakers.
    """
    import numpy as np
    from msgspec.structs import replace

    from voxgauge.models.bundle import write_spec
    from voxgauge.scoring.scorer import Scorer
    from voxgauge.speaker.encoder import SPEC_FILE, Encoder
    from voxgauge_train.data.augment import Acoustics
    from voxgauge_train.data.corpora import load_audio
    from voxgauge_train.speaker.space import fit_space
    from voxgauge_train.speaker.trials import Scene, Trials
    from voxgauge_train.speaker.voices import Role, Voice, across_sessions, read_voices

    fitted = [read_and_report(path, None) for path in corpus]
    apart = [read_and_report(path, None) for path in unfitted]

    def voices(role: Role) -> list[Voice]:
        found = read_voices(fitted, role) + read_voices(apart, role, fitted=False)
        corpora = [voice.corpus for voice in found]
        if not found or min(map(corpora.count, corpora)) < 2:
            raise CorpusError("each corpus needs ten speakers with 36 s of audio each")
        return found

    familiar = Acoustics.load(noise, rooms)
    rng = np.random.default_rng(seed)
    if steps or refit_space:
        speakers = [np.concatenate([each.enrolment, each.trial]) for each in voices("fit")]
        if steps:
            with quiet():
                from voxgauge_train.speaker.build import export, fit
                from voxgauge_train.speaker.examples import Examples

            examples = Examples(speakers, familiar, np.random.default_rng(seed))
            names = [each.name for each in fitted]
            training = {"corpora": names, "speakers": len(speakers), "steps": steps, "seed": seed}
            export(fit(examples, steps=steps, seed=seed), folder, training)
        if varied:
            clips = {clip.speaker: clip for clip in read_and_report(varied, None).clips}
            speakers += [load_audio(clip.path) for clip in list(clips.values())[::2]]
        fit_space(folder, speakers, familiar, np.random.default_rng(seed))
    scorer, encoder = Scorer(models=model, include_declined=True), Encoder(folder)
    unseen, reported = Acoustics.load(noise, rooms, "held_out"), voices("report") * scenes
    trials, threshold = {}, encoder.spec.threshold
    if steps:
        # Harder scenes would lower it, and let more of others' speech into the user's trend.
        tuned_on = voices("threshold") * 2 * scenes
        tuning = Trials(scorer, encoder).in_rooms(tuned_on, familiar, rng, "calm")
        trials["threshold_speakers"], threshold = tuning, tuning.threshold()
    for scene in get_args(Scene):
        trials[f"unseen_{scene}"] = Trials(scorer, encoder).in_rooms(reported, unseen, rng, scene)
    if sessions:
        returning = read_and_report(sessions, None)
        for name, same in (("later_session", True), ("later_session_and_microphone", False)):
            pairs = list(across_sessions(returning, same_microphone=same))
            if len({each.speaker for each in pairs}) > 1:
                trials[name] = Trials(scorer, encoder).as_recorded(pairs, rng)
            else:
                click.echo(f"{sessions}: too few speakers for {name}", err=True)
    results = {"model": model} | {name: each.figures(threshold) for name, each in trials.items()}
    write_spec(folder / SPEC_FILE, replace(encoder.spec, threshold=threshold, results=results))
    click.echo(json.dumps({"threshold": threshold} | results, indent=2))
