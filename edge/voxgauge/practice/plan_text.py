"""A plan's YAML, to and from plain data."""

import re
from contextlib import suppress
from typing import Any

import msgspec
import yaml

from voxgauge.errors import SettingsError
from voxgauge.messages.practice import Plan

LARGEST_BYTES = 64_000
TOO_LARGE = f"a plan may be at most {LARGEST_BYTES // 1000} kB"


class _Loader(yaml.BaseLoader):
    """Leaves every value as text, so that a prompt such as `no` or `007` stays as written."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise SettingsError(f"line {key.start_mark.line + 1}: {key.value} is set twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_yaml(content: str | bytes) -> object:
    """Nested lists and mappings of text. Raises SettingsError, naming the line."""
    if len(content) > LARGEST_BYTES:
        raise SettingsError(TOO_LARGE)
    # Text copied from a web page brings spaces and fences that look right and are not YAML.
    text = re.sub("(?m)^```.*", "", _decoded(content).replace("\N{NO-BREAK SPACE}", " "))
    if "\t" in text:  # Nor are tabs, whose width depends on the editor.
        with suppress(SettingsError):
            return _load(text.expandtabs(2))
    return _load(text.expandtabs(4))


def _load(text: str) -> object:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        where = f"line {mark.line + 1}: " if mark else ""
        if mark and re.search("[\"']|:.*:", text.split("\n")[min(mark.line, text.count("\n"))]):
            cause += "; write prompts with quotes or colons one a line under `prompts: |`"
        raise SettingsError(f"{where}not YAML: {cause}") from error
    except RecursionError as error:
        raise SettingsError("it is nested far deeper than any plan") from error


def plan_yaml(plan: Plan) -> str:
    """The text to edit. Reading it gives the same plan."""
    fields = msgspec.json.decode(msgspec.json.encode(plan))
    given = {name: value for name, value in fields.items() if value is not None}
    given["days"] = ", ".join(plan.days)
    return yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=LARGEST_BYTES)


def _decoded(content: str | bytes) -> str:
    if isinstance(content, str):
        return content
    if b"\0" not in content:  # UTF-16 can pass for UTF-8.
        with suppress(UnicodeError):
            return content.decode("utf-8-sig")
    import chardet  # It would hold 24 MB of the monitor's memory for good.

    try:
        return content.decode(chardet.detect(content)["encoding"] or "utf8")
    except UnicodeError as error:
        raise SettingsError("it is not text; save it as plain text in UTF-8") from error
