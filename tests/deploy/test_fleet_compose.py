"""What can be checked of the compose file without a Docker engine."""

import yaml
from support.fleet import DEPLOY, FleetBroker

from voxgauge.cli import voxgauge
from voxgauge.fleet.settings import load_collector_settings

COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())


def test_what_it_mounts_exists_and_the_collector_takes_its_command(tmp_path):
    FleetBroker(tmp_path)
    secrets = {name: tmp_path / each["file"] for name, each in COMPOSE["secrets"].items()}
    assert all(path.read_text() for path in secrets.values())
    for service in COMPOSE["services"].values():
        for source in (volume.split(":")[0] for volume in service.get("volumes", [])):
            folder = tmp_path if source.startswith("./private") else DEPLOY
            assert source in COMPOSE["volumes"] or (folder / source).exists()

    collector = COMPOSE["services"]["collector"]
    name, *arguments = collector["command"]
    for secret in collector["secrets"]:
        arguments = [
            each.replace(f"/run/secrets/{secret}", str(secrets[secret])) for each in arguments
        ]
    flags = voxgauge.commands[name].make_context(name, arguments).params
    settings = load_collector_settings(flags, {})
    assert settings.tls and settings.login.password == secrets["broker-collector"].read_text()
    assert settings.database["password"] == secrets["database-collector"].read_text()


def test_only_the_broker_faces_the_network():
    ports = [port for each in COMPOSE["services"].values() for port in each.get("ports", [])]
    assert [port for port in ports if not port.startswith("127.0.0.1:")] == ["8883:8883"]
