"""Has JAX compile one function with XLA's dump turned on. Nothing else in the package needs JAX."""

import contextlib
import itertools
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from typing import Any

import jax
from jax.experimental.compilation_cache import compilation_cache

# The same as `fusionscope run` sets: the pass on a GPU, and the one on a CPU.
_OPTIONS: dict[str, str | bool] = {
    "xla_dump_hlo_pass_re": "priority-fusion|^fusion$",
    "xla_dump_hlo_as_text": True,
    # XLA_FLAGS may have a pattern that leaves this module out.
    "xla_dump_hlo_module_re": ".*",
}


class Folder:
    """A temporary folder that goes with this object. `TemporaryDirectory` would warn of that."""

    _numbers = itertools.count(1)

    def __init__(self, label: str) -> None:
        outer = tempfile.mkdtemp(prefix="fusionscope-")
        weakref.finalize(self, shutil.rmtree, outer, ignore_errors=True)
        # A comparison calls each side by its folder's name.
        self.name = os.path.join(outer, re.sub(r"\W", "", label) + f"-{next(self._numbers)}")


def dump(source: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Folder:
    if isinstance(source, jax.stages.Compiled):
        raise TypeError("XLA dumps only while it compiles. Pass the function or its `Lowered` instead.")
    if isinstance(source, jax.stages.Lowered):
        lowered = source
    else:
        # Jitting a jitted function again would lose its shardings, static arguments and donations.
        lowered = (source if hasattr(source, "lower") else jax.jit(source)).lower(*args, **kwargs)
    folder = Folder(getattr(source, "__name__", "lowered"))
    with _without_cache():
        lowered.compile(compiler_options={**_OPTIONS, "xla_dump_to": folder.name})
    return folder


@contextlib.contextmanager
def _without_cache() -> Iterator[None]:
    """The cache's key leaves out the dump's options, so XLA would not compile what the cache has."""

    def enable(is_enabled: bool) -> None:
        jax.config.update("jax_enable_compilation_cache", is_enabled)
        # JAX reads the setting once, and again only after this. The files in the cache stay.
        compilation_cache.reset_cache()

    was_enabled = jax.config.values["jax_enable_compilation_cache"]
    enable(False)
    try:
        yield
    finally:
        enable(was_enabled)
