"""Usage: agree.py LOCAL SLURM CONDA. Fails unless the three study folders hold the same answers."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

STANDARD_ERRORS = 5
ESTIMATES = {"small/choice/threshold/summary.csv": "mean", "small/dic.csv": "dic"}

local, slurm, conda = (Path(folder, "results") for folder in sys.argv[1:])

tables = [path.relative_to(local) for path in local.rglob("*.csv")]
for name in tables:
    assert (slurm / name).read_bytes() == (local / name).read_bytes(), f"{name} differs under SLURM"
    assert (conda / name).exists(), f"{name} is missing under conda"

# Conda's libraries are other builds, whose last digits can send a chain another way.
for name, column in ESTIMATES.items():
    ours, theirs = pd.read_csv(local / name), pd.read_csv(conda / name)
    gaps = abs(ours[column] - theirs[column]) / np.hypot(ours["mcse"], theirs["mcse"])
    assert (gaps < STANDARD_ERRORS).all(), f"{name} differs under conda by {gaps.max():.1f} standard errors"

print(f"{len(tables)} tables are identical under SLURM; conda's estimates agree within Monte Carlo error")
