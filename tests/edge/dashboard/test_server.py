import json
import re
import socket
import subprocess
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from itertools import islice

import psutil
import pytest
from paho.mqtt import publish
from support.mosquitto import Mosquitto
from support.programs import program
from support.waiting import wait_for
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from voxgauge.dashboard.access import DEFAULT_ADDRESS

PRIVATE = ("/history?device=test", "/report?device=test", "/recordings?device=test")


def fetch(server, path="/", body=None, **headers):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST" if body else "GET", path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def watch(server, **options):
    return connect(f"ws://127.0.0.1:{server.port}/live", proxy=None, **options)


def next_event(browser, kind):
    # Heartbeats never stop, so a missing event would be awaited for ever.
    events = map(json.loads, islice(browser, 30))
    return next(each for each in events if each["kind"] == kind)["data"]


def test_other_pages_get_nothing_and_bad_requests_get_a_cause(monitor):
    server = monitor()
    assert "frame-ancestors 'none'" in fetch(server).headers["Content-Security-Policy"]
    assert fetch(server, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status == 200
    for path in ("/", "/static/app.js", *PRIVATE):
        assert fetch(server, path, Host=f"localhost:{server.port}").status == 200
        assert fetch(server, path, Host=f"rebound.example:{server.port}").status == 403
        assert fetch(server, path, Sec_Fetch_Site="same-site").status == 403
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert fetch(server, PRIVATE[0], Origin=origin).status == 403
        with pytest.raises(InvalidStatus, match="403"):
            watch(server, origin=origin)
    assert fetch(server, "/static/../access.py").status == 403
    assert "Nothing here yet" in fetch(server, PRIVATE[0]).text
    for query, cause in (("from=soon", "not a date"), ("by=%0D%0Ahour", "day, week or session")):
        response = fetch(server, f"{PRIVATE[1]}&{query}")
        assert (response.status, cause in response.text) == (400, True)
    assert "Traceback" not in server.log()


def test_the_worker_is_replaced_if_it_dies_and_ends_with_the_monitor(monitor):
    server = monitor()
    children = psutil.Process(server.pid).children
    assert (fetch(server).status, children()) == (200, [])
    assert fetch(server, PRIVATE[0]).status == 200
    children()[0].kill()
    assert [fetch(server, PRIVATE[0]).status for _ in range(2)] == [503, 200]
    (worker,) = children()
    server.terminate()
    assert server.wait(30) == 0
    assert not worker.is_running()


def test_a_password_guards_everything_until_it_changes_or_a_browser_signs_out(monitor, tmp_path):
    def start(password):
        (tmp_path / "password").write_text(f"{password}\n")
        return monitor("--dashboard-password-file", tmp_path / "password", port=port)

    port = None
    server = start("first-password")
    assert {fetch(server, path).status for path in ("/", *PRIVATE)} == {401}
    with pytest.raises(InvalidStatus, match="401"):
        watch(server)
    assert fetch(server, "/upload?device=test&name=a.wav", "audio").status == 401
    right = "password=first-password"
    assert fetch(server, body=right, Origin="http://other.example").status == 403
    cookie = fetch(server, body=right).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    cookie = cookie.partition(";")[0]
    assert fetch(server, PRIVATE[1], Cookie=cookie, Host="kitchen.local").status == 200
    assert {fetch(server, body="password=wrong").status for _ in range(10)} == {401}
    assert fetch(server, body=right).status == 429
    assert "first-password" not in server.log()

    port = server.port
    server.kill()
    server.wait()
    server = start("first-password")
    assert fetch(server, Cookie=cookie).status == 200
    for unfit in ("", "short"):
        (tmp_path / "password").write_text(unfit)
        assert fetch(server, Cookie=cookie).status == 401
        assert "password file" in fetch(server, body=f"password={unfit}").text
    (tmp_path / "password").write_text("second-password")
    assert (fetch(server, Cookie=cookie).status, fetch(server, body=right).status) == (401, 401)

    cookie = fetch(server, body="password=second-password").headers["Set-Cookie"].partition(";")[0]
    with watch(server, additional_headers={"Cookie": cookie}) as other_tab:
        assert fetch(server, "/sign-out", "x", Cookie=cookie).status == 303
        ask(other_tab, action="mute")
        assert '"action":"mute"' not in "".join(other_tab)
    assert fetch(server, Cookie=cookie).status == 401


def ask(browser, device="test", **command):
    browser.send(json.dumps({"device": device, "command": command}))


def answer_to(browser, id):
    while (answer := next_event(browser, "session"))["id"] != id:
        pass
    return answer


def connections(server, mosquitto):
    found = psutil.Process(server.pid).net_connections()
    return sum(each.raddr[1:] == (mosquitto.port,) for each in found)


def test_the_overview_uses_the_broker_only_while_a_browser_watches(
    monitor, serve, mosquitto, subscriber
):
    monitor()
    subscriber.wait("session")
    server = serve("dashboard", "--broker", mosquitto.url)
    assert connections(server, mosquitto) == 0
    with watch(server) as first:
        assert next_event(first, "session")["state"] == "idle"
        with watch(server) as second:
            assert next_event(second, "session")["state"] == "idle"
            assert connections(server, mosquitto) == 1
        ask(first, "#", action="start")
        assert "cannot be reached" in next_event(first, "refused")
        ask(first, action="mute", id="a")
        assert answer_to(first, "a")["state"] == "muted"
    wait_for(lambda: connections(server, mosquitto) == 0)


def test_the_overview_tells_a_wrong_password_from_no_permission_and_no_broker(serve, tmp_path):
    (tmp_path / "passwords").write_text("therapist:secret\nstranger:secret\n")
    subprocess.run([program("mosquitto_passwd"), "-U", tmp_path / "passwords"], check=True)
    (tmp_path / "rules").write_text("user therapist\ntopic readwrite voxgauge/#\n")
    guarded = f"password_file {tmp_path}/passwords\nacl_file {tmp_path}/rules"

    def open_overview(stack, port, user, password):
        flags = ("--broker", f"127.0.0.1:{port}", "--username", user)
        server = serve("dashboard", *flags, environment={"VOXGAUGE_PASSWORD": password})
        return stack.enter_context(watch(server))

    def problem(browser):
        while not (state := next_event(browser, "broker"))["problem"]:
            pass
        return state["problem"]

    with Mosquitto(tmp_path, [guarded]) as broker, ExitStack() as stack:
        (port,) = broker.extra_ports
        allowed = open_overview(stack, port, "therapist", "secret")
        assert problem(open_overview(stack, port, "therapist", "wrong")) == "login"
        assert problem(open_overview(stack, port, "stranger", "secret")) == "permission"
        broker.stop()
        assert problem(allowed) == "unreachable"


def test_the_devices_own_page_needs_no_broker_and_tells_the_truth(monitor, mosquitto, subscriber):
    server = monitor()
    subscriber.wait("session")
    with watch(server) as browser:
        assert next_event(browser, "broker")["direct"]
        assert next_event(browser, "status") == "online"
        assert connections(server, mosquitto) == 1
        ask(browser, action="explode", id="a")
        assert "no action 'explode'" in answer_to(browser, "a")["error"]
        (broker,) = (each for each in psutil.Process().children() if each.name() == "mosquitto")
        broker.suspend()
        ask(browser, action="start", label="one")
        ask(browser, action="mute", id="b")
        result = next_event(browser, "result")
        assert (result["label"], answer_to(browser, "b")["state"]) == ("one", "muted")
        ask(browser, action="remove", ids=[result["session"]])
        assert next_event(browser, "removed")["id"] == result["id"]
        assert next_event(browser, "result") is None
        mosquitto.stop()
        assert next_event(browser, "broker")["fault"]
        mosquitto.start()
        # What a persistent broker would hold of the monitor's last will.
        publish.single(
            "voxgauge/test/status",
            "offline",
            retain=True,
            hostname="127.0.0.1",
            port=mosquitto.port,
        )
        while (event := json.loads(browser.recv(30)))["kind"] != "broker" or event["data"]["fault"]:
            assert event["kind"] != "status"


def test_a_busy_port_stops_the_monitor_only_if_it_was_chosen(
    run_voxgauge, mosquitto, subscriber, speech_file
):
    run = ("run", "--id", "test", "--broker", mosquitto.url, "--input", speech_file, "--fast")
    with ExitStack() as stack:
        with suppress(OSError):  # A monitor on this computer keeps it just as busy.
            stack.enter_context(socket.create_server((DEFAULT_ADDRESS.host, DEFAULT_ADDRESS.port)))
        done = run_voxgauge(*run)
        assert done.returncode == 0
        assert re.search(r"already in use.*free port.*\ndashboard: http://", done.stderr)
        subscriber.wait("score")
        assert "dashboard" not in run_voxgauge(*run, "--no-dashboard").stderr
    done = run_voxgauge(*run, "--dashboard-listen", mosquitto.port)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "give another --dashboard-listen" in line) == (2, True)
