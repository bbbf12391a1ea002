from contextlib import closing
from pathlib import Path

from voxgauge.store import Store
from voxgauge.store.erasure import erase_user_data
from voxgauge.system.uploads import upload_folder


def test_erasing_reaches_an_upload_that_was_left_behind_and_no_other_devices(tmp_path):
    with closing(Store(tmp_path)):
        pass
    with upload_folder(tmp_path) as ours, upload_folder(tmp_path / "other") as theirs:
        Path(ours, "upload").write_bytes(b"sound")
        erase_user_data(tmp_path)
        assert (Path(ours).exists(), Path(theirs).exists()) == (False, True)
