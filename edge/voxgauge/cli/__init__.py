"""The `voxgauge` command. Each subcommand is the function of that name in the file of that name.

Those files import the runtime inside the function, so that `--help` and the others stay quick.
"""

import os
import pkgutil
import signal
import sys
from importlib import import_module

import click

from voxgauge import __version__
from voxgauge.cli.output import complain
from voxgauge.errors import SettingsError, VoxgaugeError
from voxgauge.system.console import use_utf8


def _find_commands() -> list[click.Command]:
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    found = [getattr(import_module(f"{__name__}.{name}"), name, None) for name in names]
    return [command for command in found if isinstance(command, click.Command)]


@click.group(
    commands=_find_commands(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="voxgauge")
def voxgauge() -> None:
    """Rate the clarity of speech on this device, and publish scores and trends over MQTT."""


def main() -> None:
    use_utf8()
    # The matrices are tiny: a pool of BLAS threads only spins, and it starts when NumPy loads.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    try:
        sys.exit(voxgauge(prog_name="voxgauge", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        complain(error.format_message())
        sys.exit(error.exit_code)
    except VoxgaugeError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, SettingsError) else 1)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
