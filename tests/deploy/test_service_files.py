"""The installer's files, as far as they can be checked without root."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.programs import program

from voxgauge.settings import load_access, load_settings

DEPLOY = Path(__file__).parents[2] / "deploy"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def test_shellcheck_has_no_remark():
    done = run(program("shellcheck"), DEPLOY / "install.sh", DEPLOY / "launcher.sh")
    assert (done.returncode, done.stdout) == (0, "")


def test_systemd_takes_the_units_and_finds_the_monitor_confined(tmp_path):
    for unit in DEPLOY.glob("systemd/voxgauge*"):
        text = unit.read_text().replace("/opt/voxgauge/current/bin/voxgauge", sys.executable)
        (tmp_path / unit.name).write_text(text)
    analyze = program("systemd-analyze")
    done = run(analyze, "verify", "--recursive-errors=no", *tmp_path.iterdir())
    assert done.returncode == 0 and "voxgauge" not in done.stderr
    security = (analyze, "security", "--offline=yes", tmp_path / "voxgauge.service")
    assert run(*security, "--threshold=25").returncode == 0
    rows = json.loads(run(*security, "--json=short").stdout)
    assert next(row["set"] for row in rows if row["name"].startswith("User="))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--unistall"], "unknown option --unistall"), (["--pipewire", "--gpu"], "needs a value")],
)
def test_a_wrong_option_stops_the_installer(arguments, cause):
    # Should the mistake go unnoticed, the last option still keeps it from installing anything.
    done = run(DEPLOY / "install.sh", *arguments, "--help")
    assert done.returncode == 1 and cause in done.stderr


def installer(script):
    """Runs some of its functions, among stand-ins for the system's commands."""
    return run("bash", "-c", f'. "{DEPLOY}/install.sh"\n{script}')


@pytest.mark.parametrize(("glibc", "refused"), [("2.31", True), ("2.35", False)])
def test_jetpack_5_is_refused_before_anything_is_installed(glibc, refused):
    program("dpkg")
    done = installer(f"getconf() {{ echo glibc {glibc}; }}; check_glibc")
    assert (done.returncode, "JetPack 6" in done.stderr) == (refused, refused)


@pytest.mark.parametrize(
    ("default", "others", "chosen"),
    [
        ("alsa_input.platform-sound.analog-stereo", "alsa_input.usb-Mic", "alsa_input.usb-Mic"),
        ("alsa_input.platform-sound.analog-stereo", "alsa_output.usb-Mic.monitor", ""),
        ("alsa_output.hdmi.monitor", "alsa_input.usb-Mic", "alsa_input.usb-Mic"),
        ("bluez_input.headset", "alsa_input.usb-Mic", "bluez_input.headset"),
    ],
)
def test_a_shared_source_is_a_real_microphone(default, others, chosen):
    done = installer(rf"""
        desktop_pactl() {{ printf 'Default Source: {default}\n0\t{default}\n1\t{others}\n'; }}
        pick_source; echo "$microphone"
    """)
    assert done.stdout.strip() == chosen


@pytest.mark.parametrize(
    ("states", "outcome"),
    [
        ("missing" + " listening" * 29, "hears its microphone"),
        ("listening " * 10 + "silent " * 20, "HEARS NOTHING: the microphone is silent"),
        ("stalled " * 30, "HEARS NOTHING: the microphone is stalled"),
        ("missing " * 30, "FINDS NO MICROPHONE"),
    ],
)
def test_the_installer_ends_by_saying_whether_it_hears(states, outcome):
    done = installer(f"""
        states=({states}) second=0
        sleep() {{ second=$((second + 1)); }}
        systemctl() {{ echo "USB: Audio: ${{states[second]}}, 0 in the outbox"; }}
        wait_until_it_hears; print_outcome
    """)
    assert outcome in done.stdout


def test_the_first_settings_hold_also_with_their_examples(tmp_path):
    (tmp_path / "dashboard-password").write_text("abcd-efgh-jkmn-pqrs\n")
    shipped = (DEPLOY / "voxgauge.yaml").read_text()
    for text in (shipped, re.sub(r"(?m)^# (\w+: )", r"\1", shipped)):
        (tmp_path / "voxgauge.yaml").write_text(text)
        settings = load_settings({}, {}, tmp_path / "voxgauge.yaml")
        access = load_access(settings, {})
        assert access.address.unspecified and access.password == "abcd-efgh-jkmn-pqrs"
    assert settings.home_assistant and settings.password_file == tmp_path / "broker-password"


def test_the_image_is_built_from_files_that_exist_and_serves_the_published_port():
    allowed = re.findall(r"(?m)^!(.+)", (DEPLOY / "Dockerfile.dockerignore").read_text())
    copies = re.findall(r"(?m)^COPY (?!--)(.+) \S+$", (DEPLOY / "Dockerfile").read_text())
    assert set(" ".join(copies).split()) == set(allowed)
    assert all((DEPLOY.parent / name).exists() for name in allowed)
    monitor = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["monitor"]
    settings = load_settings({}, monitor["environment"] | {"VOXGAUGE_TIME_ZONE": "Europe/Oslo"})
    assert monitor["ports"][0].endswith(f":{settings.dashboard_listen.port}")
