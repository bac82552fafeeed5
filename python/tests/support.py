"""What several tests need."""

import base64
import gzip
import re
import subprocess
import sys
from pathlib import Path

import jax.numpy as jnp

REPOSITORY = Path(__file__).parents[2]
EXAMPLES = REPOSITORY / "static/examples"
COMMAND = Path(sys.executable).with_name("fusionscope")


def one_kernel(x):
    return jnp.tanh(x) * 2 + 1  # A secret recipe.


def two_kernels(x):
    return jnp.sort(jnp.tanh(x) * 2 + 1)


def saved_in(page: str) -> bytes:
    """The session that a page holds, in which texts are as they were written."""
    return gzip.decompress(base64.b64decode(re.search(r'id="saved"[^>]*>([^<]*)', page)[1]))


def python(code: str) -> str:
    """What a new interpreter prints."""
    return subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE, text=True).stdout
