import pytest

from voxgauge import SettingsError
from voxgauge.sources.devices import Device, MicrophoneUnavailable, device_in_use, find_device

NAMES = ["USB Mic: Audio (hw:2,0)", "USB Mic Pro: Audio (hw:3,0)", "sysdefault", "default"]
DEVICES = [
    Device(index=index, full_name=name, sample_rate=48_000, channels=2, default=name == "default")
    for index, name in enumerate(NAMES)
]


@pytest.mark.parametrize(
    ("wanted", "index"), [("USB Mic: Audio (hw:1,0)", 0), ("mic pro", 1), ("default", 3), (None, 3)]
)
def test_a_name_fits_whatever_the_card_number(wanted, index):
    assert find_device(wanted, DEVICES).index == index


def test_an_ambiguous_name_lists_the_candidates():
    with pytest.raises(SettingsError, match=r"hw:2,0.*hw:3,0"):
        find_device("usb", DEVICES)


@pytest.mark.parametrize(("wanted", "state"), [("Yeti: Audio", "busy"), ("Snowball", "missing")])
def test_a_card_that_only_the_kernel_lists_is_busy(tmp_path, wanted, state):
    cards = tmp_path / "cards"
    cards.write_text(" 1 [Yeti           ]: USB-Audio - Yeti\n")
    with pytest.raises(MicrophoneUnavailable) as fault:
        find_device(wanted, DEVICES, alsa_cards=cards)
    assert fault.value.state == state


@pytest.mark.parametrize(("kind", "state"), [("capture", "busy"), ("playback", "missing")])
def test_with_no_default_a_card_that_could_record_is_busy(tmp_path, kind, state):
    (tmp_path / "pcm").write_text(f"01-00: USB Audio : USB Audio : {kind} 1")
    with pytest.raises(MicrophoneUnavailable) as raised:
        find_device(None, [], alsa_cards=tmp_path / "cards")
    assert raised.value.state == state


def listed(*names, default):
    return [
        Device(index=index, full_name=name, sample_rate=48_000, channels=2, default=name == default)
        for index, name in enumerate(names)
    ]


APE = [f"NVIDIA Jetson Orin Nano APE: - (hw:1,{number})" for number in range(3)]
USB = "USB PnP Sound Device: Audio (hw:2,0)"


@pytest.mark.parametrize("default", [APE[0], "default"])
def test_a_jetsons_default_is_its_usb_microphone(default):
    assert find_device(None, listed(*APE, USB, "default", default=default)).full_name == USB
    with pytest.raises(MicrophoneUnavailable, match="no default microphone"):
        find_device(None, listed(*APE, "default", default=default))


def test_a_jetsons_internal_input_can_still_be_named():
    assert find_device(APE[1], listed(*APE, USB, default=APE[0])).index == 1


def test_the_card_behind_an_alias_is_told_by_the_file_that_is_open(tmp_path):
    for number, target in enumerate(["/dev/snd/controlC2", "/dev/snd/pcmC2D0p", "socket:[7]"]):
        (tmp_path / str(number)).symlink_to(target)
    assert device_in_use(DEVICES, files=tmp_path) is None
    (tmp_path / "9").symlink_to("/dev/snd/pcmC3D0c")
    assert device_in_use(DEVICES, files=tmp_path) == DEVICES[1]
