"""Commands for a plant's folder and its saved runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import coalblend
from coalblend.cli.shared import Case, Json, Out, Scenario, Settings, app, options, run


@app.command()
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Copy the example plant into a folder."""
    run(lambda _: f"Copied the example plant. Next: coalblend plan {coalblend.init(folder)}")


@app.command()
def check(
    context: Context, scenario: Scenario = None, case: Case = None, settings: Settings = None, as_json: Json = False
) -> None:
    """Show how the yard was read, and every problem at once."""
    run(lambda _: coalblend.check(scenario, **options(context)), as_json)


@app.command()
def compare(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders from --out.")],
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Compare saved plans, evaluated blends, fronts or schedules."""
    run(lambda _: coalblend.compare(*runs, out=out), as_json, out)


@app.command()
def ui(
    scenario: Annotated[
        Path | None, Argument(help="A scenario file, a yard or a folder. Default: this folder.")
    ] = None,
    port: Annotated[int, Option(min=1, max=65535)] = 8765,
    browser: Annotated[bool, Option(help="Open it in the browser.")] = True,
) -> None:
    """Open the workbench, a web app on this computer only."""
    run(lambda _: coalblend.ui(scenario, port=port, browser=browser))
