"""Puts a page into a notebook's cell."""

import html
import sys

_NOT_SHOWN = "The fusionscope viewer needs scripts. Trust this notebook, or run the cell again."


def is_running() -> bool:
    """Whether this is a notebook's kernel, and not IPython in a terminal or plain Python."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def display(page: str, height: int) -> None:
    # The sandbox gives each viewer an origin of its own, apart from the notebook's login, storage and address.
    frame = (
        f'<iframe title="fusionscope" sandbox="allow-scripts allow-downloads" allow="clipboard-write" '
        f'style="width: 100%; height: {height:d}px; border: 1px solid #8884; box-sizing: border-box" '
        f'srcdoc="{html.escape(page)}">{_NOT_SHOWN}</iframe>'
    )
    sys.modules["IPython.display"].display({"text/html": frame, "text/plain": _NOT_SHOWN}, raw=True)
