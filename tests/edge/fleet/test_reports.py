import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fleet import reports, state_message, summary_message

from voxgauge.fleet.database import Database, connect
from voxgauge.fleet.reports import Refusal

TOPIC, GOOD = summary_message("d", 1)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("\0"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ((TOPIC, b"\xff"), "malformed"),
        ((TOPIC, b'{"new":' + b"[" * 60_000), "summary"),
        ((TOPIC, b" " * 250_000 + GOOD), "over 250000 bytes"),
        (("voxgauge/d/summary/lstm", GOOD), "model is not the topic's"),
        (("voxgauge/d/status", b"\xff"), "status"),
        (("voxgauge/d/status", b"asleep"), "asleep"),
        (summary_message("d", 1, device="e"), "device is not the topic's"),
        (state_message("d", device="e"), "device is not the topic's"),
        (state_message("d", last_seq=2**63), "last_seq"),
        (summary_message("d", 1, schema=2), "schema"),
        (summary_message("d", 1, seq=0), "seq"),
        (summary_message("d", 1, seq=2**63), "seq"),
        (summary_message("d", 1, id="x" * 3000), "id"),
        (summary_message("d", 1, score=101), "score"),
        (summary_message("d", 1, speech_s=-1), "speech_s"),
        (summary_message("d", 1, pitch_hz=1e308), "number out of range"),
        (summary_message("d", 1, kinds={"words": {"score": 500, "speech_s": 1}}), "kind"),
        (summary_message("d", 1, start="0001-01-01T00:00:00+23:00"), "out of range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_refused_with_its_cause(message, cause):
    (report,) = reports(message)
    assert cause in report.content.cause


def test_whatever_is_accepted_can_be_stored(url):
    messages = [(TOPIC, GOOD), state_message("d", versions={}), state_message("d", "trend")]
    with connect({"conninfo": url}) as connection:
        database = Database(connection)

        @settings(max_examples=150)
        @given(st.sampled_from(messages), st.data(), VALUES)
        def check(message, data, value):
            topic, fields = message[0], json.loads(message[1])
            fields[data.draw(st.sampled_from(sorted(fields)))] = value
            batch = reports((topic, json.dumps(fields).encode()))
            _, refused = database.record(batch)
            assert refused == [each for each in batch if isinstance(each.content, Refusal)]

        check()
