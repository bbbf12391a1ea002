"""Installs the wheel for 64-bit ARM, scores under QEMU, and compares with this computer.

    sudo apt install mmdebstrap qemu-user-static
    uv run scripts/check_arm.py [--cpu cortex-a72] [--folder DIR] [RECORDING...]

It fails if a model's score, for a recording or for any one window, differs by more than a point,
or if the two do not score the same windows.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
LARGEST_DIFFERENCE = 1.0
# The part numbers and features that a Raspberry Pi 4 and a Pi 5 show in /proc/cpuinfo.
CPUS = {
    "cortex-a72": ("0xd08", "fp asimd evtstrm crc32 cpuid"),
    "cortex-a76": ("0xd0b", "fp asimd evtstrm crc32 atomics fphp asimdhp cpuid asimdrdm asimddp"),
}
# Runs on both sides, and prints one JSON object.
SCORE = """
import json, platform, sys
import soundfile
from voxgauge import Scorer
from voxgauge.models.bundle import shipped_models
from voxgauge.scoring.verdict import Tally

scorer, scores = Scorer(models=shipped_models()), {}
for path in sys.argv[1:]:
    samples, rate = soundfile.read(path, dtype="float32")
    scorer.reset(rate)
    results = scorer.push(samples) + scorer.flush()
    for name, spec in scorer.specs.items():
        own = [each for each in results if each.model == name]
        whole = Tally(spec.scale, own).verdict().score
        scores.setdefault(name, {}).update(
            {f"{path} at {each.offset_s:.3f}": each.score for each in own}
            | ({} if whole is None else {path: whole})
        )
print(json.dumps({"machine": platform.machine(), "scores": scores}))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recordings", nargs="*", type=Path, help="by default, the demo's")
    parser.add_argument("--cpu", action="append", choices=CPUS, help="by default, each")
    parser.add_argument("--folder", type=Path, help="keep the ARM system here, for another run")
    arguments = parser.parse_args()
    recordings = [
        str(each.resolve())
        for each in arguments.recordings or [REPOSITORY / "edge/voxgauge/demo/speech.ogg"]
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        root = make_root(folder / "root")
        run("uv", "build", "--quiet", "--wheel", "--out-dir", scratch, REPOSITORY)
        (wheel,) = Path(scratch).glob("*.whl")
        here = install(wheel, folder / "here", "--python", sys.executable)
        platform = ("--python-platform=aarch64-manylinux_2_36", "--python-version=3.11")
        arm = install(wheel, folder / "arm", *platform)
        expected = score([sys.executable], here, recordings)
        agreed = []
        for cpu in arguments.cpu or CPUS:
            found = score(emulator(root, cpu), arm, recordings)
            print(f"{found['machine']} ({cpu}) against {expected['machine']}")
            agreed += [
                compare(model, scores, found["scores"][model], recordings)
                for model, scores in expected["scores"].items()
            ]
    sys.exit(0 if all(agreed) else "the scores differ")


def make_root(root: Path) -> Path:
    """Debian's Python, only unpacked, so that no ARM program has to run for it."""
    if not root.exists():
        root.parent.mkdir(parents=True, exist_ok=True)
        packages = "--include=python3.11,libstdc++6"
        run(
            "mmdebstrap", "--quiet", "--variant=extract", "--arch=arm64", packages, "bookworm", root
        )
    return root


def install(wheel: Path, target: Path, *options: str) -> Path:
    constraints = REPOSITORY / "constraints.txt"
    fresh = ("--reinstall-package=voxgauge", "--target", target)
    run("uv", "pip", "install", "--quiet", "-c", constraints, *fresh, *options, wheel)
    return target


def emulator(root: Path, cpu: str) -> list[str | Path]:
    """QEMU looks for each file under `root` first. LiteRT chooses its kernels by this one."""
    part, features = CPUS[cpu]
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text(
        "".join(
            f"processor\t: {number}\nFeatures\t: {features}\nCPU implementer\t: 0x41\n"
            f"CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: {part}\nCPU revision\t: 1\n\n"
            for number in range(4)
        )
    )
    return ["qemu-aarch64-static", "-cpu", cpu, "-L", root, root / "usr/bin/python3.11"]


def score(python: list[str | Path], packages: Path, recordings: list[str]) -> dict:
    """With -I and -S, nothing but the installed wheel and what it needs can be imported."""
    code = f"import sys; sys.path.insert(0, {str(packages)!r})\n{SCORE}"
    single = ("env", "OPENBLAS_NUM_THREADS=1")
    return json.loads(run(*single, *python, "-I", "-S", "-c", code, *recordings))


def compare(model: str, expected: dict, found: dict, recordings: list[str]) -> bool:
    gaps = {key: abs(expected[key] - found[key]) for key in expected.keys() & found.keys()}
    whole = [gap for key, gap in gaps.items() if key in recordings]
    windows = [gap for key, gap in gaps.items() if key not in recordings]
    unmatched = len(expected.keys() ^ found.keys())
    print(
        f"  {model:8} {len(whole)} recordings, off by at most {max(whole, default=0):.3f};"
        f" {len(windows)} windows, by {max(windows, default=0):.3f}; {unmatched} on one side only"
    )
    return bool(gaps) and not unmatched and max(gaps.values()) <= LARGEST_DIFFERENCE


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    main()
