import pytest
from playwright.sync_api import expect, sync_playwright
from support.programs import accepts, free_port, program
from support.waiting import wait_for

expect.set_options(timeout=30_000)


@pytest.fixture
def serve(start_voxgauge):
    """Starts a command with its dashboard on a free port. The process has the `url`."""

    def start(*arguments, port=None, **options):
        port = port or free_port()
        process = start_voxgauge(*arguments, "--dashboard-listen", port, **options)
        process.port, process.url = port, f"http://127.0.0.1:{port}/"
        wait_for(lambda: accepts(port))
        return process

    return start


@pytest.fixture
def monitor(serve, mosquitto, tmp_path, before_start):
    """Starts the device `test`, which hears its standard input."""
    usual = ("run", "--id", "test", "--broker", mosquitto.url, "--input", "-", "--rate", 16_000)
    # A test pipes audio in only when it wants to speak, and that must not count as a stall.
    patient = before_start("from voxgauge.sources import pipe\npipe.STALL_S *= 1000")

    def start(*more, environment=None, **options):
        options["environment"] = patient | (environment or {})
        return serve(*usual, "--state-dir", tmp_path, *more, **options)

    return start


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    """As wide as a small phone. A script's error, or a request to another host, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 340, "height": 700}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults
