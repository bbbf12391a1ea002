"""Each way of installing carries the models, and runs with only the base dependencies."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.programs import free_port, program

from voxgauge.demo import RECORDING
from voxgauge.models.bundle import shipped_models

ROOT = Path(__file__).parents[1]


def call(name, *arguments, **options):
    command = [program(name), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_sdist_builds_the_same_wheel_and_it_holds_every_model(tmp_path):
    call("uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path / "direct", ROOT)
    call("uv", "build", "--quiet", "--out-dir", tmp_path / "through-sdist", ROOT)
    direct, through_sdist = (zipfile.ZipFile(path) for path in sorted(tmp_path.glob("*/*.whl")))
    assert sorted(direct.namelist()) == sorted(through_sdist.namelist())
    assert "voxgauge/messages.schema.json" in direct.namelist()
    for network in (ROOT / "models").glob("*/*.tflite"):
        packed = through_sdist.read(f"voxgauge/shipped/{network.parent.name}/{network.name}")
        assert packed == network.read_bytes()


@pytest.fixture
def git_url(tmp_path):
    """A repository of the files as they are now, committed or not."""
    repository = tmp_path / "repository"
    for name in ("edge", "train", "models"):
        shutil.copytree(ROOT / name, repository / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    author = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    for command in ("init -q", "add .", f"{author} commit -qm test"):
        call("git", *command.split(), cwd=repository)
    return f"git+{repository.as_uri()}"


def test_an_install_from_git_runs_every_model_without_tensorflow(git_url, tmp_path):
    environment = tmp_path / "environment"
    call("uv", "venv", "--quiet", "--python", sys.executable, environment)
    call("uv", "pip", "install", "--quiet", "--python", environment, git_url)
    assert "tensorflow" not in call("uv", "pip", "freeze", "--python", environment)
    models = [f"--model={name}" for name in shipped_models()]
    command = str(environment / "bin/voxgauge")
    rows = call(command, "score", "--json", *models, RECORDING, cwd=tmp_path).splitlines()
    assert [json.loads(row)["model"] for row in rows] == shipped_models()
    call(command, "demo", "--fast", "--listen", f"127.0.0.1:{free_port()}", cwd=tmp_path)
