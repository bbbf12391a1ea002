"""Runs deploy/node-red/flow.json in the real Node-RED, and uses its page in a browser.

    python scripts/check_node_red.py [--folder DIR] [--screenshot FILE]

It installs Node-RED and its dashboard with npm, and needs Chromium and iproute2.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Locator, expect

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "tests"))
from support import outside_dashboards as outside  # noqa: E402
from support.programs import accepts  # noqa: E402
from support.waiting import wait_for  # noqa: E402

PACKAGES = ("node-red@4", "@flowfuse/node-red-dashboard@1")
# The usual ones, which are free in the check's own network.
BROKER_PORT, NODE_RED_PORT = 18830, 1880


def check(folder: Path, work: Path, screenshot: Path | None) -> None:
    flow, log = shutil.copy(REPOSITORY / "deploy/node-red/flow.json", work), work / "log"
    node_red = (folder / "node_modules/.bin/node-red", "--userDir", folder, "--no-telemetry", flow)
    with outside.monitor(work / "state") as monitor, log.open("w") as output:
        wait_for(lambda: accepts(BROKER_PORT))
        with outside.running(*node_red, stdout=output), outside.phone() as page:

            def row(label: str) -> Locator:
                return page.locator(".nrdb-ui-widget", has=page.get_by_text(label, exact=True))

            def press(button: str, state: str) -> None:
                page.get_by_role("button", name=button, exact=True).click()
                expect(row("Session")).to_contain_text(state)

            wait_for(lambda: "Connected to broker" in log.read_text(), 120)
            expect.set_options(timeout=30_000)
            page.goto(f"http://127.0.0.1:{NODE_RED_PORT}/dashboard/speech")
            expect(row("Device")).to_contain_text("kitchen is online")
            # These were published before Node-RED started.
            expect(row("Latest day")).to_contain_text(re.compile(r"\d on \d{4}-"))
            expect(row("Trend")).to_contain_text(re.compile(r"\d points"))
            expect(row("Homework done")).to_contain_text("%")
            earlier = row("Latest score").text_content()
            press("Mute", "muted")
            press("Unmute", "idle")
            press("Start session", "active")
            outside.speak(monitor)
            press("Stop session", "idle")
            expect(row("Latest score")).not_to_have_text(earlier)
            if screenshot:
                page.screenshot(path=screenshot)
            monitor.terminate()
            expect(row("Device")).to_contain_text("kitchen is stopped")
    assert "[error]" not in log.read_text(), log.read_text()
    print("ok:", *re.findall(r"Node-RED version.*", log.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, help="keep Node-RED here, for another run")
    parser.add_argument("--screenshot", type=Path, help="of the page")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch, "node-red")).resolve()
        if not outside.offline():
            npm = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", folder]
            subprocess.run([*npm, *PACKAGES], check=True)
            sys.exit(outside.run_again_offline(f"--folder={folder}"))
        check(folder, Path(scratch), arguments.screenshot)


if __name__ == "__main__":
    main()
