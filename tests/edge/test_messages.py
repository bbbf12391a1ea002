import json
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from support.subscriber import SCHEMA

from voxgauge.messages import Command, Malformed, parse_command

ROOT = Path(__file__).parents[2]


def test_the_shipped_schema_is_valid_and_current():
    Draft202012Validator.check_schema(SCHEMA)
    assert runpy.run_path(ROOT / "scripts/write_message_schema.py")["message_schema"]() == SCHEMA


def test_the_manual_names_every_field():
    manual = (ROOT / "docs/mqtt.md").read_text()
    fields = {field for message in SCHEMA["$defs"].values() for field in message["properties"]}
    assert {field for field in fields if f"`{field}`" not in manual} == set()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"action": "explode"}, "there is no action 'explode'; choose from start,"),
        ({"action": "start", "lable": "a"}, "there is no field 'lable'; did you mean 'label'?"),
        ({"action": "start", "duration_s": 0}, "duration_s: expected a number > 0"),
        ({"action": "reset_baseline", "date": "1/3/25"}, "date: expected a date such as 2025-"),
        ({"action": "remove"}, "remove needs ids"),
        ({"action": "start", "hearing_loss": "some"}, "hearing loss 'some': give none, mild"),
        ({"action": "stop", "time": " " * 5000}, "the command is over 4096 bytes"),
    ],
)
def test_a_malformed_command_keeps_its_id_and_gets_plain_words(fields, cause):
    refusal = parse_command(json.dumps(fields | {"id": 7}).encode())
    assert (refusal.id, refusal.cause[: len(cause)]) == (7, cause)


@pytest.mark.parametrize(("given", "label"), [(" aid A\u00a0\n", "aid A"), (12, "12"), (" ", None)])
def test_labels_are_trimmed(given, label):
    assert parse_command(json.dumps({"action": "start", "label": given}).encode()).label == label


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
FIELDS = st.dictionaries(st.sampled_from(Command.__struct_fields__), JSON, max_size=3)


@given(st.binary() | FIELDS.map(lambda fields: json.dumps({"action": "start"} | fields).encode()))
def test_no_payload_raises_on_the_network_thread(payload):
    assert isinstance(parse_command(payload), Command | Malformed)
