import subprocess
import sys

import pytest

from voxgauge.errors import SettingsError
from voxgauge.fleet.settings import load_collector_settings

FLAGS = {"broker": "127.0.0.1:1", "database": "postgresql://me@127.0.0.1:1/fleet"}


def load(environment=(), **flags):
    return load_collector_settings(FLAGS | flags, dict(environment))


@pytest.mark.parametrize(
    "text", ["voxgauge/+", "voxgauge/#", " voxgauge/+/#", "voxgauge/+/", "voxgauge/+/summary/+"]
)
def test_the_ways_to_say_every_device_share_one_session(text):
    assert load(topic=(text,)) == load()


def test_each_job_has_its_own_session():
    other = load({"VOXGAUGE_TOPIC": "voxgauge/a, north/voxgauge/+"})
    assert other.roots == {"voxgauge/a", "north/voxgauge/+"}
    elsewhere = load(database="postgresql:///other")
    assert len({load().client_id, other.client_id, elsewhere.client_id}) == 3


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"broker": None}, "--broker"),
        ({"database": None}, "--database"),
        ({"topic": ("voxgauge/+/summary/cnn",)}, "whole devices"),
        ({"topic": ("voxgauge/ward+",)}, "whole level"),
        ({"topic": ("$share/all/voxgauge/+",)}, "share"),
        ({"database_password_file": "absent"}, "database_password_file absent: No such file"),
        ({"database": "host=db password=hunter2"}, "postgresql://"),
        ({"database": "postgresql://me:hunter2@db/fleet"}, "must not hold a password"),
        ({"database": "postgresql://me:hunter2/x@db/fleet"}, "must not hold a password"),
        ({"database": "postgresql://db/fleet?password=hunter2"}, "must not hold a password"),
        ({"database": "postgresql://me:%hunter2@db/fleet"}, "postgresql://"),
    ],
)
def test_a_mistake_is_named_and_no_password_is(flags, cause):
    with pytest.raises(SettingsError, match=cause) as caught:
        load(**flags)
    assert "hunter2" not in str(caught.value)


def test_passwords_are_read_and_never_shown(tmp_path):
    (tmp_path / "password").write_text("\ufeffhunter2\r\n")
    environment = {"VOXGAUGE_PASSWORD": "hunter2"}
    settings = load(environment, username="me", database_password_file=tmp_path / "password")
    assert settings.database["password"] == settings.login.password == "hunter2"
    assert "hunter2" not in repr(settings)


def test_without_psycopg_the_error_names_the_extra():
    script = "import sys; sys.modules['psycopg'] = None; from voxgauge.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "collect"], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "voxgauge[fleet]" in line) == (1, True)
