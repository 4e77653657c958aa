"""The command line. Each command calls the API function of the same name."""

import atexit
import gc
import sys

from coalblend.cli import models, planning, plant, reviews  # noqa: F401  (importing them adds their commands)
from coalblend.cli.shared import app


def main() -> None:
    gc.set_threshold(700_000)  # importing the solvers makes many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any point in collecting them on the way out
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    app(prog_name="coalblend")
