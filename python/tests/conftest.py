"""These tests are of the installed wheel. Each runs in an empty folder, without a display."""

import os
import tempfile

import pytest

os.environ["JAX_PLATFORMS"] = "cpu"


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("SSH_CONNECTION", "a test")
    for name in ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "WSL_DISTRO_NAME", "XLA_FLAGS"]:
        monkeypatch.delenv(name, raising=False)
