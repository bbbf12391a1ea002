import numpy as np
from playwright.sync_api import expect
from support.browsing import MARKUP, button, expect_sign, expect_tidy, press_again, speak
from support.waiting import wait_for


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
    expect(page.locator("#outage")).to_contain_text("They are kept")
    button(page, "Mute").click()
    expect_sign(page, "Muted")
