import pytest
from ai_edge_litert.tools import flatbuffer_utils

from voxgauge.models.bundle import Bundle

# The operator versions that were seen to load and run in tflite-runtime 2.14. None is a loop.
NEWEST_VERSIONS = {
    "ADD": 1,
    "CONCATENATION": 2,
    "CONV_2D": 3,
    "DEQUANTIZE": 2,
    "FULLY_CONNECTED": 5,
    "LOGISTIC": 1,
    "MAX_POOL_2D": 2,
    "MEAN": 2,
    "MUL": 1,
    "QUANTIZE": 1,
    "RESHAPE": 1,
    "SOFTMAX": 1,
    "SPLIT": 1,
    "STRIDED_SLICE": 2,
    "SUB": 2,
    "TANH": 1,
}


@pytest.fixture(params=["cnn", "lstm"])
def bundle(request):
    return Bundle.find(request.param)


def test_the_file_is_small_and_passes_its_known_answer_test(bundle):
    assert (bundle.folder / bundle.spec.network.file).stat().st_size < 150_000
    assert bundle.load().step_frames == 16


def test_the_operators_are_built_in_and_old_enough(bundle):
    model = flatbuffer_utils.read_model(str(bundle.folder / bundle.spec.network.file))
    assert len(model.subgraphs) == 1
    for index, code in enumerate(model.operatorCodes):
        assert code.version <= NEWEST_VERSIONS[flatbuffer_utils.opcode_to_name(model, index)]


def test_the_bundle_has_a_card_and_names_its_training_speakers_and_terms(bundle):
    assert (bundle.folder / "README.md").is_file()
    assert bundle.spec.training["speakers"]
    assert bundle.spec.training["terms"]
