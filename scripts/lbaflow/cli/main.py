"""The command line. Each command imports what it needs only when it runs, so that --help is instant."""

import argparse
import os
import sys
from pathlib import Path

from lbaflow import __version__
from lbaflow.errors import BAD_INPUT, InputError

EPILOG = f"""\
a first analysis:
  lbaflow init data/*.csv     write a config.yaml, and say what was guessed
  lbaflow check               see the people, cells, exclusions and jobs
  lbaflow run                 fit, and write results/report.html

exit codes: 0 done; 1 a job failed, as when a fit does not converge; {BAD_INPUT} bad command, config or data
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lbaflow",
        description="Fit hierarchical Linear Ballistic Accumulator models to choices and response times.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"lbaflow {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, more: str = "") -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=f"{purpose.capitalize()}. {more}", allow_abbrev=False
        )

    init = command("init", "look at data files and write a commented config.yaml")
    init.add_argument(
        "files", nargs="+", metavar="FILE", help="CSV or TSV (also gzipped), .xlsx, .sav, .rda, .rds or .parquet"
    )
    init.add_argument("--folder", type=Path, default=Path(), help="where config.yaml goes (default: here)")
    init.add_argument(
        "--people", type=Path, metavar="FILE", help="a table with a row for each person, giving their group"
    )
    init.add_argument("--header", metavar="NAME,...", help="the columns' names, for files with no header line")
    init.add_argument("--table", metavar="NAME", help="the sheet or data frame, for files that hold several")
    init.add_argument("--force", action="store_true", help="replace an existing config.yaml")
    check = command(
        "check", "validate a study, and print its people, cells, exclusions and jobs", "Nothing is written."
    )
    run = command(
        "run",
        "fit a study and write its report",
        "Whatever follows FOLDER goes to Snakemake: a target such as power, --cores 2, --dry-run, --config seed=2, "
        "--sdm conda or --workflow-profile slurm.",
    )
    for own in (check, run):
        own.add_argument(
            "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="holds config.yaml (default: here)"
        )
    return parser


def _split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Ours, and Snakemake's. A folder comes straight after `run`, or is left out."""
    if arguments[:1] != ["run"] or arguments[1:2] in (["-h"], ["--help"]):
        return arguments, []
    count = 2 if arguments[1:] and not arguments[1].startswith("-") else 1
    return arguments[:count], arguments[count:]


def _run(folder: Path, for_snakemake: list[str]) -> None:
    from lbaflow.cli.check import checked
    from lbaflow.files import require_writable
    from lbaflow.location import snakefile
    from lbaflow.steps import ALREADY_CHECKED

    if not any(argument.startswith("--configfile") for argument in for_snakemake):
        checked(folder)
        os.environ[ALREADY_CHECKED] = "1"
    if not {"-n", "--dry-run", "--dryrun"} & set(for_snakemake):
        require_writable(folder)
    where = ["--snakefile", str(snakefile()), "--directory", str(folder.absolute())]
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *where, *for_snakemake])


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    ours, for_snakemake = _split(sys.argv[1:])
    options = _parser().parse_args(ours)
    try:
        if options.command == "init":
            from lbaflow.cli.init import init

            init(options.files, options.folder, options.people, options.header, options.table, options.force)
        elif options.command == "check":
            from lbaflow.cli.check import check

            check(options.folder)
        else:
            _run(options.folder, for_snakemake)
    except (InputError, PermissionError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        sys.exit(130)
