"""Files for the command line, and runs of it: of this checkout, or of the release."""

import os
import subprocess
import sys
import time
import zipfile
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.workload import FOLDER
from scenarios.files.yaml_text import dump_yaml

SOURCE = Path(__file__).parents[1]
RELEASE, RELEASE_COMMIT = "0.1.0", "0b01853"
OVERRUN_SECONDS = 90.0  # with the default time limit of 60 s
_NUMBERS = count()


def fresh_path(suffix: str = "") -> Path:
    return FOLDER / f"file{next(_NUMBERS)}{suffix}"


def as_csv(table: pd.DataFrame) -> str:
    table.to_csv(path := fresh_path(".csv"), index=False)
    return str(path)


def as_yaml(case: dict[str, Any]) -> str:
    case = case | {"coals": as_csv(case["coals"])}
    if "schedule" in case:
        case["schedule"] = case["schedule"] | {"deliveries": as_csv(case["schedule"]["deliveries"])}
    (path := fresh_path(".yaml")).write_text(dump_yaml(case))
    return str(path)


@cache
def released() -> Path:
    """The release's source, from this repository's history."""
    archive, folder = fresh_path(".zip"), fresh_path()
    subprocess.run(["git", "archive", "--output", archive, RELEASE_COMMIT], cwd=SOURCE, check=True)
    with zipfile.ZipFile(archive) as files:
        files.extractall(folder)
    return folder


def run_command(
    arguments: list[Any], source: Path = SOURCE, output: Path | None = None, **environment: str
) -> tuple[float, float]:
    """Seconds, and peak memory in MB.

    With a file for its `output`, the command may also end with no answer, or be killed for overrunning its time limit.
    """
    began, peak = time.perf_counter(), 0.0
    command = [sys.executable, "-m", "coalblend", *map(str, arguments)]
    with (output or Path(os.devnull)).open("w") as printed:
        process = subprocess.Popen(
            command, stdout=printed, stderr=subprocess.DEVNULL, cwd=source, env=os.environ | environment
        )
    while process.poll() is None:  # the child's own high-water mark; rusage would count this process's too
        status = Path(f"/proc/{process.pid}/status").read_text() if sys.platform == "linux" else ""
        peak = next((int(line.split()[1]) / 1024 for line in status.splitlines() if line.startswith("VmHWM")), peak)
        time.sleep(0.01)
        if output and time.perf_counter() - began > OVERRUN_SECONDS:
            process.kill()
            process.wait()
            output.write_text("")
            return OVERRUN_SECONDS, peak
    assert process.returncode in ((0, 3, 4) if output else (0,)), command
    return time.perf_counter() - began, peak
