import runpy
from pathlib import Path

from jsonschema import Draft202012Validator
from support.subscriber import SCHEMA

ROOT = Path(__file__).parents[2]


def test_the_shipped_schema_is_valid_and_current():
    Draft202012Validator.check_schema(SCHEMA)
    assert runpy.run_path(ROOT / "scripts/write_message_schema.py")["message_schema"]() == SCHEMA


def test_the_manual_names_every_field():
    manual = (ROOT / "docs/mqtt.md").read_text()
    fields = {field for message in SCHEMA["$defs"].values() for field in message["properties"]}
    assert {field for field in fields if f"`{field}`" not in manual} == set()
