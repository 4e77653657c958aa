"""python -m benchmarks [SECTION...] prints each section's results as Markdown tables."""

import os
import platform
import sys

import coalblend
from benchmarks import black_boxes, commands, daily, hard, plant, real_data, single, studies, trust
from benchmarks.workload import scenario

SECTIONS = {
    section.__name__: section
    for section in (
        single.proofs, single.peers, single.search, single.bulk, studies.fronts, studies.sweeps,
        daily.schedules, daily.reviews, plant.mills, plant.by_mwh, trust.margins, trust.noise_floor,
        real_data.real_data, commands.commands, commands.startup, plant.features, hard.hard, hard.fresh,
        black_boxes.black_boxes,
    )
}  # fmt: skip

if set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"Sections: {' '.join(SECTIONS)}")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}.")
print("All data is simulated, except in the section real_data, and where a title or a row names the USGS.")
coalblend.plan(scenario(12, 0))  # compile and load before any clock starts
for name in sys.argv[1:] or SECTIONS:
    SECTIONS[name]()
