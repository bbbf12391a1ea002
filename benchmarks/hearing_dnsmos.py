"""The hearing model beside DNSMOS: agreement with HASPI on the same clips, and CPU time.

SCENES is a folder from `voxgauge-train hearing-scenes`, whose test part is read.
"""

import time
from itertools import islice
from pathlib import Path

import click
import numpy as np
import onnxruntime
import soundfile
import soxr
from speechmos import dnsmos

from voxgauge.demo import RECORDING
from voxgauge.features import SAMPLE_RATE
from voxgauge.hearing import Ear, HearingLoss
from voxgauge.models.bundle import Bundle
from voxgauge.resample import Resampler
from voxgauge_train.hearing.examples import read_examples
from voxgauge_train.hearing.rig import Rig

OUTPUTS = ("ovrl_mos", "sig_mos", "bak_mos", "p808_mos")
RIG_RATE = 48_000
STREAM_S = 60


def one_thread_dnsmos():
    """With more threads, their spinning would count against DNSMOS."""
    folder = Path(dnsmos.__file__).parent / "dnsmos_models"
    paths = [str(folder / name) for name in ("sig_bak_ovr.onnx", "model_v8.onnx")]
    model, options = dnsmos.DNSMOS(*paths), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model.onnx_sess, model.p808_onnx_sess = (
        onnxruntime.InferenceSession(path, options) for path in paths
    )
    return lambda samples: model(samples.clip(-1, 1), SAMPLE_RATE, False)


def accuracy(bundle, mos, examples):
    rig, ours, theirs = Rig(bundle), [], []
    for example in examples:
        samples = example.samples.astype(np.float32)
        ours.append(rig.score(samples, tuple(example.audiograms[0].tolist())))
        theirs.append([*map(mos(samples).get, OUTPUTS)])
    haspi = np.array([example.scores[0] for example in examples])
    # DNSMOS does not know the listener, so it is also given a regression fitted on these clips.
    known = np.c_[theirs, np.square(theirs), [[1, *each.audiograms[0]] for each in examples]]
    columns = {
        "hearing": np.nan_to_num(ours),
        **dict(zip(OUTPUTS, np.transpose(theirs), strict=True)),
        "all four, fitted": known @ np.linalg.lstsq(known, haspi)[0],
    }
    print(f"{len(examples)} clips")
    for name, scores in columns.items():
        r = np.corrcoef(scores, haspi)[0, 1]
        print(f"{name:17} r {r:.3f}, unexplained variance {1 - r**2:.3f}")


def cost(bundle, mos):
    speech = np.resize(soundfile.read(RECORDING, dtype="float32")[0], STREAM_S * SAMPLE_RATE)
    blocks = np.split(soxr.resample(speech, SAMPLE_RATE, RIG_RATE), STREAM_S * 10)
    loss = HearingLoss.parse("left=mild right=moderate")
    ears = [(Resampler(RIG_RATE), Ear(bundle, each)) for each in (loss.left, loss.right)]
    mos(speech[: 10 * SAMPLE_RATE])
    start = time.process_time()
    for block in blocks:
        for resampler, ear in ears:
            resampler.write(block)
            while (hop := resampler.read(bundle.spec.hop_samples)) is not None:
                ear.push(hop)
    between = time.process_time()
    mos(speech)
    ours, theirs = (between - start) / STREAM_S, (time.process_time() - between) / STREAM_S
    print(
        f"CPU for a second: both ears from 48 kHz {1000 * ours:.1f} ms,"
        f" DNSMOS on one channel {1000 * theirs:.0f} ms, ratio {ours / theirs:.3f}"
    )


@click.command(help=__doc__)
@click.argument("scenes", type=click.Path(exists=True, path_type=Path))
@click.option("--model", default="hearing", show_default=True)
@click.option("--clips", default=200, show_default=True)
def main(scenes, model, clips):
    bundle, mos = Bundle.find(model), one_thread_dnsmos()
    cost(bundle, mos)
    accuracy(bundle, mos, list(islice(read_examples(scenes / "test"), clips)))


if __name__ == "__main__":
    main()
