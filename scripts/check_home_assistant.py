"""Checks discovery and the card in the real Home Assistant, on Mosquitto and the embedded broker.

    python scripts/check_home_assistant.py [--folder DIR] [--python 3.14] [--screenshot FILE]

It installs the newest release with uv, and needs Mosquitto, Chromium and iproute2.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import yaml

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "tests"))
from support import outside_dashboards as outside  # noqa: E402
from support.mosquitto import Mosquitto  # noqa: E402
from support.programs import accepts, free_port  # noqa: E402
from support.waiting import wait_for  # noqa: E402

from voxgauge import Scorer  # noqa: E402
from voxgauge.mqtt.home_assistant import discovery  # noqa: E402

CARD = yaml.safe_load((REPOSITORY / "deploy/home-assistant/card.yaml").read_text())
INTEGRATIONS = ("frontend", "hassio", "mqtt", "network", "recorder")
MODELS = ("clarity", "hearing")
ONBOARDED = {"version": 4, "data": {"done": ["user", "core_config", "analytics", "integration"]}}


def install(folder: Path, python: str) -> None:
    if not folder.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", python, folder], check=True)
    pip = ["uv", "pip", "install", "--quiet", "--python", folder]
    subprocess.run([*pip, "homeassistant"], check=True)
    (components,) = folder.glob("lib/*/site-packages/homeassistant/components")
    manifests = [(components / name / "manifest.json").read_text() for name in INTEGRATIONS]
    needed = [each for text in manifests for each in json.loads(text)["requirements"]]
    subprocess.run([*pip, *needed], check=True)


class Hub:
    def __init__(self, folder: Path, port: int) -> None:
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        self.token = (folder / "token").read_text()

    def call(self, path: str, **body: object) -> object:
        data = json.dumps(body).encode() if body else None
        headers = {"Authorization": f"Bearer {self.token}"}
        with urlopen(Request(f"{self.url}/api/{path}", data, headers)) as answer:
            return json.load(answer)

    def states(self) -> dict[str, str]:
        """By the entity's id, less its component and the device's name."""
        found = {each["entity_id"]: each["state"] for each in self.call("states")}
        return {key.partition("_kitchen_")[2]: found[key] for key in found if "_kitchen_" in key}

    def wait(self, **wanted: str) -> None:
        wait_for(lambda: wanted.items() <= self.states().items())

    def use(self, component: str, service: str, name: str) -> None:
        entity = f"{component}.voxgauge_kitchen_{name}"
        self.call(f"services/{component}/{service}", entity_id=entity)


@contextmanager
def home_assistant(environment: Path, folder: Path, broker_port: int) -> Iterator[Hub]:
    (folder / ".storage").mkdir(parents=True)
    (folder / ".storage/onboarding").write_text(json.dumps(ONBOARDED))
    (folder / "configuration.yaml").touch()
    (folder / "dashboard.yaml").write_text(json.dumps({"views": [{"cards": [CARD]}]}))
    script, port = REPOSITORY / "tests/support/home_assistant_hub.py", free_port()
    python = (environment / "bin/python", "-I")
    with outside.running(*python, script, folder, port, broker_port) as process:
        wait_for(lambda: (folder / "token").exists() or process.poll() is not None, 120)
        hub = Hub(folder, port)
        print("Home Assistant", hub.call("config")["version"])
        yield hub
    log = (folder / "home-assistant.log").read_text().splitlines()
    assert not [line for line in log if "mqtt" in line or "template" in line], log


def check_entities(hub: Hub, monitor: subprocess.Popen[bytes]) -> None:
    configs = map(json.loads, discovery("kitchen", Scorer(models=MODELS).specs.values()).values())
    enabled = sum(each.get("enabled_by_default", True) for each in configs)
    wait_for(lambda: len(hub.states()) == enabled and "unavailable" not in hub.states().values())
    # These were published before Home Assistant started.
    wait_for(lambda: "unknown" not in [hub.states()[k] for k in ("latest_score", "speech_score")])
    earlier = hub.states()["latest_score"]
    hub.use("switch", "turn_on", "mute")
    hub.wait(mute="on", session="muted")
    hub.use("switch", "turn_off", "mute")
    hub.use("button", "press", "start_session")
    hub.wait(mute="off", session="active")
    outside.speak(monitor)
    hub.use("button", "press", "stop_session")
    hub.wait(session="idle")
    wait_for(lambda: hub.states()["latest_score"] not in (earlier, "unknown"))
    wait_for(lambda: hub.states()["latest_score_hearing"] != "unknown")
    assert 0 <= float(hub.states()["homework_done"]) <= 100
    print(f"ok: {enabled} entities load, and the switch and buttons work")


def check_card(hub: Hub, screenshot: Path | None) -> None:
    tokens = {"access_token": hub.token, "expires": 1e14, "hassUrl": hub.url}
    with outside.phone() as page:
        page.add_init_script(f"localStorage.hassTokens = {json.dumps(json.dumps(tokens))}")
        page.goto(f"{hub.url}/speech-card/0")
        page.locator("hui-toggle-entity-row ha-switch").click(timeout=60_000)
        hub.wait(session="muted")
        page.locator("hui-statistics-graph-card").get_by_text("No statistics found").wait_for()
        assert not page.locator("hui-warning, hui-error-card").count()
        if screenshot:
            page.screenshot(path=screenshot)
    print("ok: the card finds every entity, and mutes")


def check(environment: Path, work: Path, screenshot: Path | None) -> None:
    flags = ("--home-assistant", *(f"--model={name}" for name in MODELS))
    with (
        Mosquitto(work) as broker,
        outside.monitor(work / "state", f"--broker={broker.url}", *flags) as monitor,
        home_assistant(environment, work / "on-mosquitto", broker.port) as hub,
    ):
        check_entities(hub, monitor)
        check_card(hub, screenshot)
        monitor.kill()
        wait_for(lambda: set(hub.states().values()) == {"unavailable"})
    port, password = free_port(), os.environ | {"VOXGAUGE_PASSWORD": "sesame"}
    flags += (f"--listen=127.0.0.1:{port}", "--username=hub")
    with outside.monitor(work / "other-state", *flags, env=password) as monitor:
        wait_for(lambda: accepts(port))
        with home_assistant(environment, work / "on-embedded", port) as hub:
            check_entities(hub, monitor)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, help="keep Home Assistant here, for another run")
    parser.add_argument("--python", default="3.14", help="the one that Home Assistant needs")
    parser.add_argument("--screenshot", type=Path, help="of the card")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        environment = (arguments.folder or Path(scratch, "environment")).resolve()
        if not outside.offline():
            install(environment, arguments.python)
            sys.exit(outside.run_again_offline(f"--folder={environment}"))
        check(environment, Path(scratch), arguments.screenshot)


if __name__ == "__main__":
    main()
