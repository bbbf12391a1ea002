"""What the browser tests share."""

import time

from playwright.sync_api import expect

MARKUP = "<img src=x id=injected>" + "w" * 80


def speak(monitor, samples):
    monitor.stdin.write((samples * 32_767).astype("<i2").tobytes())
    monitor.stdin.flush()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press_again(page, name, role="button"):
    time.sleep(0.9)  # A quicker second press is taken for a tremor.
    page.get_by_role(role, name=name, exact=True).click()


def expect_sign(page, title):
    expect(page.locator("#sign-title")).to_have_text(title)


def expect_tidy(page):
    """No markup was let in, nothing is wider than the phone, and every control is large."""
    assert not page.locator("#injected").count()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for control in (
        page.locator("button, input:not([type=checkbox]), select, nav a").filter(visible=True).all()
    ):
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 56
