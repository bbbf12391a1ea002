"""The dashboard in headless Chromium, against real monitors and a real Mosquitto."""

import csv
import re
import signal
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import numpy as np
from playwright.sync_api import expect
from support.browsing import MARKUP, button, expect_sign, expect_tidy, press_again, speak
from support.programs import free_port
from support.records import EPOCH, session

from voxgauge import Scorer
from voxgauge.profile import Profile
from voxgauge.store import Origin, Store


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
    expect(page.locator("details .plot svg").filter(visible=True).first).to_be_visible()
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
    expect(page.locator(".plot svg").filter(visible=True).first).to_be_visible()
    expect(page.locator("#baseline")).to_be_hidden()
    expect_sign(page, "Listening")
    demo.send_signal(signal.SIGINT)
    assert demo.wait(30) == 0
    assert not (tmp_path / "state").exists()
