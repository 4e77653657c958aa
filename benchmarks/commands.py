"""Every command, through the command line and the API, at its usual size and at ten times that."""

import compileall
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import coalblend
from benchmarks.daily import scheduled
from benchmarks.processes import RELEASE, SOURCE, as_csv, as_yaml, fresh_path, released, run_command
from benchmarks.single import FIRST_SEED
from benchmarks.workload import LAB_NOISE, print_table, scenario, timed, yard
from surrogates.simulation.plant import true_ht
from surrogates.simulation.records import random_shares, simulated_records, simulated_shifts


def _jobs(scale: int) -> Iterator[tuple[str, str, str, list[Any], dict[str, Any]]]:
    """Label, size, command, arguments and options. An `out` option is renewed for each run."""
    case, coals, random = scenario(12, FIRST_SEED), 12 * scale, np.random.default_rng(0)
    small, large = as_yaml(case), as_yaml(scenario(coals, FIRST_SEED))
    yield "check", f"{coals} coals", "check", [large], {}
    yield "plan", f"{coals} coals", "plan", [large], {}
    yield "plan --out", f"{coals} coals", "plan", [large], {"out": None}
    blends = as_csv(pd.DataFrame(100 * random_shares(1000 * scale, 12, random), columns=list(case["coals"].coal)))
    yield "evaluate --blends", f"{1000 * scale:,} blends", "evaluate", [small], {"blends": blends}
    sweep = {"limits.sox.max": (case["limits"]["sox"]["max"] * np.linspace(1, 1.3, 20 * scale)).tolist()}
    yield "whatif --out", f"{20 * scale} cases", "whatif", [as_yaml(case | {"sweep": sweep})], {"out": None}
    yield "pareto --out", f"{coals} coals", "pareto", [large], {"objectives": "cost_per_gj,sox", "out": None}
    runs = [fresh_path() for _ in range(2 * scale)]
    for number, run in enumerate(runs):
        coalblend.pareto(small, "cost_per_gj,sox", set={"limits.ash.max": 9 + number / 10}, out=run)
    yield "compare --out", f"{len(runs)} fronts", "compare", runs, {"out": None}
    yield (
        "schedule --out",
        f"{14 * scale} days",
        "schedule",
        [as_yaml(scheduled(12, 14 * scale, 1, FIRST_SEED))],
        {"out": None},
    )
    ashes = yard(360 * scale, 0)
    ashes = as_csv(ashes.assign(ht=true_ht(ashes) + random.normal(0, LAB_NOISE, len(ashes))))
    yield "train ht", f"{360 * scale:,} rows", "train", ["ht", ashes], {"out": None}
    yield (
        "train sox",
        f"{588 * scale:,} rows",
        "train",
        ["sox", as_csv(simulated_shifts(588 * scale, 0))],
        {"out": None},
    )
    records = simulated_records(list(case["coals"].coal), case["coals"], 365, 0, minutes=10 // scale)
    assays, log, stack = map(as_csv, records.values())
    yield (
        "train nox, raw",
        f"{len(records['stack']):,} readings",
        "train",
        ["nox", stack],
        {"blends": log, "assays": assays, "out": None},
    )
    yield "predict", f"{360 * scale:,} rows", "predict", ["usgs-ht", ashes], {}


def commands() -> None:
    starts = [
        ["--help"],
        ["init", fresh_path()],
        ["explain", "usgs-ht", "--out", fresh_path()],
        ["plan", as_yaml(scenario(500, FIRST_SEED))],
    ]
    labels = ["--help", "init", "explain", "plan, 500 coals"]
    rows = [[label, *run_command(own)] for label, own in zip(labels, starts, strict=True)]
    print_table("Whole commands", ["Command", "Time (s)", "Memory (MB)"], rows)
    table: dict[str, list[Any]] = {}
    for scale in (1, 10):
        for label, size, command, arguments, options in _jobs(scale):
            first, second = ({name: value or fresh_path() for name, value in options.items()} for _ in range(2))
            seconds, memory = run_command(
                [command, *arguments, *(part for name, value in first.items() for part in (f"--{name}", value))]
            )
            _, api = timed(getattr(coalblend, command), *arguments, **second)
            table.setdefault(label, [label]).extend([size, seconds, api] + [memory] * (scale > 1))
    print_table(
        "Every command",
        ["Command", "Usual size", "CLI (s)", "API (s)", "Ten times", "CLI (s)", "API (s)", "Memory (MB)"],
        list(table.values()),
    )


def startup() -> None:
    """`coalblend plan` on the example, with an empty cache and then again."""
    rows = []
    for label, source in (("coalblend", SOURCE), (RELEASE, released())):
        cache = str(fresh_path())
        for package in source.glob("*/__init__.py"):
            compileall.compile_dir(package.parent, quiet=1)  # as installing does
        first, *later = (run_command(["plan"], source, NUMBA_CACHE_DIR=cache) for _ in range(8))
        rows.append([label, *first, *np.median(later, axis=0).tolist()])
    print_table("Start-up", ["Version", "First plan (s)", "Memory (MB)", "Later plans (s)", "Memory (MB)"], rows)
