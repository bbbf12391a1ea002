"""The plan and the history, changed by commands and by other programs while the monitor runs."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from support.records import EPOCH, MICROPHONE, session
from support.subscriber import Subscriber
from support.voices import in_a_room, vowel
from support.waiting import wait_for

from voxgauge.models.bundle import DEFAULT_MODEL, Bundle
from voxgauge.store import Origin, Store, queries
from voxgauge.store.database import snapshot

PLAN = "name: Mornings\nsteps:\n  - {task: vowel, count: 2}\n"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "device"


@pytest.fixture
def start(start_voxgauge, mosquitto, subscriber, state):
    def start(*flags):
        subscriber.received.clear()
        usual = ("--id=test", f"--broker={mosquitto.url}", f"--state-dir={state}", "--no-dashboard")
        monitor = start_voxgauge("run", *usual, "--input=-", "--rate=16000", *flags)
        subscriber.wait("health")
        return monitor

    return start


def pipe(monitor, samples):
    monitor.stdin.write((samples * 32_767).astype("<i2").tobytes())
    monitor.stdin.flush()


def test_a_task_counts_against_the_plan_and_its_result_is_kept_until_removed(
    start, subscriber, mosquitto, state
):
    monitor = start()
    assert subscriber.command("a", "set_plan", plan=PLAN)["error"] is None
    refusal = subscriber.command("b", "set_plan", plan={"steps": [{"task": "yodel"}]})
    assert "yodel" in refusal["error"]
    began = subscriber.command("c", "start", task="vowel", label="a private label")
    pipe(monitor, in_a_room(vowel(3), margin_s=6)[80_000:])
    result = subscriber.wait("result", session=began["session"], ended_by="finished")
    assert subscriber.messages("voice", session=began["session"])
    wait_for(lambda: subscriber.messages("practice")[-1]["homework"]["share_done"] == 0.5)
    assert subscriber.messages("practice")[-1]["week"][-1] == 0.5
    monitor.terminate()
    assert monitor.wait(30) == 0
    assert "private" not in monitor.log()

    mosquitto.stop()
    mosquitto.start()
    subscriber.received.clear()
    start()
    subscriber.wait("day")
    with Subscriber(mosquitto.port) as late:
        for topic in ("result", "latest"):
            assert late.wait(topic, seq=1)["longest_vowel_s"] == result["longest_vowel_s"]
        assert late.wait("day")["tasks"]["vowel"]["measures"]["repetitions"] == 1
        assert late.wait("practice")["plan"]["name"] == "Mornings"
        assert "no session" in late.command("d", "remove", ids=["nothing"])["error"]
        late.command("e", "remove", ids=[began["session"]])
        assert late.wait("removed")["id"] == result["id"]
        cleared = {f"result/{DEFAULT_MODEL}", f"latest/{DEFAULT_MODEL}", "day"}
        wait_for(lambda: {topic for topic, data, _ in late.received if not data} == cleared)
        wait_for(lambda: late.messages("practice")[-1]["homework"]["share_done"] == 0)


def test_an_imported_files_name_is_not_sent(start, subscriber, state):
    start()
    subscriber.wait("trend")
    with closing(Store(state)) as store:
        origin = Origin(microphone="file", recording="a", samples="a", name="Ann Lee.wav")
        store.add([session(0)], origin)
    subscriber.command("a", "list_sessions")
    assert [each["kind"] for each in subscriber.wait("sessions")["sessions"]] == ["recording"]
    assert not any(b"Ann Lee" in payload for _, payload, _ in subscriber.received)


def test_the_history_is_listed_reset_and_changed_from_outside(start, subscriber, state):
    spec, today = Bundle.find(DEFAULT_MODEL).spec, datetime.now(UTC).date()
    days = (today - EPOCH.date()).days
    model = {"model": spec.name, "model_version": spec.version}
    sessions = [session(days - ago, **model) for ago in range(1, 26)]
    start("--time-zone=UTC")
    subscriber.wait("trend", baseline=None)
    with closing(Store(state)) as store:
        store.add(sessions, MICROPHONE)
        subscriber.wait("trend", baseline=70)
        store.remove([sessions[0].session])
    assert subscriber.wait("removed")["id"] == sessions[0].id

    subscriber.command("a", "set_comparison", ids=[sessions[1].session], name="Tuesday")
    subscriber.command("b", "list_sessions")
    pages = subscriber.messages("sessions", id="b", pages=2)
    listed = [each for page in pages for each in page["sessions"]]
    assert [each["id"] for each in listed] == [each.session for each in sessions[1:]]
    assert listed[0]["comparison"] == "Tuesday"

    subscriber.received.clear()
    subscriber.command("c", "reset_baseline", date=str(today - timedelta(2)))
    subscriber.wait("trend", direction="insufficient_data")
    subscriber.command("d", "undo_reset")
    subscriber.wait("trend", direction="stable")
    assert subscriber.command("e", "undo_reset")["error"] == "no reset is left"
    assert "today" in subscriber.command("f", "reset_baseline", date="2999-01-01")["error"]

    subscriber.command("g", "set_name", name=" Åse ")
    with snapshot(state) as database:
        assert queries.user_name(database) == "Åse"


def test_a_plan_in_the_settings_does_not_undo_a_later_command(start, subscriber, tmp_path):
    (tmp_path / "plan.yaml").write_text(PLAN)
    monitor = start("--plan", tmp_path / "plan.yaml")
    assert subscriber.wait("practice")["plan"]["name"] == "Mornings"
    subscriber.command("a", "set_plan", plan=PLAN.replace("Mornings", "Evenings"))
    monitor.communicate(timeout=30)
    subscriber.wait_status("stopped")
    start("--plan", tmp_path / "plan.yaml")
    assert subscriber.wait("practice")["plan"]["name"] == "Evenings"
