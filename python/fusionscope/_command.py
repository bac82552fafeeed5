"""Runs the command line."""

import functools
import importlib.metadata
import os
import shutil
import subprocess
import sys


class Error(Exception):
    """The command line has refused its input. The message says why."""


@functools.cache
def _program() -> str:
    # A notebook's kernel often runs without its environment on PATH, but the installer has noted the place.
    for file in importlib.metadata.files("fusionscope") or []:
        if file.name in ("fusionscope", "fusionscope.exe") and os.path.isfile(str(file.locate())):
            return str(file.locate())
    # `pip install --target` moves it afterwards.
    if program := shutil.which("fusionscope"):
        return program
    raise Error("The fusionscope command was not found. Put its folder on PATH, or install the wheel again.")


def run(*arguments: str, echo: bool = False) -> str:
    """Gives what the command prints, and passes on its messages. With `echo`, they come after its output."""
    done = subprocess.run(
        [_program(), *arguments], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False
    )
    if echo:
        sys.stderr.write(done.stdout)
    if done.returncode != 0:
        raise Error(done.stderr.strip() or f"fusionscope ended with status {done.returncode}.")
    sys.stderr.write(done.stderr)
    return done.stdout
