"""The practice page and the plan's editor in headless Chromium, against a real monitor."""

import re

import numpy as np
from playwright.sync_api import expect
from support.browsing import MARKUP, button, expect_sign, expect_tidy, press_again, speak
from support.voices import in_a_room, vowel

from voxgauge.demo.sounds import SENTENCES, sentences_in
from voxgauge.practice import PlanBook


def expect_in_first_screen(page, *selectors):
    bar = page.locator("[data-view=practice] .controls").bounding_box()
    assert bar["y"] + bar["height"] <= page.viewport_size["height"]
    for selector in selectors:
        box = page.locator(selector).bounding_box()
        assert 0 <= box["y"] <= box["y"] + box["height"] <= bar["y"]


def test_a_plan_is_edited_and_then_leads_by_itself(page, monitor, subscriber, speech, tmp_path):
    running = monitor()
    page.goto(running.url + "#plan")
    rows = page.locator("#plan-steps li")
    expect(rows).to_have_count(6)
    for _ in range(4):
        rows.last.get_by_role("button", name="Remove").dispatch_event("click")
    rows.first.get_by_label("How many").fill("1")
    rows.first.get_by_text("Your own wording").click()
    rows.first.get_by_label("Title").fill(MARKUP[:40])
    rows.last.get_by_label("Exercise").select_option("reading")
    rows.last.get_by_label("What to read").select_option(label="My own prompts")
    rows.last.get_by_label("The prompts").fill("\n\n".join(SENTENCES[1:3]))
    page.get_by_label("Loudness target").fill("170")
    press_again(page, "Save the plan")
    expect(page.locator("#plan-outcome")).to_have_text("Not saved. Loudness target: at most 95.")
    page.get_by_label("Loudness target").fill("72,5 dB")
    press_again(page, "Save the plan")
    expect(page.locator("#plan-outcome")).to_contain_text("Saved")
    expect_tidy(page)
    plan = PlanBook.load(tmp_path).current
    assert (plan.loudness_db_spl, [step.count for step in plan.steps]) == (72.5, [1, 2])

    press_again(page, "Practice", role="link")
    button(page, "Start").dblclick()
    expect(page.locator("#figure")).to_have_text("0.0")
    expect_in_first_screen(page, "#instruction", "#figure")
    page.reload()
    expect(button(page, "Skip")).to_be_visible()
    speak(running, in_a_room(vowel(3)))
    held_s = subscriber.wait("summary", task="vowel")["longest_vowel_s"]
    expect(page.locator("#result-figure")).to_have_text(f"{held_s:.1f}")
    assert not re.search("dB|Louder", page.inner_text("#result"))

    expect(page.locator("#prompt")).to_have_text(SENTENCES[1])
    expect_in_first_screen(page, "#prompt")
    button(page, "Skip").click()
    expect(page.locator("#prompt")).to_have_text(SENTENCES[2])
    speak(running, in_a_room(sentences_in(speech)[SENTENCES[2]], margin_s=2))
    read = subscriber.wait("summary", prompt=SENTENCES[2])
    expect(page.locator("#steps button")).to_contain_text(["1 of 1", "1 of 2"])
    page.reload()
    expect(page.locator("#result-figure")).to_have_text(f"{read['sounds_recognised']:.0f}%")
    assert read["severity"] not in page.inner_text("body").lower()
    expect_tidy(page)


def test_it_says_what_ended_a_session_and_what_was_kept(page, monitor, subscriber, speech):
    running = monitor()
    page.goto(running.url)
    page.get_by_label("A name for the session").fill(MARKUP)
    expect(button(page, "Just talk")).to_be_enabled()
    button(page, "Just talk").press("Enter")
    expect(page.locator("#sign-detail")).to_have_text(f"In a session: {MARKUP}")
    speak(running, np.tile(speech, 2))
    expect(page.locator("#figure")).to_have_text(re.compile(r"\d+"))
    button(page, "Mute").dblclick()
    expect_sign(page, "Muted")
    summary = subscriber.wait("summary", label=MARKUP)
    expect(page.locator("#result-figure")).to_have_text(f"{summary['score']:.0f}")
    expect(page.locator("#result-ending")).to_contain_text(re.compile("was muted.* is kept"))
    expect(page.locator("#offer")).to_be_visible()
    expect_tidy(page)

    press_again(page, "Unmute and start")
    expect(page.locator("#figure")).to_have_text("0.0")
    speak(running, in_a_room(vowel(1), margin_s=0))
    expect(page.locator("#figure")).not_to_have_text("0.0")
    running.kill()
    expect_sign(page, "Not connected")
    expect(page.locator("#session")).to_be_disabled()
    expect(page.locator("#result")).to_be_hidden()
    monitor(port=running.port)
    expect(page.locator("#result-ending")).to_contain_text("went off unexpectedly")
    button(page, "Learn my voice").click()
    expect(page.locator("#enroll")).to_contain_text("Learnt on")
