"""See why XLA fused a JAX function the way it did.

    fusionscope.show(train_step, params, batch)

Every answer comes from the `fusionscope` command, which is installed with this module.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from ._command import Error
from ._results import Comparison, Compilation

if TYPE_CHECKING:
    from jax.stages import Lowered

__all__ = ["Comparison", "Compilation", "Error", "compare", "load", "show"]

Source: TypeAlias = "Callable[..., Any] | Lowered | str | os.PathLike[str] | Compilation"


def show(source: Source, /, *args: Any, **kwargs: Any) -> Compilation:
    """Shows what `load` gives: in the cell of a notebook, and in the browser elsewhere."""
    compilation = load(source, *args, **kwargs)
    compilation.show()
    return compilation


def compare(a: Source, b: Source, /, *args: Any, **kwargs: Any) -> Comparison:
    """Shows what fused differently in `b` than in `a`. Both are loaded with the same arguments."""
    comparison = Comparison(load(a, *args, **kwargs), load(b, *args, **kwargs))
    comparison.show()
    return comparison


def load(source: Source, /, *args: Any, **kwargs: Any) -> Compilation:
    """Compiles a function for these arguments without running it, and shows nothing.

    `source` can also be a `jax.stages.Lowered`, or the path of a dump, module, folder or archive.
    With a path, `module="jit_f"` picks one of several modules.
    """
    if isinstance(source, (str, os.PathLike)):
        if args or kwargs.keys() - {"module"}:
            raise TypeError("The only argument that a path takes is `module=`.")
        return Compilation(source, **kwargs)
    if not callable(source) and (args or kwargs):
        raise TypeError(f"A {type(source).__name__} is no function, so it takes no arguments.")
    if isinstance(source, Compilation):
        return source

    from ._jax import dump

    folder = dump(source, args, kwargs)
    return Compilation(folder.name, source_file=_file_of(source), owner=folder)


def _file_of(function: Any) -> str | None:
    try:
        path = inspect.getfile(inspect.unwrap(function))
    except TypeError:
        return None
    # A notebook's cell has a file's name, but no file.
    return path if os.path.isfile(path) else None
