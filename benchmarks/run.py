"""Prints the tables of docs/performance.md, or the named tables: python benchmarks/run.py [NAME ...]."""

import os
import sys

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import evidence
import interfaces
import kernel
import llvmlite.binding
import samplers
import scaling
from common import print_table

SPEED = {
    "kernel": kernel.measure,
    "sizes": scaling.measure_sizes,
    "cores": scaling.measure_cores,
    "interfaces": interfaces.measure,
    "studies": interfaces.measure_real_studies,
    # Last, since NumPyro's gigabytes would count towards every later peak.
    "samplers": samplers.measure,
}
EVIDENCE = {
    "references": evidence.reference_posteriors,
    "known_answers": evidence.known_answers,
    "normaliser": evidence.normaliser,
    "published": evidence.published_settings,
    "log_odds": evidence.log_odds_error,
}

if __name__ == "__main__":
    tables = SPEED | EVIDENCE
    if unknown := set(sys.argv[1:]) - set(tables):
        sys.exit(f"unknown: {', '.join(unknown)}; the tables are {', '.join(tables)}")
    print(f"{llvmlite.binding.get_host_cpu_name()}, {os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for name in sys.argv[1:] or SPEED:
        print_table(name, tables[name]())
