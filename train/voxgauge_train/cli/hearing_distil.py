"""`voxgauge-train hearing-distil`"""

from pathlib import Path
from typing import Any

import click
import msgspec

from voxgauge_train.cli._hearing import bundle_options, needs_hearing_extra, progress
from voxgauge_train.cli._options import EXISTING_FOLDER
from voxgauge_train.errors import RunError
from voxgauge_train.export.quiet import quiet


@click.command()
@click.argument("run", type=EXISTING_FOLDER)
@click.argument("data", type=EXISTING_FOLDER)
@bundle_options("hearing-cpc3")
def command(run: Path, data: Path, out: Path, name: str, **plan: Any) -> None:
    """Distil a RUN of hearing-paper into an edge bundle, on the copy of CPC3 in DATA.

    The bundle is then compared with the listeners of the run's validation signals.
    """
    from voxgauge.models.bundle import SPEC_FILE, write_spec
    from voxgauge_train.data.corpora import cpc3
    from voxgauge_train.hearing.metrics import agreement
    from voxgauge_train.hearing.rig import Rig

    with needs_hearing_extra():
        from voxgauge_train.hearing.streaming.fit import Plan, fit
        from voxgauge_train.hearing.three_branch.run import Run
        from voxgauge_train.hearing.three_branch.teaching import taught_shards
        from voxgauge_train.hearing.three_branch.training import cpc3_parts

    teacher = Run.open(run)
    if teacher.settings.data != "cpc3":
        raise RunError(
            f"{run}: was trained on scenes, whose own labels hearing-fit learns directly"
        )
    parts = cpc3_parts(cpc3.find_root(data), teacher.settings)
    training, validation = (taught_shards(teacher, part, plan["seed"]) for part in parts)
    with quiet():
        from voxgauge_train.hearing.streaming.export import export

    weights, record = fit(training, validation, Plan(**plan), progress)
    bundle = export(
        weights,
        out,
        name=name,
        description="Distilled from a three-branch network trained on CPC3's listeners",
        training={"teacher": msgspec.to_builtins(teacher.settings), "terms": "Those of CPC3"}
        | record,
        two_voices=False,
    )
    rig = Rig(bundle)
    verdicts = [rig.verdict(cpc3.read_ears(signal.path), signal.loss) for signal in parts[1]]
    found = agreement(
        [verdict.score or 0.0 for verdict in verdicts],
        [signal.correctness or 0.0 for signal in parts[1]],
    )
    results = {"validation": msgspec.to_builtins(found)}
    write_spec(out / SPEC_FILE, msgspec.structs.replace(bundle.spec, results=results))
    click.echo(f"wrote {out}; against the validation listeners it has {found}")
