"""The daily loop: schedules beside the release, cargoes, reviews, and the drift alarm."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import coalblend
from benchmarks.processes import RELEASE, SOURCE, as_csv, as_yaml, fresh_path, released, run_command
from benchmarks.single import FIRST_SEED
from benchmarks.workload import print_table, scenario, timed
from surrogates.drift import control_chart
from surrogates.simulation.plant import blended, true_nox, true_sox
from surrogates.simulation.records import SHIFT_NOISE, random_shares

HEAT = 120_000
DAILY_TONNES = HEAT / 23
START = np.datetime64("2027-01-04")
YEARS_OF_RECORDS = 200


def scheduled(coals: int, days: int, shifts: int, seed: int) -> dict[str, Any]:
    """The yard opens with 1.6 times the coal needed, for up to 60 days. Every third day a ship brings 5.4 days' coal.

    For a month or less, a ship brings a tenth of all that is needed.
    """
    case, random = scenario(coals, seed), np.random.default_rng(seed)
    case["coals"]["stock"] = (1.6 * min(days, 60) * DAILY_TONNES * random.dirichlet(np.full(coals, 4))).round()
    dates, tonnes = START + np.arange(2, days, 3), round(DAILY_TONNES * (days / 10 if days <= 30 else 5.4))
    ships = pd.DataFrame({"date": dates, "coal": random.choice(case["coals"].coal, len(dates)), "tonnes": tonnes})
    schedule = {"start": str(START), "days": days, "shifts": shifts, "deliveries": ships}
    return case | {"heat": HEAT, "schedule": schedule}


def _with_daily_cap(case: dict[str, Any]) -> dict[str, Any]:
    """On SOx, a twentieth under what the cheapest blend emits."""
    one_day = {"start": str(START), "days": 1, "caps": {"sox": {"per_day": 1e9}}}
    emitted = coalblend.schedule(case | {"schedule": one_day}).days[0].emissions["sox"]
    return {"schedule.caps.sox.per_day": 0.95 * emitted}


def _questions() -> Iterator[tuple[str, list[tuple[dict[str, Any], dict[str, Any]]]]]:
    """A label, and each yard's scenario and overrides."""
    cover = {"limits.days_of_cover.min": 3}
    linear = {f"limits.{name}": "null" for name in ("ht", "sox", "nox")}
    linear |= {"blend.step": "continuous", "blend.max_coals": 12, "blend.min_share": 0}
    for label, shape, yards, settings in (
        ("14 days, 12 coals", (12, 14, 1), 6, {}),
        ("14 days, 2,000 for a change", (12, 14, 1), 2, {"schedule.change_cost": 2000}),
        ("14 days, 3 days of cover", (12, 14, 1), 2, cover),
        ("14 days, purely linear", (12, 14, 1), 2, linear),
        ("14 days, 30 coals", (30, 14, 1), 2, {}),
        ("90 days, 3 days of cover", (12, 90, 1), 1, cover),
        ("A year of three shifts", (12, 365, 3), 1, {}),
        ("The same, 3 days of cover", (12, 365, 3), 1, cover),
    ):
        yield label, [(scheduled(*shape, FIRST_SEED + yard), settings) for yard in range(yards)]
    year = scheduled(12, 365, 3, FIRST_SEED)
    yield "The same, a daily cap on SOx", [(year, _with_daily_cap(year))]
    heats = HEAT * np.random.default_rng(0).uniform(0.7, 1.1, 365)
    table = as_csv(pd.DataFrame({"date": START + np.arange(365), "heat": heats.round()}))
    yield "The same, and each day's own heat", [(year, _with_daily_cap(year) | {"schedule.heat": table})]
    fortnights = [scheduled(12, 14, 1, FIRST_SEED + yard) for yard in range(2)]
    yield "14 days, a daily cap on SOx", [(case, _with_daily_cap(case)) for case in fortnights]
    large = scheduled(30, 14, 1, FIRST_SEED)
    total = {"schedule.caps.sox.total": 14 * _with_daily_cap(large)["schedule.caps.sox.per_day"]}
    yield "14 days, 30 coals, a cap on all their SOx", [(large, total)]


def _schedule(path: str, settings: dict[str, Any], source: Path) -> dict[str, Any]:
    """Its JSON, with the process's peak `memory`."""
    overrides, output = [f"--set={key}={value}" for key, value in settings.items()], fresh_path(".json")
    seconds, memory = run_command(["schedule", path, "--json", *overrides], source, output=output)
    killed = {"status": "killed", "gap": None, "total_cost": None, "seconds": {"total": seconds}}
    return (json.loads(output.read_text()) if output.stat().st_size else killed) | {"memory": memory}


def _span(values: list[float], digits: str) -> str:
    ends = dict.fromkeys(format(end, digits) for end in (min(values), max(values)))
    return " to ".join(ends)


def _cells(results: list[dict[str, Any]]) -> list[str]:
    gaps = [100 * own["gap"] for own in results if own["gap"] is not None]
    failed = [own["status"] for own in results if own["gap"] is None]
    return [
        ", ".join([*([_span(gaps, ".3f")] if gaps else []), *failed]),
        _span([own["seconds"]["total"] for own in results], ".1f"),
        f"{max(own['memory'] for own in results):,.0f}",
    ]


