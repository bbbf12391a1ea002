"""voxgauge enroll"""

from pathlib import Path
from typing import Any

import click

from voxgauge.cli._collecting import claimed_state, listen, opened_source, source_options

_PROMPT = "Talk or read aloud in your usual voice and place, alone, for about 40 seconds."


@click.command()
@source_options
@click.option(
    "--from-practice", is_flag=True, help="Take the voice of the latest sessions and imports."
)
@click.option("--forget", is_flag=True, help="Remove the enrolled voice, and score everyone again.")
def enroll(config: Path | None, from_practice: bool, forget: bool, **flags: Any) -> None:
    """Learn the user's voice from 30 s of speech. Afterwards, other voices get no score.

    No audio is stored.
    """
    from voxgauge.profile import Profile
    from voxgauge.speaker.enrolment import Enrolment

    if from_practice and (forget or flags["input"]):
        raise click.UsageError("--from-practice goes with neither --forget nor --input")
    with claimed_state(config, flags) as (settings, folder):
        profile = Profile.load(folder)
        if forget:
            profile.with_voiceprint(None).save(folder)
            print("Removed the enrolled voice." if profile.voiceprint else "No voice was enrolled.")
            return
        if from_practice:
            profile.enrolled_from_heard().save(folder)
            print("Enrolled the voice of the latest practice. Other voices now get no score.")
            return
        with opened_source(settings) as source:
            enrolment = Enrolment()
            listen(enrolment, source, settings, _PROMPT)
            voiceprint = enrolment.finish(microphone=settings.microphone_name or source.name)
        profile.with_voiceprint(voiceprint).save(folder)
    print(f"Enrolled from {voiceprint.speech_s:.0f} s of speech. Other voices now get no score.")
