"""The recipes on real measurements, where the reference data lies beside the checkout."""

from pathlib import Path

import numpy as np
import pandas as pd

import coalblend
from benchmarks.workload import FOLDER, print_table, timed

DATA = Path(__file__).parents[2] / "shared" / "data"


def _scores(title: str, *trainings: tuple[coalblend.Training, float]) -> None:
    scores = {score.name: score for training, _ in trainings for score in training.card.scores}
    rows = [[name, f"{own.mae:.4g}", own.rmse, own.r2, own.mape, own.pearson] for name, own in scores.items()]
    print_table(title, ["Method", "MAE", "RMSE", "R²", "MAPE (%)", "r"], rows)
    for training, seconds in trainings:
        print(f"{training.card.recipe}: {seconds:.0f} s, beats the baseline: {training.card.beats_baseline}")


def real_data() -> None:
    if not DATA.is_dir():
        print(f"\nreal_data is skipped: {DATA} is not there.")
        return
    ashes = DATA / "usgs_ash_fusion.csv"
    recipes = (
        timed(coalblend.train, "st", ashes, FOLDER / f"usgs-{own}", recipe=own, group="Batch")
        for own in ("default", "paper")
    )
    _scores("USGS softening temperature (°C), grouped by batch", *recipes)
    few = pd.read_csv(DATA / "literature_ht.csv").iloc[np.random.default_rng(0).permutation(196)[:40]]
    _scores("HT (°C) from 40 samples of the literature", timed(coalblend.train, "ht", few, FOLDER / "few"))
    boilers = pd.read_csv(DATA / "us_boiler_years_2008.csv")
    for gas, rows in (("sox", boilers[boilers.plant_reports_fgd_hours == 0]), ("nox", boilers)):
        training = timed(coalblend.train, gas, rows, FOLDER / f"boilers-{gas}", group="plant_id")
        _scores(f"{gas} (lb/MMBtu) of {len(rows)} US boilers, grouped by plant", training)