def schedules() -> None:
    rows = []
    for label, yards in _questions():
        paths = [(as_yaml(case), settings) for case, settings in yards]
        ours, theirs = ([_schedule(*own, source) for own in paths] for source in (SOURCE, released()))
        pairs = [(new["total_cost"], old["total_cost"]) for new, old in zip(ours, theirs, strict=True)]
        cheaper = [100 * (1 - new / old) for new, old in pairs if new and old]
        within = sum(own["gap"] is not None and own["gap"] <= 5e-4 for own in ours)
        saved = _span(cheaper, ".3f") if cheaper else None
        rows.append([label, f"{within} of {len(ours)}", *_cells(ours), *_cells(theirs), saved])
    figures = ["Gap (%)", "Time (s)", "Memory (MB)"]
    headers = ["Schedule", "Within 0.05 %", *figures, *(f"{RELEASE}: {own}" for own in figures), "Cheaper by (%)"]
    print_table("Schedules", headers, rows)


def _with_cargoes(days: int) -> str:
    """Every ship has a price, a sulfur and a calorific value of its own."""
    case, random = scheduled(12, days, 1, FIRST_SEED), np.random.default_rng(0)
    ships, yard = case["schedule"]["deliveries"], case["coals"].set_index("coal")
    ships["vessel"] = [f"Vessel {number}" for number in range(len(ships))]
    for name, spread in (("price", 0.04), ("sulfur", 0.08), ("gcv", 0.01)):
        ships[name] = (yard[name][ships.coal].to_numpy() * random.normal(1, spread, len(ships))).round(2)
    return as_yaml(case)


def _burns(days: int, daily_prices: bool = False) -> list[str]:
    """A scenario and its burn sheet of three shifts, with a random blend in each and measured gases."""
    case, random = scenario(12, FIRST_SEED), np.random.default_rng(0)
    yard, shares = case["coals"], random_shares(3 * days, 12, random)
    tonnes = shares * DAILY_TONNES / 3 * random.uniform(0.7, 1.1, (3 * days, 1))
    burns = pd.DataFrame(tonnes.round(), columns=list(yard.coal))
    burns = burns.assign(date=START + np.arange(3 * days) // 3, shift=np.arange(3 * days) % 3 + 1)
    blend = blended({name: yard[name].to_numpy() for name in yard if name != "coal"}, shares)
    for column, truth in (("SO2 (ppm)", true_sox), ("NOx (ppm)", true_nox)):
        burns[column] = (truth(blend) * random.normal(1, SHIFT_NOISE, len(burns))).round(1)
    yard["stock"] = (1.02 * tonnes.sum(axis=0)).round()  # so that the stock binds in the last weeks
    if daily_prices:  # then each shift is a problem of its own
        burns = burns.melt([own for own in burns if own not in set(yard.coal)], var_name="coal", value_name="tonnes")
        burns = burns[burns.tonnes > 0].sort_values(["date", "shift"])
        moved = random.normal(1, 0.02, days)[(burns.date - START).dt.days]
        burns["price"] = (yard.set_index("coal").price[burns.coal].to_numpy() * moved).round(2)
    return [as_yaml(case), as_csv(burns)]


def reviews() -> None:
    rows = []
    for label, command, arguments in (
        ("`schedule`, 14 days with 4 cargoes of their own", "schedule", [_with_cargoes(14)]),
        ("The same, 140 days with 46", "schedule", [_with_cargoes(140)]),
        ("`review`, 36 days of three shifts", "review", _burns(36)),
        ("The same, a year", "review", _burns(365)),
        ("The same, ten years", "review", _burns(3650)),
        ("A year, with new prices in every shift's rows", "review", _burns(365, daily_prices=True)),
    ):
        seconds, memory = run_command([command, *arguments, "--out", fresh_path()])
        result, api = timed(getattr(coalblend, command), *arguments)
        gap = getattr(result, "gap", None)
        rows.append([label, seconds, api, memory, gap and 100 * gap])
    print_table("Cargoes and reviews", ["Work", "CLI with --out (s)", "API (s)", "Memory (MB)", "Gap (%)"], rows)
    _drift()


def _drift() -> None:
    """Each shift errs, and each week's blend by a third of that. In a copy of each year, the gas is up from day 300."""
    days, rows = np.repeat(np.arange(365), 3), []
    for noise in (0.02, 0.05, 0.08):
        delays, false_alarms = [], 0
        for seed in range(FIRST_SEED, FIRST_SEED + YEARS_OF_RECORDS):
            random = np.random.default_rng(seed)
            errors = random.normal(0, noise, len(days)) + random.normal(0, noise / 3, 53)[days // 7]
            false_alarms += len(control_chart(days, errors, True).alarms)
            alarms = control_chart(days, errors + np.log(1.15) * (days >= 300), True).alarms
            delays.append(next((max(own.raised - 299, 1) for own in alarms if own.last >= 300), np.inf))
        rows.append([100 * noise, *np.quantile(delays, [0.5, 0.9], method="higher"), false_alarms / YEARS_OF_RECORDS])
    headers = ["Error of a shift (%)", "Days to flag 15 %: median", "Nine in ten", "False alarms a year"]
    print_table("The drift alarm", headers, rows)
