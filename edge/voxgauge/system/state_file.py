"""Small JSON files in the state folder, each with the number of its format."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from voxgauge.errors import SettingsError

_Record = TypeVar("_Record", bound=Struct)


class _Versioned(Struct):
    format: int = 1


def load_state(path: Path, record: type[_Record], newest_format: int, remedy: str) -> _Record:
    """An empty record if there is no file. Raises SettingsError, with `remedy` if it is damaged."""
    try:
        content = path.read_bytes()
        found = msgspec.json.decode(content, type=_Versioned).format
        if not 1 <= found <= newest_format:
            raise SettingsError(
                f"{path}: has format {found}, and this voxgauge reads {newest_format}"
            )
        return msgspec.json.decode(content, type=record)
    except FileNotFoundError:
        return record()
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SettingsError(f"{path}: damaged ({error}); {remedy}") from error


def save_state(path: Path, record: Struct) -> None:
    """Readable by its owner only. A power cut leaves the old content or the new."""
    draft = path.with_suffix(".new")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(record))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise SettingsError(f"cannot write {path}: {error.strerror}") from error
