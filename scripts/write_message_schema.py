"""Regenerates the shipped JSON Schema from voxgauge.messages: run it after changing a message."""

import json
from pathlib import Path
from typing import Any

import msgspec

from voxgauge import messages

TARGET = Path(messages.__file__).parent.with_name("messages.schema.json")
PUBLISHED = {topic.name: kind for kind, topic in messages.TOPICS.items()}


def inlined(node: Any, components: dict[str, Any]) -> Any:
    """With no references left, each topic's schema can be used on its own."""
    if isinstance(node, list | tuple):
        return [inlined(item, components) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return inlined(components[node["$ref"].rpartition("/")[2]], components)
    return {key: inlined(value, components) for key, value in node.items()}


def message_schema() -> dict[str, Any]:
    topics = {**PUBLISHED, "command": messages.Command}
    _, components = msgspec.json.schema_components(topics.values())
    definitions = {topic: components[kind.__name__] for topic, kind in topics.items()}
    definitions = inlined(definitions, components)
    # A default only serves the publisher's code: on the wire every field is there.
    for topic in PUBLISHED:
        definitions[topic]["required"] = list(definitions[topic]["properties"])
        for field in definitions[topic]["properties"].values():
            field.pop("default", None)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "voxgauge MQTT messages",
        "description": "Each entry of $defs is the payload of the topic of that name.",
        "anyOf": [{"$ref": f"#/$defs/{topic}"} for topic in topics],
        "$defs": definitions,
    }


if __name__ == "__main__":
    TARGET.write_text(json.dumps(message_schema(), indent=2) + "\n")
