import csv

import numpy as np
from playwright.sync_api import expect
from support.browsing import MARKUP, button, expect_sign, expect_tidy, press_again, speak
from support.waiting import wait_for


def run_trial(monitor, subscriber, label, left, right):
    done = len(subscriber.messages("result"))
    subscriber.command(f"start {done}", "start", label=label, duration_s=len(left) / 16_000)
    speak(monitor, np.c_[left, right])
    return wait_for(lambda: subscriber.messages("result")[done:])[0]


def test_an_engineer_runs_compares_saves_discards_and_exports_trials(
    page, monitor, subscriber, speech
):
    rig = monitor("--model", "hearing", "--channels", 2)
    subscriber.wait("session")
    voice = speech[: 3 * 16_000] / 2
    noisy = voice + np.random.default_rng(0).normal(0, 0.1, len(voice))
    run_trial(rig, subscriber, MARKUP, noisy, noisy)
    good = run_trial(rig, subscriber, "aid A", noisy, voice)
    run_trial(rig, subscriber, "Aid  A ", noisy, 0 * voice)
    page.goto(rig.url)
    rows, settings = page.locator("#trial-rows tr"), page.locator("#trial-analysis tbody tr")
    expect(rows).to_contain_text(["The right ear was silent", "aid A", MARKUP])
    expect(page.locator("#trial-dead-ear")).to_contain_text("The right ear")
    expect(settings.locator("th")).to_have_text([MARKUP, "aid A"])
    for column, field in [("better ear", "score"), ("left", "left"), ("right", "right")]:
        expect(settings.last.locator(f"[data-name='{column}']")).to_have_text(f"{good[field]:.1f}")

    page.fill("#trial-loss", "deafish")
    button(page, "Start trial").click()
    expect(page.locator("#notice")).to_contain_text("give none, mild")
    page.fill("#trial-loss", "Mild")
    page.reload()
    expect(rows).to_have_count(3)
    button(page, "Start trial").click()
    expect(page.locator("#trial-assumed")).to_contain_text("Hearing loss: mild")
    expect(page.locator("#trial-better")).to_have_text("\N{EN DASH}")
    speak(rig, np.c_[voice, voice])
    expect(page.locator("#trial-better")).not_to_have_text("\N{EN DASH}")
    press_again(page, "Mute")
    expect_sign(page, "Muted")
    expect(rows.first).to_contain_text("Cut short by mute. Left out.")
    expect(page.locator("#trial-analysis")).to_contain_text("left out: 1 (cut short)")
    subscriber.command("again", "resend", from_seq=0)

    rows.first.get_by_role("checkbox").check()
    press_again(page, "Discard 1")
    button(page, "Discard 1 trial").click()
    expect(page.locator("#trial-done")).to_have_text("1 trial discarded.")
    expect(rows).to_have_count(3)
    page.check("#trial-all")
    # The rows are ticked at the next drawing, and until then `uncheck` would do nothing.
    expect(rows.get_by_role("checkbox", checked=True)).to_have_count(3)
    rows.last.get_by_role("checkbox").uncheck()
    page.fill("#trial-name", "=Monday")
    press_again(page, "Save 2")
    expect(page.locator("#trial-shown")).to_have_value("saved:=Monday")
    page.reload()
    expect(rows).to_contain_text(["in “=Monday”"] * 2)
    expect(settings).to_have_count(1)
    with page.expect_download() as download:
        button(page, "Download CSV").click()
    first, second = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [float(first[ear]) for ear in ("left", "right")] == [good["left"], good["right"]]
    assert (first["hearing_loss"], first["comparison"]) == ("none", "'=Monday")
    assert (second["dead_ear"], second["right"]) == ("right", "")
    expect_tidy(page)


def test_the_overview_asks_a_rig_for_trials_from_before_a_reload_and_an_outage(
    page, monitor, serve, mosquitto, subscriber, speech
):
    rig = monitor("--model", "hearing", "--channels", 2)
    hub = serve("dashboard", "--broker", mosquitto.url)
    subscriber.wait("session")
    voice = speech[: 3 * 16_000] / 2
    run_trial(rig, subscriber, "before", voice, voice)
    page.goto(hub.url)
    page.get_by_role("link", name="test").click()
    expect(page.locator("#trial-rows tr")).to_contain_text(["before"])

    subscriber.command("last", "start", label="during", duration_s=3)
    mosquitto.stop()
    expect_sign(page, "No broker")
    speak(rig, np.c_[voice, voice])
    mosquitto.start()
    expect(page.locator("#trial-rows tr")).to_contain_text(["during", "before"])
