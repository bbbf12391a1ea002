"""The dashboard in headless Chromium, against real monitors and a real Mosquitto."""

import csv
import json
import re
import signal
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import numpy as np
from paho.mqtt import publish
from playwright.sync_api import expect
from support.programs import free_port
from support.records import EPOCH, session
from support.waiting import wait_for

from voxgauge import Scorer
from voxgauge.profile import Profile
from voxgauge.store import Origin, Store

MARKUP = "<img src=x id=injected>" + "w" * 80


def speak(monitor, samples):
    monitor.stdin.write((samples * 32_767).astype("<i2").tobytes())
    monitor.stdin.flush()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press_again(page, name):
    page.wait_for_timeout(900)  # A quicker second press is taken for a tremor.
    button(page, name).click()


def expect_sign(page, title):
    expect(page.locator("#sign-title")).to_have_text(title)


def expect_tidy(page):
    """No markup was let in, nothing is wider than the phone, and every control is large."""
    assert not page.locator("#injected").count()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for control in page.locator("button, input, select, nav a").filter(visible=True).all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 56


def test_practice_by_keyboard_until_the_monitor_goes_and_comes_back(
    page, monitor, subscriber, speech
):
    running = monitor()
    page.goto(running.url)
    expect_sign(page, "Listening")
    page.fill("#label", MARKUP)
    page.get_by_role("link", name="Device").focus()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#sign-detail")).to_have_text(f"In a session: {MARKUP}")
    speak(running, speech[: 6 * 16_000])
    last = subscriber.wait("score", offset_s=5.76)
    expect(page.locator("#score")).to_have_text(f"{last['score']:.0f}")
    expect(page.locator("#level")).to_contain_text(f"{abs(last['level_dbfs']):.0f} dBFS")
    expect(page.locator("#spoken")).to_have_text(f"{last['session_speech_s']:.0f} s")
    press_again(page, "Stop session")
    summary = subscriber.wait("summary", label=MARKUP)
    expect(page.locator("#trials td").last).to_have_text(f"{summary['score']:.0f}")
    expect_tidy(page)

    button(page, "Mute").dblclick()
    expect_sign(page, "Muted")
    expect(page.locator("#score")).to_have_text("\N{EN DASH}")
    assert subscriber.command("after", "stop")["state"] == "muted"

    running.send_signal(signal.SIGTERM)
    assert running.wait(30) == 0
    expect_sign(page, "Not connected")
    expect(page.locator("#session")).to_be_disabled()
    monitor(port=running.port)
    expect_sign(page, "Muted")
    press_again(page, "Unmute and start")
    expect(button(page, "Stop session")).to_be_enabled()


def test_a_phone_signs_in_enrols_and_calibrates(page, monitor, subscriber, speech, tmp_path):
    running = monitor(environment={"VOXGAUGE_DASHBOARD_PASSWORD": "pässword 1"})
    page.goto(running.url)
    for offered in ("wrong", "pässword 1 "):
        page.get_by_label("password").fill(offered)
        button(page, "Sign in").click()
    page.get_by_role("link", name="Set up").click()
    button(page, "Learn my voice").click()
    subscriber.wait("setup", state="listening")
    speak(running, np.zeros(32 * 16_000))
    expect(page.locator("#enroll .problem")).to_contain_text("heard 0 s of usable speech")

    press_again(page, "Learn my voice")
    expect(button(page, "Cancel")).to_be_visible()
    speak(running, speech)
    expect(page.locator("#enroll progress")).to_have_attribute("value", re.compile(r"^0\.[3-9]"))
    speak(running, np.tile(speech, 2))
    expect(page.locator("#enroll")).to_contain_text("Done.")

    button(page, "Calibrate").click()
    subscriber.wait("setup", task="calibrate", state="listening")
    speak(running, speech)
    page.get_by_label("What the meter showed").fill("72,5 dB")
    button(page, "Save").click()
    expect(page.locator("#calibrate")).to_contain_text("Calibrated on")
    expect_tidy(page)
    profile = Profile.load(tmp_path)
    assert profile.voiceprint and profile.calibration("pipe")
    page.get_by_role("link", name="Practice").click()
    speak(running, speech[: 4 * 16_000])
    expect(page.locator("#level")).to_contain_text(re.compile(r"(6|7)\d dB SPL"))


