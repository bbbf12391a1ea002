import pytest
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.dashboard.access import Access, from_another_page
from voxgauge.errors import SettingsError
from voxgauge.settings import load_access, load_settings

PASSWORD = {"VOXGAUGE_DASHBOARD_PASSWORD": "long enough"}


def access(environment, **flags):
    return load_access(load_settings(flags, environment), environment)


@pytest.mark.parametrize(
    "flags",
    [{"dashboard_listen": "0.0.0.0"}, {"dashboard_listen": "[::]:80"}, {"dashboard_hosts": "a.b"}],
)
def test_reaching_further_than_this_computer_needs_a_password(flags):
    with pytest.raises(SettingsError, match="needs a password"):
        access({}, **flags)
    with pytest.raises(SettingsError, match="8 characters"):
        access({"VOXGAUGE_DASHBOARD_PASSWORD": " " * 9}, **flags)
    assert "long enough" not in repr(access(PASSWORD, **flags))


@pytest.mark.parametrize("text", ["8080", "127.0.0.1:8080", "http://127.0.0.1:8080/"])
def test_spellings_of_the_address(text):
    assert str(access({}, dashboard_listen=text).address) == "http://127.0.0.1:8080"


@pytest.mark.parametrize("text", ["0", "99999", "https://localhost", "me:pw@localhost", ":80"])
def test_a_bad_address_is_named(text):
    with pytest.raises(SettingsError, match="--dashboard-listen"):
        access({}, dashboard_listen=text)


@pytest.mark.parametrize(
    ("name", "open_to", "with_password"),
    [
        ("LOCALHOST", True, True),
        ("[::1]", True, True),
        ("192.168.1.20", False, True),
        ("kitchen", False, True),
        ("kitchen.local.", False, True),
        ("pi.fritz.box", False, True),
        ("kitchen.local.example", False, False),
        ("127.0.0.1.example", False, False),
    ],
)
def test_the_names_that_it_answers_to(name, open_to, with_password):
    assert Access().knows_host(name) == open_to
    assert access(PASSWORD, dashboard_hosts="a.b, Pi.fritz.box").knows_host(name) == with_password


@given(st.text("abc.:@[]1-", min_size=1), st.booleans())
def test_only_the_very_same_origin_is_ours(extra, before):
    origin = f"http://{extra}pi:80" if before else f"http://pi:80{extra}"
    assert from_another_page({"Origin": origin}, "pi:80")
    assert not from_another_page({"Origin": "http://pi:80"}, "pi:80")
