from datetime import UTC, datetime

import pytest

from voxgauge import SettingsError
from voxgauge.settings import load_settings


def test_a_time_without_an_offset_is_in_the_users_zone():
    flags = {"input": "a.wav", "recorded_at": "2025-07-01T09:30"}
    settings = load_settings(flags, {"VOXGAUGE_TIME_ZONE": "Europe/Oslo"})
    assert settings.recorded_at == datetime(2025, 7, 1, 7, 30, tzinfo=UTC)


@pytest.mark.parametrize("name", ["Europe/Olso", "Europe", "../zone", "+02:00"])
def test_a_wrong_zone_is_named(name):
    with pytest.raises(SettingsError, match=r"--time-zone: .* is not a time zone"):
        load_settings({"time_zone": name}, {})
