"""What the benchmarks share: the reference cases, clocks, and Markdown tables."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lbaflow.config.load import load_config
from lbaflow.design.design import Design
from lbaflow.trials.survey import survey

ROOT = Path(__file__).resolve().parents[1]
# Study folders with known posteriors. Two hold other people's trials, so they are not part of the repository.
REFERENCE = Path(os.environ.get("LBAFLOW_REFERENCE", ROOT.parent / "shared/reference"))
CASES = os.environ.get("LBAFLOW_CASES", "speed_accuracy five_people six_choices visual_search").split()

Row = dict[str, Any]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def reference_design(case: str) -> Design:
    if not (REFERENCE / case).is_dir():
        sys.exit(f"{REFERENCE / case} is missing; set LBAFLOW_REFERENCE to the folder of reference cases")
    (task,) = survey(load_config(REFERENCE / case / "config.yaml"), REFERENCE / case)
    return task.designs["model"]


def timed[Result](work: Callable[[], Result]) -> tuple[Result, Cost]:
    """The memory is this process's peak so far."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    # getrusage would report the peak of the process that started this one, if that is higher.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return result, Cost(time.perf_counter() - wall, time.process_time() - cpu, peak)


def timed_command(command: Sequence[str | Path], environment: Mapping[str, str] = {}) -> Cost:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env={**os.environ, **environment})
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def snakemake(folder: Path, *arguments: str) -> list[str | Path]:
    return [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--directory", folder, *arguments]


def print_table(title: str, rows: Sequence[Row]) -> None:
    def cell(value: object) -> str:
        return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}") if isinstance(value, float) else str(value)

    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(map(cell, row.values())) for row in rows)]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
