"""The name of a new bundle, which becomes a level of MQTT topics."""

import msgspec

from voxgauge.errors import BundleError
from voxgauge.models.spec import ModelSpec


def checked_name(name: str) -> str:
    rule = next(field.type for field in msgspec.structs.fields(ModelSpec) if field.name == "name")
    try:
        return str(msgspec.convert(name, rule))
    except msgspec.ValidationError as error:
        raise BundleError(
            f"a model cannot be named {name!r}: use letters, digits, '.', '_' or '-'"
        ) from error
