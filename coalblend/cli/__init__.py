"""The command line. Each command calls the API function of the same name."""

import sys

from coalblend.cli import models, planning, plant  # noqa: F401  (importing them adds their commands)
from coalblend.cli.shared import app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    app(prog_name="coalblend")
