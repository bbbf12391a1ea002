from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge import SettingsError
from voxgauge.cli.run import run
from voxgauge.mqtt.address import Address
from voxgauge.settings import Settings, load_login, load_settings


@pytest.fixture
def config(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "voxgauge.yaml").write_text(text, encoding)
        return tmp_path / "voxgauge.yaml"

    return write


def test_flags_beat_variables_which_beat_the_file(config):
    path = config("id: file\nusername: file\ndevice: file\n")
    variables = {"VOXGAUGE_ID": "variable", "VOXGAUGE_USERNAME": "variable"}
    settings = load_settings({"id": "flag", "username": None, "model": ()}, variables, path)
    assert settings == Settings(id="flag", username="variable", device="file")


def test_an_input_flag_replaces_the_files_microphone(config):
    path = config("device: USB\nrate: 48000\n")
    assert load_settings({"input": "a.wav"}, {}, path) == Settings(input=Path("a.wav"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_mean_what_people_mean(config, encoding):
    text = (
        "id: 007\r\nusername: no\r\nverbose: Yes\r\nbroker:\r\nstate-dir: kept\r\nmodel: a, b\r\n"
    )
    path = config(text, encoding)
    assert load_settings({}, {"VOXGAUGE_CONFIG": str(path)}) == Settings(
        id="007", username="no", verbose=True, state_dir=path.parent / "kept", model=("a", "b")
    )


def test_spaces_copied_from_a_web_page_are_spaces(config):
    assert load_settings({}, {}, config("id:\N{NO-BREAK SPACE}kitchen")).id == "kitchen"


def test_a_bundle_is_found_beside_the_file_that_names_it(config, tmp_path):
    (tmp_path / "mine").mkdir()
    assert load_settings({}, {}, config("model: cnn, mine")).model == (
        "cnn",
        str(tmp_path / "mine"),
    )


def test_a_date_alone_has_no_time_of_day():
    flags = {"input": "a.wav", "time_zone": "Asia/Tokyo"}
    assert load_settings(flags | {"recorded_at": "2025-03-01"}, {}).recorded_day_only
    assert not load_settings(flags | {"recorded_at": "2025-03-01T09:00"}, {}).recorded_day_only


def test_times_become_utc():
    settings = load_settings({"input": "a.wav", "recorded_at": "2025-03-01 09:30+01:00"}, {})
    assert settings.recorded_at == datetime(2025, 3, 1, 8, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("hub", Address("mqtt", "hub", 1883)),
        ("mqtts://[::1]", Address("mqtts", "::1", 8883)),
        ("wss://hub:9001/path", Address("wss", "hub", 9001, "/path")),
    ],
)
def test_broker_addresses(url, address):
    assert load_settings({"broker": url}, {}).broker == address


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id: a\nbrokr: hub", "line 2: unknown setting 'brokr'; did you mean 'broker'"),
        ("password: hunter2", "did you mean 'password_file'"),
        ("id: a\nid: b", "line 2: id is set twice"),
        ("rate: fast", "line 1: rate: Expected `int`"),
        ("rate: 100", ">= 8000"),
        ("id: a/#", "part of a topic"),
        ("broker: http://hub", "must start with mqtt://"),
        ("broker: mqtt://hub:99999", "out of range"),
        ("broker: mqtt://me:hunter2@hub", "must not hold a login"),
        ("broker: hub\nca_file: ca.pem", "need an mqtts://"),
        ("fast: true", "need an input"),
        ("input: '-'", "--rate"),
        ("input: a.wav\nrecorded_at: 01/02/2024", "may have the day or the month first"),
        ("input: a.wav\nrecorded_at: 2999-01-01", "not between 1971 and now"),
        ("- id", "name: value"),
        ("id: [", "voxgauge.yaml"),
        ("id: a\n```", "line 2: not YAML"),
        pytest.param("id: " + "[" * 5000, "nested", id="deep"),
        pytest.param("#" * 2**21, "over 1 MB", id="large"),
        ("device: {name: USB}", "line 1: device"),
    ],
)
def test_a_mistake_gets_one_line_naming_it(config, text, message):
    with pytest.raises(SettingsError, match=message) as error:
        load_settings({}, {}, config(text))
    assert "\n" not in str(error.value)
    assert "hunter2" not in str(error.value)


def test_an_unknown_variable_suggests_the_nearest():
    with pytest.raises(SettingsError, match="did you mean VOXGAUGE_STATE_DIR"):
        load_settings({}, {"VOXGAUGE_STATEDIR": "x"})


@given(st.sampled_from(Settings.__struct_fields__), st.text())
def test_any_text_is_taken_or_refused_cleanly(key, text):
    try:
        assert isinstance(load_settings({key: text}, {}), Settings)
    except SettingsError as error:
        assert str(error)


def test_a_password_comes_from_a_variable_or_a_file_and_is_never_shown(tmp_path):
    (tmp_path / "password").write_text("from file\r\n")
    settings = Settings(username="me", password_file=tmp_path / "password")
    assert load_login(settings, {}).password == "from file"
    variables = {"VOXGAUGE_PASSWORD": "hunter2"}
    flags = {"username": "me", "password_file": tmp_path / "password"}
    assert load_login(load_settings(flags, variables), variables).password == "from file"
    (tmp_path / "config").write_text("username: me\npassword_file: password")
    login = load_login(load_settings({}, variables, tmp_path / "config"), variables)
    assert login.password == "hunter2"
    assert "hunter2" not in repr(login)


def test_every_setting_has_a_flag_and_a_row_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    flags = {option.name for option in run.params}
    for key in Settings.__struct_fields__:
        assert key in flags
        assert f"| `{key}` |" in manual


def test_a_rig_in_yaml(tmp_path):
    config = tmp_path / "rig.yaml"
    config.write_text("ears: [4, 3]\nhearing_loss:\n  left: mild\n  right: [0, 0, 0, 0, 0, 0]\n")
    settings = load_settings({}, {"VOXGAUGE_FULL_SCALE_DB_SPL": "114"}, config)
    assert (settings.ears, settings.full_scale_db_spl) == ((4, 3), 114)
    assert str(settings.hearing_loss) == "left=mild right=none"
