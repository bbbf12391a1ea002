"""Set up, History and the demo in headless Chromium, against real monitors."""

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
from voxgauge.demo import RECORDING
from voxgauge.profile import Profile
from voxgauge.recordings import list_recordings
from voxgauge.store import Origin, Store


def test_a_phone_signs_in_enrols_and_calibrates(page, monitor, subscriber, speech, tmp_path):
    running = monitor(environment={"VOXGAUGE_DASHBOARD_PASSWORD": "pässword 1"})
    page.goto(running.url)
    for offered in ("wrong", "pässword 1 "):
        page.get_by_label("password").fill(offered)
        with page.expect_navigation():
            button(page, "Sign in").click()
    page.get_by_label("Views").get_by_role("link", name="Set up").click()
    subscriber.command(1, "start")
    expect(page.locator("#sign-detail")).to_contain_text("In a session")
    press_again(page, "Learn my voice")
    press_again(page, "End the session")
    subscriber.wait("setup", state="listening")
    speak(running, np.zeros(32 * 16_000))
    expect(page.locator("#enroll .problem")).to_contain_text("Too little speech was heard")

    press_again(page, "Learn my voice")
    expect(button(page, "Cancel")).to_be_visible()
    speak(running, speech)
    expect(page.locator("#enroll progress")).to_have_attribute("value", re.compile(r"^0\.[3-9]"))
    speak(running, np.tile(speech, 2))
    expect(page.locator("#enroll")).to_contain_text("Done.")

    press_again(page, "Calibrate")
    subscriber.wait("setup", task="calibrate", state="listening")
    speak(running, speech)
    page.get_by_label("What the meter showed").fill("72,5 dB")
    press_again(page, "Save")
    expect(page.locator("#calibrate")).to_contain_text("Calibrated on")
    expect_tidy(page)
    profile = Profile.load(tmp_path)
    assert profile.voiceprint and profile.calibration("pipe")
    press_again(page, "Learn my voice")
    page.wait_for_timeout(900)
    # The second tap lands on a button that has taken the place of Cancel.
    button(page, "Cancel").dblclick(delay=150)
    expect(button(page, "Forget my voice")).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_hidden()
    press_again(page, "Practice", role="link")
    expect(page.locator("#result-ending")).to_have_text("It ended when Set up began.")
    press_again(page, "Device", role="link")
    press_again(page, "Sign out")
    expect(button(page, "Sign in")).to_be_visible()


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
    expect(page.locator("#past details svg").filter(visible=True).first).to_be_visible()
    expect_tidy(page)
    press_again(page, "30 days")
    expect(page.locator("#past details")).to_have_count(0)

    page.get_by_label("Name", exact=True).fill("Zoë Åberg")
    press_again(page, "Save the name")
    expect(page.locator("#past")).to_contain_text("Zoë Åberg")
    with page.expect_download() as download:
        press_again(page, "Download")
    assert "Speech report" in download.value.path().read_text()
    assert download.value.suggested_filename == "voxgauge-report-Zoë-Åberg.html"
    last = EPOCH.date() + timedelta(today - 1)
    page.get_by_label("From").fill(str(last - timedelta(2)))
    page.select_option("[name=by]", "day")
    with page.expect_download() as download:
        press_again(page, "Download")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(last - date.fromisoformat(row["start"])).days for row in rows] == [2, 1, 0]
    page.fill("#report [name=to]", "2020-01-01")
    press_again(page, "Download")
    expect(page.locator("#report-outcome")).to_contain_text("after its end")

    page.get_by_label("Beginning on").fill(str(last))
    press_again(page, "Start a new baseline")
    press_again(page.get_by_role("dialog"), "Start a new baseline")
    expect(page.locator(".verdict")).to_contain_text("Too little to tell")
    expect(page.locator("#resets")).to_contain_text(f"{last.day} {last:%b %Y}")
    page.wait_for_timeout(900)
    page.click("#resets button")
    expect(page.locator(".verdict")).to_contain_text("Stable")


def test_a_recording_is_uploaded_shown_and_removed(page, monitor, tmp_path):
    def add(content, day):
        page.set_input_files("[type=file]", {"name": name, "mimeType": "", "buffer": content})
        page.get_by_label("Recorded on").fill(day)
        press_again(page, "Add to the history")

    name, held = f"{MARKUP}.wav", tmp_path / "temporary"
    held.mkdir()
    page.goto(monitor(environment={"TMPDIR": str(held)}).url + "#recordings")
    outcomes = page.locator("#upload-outcomes")
    add(RECORDING.read_bytes(), "")
    expect(outcomes).to_contain_text(f"Not added. {name}: has no date: choose one above")
    add(RECORDING.read_bytes(), "2021-03-01")
    expect(outcomes).to_contain_text("was added under 1 Mar 2021")
    (row,) = list_recordings(tmp_path)
    expect(page.locator("#recordings-list li")).to_contain_text([f"Score {row.score:.0f}"])
    expect_tidy(page)
    assert not list(held.iterdir())

    press_again(page, "Progress", role="link")
    expect(button(page, "All")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#past figure > svg").first).to_be_visible()
    press_again(page, "Recordings", role="link")
    page.wait_for_timeout(900)
    page.click("#recordings-list button")
    press_again(page, "Remove it")
    expect(page.locator("#recordings-list")).to_have_text("There are none.")
    assert not list_recordings(tmp_path)


def test_the_demo_practises_shows_a_simulated_history_and_keeps_none(page, serve, tmp_path):
    demo = serve("demo", "--repeat", "--listen", f"127.0.0.1:{free_port()}")
    page.goto(demo.url)
    expect(page.locator("#sign-detail")).to_contain_text("a synthetic voice")
    page.get_by_role("button", name="Read aloud").click()
    expect(page.locator("#result-figure")).to_have_text(re.compile(r"(8\d|9\d|100)%"))
    button(page, "Stop").click()
    page.reload()
    page.get_by_role("link", name="History").click()
    expect(page.locator("#past .simulated")).to_be_visible()
    expect(page.locator("#past figure > svg").filter(visible=True).first).to_be_visible()
    expect(page.locator("#baseline")).to_be_hidden()
    expect_sign(page, "Listening")
    demo.send_signal(signal.SIGINT)
    assert demo.wait(30) == 0
    assert not (tmp_path / "state").exists()
