#!/usr/bin/env python3
"""Makes a fleet's certificates, passwords and access rules. Needs only Python and openssl."""

import argparse
import base64
import fcntl
import hashlib
import ipaddress
import json
import os
import re
import secrets
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
FORMAT = 1
DEVICE_ID = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
SERVICE_PASSWORDS = ("database-admin", "database-collector", "database-grafana", "grafana-admin")
RULES = {
    "device": [],  # Those of devices.acl.
    "home-assistant-device": [
        "write homeassistant/+/{node}/+/config",
        "read homeassistant/status",
    ],
    "collector": [
        "read voxgauge/+/status",
        "read voxgauge/+/summary/+",
        "read voxgauge/+/removed",
        "read voxgauge/+/health",
        "read voxgauge/+/trend",
        "write voxgauge/+/command",
    ],
    "operator": ["read voxgauge/#", "write voxgauge/+/command", "readwrite homeassistant/#"],
}

Accounts = dict[str, dict[str, str]]  # Each name's role and password hash.


class Mistake(Exception):
    pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=HERE / "private", help="for the secrets")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("init", help="set up, or renew the broker's certificate")
    command.add_argument("hosts", nargs="+", metavar="HOST", help="names or addresses devices use")
    command = commands.add_parser("add", help="add accounts; one that exists keeps its password")
    command.add_argument("names", nargs="+", metavar="NAME")
    command.add_argument("--role", choices=RULES, help="for a new account, device by default")
    command = commands.add_parser("remove", help="remove accounts")
    command.add_argument("names", nargs="+", metavar="NAME")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    # The outer folder keeps the secrets private. Each container reads its own as another user.
    os.umask(0o022)
    try:
        if arguments.command == "init":
            folder.mkdir(0o700, exist_ok=True)
            folder.chmod(0o700)
        elif not (folder / "accounts.json").exists():
            raise Mistake(f"{folder} is not set up; run init first")
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
        accounts = load(folder)
        if arguments.command == "init":
            init(folder, accounts, arguments.hosts)
        elif arguments.command == "add":
            add(folder, accounts, arguments.names, arguments.role)
        else:
            remove(folder, accounts, arguments.names)
        save(folder, accounts)
    except (Mistake, OSError) as error:
        sys.exit(f"manage.py: {error}")
    print(f"Each account's password is in {folder}/accounts, and the authority in {folder}/ca.pem.")
    print("If the broker is running: docker compose exec mosquitto kill -HUP 1")


def init(folder: Path, accounts: Accounts, hosts: list[str]) -> None:
    names = ",".join(map(alternative_name, [*hosts, "mosquitto"]))
    for name in ("accounts", "broker"):
        (folder / name).mkdir(exist_ok=True)
    if not (folder / "ca.pem").exists():
        authority = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]
        certify(folder, "ca", "voxgauge fleet authority", 7300, authority)
        (folder / "ca.key").chmod(0o600)
    server = [f"subjectAltName={names}", "basicConstraints=CA:FALSE", "extendedKeyUsage=serverAuth"]
    signer = ["-CA", "ca.pem", "-CAkey", "ca.key"]
    certify(folder, "broker/server", "voxgauge fleet broker", 3650, server, signer)
    (folder / "broker/server.key").chmod(0o644)
    for name in SERVICE_PASSWORDS:
        if not (folder / name).exists():
            write(folder / name, secrets.token_hex(24))
    add(folder, accounts, ["_collector"], "collector")


def add(folder: Path, accounts: Accounts, names: list[str], role: str | None) -> None:
    roles = {name: role or accounts.get(name, {}).get("role", "device") for name in names}
    for name, its_role in roles.items():
        if its_role.endswith("device") and not re.fullmatch(DEVICE_ID, name):
            raise Mistake(f"{name!r} is no device id: use up to 64 letters, digits, _ . and -")
        # So that no device can ever have the same name.
        if not its_role.endswith("device") and not re.fullmatch(f"_{DEVICE_ID}", name):
            raise Mistake(f"{name!r}: begin this role's names with _, as in _{its_role}")
    for name, its_role in roles.items():
        if name not in accounts:
            password = secrets.token_hex(24)
            write(folder / "accounts" / name, password)
            accounts[name] = {"hash": password_hash(password)}
        accounts[name]["role"] = its_role


def remove(folder: Path, accounts: Accounts, names: list[str]) -> None:
    if unknown := set(names) - accounts.keys():
        raise Mistake(f"no account {min(unknown)!r}")
    for name in set(names):
        del accounts[name]
        (folder / "accounts" / name).unlink(missing_ok=True)


def load(folder: Path) -> Accounts:
    path = folder / "accounts.json"
    try:
        saved = json.loads(path.read_text())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise Mistake(f"{path} is damaged: {error}") from error
    if saved["format"] > FORMAT:
        raise Mistake(f"{path} has format {saved['format']}, from a newer voxgauge")
    return saved["accounts"]


def save(folder: Path, accounts: Accounts) -> None:
    write(folder / "accounts.json", json.dumps({"format": FORMAT, "accounts": accounts}, indent=1))
    logins = [f"{name}:{account['hash']}\n" for name, account in accounts.items()]
    write(folder / "broker/passwords", "".join(logins))
    lines = [(HERE / "devices.acl").read_text()]
    for name, account in accounts.items():
        if rules := RULES[account["role"]]:
            # As the device escapes its id for discovery, which no pattern could match.
            node = "voxgauge_" + name.replace("_", "_5f").replace(".", "_2e")
            lines += [f"user {name}", *(f"topic {rule.format(node=node)}" for rule in rules), ""]
    write(folder / "broker/acl", "\n".join(lines))


def password_hash(password: str) -> str:
    """In mosquitto_passwd's format, so that the host needs no Mosquitto."""
    salt, rounds = secrets.token_bytes(12), 101  # Enough for 192 random bits.
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, rounds)
    return f"$7${rounds}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


def alternative_name(host: str) -> str:
    try:
        return f"IP:{ipaddress.ip_address(host)}"
    except ValueError:
        if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}", host):
            return f"DNS:{host}"
    raise Mistake(f"{host!r} is not a host's name or address, such as hub.example.org")


def certify(
    folder: Path,
    name: str,
    subject: str,
    days: int,
    extensions: list[str],
    signer: list[str] | None = None,
) -> None:
    command = ["openssl", "req", "-x509", "-config", os.devnull, "-noenc", "-days", str(days)]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", f"/CN={subject}"]
    command += ["-keyout", f"{name}.key", "-out", f"{name}.pem", *(signer or [])]
    command += [part for extension in extensions for part in ("-addext", extension)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise Mistake(f"openssl failed; it must be version 3: {' '.join(done.stderr.split())}")


def write(path: Path, text: str) -> None:
    """Whole or not at all, since the broker may read it at any moment."""
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(text)
    draft.replace(path)


if __name__ == "__main__":
    main()