def test_history_reports_and_a_new_baseline(page, monitor, tmp_path):
    today = (datetime.now(UTC) - EPOCH).days
    (spec,) = Scorer().specs.values()
    usual = {"model": spec.name, "model_version": spec.version, "label": MARKUP}
    with closing(Store(tmp_path)) as store:
        for microphone, days in ((MARKUP, range(40, 52)), ("pipe", range(1, 13))):
            sessions = [session(today - ago, unscored_s={"too_noisy": 30}, **usual) for ago in days]
            store.add(sessions, Origin(microphone=microphone), queue=False)
    page.goto(monitor("--time-zone", "UTC").url + "#history")
    expect(page.locator(".verdict")).to_contain_text("Stable")
    expect(page.get_by_role("row", name="too noisy").first).to_contain_text("6 min20%")
    page.get_by_text(MARKUP).and_(page.locator("summary bdi")).click()
    expect(page.locator(".plot.large svg").filter(visible=True)).to_have_count(2)
    expect_tidy(page)
    button(page, "30 days").click()
    expect(page.locator("details")).to_have_count(0)

    with page.expect_download() as download:
        button(page, "Download").click()
    assert "Speech report" in download.value.path().read_text()
    last = EPOCH.date() + timedelta(today - 1)
    page.get_by_label("From").fill(str(last - timedelta(2)))
    page.select_option("[name=by]", "day")
    with page.expect_download() as download:
        button(page, "Download").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(last - date.fromisoformat(row["start"])).days for row in rows] == [2, 1, 0]
    page.fill("[name=to]", "2020-01-01")
    button(page, "Download").click()
    expect(page.locator("#report-outcome")).to_contain_text("after its end")

    button(page, "Start a new baseline").click()
    page.click("#agree")
    expect(page.locator(".verdict")).to_contain_text("Too little to tell")
    expect(page.locator("#past")).to_contain_text("belongs to an earlier baseline")


def test_the_demo_shows_a_simulated_history_and_keeps_none(page, serve, tmp_path):
    demo = serve("demo", "--repeat", "--listen", f"127.0.0.1:{free_port()}")
    page.goto(demo.url)
    expect(page.locator("#score")).to_have_text(re.compile(r"\d+"))
    page.reload()
    page.get_by_role("link", name="History").click()
    expect(page.locator(".simulated")).to_be_visible()
    expect(page.locator(".plot.large svg")).to_have_count(2)
    expect(page.locator("#baseline")).to_be_hidden()
    expect_sign(page, "Listening")
    demo.send_signal(signal.SIGINT)
    assert demo.wait(30) == 0
    assert not (tmp_path / "state").exists()


def test_a_rig_shows_both_ears_ranks_trials_and_outlasts_its_broker(
    page, monitor, mosquitto, subscriber, speech
):
    running = monitor("--model", "hearing", "--channels", 2)
    subscriber.wait("session")
    voice = speech[: 3 * 16_000] / 2
    noise = np.random.default_rng(0).normal(0, 0.1, len(voice))
    for id, (label, samples) in enumerate([(MARKUP, noise), ("A", voice), ("A", 0 * voice)]):
        subscriber.command(id, "start", label=label, duration_s=3)
        speak(running, np.c_[samples, samples])
        wait_for(lambda id=id: len(subscriber.messages("summary")) > id)
    page.goto(running.url)
    rows = page.locator("#trials tbody tr")
    expect(rows).to_contain_text(["A2 trials · 1 silent", f"{MARKUP}1 trial"])
    expect(rows.first.locator(".better")).to_have_text(
        f"{subscriber.messages('summary')[1]['score']:.0f}"
    )
    expect(page.get_by_role("link", name="History")).to_be_hidden()

    page.fill("#loss", "deafish")
    button(page, "Start trial").click()
    expect(page.locator("#notice")).to_contain_text("give none, mild")
    page.fill("#loss", "Mild")
    press_again(page, "Start trial")
    expect(page.locator("#assumed-loss")).to_have_text("mild")
    speak(running, np.c_[voice + noise, voice])
    press_again(page, "Stop trial")
    expect(rows).to_have_count(3)
    subscriber.wait("summary", hearing_loss="mild")
    last = subscriber.messages("score")[-1]
    for ear in ("left", "right"):
        expect(page.locator(f"#{ear}")).to_have_text(f"{last[ear]:.0f}")
    expect_tidy(page)

    mosquitto.stop()
    expect(page.locator("#outage")).to_contain_text("Summaries are kept")
    button(page, "Mute").click()
    expect_sign(page, "Muted")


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
    expect_sign(page, "Listening")
    send("odd", status="offline", session="[" * 9000, trend={"direction": MARKUP}, health="null")
    send(MARKUP, status="online")

    for id, (label, score, speech_s) in enumerate([("A", 40, 3), ("A", 80, 1), (MARKUP, 9, 1)]):
        trial = {"id": id, "session": id, "kind": "session", "label": label, "speech_s": speech_s}
        rated = {"model": "cnn", "score": score, "level_dbfs": -40}
        send("test", retain=False, summary_cnn=trial | rated, score_cnn=rated)
    expect(page.locator("#level-verdict")).to_contain_text("Louder")
    expect(page.locator("#trials tbody tr")).to_have_text(["A250", f"{MARKUP}19"])
    expect_tidy(page)
    send("test", retain=False, unscored={"reason": "no_speech", "longest_vowel_s": 6.2})
    expect(page.locator("#longest_vowel_s")).to_have_text("6.2")

    button(page, "Mute").click()
    assert wait_for(lambda: subscriber.messages("command"))[0]["action"] == "mute"
    expect(page.locator("#notice")).to_contain_text("did not answer")
    page.get_by_role("link", name="Device").click()
    expect(page.locator("#devices tbody th")).to_have_text(["odd", "test"])
    expect_tidy(page)
    page.select_option("#device", "odd")
    expect_sign(page, "Offline")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".verdict")).to_have_text("No trend")
    mosquitto.stop()
    expect_sign(page, "No broker")
    hub.send_signal(signal.SIGTERM)
    assert hub.wait(30) == 0
