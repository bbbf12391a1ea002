import json
import subprocess
import sys

import pytest

from voxgauge.demo import RECORDING


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("run", "--brokr", "hub"), 2, "--broker"),
        (("run", "--config", "absent.yaml"), 2, "absent.yaml: No such file"),
        (("run", "--input", "absent.wav"), 1, "absent.wav: No such file"),
        (("score", RECORDING, "--model", "absent"), 1, "no model 'absent'"),
    ],
)
def test_a_mistake_gets_one_line(run_voxgauge, arguments, status, cause):
    done = run_voxgauge(*arguments)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (status, "")
    assert cause in line


def test_numpy_is_not_loaded_before_threads_are_limited():
    script = "import sys, voxgauge.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_bench_measures_the_models_together(run_voxgauge):
    done = run_voxgauge("bench", "--model", "cnn", "--model", "lstm", "--seconds", 3, "--json")
    speed = json.loads(done.stdout)
    assert speed.pop("models") == "cnn+lstm"
    assert min(speed.values()) > 0
