"""The `voxgauge-train` command.

Each module here is a command of the same name, held in its variable `command`. Modules import
TensorFlow inside their command, so that help and bad arguments answer at once.
"""

import importlib
import os
import pkgutil
from typing import Any

import click

from voxgauge.errors import VoxgaugeError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (VoxgaugeError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"{error.name} is not installed; training needs the extra voxgauge[train]"
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="voxgauge")
def main() -> None:
    """Train, export and evaluate voxgauge's models."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
