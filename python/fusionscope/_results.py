"""What `show`, `load` and `compare` give. Each method is a call of the command line."""

import abc
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from . import _command, _notebook


class _Result(abc.ABC):
    @abc.abstractmethod
    def _arguments(self) -> list[str]:
        """What tells `open` and `export` what to read."""

    def save(
        self, path: str | os.PathLike[str], *, with_source: bool = False, with_directories: bool = False
    ) -> None:
        """Writes a page that opens anywhere, or what else the extension asks for: .svg, .csv, .json or .md.

        Source lines and the names of directories are left out unless they are asked for.
        """
        options = ["--with-source"] * with_source + ["--with-directories"] * with_directories
        _command.run("export", f"--output={os.fspath(path)}", *options, *self._arguments())

    def show(self, *, height: int = 640, with_source: bool = False, with_directories: bool = False) -> None:
        """Puts the page of `save` into a notebook's cell, `height` pixels high. Elsewhere, opens the browser."""
        if not _notebook.is_running():
            _command.run("open", *self._arguments(), echo=True)
            return
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.html")
            self.save(page, with_source=with_source, with_directories=with_directories)
            _notebook.display(page.read_text(encoding="utf-8"), height)

    def __repr__(self) -> str:
        # A notebook keeps this text, so it has no path in it.
        return f"<fusionscope.{type(self).__name__}>"


class Compilation(_Result):
    """One module, as `show` and `load` give it. A temporary dump lives as long as this object."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        module: str | None = None,
        *,
        source_file: str | None = None,
        owner: object = None,
    ) -> None:
        #: The dump, which the command line takes too.
        self.path = Path(path).expanduser().absolute()
        self._module = module
        self._source_file = source_file
        self._owner = owner

    def kernels(self) -> dict[str, Any]:
        """The object that `fusionscope kernels --json` prints."""
        return self._ask("kernels")

    def findings(self) -> dict[str, Any]:
        """The object that `fusionscope findings --json` prints."""
        return self._ask("findings")

    def _ask(self, command: str) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(_command.run(command, "--json", *self._arguments()))
        return answer

    def _arguments(self) -> list[str]:
        options = [] if self._module is None else [f"--module={self._module}"]
        return [*options, str(self.path), *([self._source_file] if self._source_file else [])]


class Comparison(_Result):
    """A baseline `a`, and the compilation `b` that is held against it."""

    def __init__(self, a: Compilation, b: Compilation) -> None:
        self.a, self.b = a, b
        # Left to itself, the command would take the module of A's name, which need not be the one that `b` is.
        self._module_b = b._module or b.findings()["module"]

    def kernels(self) -> dict[str, dict[str, Any]]:
        """Each side's kernels, under "a" and "b"."""
        return {"a": self.a.kernels(), "b": self.b.kernels()}

    def findings(self) -> dict[str, dict[str, Any]]:
        """Each side's findings, under "a" and "b"."""
        return {"a": self.a.findings(), "b": self.b.findings()}

    def _arguments(self) -> list[str]:
        return [f"--compare={self.b.path}", f"--module-b={self._module_b}", *self.a._arguments()]
