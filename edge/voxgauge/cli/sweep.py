"""voxgauge sweep"""

import os
import random
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.cli import options
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.system.text import printable

if TYPE_CHECKING:
    from voxgauge.comparison.player import Player
    from voxgauge.comparison.sweep import Stimulus
    from voxgauge.mqtt.remote_rig import RemoteRig

_MOST_UNHEARD = 5


@click.command()
@click.argument("speech", nargs=-1, required=True, type=Path, metavar="SPEECH...")
@click.option(
    "--masker",
    "maskers",
    multiple=True,
    default=["speech-shaped"],
    metavar="PATH",
    help="A file, a folder or speech-shaped (default); repeatable.",
)
@click.option(
    "--snr",
    "snrs",
    multiple=True,
    default=["-15:10:5"],
    metavar="DB",
    help="As -5,0,5 or FROM:TO:STEP. Default: -15:10:5.",
)
@click.option("--output", "-o", type=Path, default="sweep", metavar="DIR", help="Default: sweep.")
@click.option(
    "--level-dbfs", type=click.FloatRange(-80, 0), default=-26, metavar="DB", help="Default: -26."
)
@click.option(
    "--lead-s",
    type=click.FloatRange(0, 60),
    default=1,
    metavar="S",
    help="Of masker alone, for the aid to settle. Default: 1.",
)
@click.option(
    "--setting",
    "settings",
    multiple=True,
    metavar="NAME",
    help="Play the files as this setting's trials; repeatable.",
)
@click.option("--no-play", is_flag=True, help="List each setting's files, for you to process.")
@click.option("--hearing-loss", metavar="LOSS", help="Of the trials. Default: the monitor's.")
@click.option("--blind", is_flag=True, help="Do not name the clean sentence in the trials.")
@click.option("--output-device", metavar="NAME", help="To play on. Default: the system's.")
@click.option("--player", metavar="COMMAND", help="Instead, a program that plays a file and waits.")
@click.option(
    "--tail-s",
    type=click.FloatRange(0, 60),
    default=0.5,
    metavar="S",
    help="More than the rig's latency. Default: 0.5.",
)
@options.config
@click.option("--broker", metavar="URL", help="Default: the embedded one of a monitor here.")
@click.option("--id", metavar="NAME", help="The rig's. Default: the only one online.")
@options.broker_login
def sweep(
    speech: tuple[Path, ...],
    maskers: tuple[str, ...],
    snrs: tuple[str, ...],
    output: Path,
    level_dbfs: float,
    lead_s: float,
    settings: tuple[str, ...],
    no_play: bool,
    blind: bool,
    output_device: str | None,
    player: str | None,
    tail_s: float,
    config: Path | None,
    **flags: Any,
) -> None:
    """Mix clean sentences with maskers at several SNRs, and play them through a rig as trials.

    The rig is `voxgauge run --model hearing --reference-dir SPEECH`. The scores are added to
    DIR/results.csv, for `voxgauge compare`. Trials that it already holds are not played again.
    """
    from voxgauge.comparison.player import command_player, device_player
    from voxgauge.comparison.sweep import find_sentences, make_sweep, parse_snrs, write_manifest
    from voxgauge.mqtt.address import tls_context
    from voxgauge.mqtt.remote_rig import RemoteRig
    from voxgauge.settings import load_login, load_settings

    if not all(0 < len(setting.strip()) <= 200 for setting in settings):
        raise SettingsError("a setting's name has from 1 to 200 characters")
    if player and output_device:
        raise click.UsageError("give --player or --output-device, not both")
    sentences = find_sentences(speech, [output, *map(Path, maskers)])
    made = make_sweep(
        sentences, maskers, parse_snrs(snrs), output / "mixed", level_dbfs=level_dbfs, lead_s=lead_s
    )
    try:
        stimuli = list(made)
        write_manifest(output / "manifest.csv", stimuli, settings if no_play else ())
        _say(f"Made {len(stimuli)} files in {output / 'mixed'}, and {output / 'manifest.csv'}.")
        if no_play or not settings:
            return
        play = command_player(player) if player else device_player(output_device)
        own = load_settings(flags, os.environ, config)
        address = own.broker or own.listen.from_here()
        tls = tls_context(own.ca_file, own.cert_file, own.key_file) if address.encrypted else None
        with RemoteRig(address, load_login(own, os.environ), tls, own.id) as rig:
            loss = str(own.hearing_loss or rig.usual_hearing_loss())
            _run(rig, partial(_play, play, tail_s), stimuli, settings, output, loss, blind=blind)
    except OSError as error:
        raise VoxgaugeError(f"{error.filename or output}: {error.strerror}") from error


def _run(
    rig: "RemoteRig",
    play: "Player",
    stimuli: Sequence["Stimulus"],
    settings: Sequence[str],
    folder: Path,
    hearing_loss: str,
    *,
    blind: bool,
) -> None:
    from voxgauge.comparison.sweep_results import SweepResults

    results, method = SweepResults(folder / "results.csv"), "blind" if blind else "haspi"
    # Every setting meets one order, in which an aid cannot adapt to a steadily rising SNR.
    stimuli = random.Random(0).sample(stimuli, len(stimuli))
    for setting in settings:
        waiting = [s for s in stimuli if not results.has_score(setting, s, method, hearing_loss)]
        if len(waiting) < len(stimuli):
            _say(f"{setting}: {len(stimuli) - len(waiting)} trials already have a score.")
        if waiting and len(settings) > 1:
            _say(f"Switch the rig to {setting}, and press Enter.")
            if not sys.stdin.readline():
                raise SettingsError("nobody pressed Enter; in a script, give one --setting a run")
        unheard = 0
        for number, stimulus in enumerate(waiting, 1):
            summary = rig.trial(
                partial(play, stimulus.file),
                label=setting,
                hearing_loss=hearing_loss,
                reference=None if blind else stimulus.sentence.name,
                sentence=stimulus.sentence.name,
                snr=stimulus.snr,
            )
            results.add(setting, stimulus, summary)
            outcome = summary["reason"] or f"{summary['score']:.1f}"
            dead = f" (the {summary['dead_ear']} ear is dead)" if summary.get("dead_ear") else ""
            _say(f"{setting} {number}/{len(waiting)}: {stimulus.file.name}: {outcome}{dead}")
            silent = summary["reason"] in ("no_speech", "reference_not_found", "too_short")
            unheard = unheard + 1 if silent else 0
            if unheard == number == _MOST_UNHEARD and len(waiting) == len(stimuli):
                raise VoxgaugeError(
                    f"the rig heard no whole sentence in {number} trials: check the output device,"
                    " the cables and --tail-s"
                )
    _say(f"Next: voxgauge compare {results.path}")


def _play(player: "Player", tail_s: float, file: Path) -> None:
    player(file)
    time.sleep(tail_s)


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
