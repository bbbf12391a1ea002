import json
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import psutil
from playwright.sync_api import expect
from support.browsing import MARKUP, button, expect_sign, expect_tidy
from support.mosquitto import Mosquitto
from support.patients import LOUDNESS_FALLING, health, leave_on, packet, patient, state
from support.programs import program
from support.subscriber import Subscriber
from support.waiting import wait_for
from websockets.sync.client import connect

from voxgauge.dashboard.broker_relay import MOST_DEVICES


def rows(page):
    return page.locator("#overview-rows a")


def test_the_worst_come_first_whatever_a_device_sends(page, serve, mosquitto):
    hub = serve("dashboard", "--broker", mosquitto.url)
    odd = {"status": "online", "session": "[" * 9000, "trend": json.dumps({"direction": MARKUP})}
    odd |= {"health": "null", "practice": json.dumps({"homework": {"day": MARKUP}, "week": [{}]})}
    leave_on(
        mosquitto.port,
        patient("ann", direction="improving"),
        patient("bob", week=(0, 0.5, None, 0, 1, 0, 0.25)),
        patient("cat", status="offline", unseen_days=3),
        patient("dan", measures=[LOUDNESS_FALLING]),
        patient("eve", direction="declining", change=-6.0),
        patient("fay", direction="declining", change=-11.0),
        [(f"voxgauge/odd/{topic}", payload, 1, True) for topic, payload in odd.items()],
        [(f"voxgauge/{MARKUP}/status", "online", 1, True)],
    )
    page.goto(hub.url)
    worst_first = ["fay", "eve", "dan", "cat", "bob", "odd", "ann"]
    expect(rows(page)).to_contain_text(worst_first)
    expect(page.locator("#overview-count")).to_have_text("5 of 7 need attention.")
    expect(rows(page).nth(0)).to_contain_text("▼ DecliningScore 70, \N{MINUS SIGN}11 from baseline")
    expect(rows(page).nth(2)).to_contain_text("is falling")
    expect(rows(page).nth(3)).to_contain_text("● ● ● ● ? ? ?100% of what was reported")
    expect(rows(page).nth(3)).to_contain_text("⚠ OfflineSeen 3 days ago")
    expect(rows(page).nth(4)).to_contain_text("○ ◐ \N{EN DASH} ○ ● ○ ◐⚠ 30% done, today 25%")
    expect_tidy(page)

    leave_on(mosquitto.port, [(topic, "", 1, True) for topic, *_ in patient("fay")])
    expect(rows(page)).to_contain_text(worst_first[1:])
    page.fill("#overview-find", "EV")
    expect(rows(page)).to_have_count(1)
    rows(page).click()
    page.get_by_role("link", name="History").click()
    expect(page.locator(".verdict")).to_contain_text("Declining")
    hub.send_signal(signal.SIGTERM)
    assert hub.wait(30) == 0


def test_a_device_that_died_with_its_broker_is_not_listening(page, serve, tmp_path):
    persistent = ["persistence true", f"persistence_location {tmp_path}/"]
    with Mosquitto(tmp_path, settings=persistent) as broker:
        hub = serve("dashboard", "--broker", broker.url)
        overdue = health(datetime.now(UTC) - timedelta(seconds=100))
        leave_on(broker.port, patient("dead"), [packet("dead", overdue)], patient("well"))
        (process,) = (each for each in psutil.Process().children() if each.name() == "mosquitto")
        process.send_signal(signal.SIGUSR1)
        wait_for((tmp_path / "mosquitto.db").exists)
        broker.stop()
        page.goto(hub.url)
        expect_sign(page, "No broker")
        broker.start()
        expect(rows(page)).to_contain_text(["⚠ Offline", "✓ Listening"])

        # One that is heard is alive, however wrong its clock.
        leave_on(broker.port, [packet("dead", health(datetime(2001, 1, 1, tzinfo=UTC)))])
        expect(rows(page)).to_contain_text(["✓ Listening"] * 2)
        page.get_by_role("link", name="dead").click()
        expect_sign(page, "Listening")


def test_nothing_meant_for_a_slow_device_reaches_another(page, serve, mosquitto, subscriber):
    slow = [*patient("test", kind="hearing"), packet("test", state("muted"))]
    page.goto(serve("dashboard", "--broker", mosquitto.url).url)
    expect_sign(page, "No device yet")
    leave_on(mosquitto.port, slow, patient("other", kind="hearing"))
    page.get_by_role("link", name="test").click()
    page.fill("#trial-label", "aid A")
    button(page, "Unmute and start").click()
    unmute = subscriber.wait("command", action="unmute")
    with Subscriber(mosquitto.port, "other") as other:
        page.get_by_role("link", name="All devices").click()
        page.get_by_role("link", name="other").click()
        expect_sign(page, "Listening")
        leave_on(mosquitto.port, [packet("test", state(id=unmute["id"]))])
        expect(page.locator("#notice")).to_be_hidden()
        button(page, "Start trial").click()
        other.wait("command", action="start")
        assert [each["label"] for each in other.messages("command", action="start")] == [None]


def test_a_wrong_password_and_a_lack_of_permission_are_named(page, serve, tmp_path):
    (tmp_path / "passwords").write_text("stranger:secret\n")
    subprocess.run([program("mosquitto_passwd"), "-U", tmp_path / "passwords"], check=True)
    (tmp_path / "rules").write_text("user therapist\ntopic readwrite voxgauge/#\n")
    guarded = f"password_file {tmp_path}/passwords\nacl_file {tmp_path}/rules"
    with Mosquitto(tmp_path, [guarded]) as broker:
        leave_on(broker.port, patient("ann"))
        flags = ("--broker", f"127.0.0.1:{broker.extra_ports[0]}", "--username", "stranger")
        for password, sign in [
            ("wrong", "Wrong username or password"),
            ("secret", "No permission"),
        ]:
            page.goto(serve("dashboard", *flags, environment={"VOXGAUGE_PASSWORD": password}).url)
            expect_sign(page, sign)


def test_a_full_broker_loses_no_device_and_says_when_there_are_more(serve, mosquitto):
    names = [f"p{index}" for index in range(MOST_DEVICES + 1)]
    messages = [(topic, payload, 0, True) for topic, payload, *_ in patient("NAME")]
    for_each = ([(t.replace("NAME", name), *rest) for t, *rest in messages] for name in names)
    leave_on(mosquitto.port, *for_each, patient(names[0]))
    hub = serve("dashboard", "--broker", mosquitto.url)
    with connect(f"ws://127.0.0.1:{hub.port}/live", proxy=None) as browser:
        heard, crowded, heartbeats = set(), False, 0
        while len(heard) < 5 * MOST_DEVICES:
            event = json.loads(browser.recv(30))
            if event.get("device"):
                heard.add((event["device"], event["kind"]))
            heartbeats += event["kind"] == "clock"
            assert heartbeats < 8
            crowded |= event["kind"] == "broker" and event["data"]["crowded"]
    assert crowded
    assert {kind for _, kind in heard} == {"status", "health", "session", "trend", "practice"}
