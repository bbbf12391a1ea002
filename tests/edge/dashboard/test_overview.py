import json
import signal

from paho.mqtt import publish
from playwright.sync_api import expect
from support.browsing import MARKUP, button, expect_sign, expect_tidy
from support.waiting import wait_for


def test_every_device_on_a_broker_whatever_it_sends(page, serve, mosquitto, subscriber):
    def send(device, retain=True, **topics):
        messages = [
            (f"voxgauge/{device}/{topic.replace('_', '/')}", payload, 1, retain)
            for topic, each in topics.items()
            for payload in [each if isinstance(each, str) else json.dumps(each)]
        ]
        publish.multiple(messages, "127.0.0.1", mosquitto.port)

    hub = serve("dashboard", "--broker", mosquitto.url)
    page.goto(hub.url)
    expect_sign(page, "No device yet")
    health = {"microphone": "listening", "source": MARKUP, "models": {"cnn": MARKUP}}
    send("test", status="online", session={"state": "idle"}, health=health)
    page.get_by_role("link", name="test").click()
    expect_sign(page, "Listening")
    send("odd", status="offline", session="[" * 9000, trend={"direction": MARKUP}, health="null")
    send(MARKUP, status="online")

    button(page, "Mute").click()
    assert wait_for(lambda: subscriber.messages("command"))[0]["action"] == "mute"
    expect(page.locator("#notice")).to_contain_text("did not answer")
    page.get_by_role("link", name="All devices").click()
    expect(page.locator("#devices tbody th")).to_have_text(["odd", "test"])
    expect_tidy(page)
    page.get_by_role("link", name="odd").click()
    expect_sign(page, "Offline")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".verdict")).to_have_text("No trend")
    mosquitto.stop()
    expect_sign(page, "No broker")
    hub.send_signal(signal.SIGTERM)
    assert hub.wait(30) == 0
