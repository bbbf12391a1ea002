import json
import shutil
from itertools import combinations

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from voxgauge.hearing import GRADES
from voxgauge.models.bundle import Bundle
from voxgauge_train.hearing.aids import SYSTEMS, Aid
from voxgauge_train.hearing.examples import NewShards, read_examples
from voxgauge_train.hearing.material import PARTS
from voxgauge_train.hearing.scenes import Scene

RATE = 16_000


@pytest.fixture(scope="module")
def scene(speech):
    clean = speech[RATE : 2 * RATE] / speech[RATE : 2 * RATE].std()
    return Scene(clean, clean, np.random.default_rng(0).standard_normal(RATE, np.float32), "noise")


def likeness(scene, aid):
    heard = aid.process(scene, 0, GRADES["none"], np.random.default_rng(0))
    return np.corrcoef(heard, scene.speech)[0, 1]


def test_no_aid_leaves_the_snr_as_it_was_and_noise_reduction_raises_it(scene):
    assert likeness(scene, Aid()) == pytest.approx(0.5**0.5, abs=0.02)
    for reduction in ("subtraction", "wiener", "ratio_mask", "binary_mask"):
        assert likeness(scene, Aid(reduction=reduction)) > 0.8


@given(st.integers(0, 2**32))
def test_any_aid_gives_a_finite_signal_of_the_same_length(scene, seed):
    rng = np.random.default_rng(seed)
    heard = Aid.draw(rng).process(scene, scene.draw_snr_db(rng), GRADES["moderate"], rng)
    assert heard.shape == scene.speech.shape
    assert 0.05 < np.abs(heard).max() <= 1


@pytest.fixture(scope="module")
def material(speech, tmp_path_factory):
    """The options that name a corpus of 24 speakers, four noises and four rooms."""
    folder, rng = tmp_path_factory.mktemp("material"), np.random.default_rng(0)
    for name in ("speech", "noise", "rooms"):
        (folder / name).mkdir()
    for index in range(24):
        excerpt = speech[index * RATE // 3 :][: 2 * RATE]
        soundfile.write(folder / f"speech/{index}.wav", excerpt, RATE + 100 * index)
    rows = "".join(f"{index}.wav,{index}\n" for index in range(24))
    (folder / "speech/manifest.csv").write_text("path,speaker\n" + rows)
    for index in range(4):
        soundfile.write(folder / f"noise/{index}.wav", rng.normal(0, 0.1, 2 * RATE), RATE)
        response = rng.normal(0, 0.02, (2000, 2)) * np.exp(-np.arange(2000) / 400)[:, None]
        response[0] = 0.9
        soundfile.write(folder / f"rooms/{index}.wav", response, RATE)
    return [f"--{name}={folder / name}" for name in ("speech", "noise", "rooms")]


@pytest.fixture(scope="module")
def scenes(hearing_extra, train, material, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    train("hearing-scenes", folder, *material, "--sentences", 6)
    return folder


def test_no_speaker_or_room_is_in_two_parts(scenes):
    sources = json.loads((scenes / "sources.json").read_text())
    for one, other in combinations(PARTS, 2):
        for kind in ("speakers", "rooms"):
            assert sources[one][kind]
            assert not set(sources[one][kind]) & set(sources[other][kind])


def test_each_scene_is_labelled_for_two_listeners(scenes):
    scores = np.array([each.scores for each in read_examples(scenes / "training")])
    assert scores.shape[0] == 24
    assert scores.shape[1] == 2
    assert 0 <= scores.min() < 0.5 < scores.max() <= 1.001


def test_a_shard_that_appears_later_is_given_once(scenes, tmp_path):
    (shard,) = (scenes / "validation").iterdir()
    new = NewShards(tmp_path)
    for name in "ab":
        shutil.copy(shard, tmp_path / f"{name}.npz")
        assert [len(list(new)), len(list(new))] == [1, 0]


def test_the_ear_on_frames_follows_haspis_correlations(scenes):
    from voxgauge_train.hearing.streaming.frame_ear import FrameEar
    from voxgauge_train.hearing.streaming.windows import Labelled

    labelled = Labelled()
    labelled.add(list(read_examples(scenes / "training")))
    windows = labelled.windows(np.arange(24), np.random.default_rng(0), anywhere_share=0)
    ours = FrameEar().compare(windows).correlations.mean(3)
    assert np.corrcoef(ours.ravel(), windows.correlations[..., :6].ravel())[0, 1] > 0.85


def test_remixed_windows_hold_the_voices_that_their_labels_say(scenes):
    from voxgauge_train.hearing.streaming.fidelity import fidelity
    from voxgauge_train.hearing.streaming.remix import Remixer

    remixer = Remixer()
    for _, ingredients in NewShards(scenes / "training"):
        remixer.add(ingredients)
    windows = remixer.windows(64, np.random.default_rng(0))
    target, rival = (fidelity(windows.frames, each) for each in (windows.clean, windows.rival))
    two, one = windows.two_voices == 1, windows.two_voices == 0
    assert windows.frames.isfinite().all()
    assert two.sum() > 5
    assert target[two].mean() > rival[two].mean() > 0.1
    assert rival[one].nanmean().abs() < 0.05


def test_scenes_train_a_bundle_that_is_evaluated(train, scenes, material, encoders, tmp_path):
    train("hearing-fit", scenes, "--out", tmp_path, "--whisper", encoders / "whisper", "--steps", 3)
    train("hearing-evaluate", tmp_path, *material, "--sentences", 1, "--record")
    spec = Bundle.find(tmp_path).spec
    assert (spec.kind, spec.training["steps"]) == ("hearing", 3)
    assert spec.results["sentences"]["comfortable"]["count"] == 4
    assert list(spec.results["systems"]["model_and_haspi"]) == list(SYSTEMS)
    assert "two_voices" in spec.network.known_answer
    assert "talker_at_-15_db" in spec.results["two_voices"]["declined_percent"]


def test_scenes_train_the_papers_model(train, scenes, encoders, tmp_path):
    results = train(
        *("hearing-paper", scenes, "--out", tmp_path, "--epochs", 1, "--width", 16),
        *("--whisper", encoders / "whisper", "--speech-encoder", encoders / "wavlm"),
    )
    assert json.loads(results)["test"]["count"] == 4


def test_a_folder_without_scenes_is_refused(train, tmp_path):
    assert "hearing-scenes" in train("hearing-fit", tmp_path, "--out", tmp_path / "out", status=1)
