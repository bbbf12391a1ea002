"""voxgauge calibrate"""

import sys
from pathlib import Path
from typing import Any

import click

from voxgauge.cli._collecting import claimed_state, listen, opened_source, source_options
from voxgauge.system.text import printable

_PROMPTS = {
    False: "Hold a steady 'ah' from your usual place for five seconds, and watch the meter.",
    True: "Measuring the sound for five seconds; watch the meter.",
}


@click.command()
@click.option(
    "--db-spl", "--spl", type=float, metavar="DB", help="The meter's reading. Default: ask after."
)
@click.option("--steady", is_flag=True, help="The sound is a tone or noise that is already on.")
@source_options
@click.option("--forget", is_flag=True, help="Remove every microphone's calibration.")
def calibrate(
    config: Path | None, db_spl: float | None, steady: bool, forget: bool, **flags: Any
) -> None:
    """Set dB SPL for a microphone, from a sound level meter that hears the same held vowel.

    Set the meter to C or Z weighting and slow response. With --input, it holds for recordings.
    """
    from msgspec.structs import replace

    from voxgauge.profile import Profile
    from voxgauge.voice.calibration import Calibrator, check_reading

    if db_spl is not None:
        check_reading(db_spl)
    elif not forget and not sys.stdin.isatty():
        raise click.UsageError("give the meter's reading, such as --db-spl 72")
    with claimed_state(config, flags) as (settings, folder):
        profile = Profile.load(folder)
        if forget:
            replace(profile, calibrations=()).save(folder)
            print("Removed the calibration." if profile.calibrations else "Nothing was calibrated.")
            return
        with opened_source(settings) as source:
            calibrator = Calibrator(steady=steady)
            listen(calibrator, source, settings, _PROMPTS[steady])
            level_dbfs = calibrator.level_dbfs()
        if db_spl is None:
            db_spl = click.prompt("The meter's reading in dB", type=float, err=True)
        microphone = settings.microphone_name or source.name
        profile.with_calibration(calibrator.finish(db_spl, microphone=microphone)).save(folder)
    print(f"Calibrated {printable(microphone)}: {level_dbfs:.1f} dBFS is {db_spl:.1f} dB SPL.")
