"""Takes deploy/install.sh through a device's life, in a Debian root that boots its own systemd.

    sudo apt install iproute2 mmdebstrap systemd-container
    sudo .venv/bin/python scripts/check_installer.py

The root has no sound card, so its microphone is a PipeWire source that a recording is played to.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tornado.httpclient import HTTPClient
from tornado.websocket import WebSocketClientConnection

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "tests"))
from support.container import ADDRESS, Container  # noqa: E402
from support.waiting import wait_for  # noqa: E402

from voxgauge.doctor.running import open_feed, sign_in  # noqa: E402

SOURCE = "/usr/src/voxgauge"
INSTALL = f"sudo {SOURCE}/deploy/install.sh"
DASHBOARD = f"{ADDRESS}:18880"
PLUG_IN = """pactl load-module module-null-sink sink_name=room
pactl load-module module-remap-source master=room.monitor source_name=usb
pactl set-default-source usb"""
SPEAK = f"""systemd-run --user --unit=speech --collect -p Restart=always \
    paplay --device=room {SOURCE}/edge/voxgauge/demo/speech.ogg"""


def installs_into_an_image(box: Container) -> None:
    copy = (
        "git ls-files -coz --exclude-standard | tar --null --ignore-failed-read -cT- | tar -xC $0"
    )
    (target := box.root / SOURCE[1:]).mkdir(parents=True, exist_ok=True)
    subprocess.run(["sh", "-c", copy, target], cwd=REPOSITORY, check=True)
    assert box.run(INSTALL).count(password(box)) == 1
    box.run(  # Once booted, it reaches only this computer.
        f"cd {SOURCE}; /opt/voxgauge/current/bin/pip download -d /var/cache/wheels"
        " -c constraints.txt .[m4a] hatchling"
    )
    box.write("etc/pip.conf", "[global]\nno-index = yes\nfind-links = /var/cache/wheels\n")


def is_ready_after_boot_without_a_microphone_or_a_network(box: Container) -> None:
    box.boot()
    assert (service(box, "ActiveState"), service(box, "NRestarts")) == ("active", "0")
    assert box.run(f"ps -o user= -p {service(box, 'MainPID')}") == "voxgauge"
    assert box.run("systemd-analyze verify /etc/systemd/system/voxgauge*") == ""
    print("  ", box.run("systemd-analyze security voxgauge | tail -1"))
    assert HTTPClient().fetch(f"http://{DASHBOARD}/", raise_error=False).code == 401
    for secret in ("/var/lib/voxgauge/voxgauge.sqlite3", "/etc/voxgauge/dashboard-password"):
        assert "Permission denied" in box.run(f"cat {secret}", user="pi", check=False)
    assert doctor(box)["microphone"] == "failed"
    health = converse(box, None, "health")
    assert health["microphone"] == "missing" and health["clock_synced"] is not None


def shares_a_microphone_through_pipewire(box: Container) -> None:
    box.run("systemctl --global mask pulseaudio.socket pulseaudio.service")
    box.run("systemctl start user@$(id -u pi)")
    assert "found no microphone" in box.run(f"{INSTALL} --pipewire pi", user="pi", check=False)
    desktop(box, PLUG_IN)
    assert "HEARS NOTHING" in box.run(f"{INSTALL} --pipewire pi", user="pi", check=False)
    desktop(box, SPEAK)
    assert "hears its microphone" in box.run(INSTALL, user="pi")
    box.power_off()
    box.boot()
    wait_for(
        lambda: "missing" in service(box, "StatusText") or "stalled" in service(box, "StatusText")
    )
    desktop(box, f"{PLUG_IN}\n{SPEAK}")
    converse(box, None, "score")
    found = doctor(box)
    assert {found[name] for name in found.keys() - {"clock"}} == {"ok"}, found


def enrols_and_reports_from_another_computer(box: Container) -> None:
    assert converse(box, {"action": "enroll"}, "setup", state="done")["enrolled_at"]
    converse(box, {"action": "start", "label": "first", "duration_s": 10}, "summary", label="first")
    assert "first" in report(box)


def takes_no_other_microphone_for_an_unplugged_one(box: Container) -> None:
    desktop(box, "pactl unload-module module-remap-source")
    converse(box, None, "health", microphone="missing")
    assert doctor(box)["microphone"] == "failed"
    desktop(box, "systemctl --user restart pipewire pipewire-pulse wireplumber")
    desktop(box, f"{PLUG_IN}\nsystemctl --user stop speech\n{SPEAK}")
    converse(box, None, "score")
    assert service(box, "NRestarts") == "0"


def is_restarted_when_stuck(box: Container) -> None:
    box.run("systemctl kill --signal=STOP voxgauge")
    wait_for(lambda: service(box, "NRestarts") == "1", 200)
    wait_for(lambda: service(box, "ActiveState") == "active", 100)
    assert "Watchdog timeout" in box.run("journalctl -u voxgauge")


def upgrades_and_keeps_everything(box: Container) -> None:
    box.run("echo 'session_limit_s: 1800' >> /etc/voxgauge/voxgauge.yaml")
    settings, release = box.run("cat /etc/voxgauge/*"), box.run("ls /opt/voxgauge/releases")
    box.run(INSTALL, user="pi")
    assert box.run("cat /etc/voxgauge/*") == settings and "first" in report(box)
    assert release not in box.run("ls /opt/voxgauge/releases")
    assert converse(box, None, "setup")["enrolled_at"] and converse(box, None, "score")


def goes_back_from_a_release_that_does_not_start(box: Container) -> None:
    broken, release = (
        f"{SOURCE}/edge/voxgauge/monitor/assembly.py",
        box.run("ls /opt/voxgauge/releases"),
    )
    box.run(f"sed -i.sound '1i raise SystemExit(1)' {broken}")
    assert "earlier one is running again" in box.run(INSTALL, user="pi", check=False)
    box.run(f"mv {broken}.sound {broken}")
    assert box.run("ls /opt/voxgauge/releases") == release and "first" in report(box)


def shares_a_microphone_where_pipewire_runs_but_pulseaudio_serves(box: Container) -> None:
    """As on JetPack 6 and Ubuntu 22.04."""
    desktop(
        box,
        "systemctl --user stop speech\n"
        "systemctl --user mask --now pipewire-pulse.socket pipewire-pulse.service\n"
        "sudo systemctl --global unmask pulseaudio.socket pulseaudio.service\n"
        "systemctl --user daemon-reload\n"
        f"systemctl --user start pulseaudio.socket\n{PLUG_IN}\n{SPEAK}",
    )
    assert "hears its microphone" in box.run(f"{INSTALL} --pipewire pi", user="pi")
    converse(box, None, "score")
    desktop(box, "pactl unload-module module-remap-source")
    converse(box, None, "health", microphone="missing")


def uninstalls_reinstalls_and_purges(box: Container) -> None:
    left = "find /etc /opt /usr/local /var/lib -iname '*voxgauge*' -prune"
    box.run(f"{INSTALL} --uninstall", user="pi")
    assert box.run(left).split() == ["/etc/voxgauge", "/var/lib/voxgauge"]
    box.run(f"{INSTALL} --alsa --gpu", user="pi")
    assert "first" in report(box) and {"audio", "video"} <= set(box.run("id -Gn voxgauge").split())
    box.run(f"{INSTALL} --purge && {INSTALL} --purge", user="pi")
    assert box.run(left) == box.run("getent passwd voxgauge", check=False) == ""


def password(box: Container) -> str:
    return (box.root / "etc/voxgauge/dashboard-password").read_text().strip()


def service(box: Container, name: str) -> str:
    return box.run(f"systemctl show voxgauge --value --property={name}")


def desktop(box: Container, commands: str) -> None:
    box.run(f"set -e; export XDG_RUNTIME_DIR=/run/user/$(id -u)\n{commands}", user="pi")


def doctor(box: Container) -> dict[str, str]:
    lines = box.run("sudo voxgauge doctor --json 2>/dev/null", user="pi", check=False).splitlines()
    return {each["check"]: each["status"] for each in map(json.loads, lines)}


def report(box: Container) -> str:
    device = converse(box, None, "health")["device"]
    cookie = asyncio.run(sign_in(DASHBOARD, password(box)))
    url = f"http://{DASHBOARD}/report?by=session&device={device}"
    return HTTPClient().fetch(url, headers=cookie, request_timeout=100).body.decode()


def converse(box: Container, command: dict | None, kind: str, **fields: object) -> dict:
    """Sends a command as the dashboard's page does, and waits for such a message."""

    async def first(feed: WebSocketClientConnection, kind: str, fields: dict) -> dict:
        while True:
            event = json.loads(await feed.read_message())
            if event["kind"] == kind and fields.items() <= event["data"].items():
                return event["data"]

    async def talk() -> dict:
        with closing(await open_feed(DASHBOARD, password(box))) as feed:
            if command:
                device = (await first(feed, "health", {}))["device"]
                await feed.write_message(json.dumps({"device": device, "command": command}))
            return await first(feed, kind, fields)

    return asyncio.run(asyncio.wait_for(talk(), 150))


STEPS = (
    installs_into_an_image,
    is_ready_after_boot_without_a_microphone_or_a_network,
    shares_a_microphone_through_pipewire,
    enrols_and_reports_from_another_computer,
    takes_no_other_microphone_for_an_unplugged_one,
    is_restarted_when_stuck,
    upgrades_and_keeps_everything,
    goes_back_from_a_release_that_does_not_start,
    shares_a_microphone_where_pipewire_runs_but_pulseaudio_serves,
    uninstalls_reinstalls_and_purges,
)


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        box = Container(Path(folder, "root"))
        box.make()
        box.prepare()
        try:
            for step in STEPS:
                step(box)
                print("ok:", step.__name__.replace("_", " "), flush=True)
        finally:
            box.power_off()


if __name__ == "__main__":
    main()
