import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.records import sentence_score

from voxgauge.hearing import GRADES, Ear, HearingLoss
from voxgauge.models.bundle import Bundle
from voxgauge_train.data.corpora.cpc3 import Signal, find_root, read_ears, read_signals
from voxgauge_train.data.corpora.cpc3_split import split
from voxgauge_train.errors import CorpusError


def test_the_reader_finds_each_signals_listener_and_reference(cpc3):
    signal = read_signals(find_root(cpc3), "train")[1]
    assert (signal.system, signal.listener, signal.correctness) == ("E000", "L02", 100)
    assert signal.loss.left == GRADES["moderate"]
    assert read_ears(signal.path).shape == read_ears(signal.reference).shape == (2, 16_000)
    assert read_signals(find_root(cpc3), "dev")[0].loss.right == GRADES["moderately_severe"]


@pytest.fixture(scope="module")
def listening_tests():
    """As many signals as CPC3 has. A listener hears a scene once, and sentences recur."""
    rng, signals = np.random.default_rng(0), []
    for challenge, first, systems in ("CEC1", 0, range(9)), ("CEC2", 1000, range(9, 18)):
        for listener in rng.choice(26, 16, replace=False):
            for scene in first + rng.choice(750, 485, replace=False):
                names = challenge, f"E{rng.choice(systems)}", f"S{scene}", f"L{listener}"
                path, prompt = Path("_".join(names)), f"sentence {scene % 1600}"
                signals.append(Signal(path.name, path, path, HearingLoss(), 50, *names, prompt))
    return signals


def shared(field, training, validation):
    return {getattr(s, field) for s in training} & {getattr(s, field) for s in validation}


@pytest.mark.parametrize("seed", range(3))
def test_the_unseen_split_shares_nothing_and_drops_little(cpc3, listening_tests, seed):
    for signals in read_signals(find_root(cpc3), "train"), listening_tests:
        parts = split(signals, "unseen", seed)
        assert not any(shared(each, *parts) for each in ("prompt", "scene", "listener", "system"))
    assert sum(map(len, parts)) >= 0.7 * len(signals)
    assert len(parts[1]) > 150


def test_the_split_by_sentences_keeps_every_signal(listening_tests):
    parts = split(listening_tests, "sentences", 0)
    assert not shared("prompt", *parts)
    assert sum(map(len, parts)) == len(listening_tests)
    assert len(parts[1]) == pytest.approx(0.1 * len(listening_tests), rel=0.1)


def test_the_papers_split_keeps_every_signal(cpc3):
    assert list(map(len, split(read_signals(find_root(cpc3), "train"), "paper", 0))) == [14, 4]


def test_a_missing_signal_and_a_wrong_folder_are_named(cpc3, tmp_path):
    with pytest.raises(CorpusError, match="not a copy of CPC3"):
        find_root(tmp_path)
    root = find_root(shutil.copytree(cpc3, tmp_path / "copy"))
    (root / "dev/signals/07bc.wav").unlink()
    with pytest.raises(CorpusError, match=r"1 of 2 signals are missing.*07bc"):
        read_signals(root, "dev")


@pytest.fixture(scope="module")
def paper(train, cpc3, encoders):
    def run(folder, epochs, *options, status=0):
        return train(
            *("hearing-paper", cpc3, "--out", folder, "--epochs", epochs, "--split", "paper"),
            *("--whisper", encoders / "whisper", "--speech-encoder", encoders / "wavlm"),
            *("--width", 16, "--learning-rate", 0.002, *options),
            status=status,
        )

    return run


@pytest.fixture(scope="module")
def run(paper, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    paper(folder, 10)
    return folder


def test_the_papers_model_learns_and_writes_a_submission(run):
    header, clear, noisy = csv.reader((run / "submission.dev.csv").read_text().splitlines())
    assert header == ["signal_ID", "intelligibility_score"]
    assert (clear[0], noisy[0]) == ("f3a9", "07bc")
    assert 0 <= float(noisy[1]) < 30 < 70 < float(clear[1]) <= 100
    assert json.loads((run / "results.json").read_text())["validation"]["rmse"] < 25


def test_an_interrupted_run_ends_as_a_whole_one_does(paper, tmp_path):
    paper(tmp_path / "resumed", 1)
    assert paper(tmp_path / "resumed", 2) == paper(tmp_path / "whole", 2)


def test_a_run_is_not_resumed_with_other_settings(paper, run):
    assert "other settings" in paper(run, 11, "--seed", 1, status=1)


def test_an_encoder_of_the_wrong_kind_is_refused(paper, encoders, tmp_path):
    refusal = paper(tmp_path, 1, "--speech-encoder", encoders / "whisper", status=1)
    assert "--speech-encoder takes wavlm" in refusal


def test_a_run_is_distilled_into_a_bundle_that_ranks_as_it_does(
    train, run, cpc3, encoders, tmp_path
):
    options = "--whisper", encoders / "whisper", "--steps", 40, "--batch", 16
    train("hearing-distil", run, cpc3, "--out", tmp_path, *options)
    bundle = Bundle.find(tmp_path)
    assert bundle.spec.results["validation"]["count"] == 4
    assert "two_voices" not in bundle.spec.network.known_answer
    ear = Ear(bundle, GRADES["moderately_severe"])
    clear, noisy = (
        sentence_score(ear.push(read_ears(signal.path)[0]) + ear.flush())
        for signal in read_signals(find_root(cpc3), "dev")
    )
    assert clear > noisy + 20
