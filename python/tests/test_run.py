"""`fusionscope run`, with real JAX and a real terminal."""

import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

from support import COMMAND, saved_in

TRAIN = """
import jax, numpy, sys, time
jax.config.update("jax_compilation_cache_dir", "cache")
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)

@jax.jit
def train_step(x):
    return jax.nn.softmax(jax.nn.gelu(x @ x))  # The step.

print(train_step(jax.numpy.ones((8, 8)) + 1).shape, jax.device_count(), flush=True)
if "wait" in sys.argv:
    try:
        print("waiting", flush=True)
        time.sleep(60)
    finally:
        time.sleep(0.5)
        print("cleaned up")
"""


def assert_shows_the_step(messages: str) -> None:
    assert "`jit_train_step` has the most work" in messages
    saved = saved_in(Path(re.search(r"the page is (\S+)", messages)[1]).read_text())
    assert b".after_fusion." in saved
    assert b"# The step." in saved


def test_a_script_with_a_full_cache_gives_a_page_with_its_source(monkeypatch):
    Path("train.py").write_text(TRAIN)
    monkeypatch.setenv("XLA_FLAGS", "--xla_force_host_platform_device_count=2 --xla_dump_to='my dump'")
    subprocess.run([sys.executable, "train.py"], check=True)
    assert list(Path("cache").glob("jit_train_step*"))
    done = subprocess.run(
        [COMMAND, "run", "--", sys.executable, "train.py"], check=False, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "(8, 8) 2\n")
    assert f"the dump is in {Path.cwd()}/my dump\n" in done.stderr
    assert "no display" in done.stderr
    assert_shows_the_step(done.stderr)


def test_ctrl_c_reaches_the_program_once_and_the_page_still_comes():
    Path("train.py").write_text(TRAIN)
    terminal, its_end = pty.openpty()
    # A new session takes the first terminal that it opens, and with that the signals of its keys.
    script = f'exec "$@" <{os.ttyname(its_end)}'
    command = ["bash", "-c", script, "-", COMMAND, "run", "--", sys.executable, "train.py", "wait"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, text=True, **pipes) as run:
        assert "waiting\n" in run.stdout
        os.write(terminal, b"\x03")
        output, messages = run.communicate()
    assert (run.returncode, output) == (-signal.SIGINT, "cleaned up\n")
    assert messages.count("KeyboardInterrupt") == 1
    assert_shows_the_step(messages)
