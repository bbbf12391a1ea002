"""Installs the wheel for Windows, and runs its commands and the Python API under Wine.

    sudo apt install wine wine64
    python scripts/check_windows.py [--folder DIR]

It also needs uv, and micromamba for a Windows build of Python. Wine has no microphone here.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

import soundfile

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY / "tests"))
from support.programs import accepts, free_port  # noqa: E402
from support.subscriber import Subscriber  # noqa: E402
from support.waiting import wait_for  # noqa: E402

from voxgauge import score_file  # noqa: E402
from voxgauge.demo import RECORDING  # noqa: E402

PYTHON_VERSION = "3.11"  # Later ones crash Wine 8.
# Outside Windows' usual code page, as are the names below.
SPEECH, STATE = "Łukasz 2025-03-01.wav", "stan ł"
EVERY_MODULE = """
import importlib, pkgutil, voxgauge
for module in pkgutil.walk_packages(voxgauge.__path__, "voxgauge."):
    try:
        module.name.endswith("__main__") or importlib.import_module(module.name)
    except (ModuleNotFoundError, voxgauge.VoxgaugeError) as error:
        if not any(extra in str(error).lower() for extra in ("numba", "scipy", "psycopg", "extra")):
            raise
"""


class Windows:
    def __init__(self, folder: Path, work: Path) -> None:
        self.work, self._python = work, folder / "python"
        unwanted = ("PYTHON", "VOXGAUGE_", "XDG_", "VIRTUAL_ENV", "DISPLAY", "LC_")
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)} | {
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEPATH": f"Z:{self._python / 'Library/bin'}".replace("/", "\\"),
            # Microsoft's own C runtime, and no offer to download Mono or Gecko.
            "WINEDLLOVERRIDES": "ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n;mscoree,mshtml=",
        }

    def install(self) -> None:
        if not self._python.exists():
            create = ["micromamba", "create", "--quiet", "--yes", "--channel=conda-forge"]
            run(*create, "--platform=win-64", "-p", self._python, f"python={PYTHON_VERSION}")
        run("uv", "build", "--quiet", "--wheel", "--out-dir", self.work, REPOSITORY)
        (wheel,) = self.work.glob("*.whl")
        run(
            *("uv", "pip", "install", "--quiet", "--only-binary=:all:", wheel),
            *("--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON_VERSION}"),
            *("--target", self._python / "Lib/site-packages", "--reinstall-package=voxgauge"),
            *("--constraints", REPOSITORY / "constraints.txt"),
        )
        plain = self._environment | {"WINEDLLOVERRIDES": "mscoree,mshtml="}
        run("wine", "winecfg", "-v", "win10", env=plain, stderr=subprocess.DEVNULL)

    @contextmanager
    def started(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        """Python, with pipes for its three streams."""
        command = ["wine", self._python / "python.exe", *arguments]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, cwd=self.work, env=self._environment, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def python(self, *arguments: str, status: int = 0) -> str:
        with self.started(*arguments) as process:
            return ended(process, status)

    def voxgauge(self, *arguments: str, status: int = 0) -> str:
        return self.python("-m", "voxgauge", *arguments, status=status)

    def shut_down(self) -> None:
        subprocess.run(["wineserver", "--kill"], env=self._environment)


def run(*command: object, **options: object) -> None:
    subprocess.run([str(each) for each in command], check=True, **options)


def ended(process: subprocess.Popen[bytes], status: int = 0) -> str:
    """Its output, or its errors if it was meant to fail."""
    output, errors = (each.decode() for each in process.communicate(timeout=300))
    assert process.returncode == status and "Traceback" not in errors, errors or output
    return errors if status else output


def every_module_imports(windows: Windows) -> None:
    windows.python("-c", EVERY_MODULE)


def score_agrees_with_this_computer(windows: Windows) -> None:
    shutil.copy(RECORDING, windows.work / "demo.ogg")
    rows = windows.voxgauge("score", "--json", SPEECH, "*.ogg").splitlines()
    for row, name in zip(map(json.loads, rows), (SPEECH, "demo.ogg"), strict=True):
        assert row["file"] == name
        assert abs(row["score"] - score_file(windows.work / name).score) <= 1, row


def import_report_and_remove(windows: Windows) -> None:
    state = f"--state-dir={STATE}"
    windows.voxgauge("import", state, SPEECH)
    (recording,) = map(json.loads, windows.voxgauge("recordings", state, "--json").splitlines())
    assert recording["name"] == SPEECH
    assert "<svg" in windows.voxgauge("report", state, "-o", "-")
    windows.voxgauge("report", state, "-o", "table.csv")
    with (windows.work / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        _, row = csv.reader(file)
    assert "2025-03-01" in row
    windows.voxgauge("remove", state, "--yes", recording["id"])
    assert not windows.voxgauge("recordings", state, "--json")


def run_from_a_file(windows: Windows) -> None:
    listen = (f"--listen=127.0.0.1:{free_port()}", "--no-dashboard")
    windows.voxgauge("run", f"--input={SPEECH}", "--fast", *listen)
    assert "<svg" in windows.voxgauge("report", "-o", "-")
    windows.voxgauge("erase", "--yes")


def run_from_a_pipe_serves_mqtt_and_the_dashboard(windows: Windows) -> None:
    broker, dashboard = free_port(), free_port()
    samples, rate = soundfile.read(RECORDING, dtype="int16")
    flags = ("--input=-", f"--rate={rate}", "--id=test", f"--state-dir={STATE}")
    ports = (f"--listen=127.0.0.1:{broker}", f"--dashboard-listen={dashboard}")
    with windows.started("-m", "voxgauge", "run", *flags, *ports) as monitor:
        wait_for(lambda: monitor.poll() is not None or accepts(broker), 120)
        assert monitor.poll() is None, ended(monitor)
        with Subscriber(broker) as subscriber:
            subscriber.wait_status("online")
            subscriber.command(1, "start")
            monitor.stdin.write(samples.tobytes())
            monitor.stdin.flush()
            subscriber.command(2, "stop")
            assert subscriber.wait("summary", kind="session")["score"]
            with urlopen(f"http://127.0.0.1:{dashboard}/report?by=&device=test") as page:
                assert b"<svg" in page.read()
            assert "another voxgauge" in windows.voxgauge("run", *flags, status=2)
            ended(monitor)
            subscriber.wait_status("stopped")


def the_other_commands_run(windows: Windows) -> None:
    state, speech = f"--state-dir={STATE}", "--input=demo.ogg"
    assert "keep" in windows.voxgauge("bench", "--model=clarity", "--seconds=5")
    windows.voxgauge("enroll", state, speech)
    listen = f"--listen=127.0.0.1:{free_port()}"
    assert "failed" not in windows.voxgauge("doctor", state, speech, listen)
    windows.voxgauge("devices")
    windows.voxgauge("demo", "--fast", listen, f"--dashboard-listen={free_port()}")


def tasks_and_comparisons_run(windows: Windows) -> None:
    reading = ("--task=reading", "--prompt=She said 12 words.")
    row = json.loads(windows.voxgauge("score", "--json", *reading, SPEECH))
    assert row["task"] == "reading"
    trials = [
        f"{name},{score},s{score % 10}"
        for name, score in zip("aabb", (41, 42, 61, 72), strict=True)
    ]
    (windows.work / "trials.csv").write_text("\n".join(["setting,score,sentence", *trials]))
    assert len(windows.voxgauge("compare", "trials.csv", "--json").splitlines()) == 2
    windows.voxgauge("history", f"--state-dir={STATE}")


STEPS = (
    every_module_imports,
    score_agrees_with_this_computer,
    import_report_and_remove,
    run_from_a_file,
    run_from_a_pipe_serves_mqtt_and_the_dashboard,
    the_other_commands_run,
    tasks_and_comparisons_run,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, help="keep Wine and Python here, for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        (folder := (arguments.folder or work).resolve()).mkdir(parents=True, exist_ok=True)
        samples, rate = soundfile.read(RECORDING)
        soundfile.write(work / SPEECH, samples, rate)
        windows = Windows(folder, work)
        try:
            windows.install()
            for step in STEPS:
                step(windows)
                print("ok:", step.__name__.replace("_", " "), flush=True)
        finally:
            windows.shut_down()


if __name__ == "__main__":
    main()
