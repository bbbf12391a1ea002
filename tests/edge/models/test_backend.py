import json
import os
import subprocess
from pathlib import Path

import pytest
import soundfile
from support.programs import missing, program

from voxgauge import BackendError, BundleError, Scorer, SettingsError
from voxgauge.models.backend import Backend


@pytest.fixture
def delegate(tmp_path):
    def build(*flags):
        library, source = tmp_path / "libtest.so", Path(__file__).with_name("delegate.c")
        subprocess.run(
            [program("cc"), "-shared", "-fPIC", *flags, "-o", library, source], check=True
        )
        return Backend(delegate=library)

    return build


@pytest.fixture
def software_vulkan():
    """LAVAPIPE names an installation of conda-forge's mesa-lavapipe and libvulkan-loader."""
    folder = Path(os.environ.get("LAVAPIPE", "/nonexistent"))
    driver = next(folder.glob("share/vulkan/icd.d/lvp_icd*.json"), None)
    if driver is None:
        missing("software Vulkan (see LAVAPIPE in docs/development.md)")
    return {"VK_DRIVER_FILES": str(driver), "LD_LIBRARY_PATH": str(folder / "lib")}


def test_a_delegate_runs_its_part_and_scores_as_the_cpu_does(delegate, speech):
    backend = delegate()
    assert backend.name == "delegate:libtest.so"
    expected = [result.score for result in Scorer(models="cnn").push(speech[:64_000])]
    scores = [
        result.score for result in Scorer(models="cnn", backend=backend).push(speech[:64_000])
    ]
    assert expected
    assert scores == pytest.approx(expected, abs=2)


def test_a_delegate_that_computes_wrong_values_is_refused(delegate):
    with pytest.raises(BundleError, match=r"failed its known-answer test on delegate:libtest\.so"):
        Scorer(models="cnn", backend=delegate("-DWRONG"))


def test_a_delegate_that_takes_nothing_is_not_reported_as_in_use(delegate):
    with pytest.raises(BackendError, match="runs no part of this model"):
        Scorer(models="cnn", backend=delegate("-DIDLE"))


def test_a_library_that_is_no_delegate_is_named(delegate):
    with pytest.raises(BackendError, match="not a TFLite external delegate"):
        Scorer(models="cnn", backend=delegate("-fvisibility=hidden"))


def test_a_gpu_and_a_delegate_exclude_each_other(tmp_path):
    with pytest.raises(SettingsError, match="not both"):
        Backend("gpu", tmp_path / "libtest.so")


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--backend=gpu", "found no Vulkan device"), ("--delegate=absent.so", "absent.so")],
)
def test_a_backend_that_cannot_start_is_one_line(run_voxgauge, speech_file, option, cause):
    done = run_voxgauge("score", option, speech_file, environment={"VK_DRIVER_FILES": os.devnull})
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert done.returncode
    assert not done.stdout


def test_the_gpu_scores_as_the_cpu_does(run_voxgauge, software_vulkan, speech, tmp_path):
    soundfile.write(tmp_path / "word.wav", speech[8_000:24_000], 16_000)
    models = ("clarity", "cnn", "lstm", "dbgnet")
    command = ("score", "--json", tmp_path / "word.wav", *(f"--model={name}" for name in models))
    on_cpu = run_voxgauge(*command)
    on_gpu = run_voxgauge(*command, "--backend=gpu", environment=software_vulkan)
    assert on_gpu.stderr == ""
    expected, scores = (
        [json.loads(line)["score"] for line in done.stdout.splitlines()]
        for done in (on_cpu, on_gpu)
    )
    assert len(scores) == len(models)
    assert None not in scores
    assert scores == pytest.approx(expected, abs=3)
