"""`voxgauge doctor`, on recordings, a virtual microphone, real brokers and a running monitor."""

import json
import os
import socket

import numpy as np
import pytest
import soundfile
from support.fleet import FleetBroker
from support.programs import free_port
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

from voxgauge.demo import RECORDING
from voxgauge.doctor.broker import try_broker
from voxgauge.doctor.microphone import judge_microphone, try_microphone
from voxgauge.doctor.sound import SpeechSample, judge_clipping, judge_level
from voxgauge.doctor.system import check_clock, check_disk, check_models
from voxgauge.mqtt.address import Address, Login
from voxgauge.settings import Settings
from voxgauge.store import Store
from voxgauge.store.database import STORE_FILE


@pytest.fixture
def doctor(run_voxgauge):
    def run(*flags, environment=None):
        done = run_voxgauge("doctor", "--json", *flags, environment=environment)
        found = {each["check"]: each for each in map(json.loads, done.stdout.splitlines())}
        assert len(found) == 7 and "Traceback" not in done.stderr
        statuses = {name: each["status"] for name, each in found.items()}
        assert done.returncode == ("failed" in statuses.values())
        assert all(
            each["fix"] for each in found.values() if each["status"] in ("warning", "failed")
        )
        del statuses["clock"]  # This computer's may or may not be synchronized.
        return {name: status for name, status in statuses.items() if status != "ok"}, found

    return run


def noisy(speech):
    return (speech + np.random.default_rng(0).normal(0, 1.1 * speech.std(), len(speech))) / 2


@pytest.mark.parametrize(
    ("spoil", "check", "words"),
    [
        (lambda speech: speech, None, None),
        (lambda speech: speech / 80, "level", "faint"),
        (noisy, "level", "away from fans"),
        (lambda speech: np.clip(speech * 30, -1, 1), "clipping", "is clipped"),
        (lambda speech: speech * 0, "microphone", "only zeros"),
    ],
)
def test_what_is_wrong_with_the_sound(speech, tmp_path, spoil, check, words):
    soundfile.write(tmp_path / "a.wav", spoil(speech[:160_000]), 16_000, "FLOAT")
    sample = SpeechSample()
    microphone = try_microphone(Settings(input=tmp_path / "a.wav"), sample, patience_s=5, prompt=0)
    findings = microphone, judge_clipping(sample), judge_level(sample)
    first = next((each for each in findings if each.status in ("warning", "failed")), None)
    assert (first and first.check) == check
    assert first is None or words in first.detail + first.fix


def test_a_microphone_that_works_and_one_that_is_missing(doctor, mosquitto, subscriber, tmp_path):
    with VirtualMicrophone() as microphone:
        microphone.plug_in()
        microphone.play(RECORDING)
        flags = ("--broker", mosquitto.url, "--device")
        assert doctor(*flags, "pulse", environment=microphone.environment)[0] == {}
        faults, found = doctor(*flags, "absent", environment=microphone.environment)
    assert faults == {"microphone": "failed", "level": "skipped", "clipping": "skipped"}
    assert found["microphone"]["detail"].startswith("no microphone fits 'absent' (found:")
    assert not subscriber.received and not (tmp_path / "state").exists()


def test_it_leaves_a_running_monitor_and_its_one_login_alone(doctor, start_voxgauge, tmp_path):
    broker = FleetBroker(tmp_path)
    broker.manage("add", "kitchen")
    flags = (
        "--id=kitchen",
        "--device=pulse",
        *broker.flags("kitchen"),
        "--dashboard-listen",
        free_port(),
    )
    with broker, VirtualMicrophone() as microphone:
        microphone.plug_in()
        environment = microphone.environment | {"VOXGAUGE_DASHBOARD_PASSWORD": "open sesame"}
        monitor = start_voxgauge("run", *flags, environment=environment)
        wait_for(lambda: "microphone listening" in monitor.log())
        microphone.play(RECORDING)
        faults, found = doctor(*flags, environment=environment)
        assert faults == {} and "running monitor" in found["microphone"]["detail"]
        faults, found = doctor(*flags, environment={"VOXGAUGE_DASHBOARD_PASSWORD": "not this one"})
        assert set(faults.values()) == {"skipped"} and "401" in found["broker"]["detail"]
        assert monitor.log().count("connected to") == 1


def test_each_fault_of_a_broker_gets_its_own_advice(tmp_path):
    def advice(url, login=None, **settings):
        finding = try_broker(Settings(broker=Address.parse(url), **settings), login)
        return finding.fix

    with FleetBroker(tmp_path) as broker:
        login = Login("_collector", broker.password_file("_collector").read_text())
        assert advice(broker.url, login, ca_file=broker.ca_file) is None
        assert "ca_file" in advice(broker.url, login)
        assert "password_file" in advice(broker.url, Login("a", "b"), ca_file=broker.ca_file)
        assert "mqtts://" in advice(broker.url.replace("mqtts", "mqtt"), login)
    assert "host and port" in advice(broker.url, login)


def test_the_embedded_broker_needs_its_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = Settings(listen=Address("mqtt", *taken.getsockname()))
        assert "cannot listen" in try_broker(settings, None).detail
    assert try_broker(settings, None).status == "ok"


def test_a_busy_card_names_who_holds_it(tmp_path):
    for name, text in {
        "proc/asound/card1/pcm0c/sub0/status": "state: RUNNING\nowner_pid   : 77\n",
        "proc/asound/card1/pcm0p/sub0/status": "state: RUNNING\nowner_pid   : 78\n",
        "proc/asound/card2/pcm0c/sub0/status": "closed\n",
        "proc/77/cmdline": "/usr/bin/pipewire\0-v\0",
        "proc/78/cmdline": "aplay\0",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    finding = judge_microphone("busy", "held", system=tmp_path)
    assert finding.detail == "held; recording now: pipewire" and "--pipewire" in finding.fix
    assert judge_microphone("listening", "", muted=True).status == "warning"


def test_models_and_the_clock():
    assert check_models(Settings(model=("cnn", "lstm"))).status == "ok"
    assert "no model 'absent'" in check_models(Settings(model=("absent",))).detail
    statuses = [check_clock(synced, None).status for synced in (True, False, None)]
    assert statuses == ["ok", "warning", "skipped"]


def test_the_disk(tmp_path):
    assert check_disk(tmp_path / "not/yet", None).status == "ok"
    Store(tmp_path).close()
    store = tmp_path / STORE_FILE
    assert check_disk(tmp_path, None).status == "ok"
    assert "disk is full" in check_disk(tmp_path, "disk is full").detail
    assert "cannot write" in check_disk(store / "below", None).detail
    os.truncate(store, store.stat().st_size // 2)
    assert "backup" in check_disk(tmp_path, None).fix
