"""What the checks against Home Assistant and Node-RED share."""

import os
import subprocess
import sys
from contextlib import contextmanager

import soundfile
from playwright.sync_api import sync_playwright

from support.programs import program
from voxgauge import Scorer
from voxgauge.demo import RECORDING
from voxgauge.trends import fill_simulated

_MARK = "CHECK_IS_OFFLINE"


def offline():
    return _MARK in os.environ


def run_again_offline(*arguments):
    """In a network of its own, since those programs call their makers' servers."""
    alone = [program("unshare"), "--net", "--map-current-user", "--keep-caps"]
    shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, sys.argv[0]]
    command = [*alone, *shell, *sys.argv[1:], *arguments]
    return subprocess.run(command, env=os.environ | {_MARK: "yes"}).returncode


@contextmanager
def running(*command, **options):
    with subprocess.Popen([str(each) for each in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def monitor(folder, *flags, **options):
    """The device `kitchen`, with months of simulated history. It hears what `speak` says."""
    if not folder.exists():
        fill_simulated(folder, *Scorer().specs.values(), days=120)
    piped = ("--input=-", "--rate=16000", "--no-dashboard", f"--state-dir={folder}")
    command = (sys.executable, "-m", "voxgauge", "run", "--id=kitchen", *piped, *flags)
    with running(*command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, **options) as process:
        yield process


def speak(process):
    process.stdin.write(soundfile.read(RECORDING, dtype="int16")[0].tobytes())
    process.stdin.flush()


@contextmanager
def phone():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        yield browser.new_page(viewport={"width": 390, "height": 1100})
