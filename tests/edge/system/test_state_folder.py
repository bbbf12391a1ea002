import pytest

from voxgauge.system.state_folder import StateFolderInUse, claim_state_folder, in_use


def test_one_claim_at_a_time_on_a_private_folder(tmp_path):
    folder = tmp_path / "new" / "state"
    assert not in_use(folder) and not folder.exists()
    with claim_state_folder(folder):
        assert in_use(folder)
        with pytest.raises(StateFolderInUse, match="stop it first"), claim_state_folder(folder):
            pass
        assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir()))
    assert not in_use(folder)
