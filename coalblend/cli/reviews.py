"""The command that looks back at what was burnt."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import coalblend
from coalblend.cli.shared import Case, Json, Out, Settings, Threads, TimeLimit, app, options, run
from coalblend.cli.tables import (
    Columns,
    Dates,
    Decimal,
    Encoding,
    Range,
    Rows,
    Sheet,
    as_option,
    main_table,
    other_table,
)


@app.command()
def review(
    context: Context,
    scenario: Annotated[Path, Argument(help="A scenario file, or a yard.")],
    table: Annotated[Path, Argument(metavar="BURNS", help="Dates, each coal's tonnes or shares, and measurements.")],
    runs: Annotated[Path | None, Option(metavar="DIR", help="The morning's runs, for each day's plan.")] = None,
    surveys: Annotated[Path | None, Option(metavar="TABLE", help="Surveyed stock: date, coal, tonnes.")] = None,
    calibrate: Annotated[Path | None, Option(metavar="DIR", help="Save re-levelled models here.")] = None,
    case: Case = None,
    settings: Settings = None,
    columns: Columns = None,
    sheet: Sheet = None,
    cells: Range = None,
    rows: Rows = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    time_limit: TimeLimit = None,
    threads: Threads = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Set what was burnt against the plans and the best blends, and watch the models for drift."""
    run(
        lambda tell: coalblend.review(
            scenario,
            main_table(context),
            runs=runs,
            surveys=surveys and other_table(surveys, context),
            calibrate=calibrate,
            progress=tell,
            **options(context),
        ),
        as_json,
        out,
        lambda setting: f"{as_option(setting)} for the burn sheet, or {setting} for a table of the scenario",
    )
