"""The workbench: a web app on this computer, over the same API."""

from importlib.util import find_spec
from pathlib import Path

from fuels.errors import Code, InputError
lazy from coalblend.workbench.server import serve


def ui(scenario: str | Path | None = None, *, port: int = 8765, browser: bool = True) -> None:
    """Serve the workbench on this computer until Ctrl-C.

    Args:
        scenario: A scenario file, a plant's folder or a bare yard. None is the current folder.
        port: On the loopback address.
        browser: Open it in the browser.
    """
    if find_spec("nicegui") is None:
        remedy = 'In the checkout, run: pip install ".[ui]"'
        raise InputError(Code.UNAVAILABLE, "The workbench needs the `ui` extra.", remedy)
    serve(None if scenario is None else Path(scenario), port, browser)
