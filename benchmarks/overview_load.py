"""How quickly `voxgauge dashboard` shows a large caseload, in Chromium through Mosquitto.

    uv run benchmarks/overview_load.py [--devices 1000]

Each device leaves a monitor's retained messages. Afterwards each sends `health` every 30 s, and a
tenth of them are in a session, with ten `voice` messages a second.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import psutil
from paho.mqtt import publish
from playwright.sync_api import Page, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.mosquitto import Mosquitto
from support.patients import LOUDNESS_FALLING, health, leave_on, packet, patient
from support.programs import accepts, free_port, program
from support.waiting import wait_for

from voxgauge.messages import Voice
from voxgauge.monitor.health import INTERVAL_S

TRAFFIC_S = 10


def cpu_s(server: psutil.Process) -> float:
    return sum(server.cpu_times()[:2])


def traffic(port: int, names: list[str]) -> None:
    began, reporting = time.monotonic(), round(INTERVAL_S * 10)
    for tick in range(TRAFFIC_S * 10):
        now = datetime.now(UTC)
        voice = Voice(time=now, session="a", offset_s=tick / 10, level_dbfs=-30)
        packets = [packet(name, health(now)) for name in names[tick::reporting]]
        packets += [(*packet(name, voice)[:2], 0, False) for name in names[::10]]
        publish.multiple(packets, "127.0.0.1", port)
        time.sleep(max(began + (tick + 1) / 10 - time.monotonic(), 0))


def measure(page: Page, server: psutil.Process, url: str, port: int, names: list[str]) -> None:
    page.set_default_timeout(120_000)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def page_s() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

    def step(title: str, action: Callable[[], object], done: str, *, new_page: bool) -> None:
        before = time.monotonic(), cpu_s(server), 0 if new_page else page_s()
        action()
        page.locator(done).first.wait_for(state="attached")
        after = time.monotonic(), cpu_s(server), page_s()
        wall, own, drawn = (late - early for early, late in zip(before, after, strict=True))
        print(f"{title:<32}{wall:>8.2f}{own:>12.2f}{drawn:>10.2f}", flush=True)

    whole = f"#overview-rows li:nth-child({len(names)})"
    print(f"{'seconds':<32}{'wall':>8}{'server CPU':>12}{'page CPU':>10}")
    step("Open the overview", lambda: page.goto(url), whole, new_page=True)
    step(f"{TRAFFIC_S} s of traffic", lambda: traffic(port, names), whole, new_page=False)
    alone = "#overview-rows li:only-child"
    step("Find one", lambda: page.fill("#overview-find", names[-1]), alone, new_page=False)
    step("Open it", lambda: page.click(alone), "#sign:not(.waiting)", new_page=True)
    step("Back to the overview", lambda: page.goto(url), whole, new_page=True)
    print(f"The server holds {server.memory_info().rss / 1e6:.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", type=int, default=1000)
    names = [f"patient-{index:04}" for index in range(parser.parse_args().devices)]
    directions, port = ("stable", "improving", "stable", "declining"), free_port()
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        retained = []
        for index, name in enumerate(names):
            measures = [LOUDNESS_FALLING] * 12 * (index % 2)
            retained.append(patient(name, direction=directions[index % 4], measures=measures))
        leave_on(broker.port, *retained)
        flags = ["--broker", broker.url, "--dashboard-listen", str(port)]
        with subprocess.Popen([sys.executable, "-m", "voxgauge", "dashboard", *flags]) as server:
            try:
                wait_for(lambda: accepts(port))
                with sync_playwright() as playwright:
                    quiet = ["--disable-gpu", "--disable-background-networking"]
                    browser = playwright.chromium.launch(
                        executable_path=program("chromium"), args=quiet
                    )
                    url = f"http://127.0.0.1:{port}/"
                    measure(browser.new_page(), psutil.Process(server.pid), url, broker.port, names)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
