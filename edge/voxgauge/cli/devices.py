"""voxgauge devices"""

import json

import click

from voxgauge.cli import options
from voxgauge.cli.output import complain, print_table


@click.command()
@options.as_json
def devices(as_json: bool) -> None:
    """List microphones. Any part of a name will do for `run --device`."""
    from voxgauge.sources.portaudio import PortAudio

    found = PortAudio().devices()
    if not found:
        complain("no microphone found: it may be unplugged, busy, or need the group audio")
    elif as_json:
        for device in found:
            keys = ("name", "full_name", "sample_rate", "channels", "default")
            print(json.dumps({key: getattr(device, key) for key in keys}))
    else:
        rows = [
            (each.full_name, str(each.sample_rate), str(each.channels), "yes" * each.default)
            for each in found
        ]
        print_table(("name", "rate", "channels", "default"), rows)
