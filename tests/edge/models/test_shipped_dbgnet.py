import json
import subprocess
import sys

import numpy as np
from ai_edge_litert.tools import flatbuffer_utils

from voxgauge import Scorer
from voxgauge.descriptors import NAMES
from voxgauge.models.bundle import Bundle


def scores(samples, block):
    scorer = Scorer(models="dbgnet")
    blocks = np.split(samples, range(block, len(samples), block))
    return [result.score for each in blocks for result in scorer.push(each)]


def test_the_bundle_is_small_documented_and_has_only_built_in_operators():
    bundle = Bundle.find("dbgnet")
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) <= 10_000_000
    assert (bundle.folder / "README.md").is_file()
    assert len(set(bundle.spec.training["descriptors"]) & set(NAMES)) == 350
    model = flatbuffer_utils.read_model(str(bundle.folder / bundle.spec.network.file))
    assert not any(code.customCode for code in model.operatorCodes)


def test_score_gives_a_hundred_times_the_probability_of_typical_speech(speech):
    results = Scorer(models="dbgnet").push(speech[: 6 * 16_000])
    assert len(results) >= 5
    assert all(abs(each.score - 100 * each.probabilities["typical"]) < 1e-6 for each in results)


def test_blocks_and_gain_do_not_change_the_scores(speech):
    samples = speech[: 6 * 16_000]
    np.testing.assert_allclose(scores(samples / 8, 777), scores(samples, 50_000), atol=1)


def test_the_score_command_takes_it(run_voxgauge, speech_file):
    line = json.loads(run_voxgauge("score", "--json", "--model", "dbgnet", speech_file).stdout)
    assert (line["model"], line["reason"]) == ("dbgnet", None)
    assert line["severity"] == ("typical" if line["score"] >= 50 else "dysarthric")


def test_other_models_import_none_of_it():
    script = (
        "import sys, voxgauge.monitor.assembly; voxgauge.Scorer(models='cnn');"
        "sys.exit(bool({'pywt', 'voxgauge.descriptors'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
