import csv
import shlex
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import soundfile
from support.programs import missing
from support.virtual_microphone import VirtualMicrophone
from support.waiting import wait_for

from voxgauge import AudioError, SettingsError
from voxgauge.batch.manifest import read_manifest
from voxgauge.batch.pool import Job
from voxgauge.comparison.sweep import find_sentences, make_sweep, parse_snrs, write_manifest

OPEN = ("listening", "silent")


@pytest.fixture
def clean(speech, tmp_path):
    """Three short sentences."""
    (tmp_path / "clean/list 2").mkdir(parents=True)
    for index, name in enumerate(["a.wav", "=b.flac", "list 2/a.wav"]):
        soundfile.write(tmp_path / "clean" / name, speech[index * 64_000 + 8000 :][:24_000], 16_000)
    return tmp_path / "clean"


def made(clean, maskers, snrs, level_dbfs=-26):
    sentences, folder = find_sentences([clean], []), clean.parent / "sweep/mixed"
    return list(make_sweep(sentences, maskers, snrs, folder, level_dbfs=level_dbfs, lead_s=0.5))


def test_snrs_are_lists_or_ranges():
    for texts in (["-5,0,5"], ["5 dB", "\N{MINUS SIGN}5; +0"], ["-5:5:5"], ["5:-7:-5"]):
        assert parse_snrs(texts) == [-5, 0, 5]
    for text in ("", "low", "-5:5", "0:5:0", "0:5:10", "1000", "nan"):
        with pytest.raises(SettingsError):
            parse_snrs([text])


def test_each_file_has_its_snr_and_level_and_the_manifest_finds_it(clean, tmp_path):
    hum = np.sin(np.arange(22_050) * 2 * np.pi * 100 / 44_100)
    soundfile.write(tmp_path / "hum.wav", np.column_stack([hum, -hum]) / 10, 44_100)
    stimuli = made(clean, ["speech-shaped", str(tmp_path / "hum.wav")], [-10, 0, 10])
    assert len({each.file for each in stimuli}) == 18
    for each in stimuli:
        samples, rate = soundfile.read(each.file, always_2d=True)
        masker_dbfs = 10 * np.log10(samples[rate // 10 : rate // 2].var())
        assert masker_dbfs == pytest.approx(-26 - 10 * np.log10(1 + 10 ** (each.snr / 10)), abs=1)
        assert samples.shape[1] == (2 if each.masker == "hum" else 1)
    first = stimuli[0].file.read_bytes()
    assert made(clean, ["speech-shaped"], [-10, 3])[0].file.read_bytes() == first

    manifest = tmp_path / "sweep/manifest.csv"
    write_manifest(manifest, stimuli, [])
    jobs = read_manifest(manifest, Job(tmp_path))
    assert [(job.file, job.reference.resolve(), float(job.notes["snr"])) for job in jobs] == [
        (each.file, each.sentence.path, each.snr) for each in stimuli
    ]
    write_manifest(manifest, stimuli, ["aid A", "../b"])
    folders = {job.file.parent for job in read_manifest(manifest, Job(tmp_path))}
    assert folders == {tmp_path / "sweep/aid-A", tmp_path / "sweep/b"}


def test_what_would_spoil_a_sweep_is_refused(clean, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(16_000), 16_000)
    with pytest.raises(AudioError, match="masker is silent"):
        made(clean, [str(tmp_path / "silent.wav")], [0])
    with pytest.raises(SettingsError, match="would clip: give --level-dbfs -"):
        made(clean, ["speech-shaped"], [0], level_dbfs=-3)
    (clean / "A.flac").write_bytes((clean / "=b.flac").read_bytes())
    with pytest.raises(SettingsError, match="distinct names"):
        made(clean, ["speech-shaped"], [0])


def test_a_live_comparison_takes_three_commands(
    clean, tmp_path, mosquitto, subscriber, start_voxgauge, run_voxgauge
):
    if not find_spec("numba"):
        missing("the rig extra")
    broker = ("--broker", mosquitto.url)
    # The worse aid adds noise of its own.
    (tmp_path / "noisy_aid.py").write_text(
        "import sys, subprocess, numpy, soundfile\n"
        "sound, rate = soundfile.read(sys.argv[2])\n"
        "sound += numpy.random.default_rng(1).normal(0, 0.04, len(sound))\n"
        "soundfile.write(sys.argv[1], sound, rate)\n"
        "subprocess.run(['paplay', sys.argv[1]], check=True)\n"
    )
    noisy = shlex.join([sys.executable, str(tmp_path / "noisy_aid.py"), str(tmp_path / "out.wav")])
    with VirtualMicrophone() as room:
        room.plug_in()
        rig = (
            "--model",
            "hearing",
            "--device",
            "pulse",
            "--reference-dir",
            clean,
            "--no-dashboard",
        )
        start_voxgauge("run", "--id", "test", *broker, *rig, environment=room.environment)
        wait_for(lambda: [m for m in subscriber.messages("health") if m["microphone"] in OPEN], 120)

        def sweep(*arguments):
            common = ("sweep", clean, "-o", tmp_path / "sweep", "--snr", 15, "--lead-s", 0.1)
            return run_voxgauge(*common, *broker, *arguments, environment=room.environment)

        assert sweep("--setting", "noisy", "--player", noisy).returncode == 0
        assert sweep("--setting", "plain", "--output-device", "pulse").returncode == 0
        assert "3 trials already have a score" in sweep("--setting", "Plain").stderr
        (clean.parent / "new.wav").write_bytes((clean / "a.wav").read_bytes())
        refused = sweep(clean.parent / "new.wav", "--setting", "plain")
        assert (refused.returncode, "has no file 'new.wav'" in refused.stderr) == (1, True)
    done = run_voxgauge("compare", tmp_path / "sweep/results.csv", "--csv")
    _, plain = csv.DictReader(done.stdout.splitlines())
    assert (plain["trials"], plain["shared_sentences"], plain["left_out"]) == ("3", "3", "0")
    assert float(plain["difference"]) > 20
    assert "does not span" in plain["note"]
