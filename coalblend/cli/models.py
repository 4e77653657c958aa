"""Commands that train, use and explain predictors."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

import coalblend
from coalblend.cli.shared import DEFAULT_SCENARIO, Json, app, chosen_scenario, run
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

Model = Annotated[str, Argument(help="A folder from `train`, or usgs-ht, example-sox or example-nox.")]


@app.command()
def train(
    context: Context,
    target: Annotated[str, Argument(help="ht, idt, st, ft, sox, nox or any measured column.")],
    table: Annotated[Path, Argument(help="A row a sample or shift. With --blends, the stack monitor's export.")],
    out: Annotated[Path, Option(metavar="DIR", help="The new model's folder.")],
    recipe: Literal["default", "paper", "paper-grid"] = "default",
    group: Annotated[str | None, Option(metavar="COLUMN", help="Keep these groups whole when validating.")] = None,
    inputs: Annotated[str, Option(metavar="A,B", help="Use exactly these properties.")] = "",
    blends: Annotated[Path | None, Option(metavar="TABLE", help="The blend log: time, coals, shares.")] = None,
    assays: Annotated[Path | None, Option(metavar="TABLE", help="The properties of the logged coals.")] = None,
    shift_hours: Annotated[float, Option(help="Average readings over this long.")] = 8.0,
    furnace_limit: Annotated[float | None, Option(metavar="°C", help="Default: detected.")] = None,
    simulated: Annotated[bool, Option("--simulated", help="Mark the data as simulated.")] = False,
    columns: Columns = None,
    sheet: Sheet = None,
    cells: Range = None,
    rows: Rows = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Dates = None,
    seed: int = 0,
    as_json: Json = False,
) -> None:
    """Fit and validate a predictor on your own data."""
    run(
        lambda tell: coalblend.train(
            target,
            main_table(context),
            out,
            recipe=recipe,
            group=group,
            inputs=[name.strip() for name in inputs.split(",") if name.strip()],
            blends=blends and other_table(blends, context),
            assays=assays and other_table(assays, context),
            shift_hours=shift_hours,
            furnace_limit=furnace_limit,
            simulated=simulated,
            seed=seed,
            progress=tell,
        ),
        as_json,
        spell=as_option,
    )


@app.command()
def predict(
    context: Context,
    model: Model,
    table: Path,
    confidence: Annotated[str, Option(help="For the margin, or `nominal`.")] = "0.9",
    columns: Columns = None,
    sheet: Sheet = None,
    cells: Range = None,
    rows: Rows = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    as_json: Json = False,
) -> None:
    """Score each row of a table with a model."""
    run(lambda _: coalblend.predict(model, main_table(context), confidence=confidence), as_json, spell=as_option)


@app.command()
def explain(
    model: Model,
    blend: Annotated[str | None, Option(metavar="A=40,B=60", help="Also explain this blend's prediction.")] = None,
    scenario: Annotated[Path | None, Option(help=f"Where the blend's coals are. {DEFAULT_SCENARIO}")] = None,
    out: Annotated[Path | None, Option(metavar="FILE|DIR", help="Default: MODEL-explained.html.")] = None,
    as_json: Json = False,
) -> None:
    """Show what a model has learnt, and how far to trust it."""
    page = out or Path(f"{Path(model).resolve().name}-explained.html")
    scenario = chosen_scenario(scenario) if blend else scenario
    run(lambda _: coalblend.explain(model, scenario=scenario, blend=blend, out=page), as_json)
