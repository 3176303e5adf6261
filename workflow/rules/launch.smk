# Starting and ending a run: finding the package, holding the folder, and showing errors.

import fcntl
import os
import re
import shlex
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

SCRIPTS = str(Path(str(workflow.current_basedir)).resolve().parents[1] / "scripts")
sys.path.insert(0, SCRIPTS)

from lbaflow import steps
from lbaflow.errors import BAD_INPUT, InputError
from lbaflow.files import require_writable
from lbaflow.workflow.provenance import keep_records_with_results
from lbaflow.workflow.superseded import set_aside

IS_MODULE = not workflow.modifier.is_main_snakefile()


@contextmanager
def refusals(where=""):
    """Ends the run with an InputError's message alone."""
    try:
        yield
    except InputError as error:
        logger.error(f"{steps.ERROR}{where}{error}")
        sys.exit(BAD_INPUT)


def hold_folder():
    """Takes a lock that dies with this process. Once it is ours, any lock of Snakemake's is from a killed run."""
    state = Path(".snakemake")
    require_writable(Path(), state, Path("results"), *Path("results").glob("*/"))
    state.mkdir(exist_ok=True)
    lock = os.open(state / "lbaflow.lock", os.O_RDWR | os.O_CREAT)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another run is using {Path.cwd()}. Wait for it to end, or stop it") from None
    except OSError:
        return  # Some cluster file systems have no flock. Snakemake's lock and --unlock still work there.
    if any(state.glob("locks/*")):
        shutil.rmtree(state / "locks")
        for half_written in Path("results").rglob(".partial-*"):
            half_written.unlink()


def set_aside_old_results():
    if folder := set_aside(workflow.dag, SETTINGS):
        logger.warning(f"Results that are no longer current were moved to {folder}")


def point_to_report():
    if any(job.rule.name == "all" for job in workflow.dag.jobs):
        logger.info(f"Open the report: {Path('results/report.html').absolute()}")


def show_job_errors():
    """Repeats each failed job's message at the end of the console's output, where Snakemake's own does not bury it."""
    logs = sorted(Path(log) for job in workflow.scheduler.failed for log in job.log)
    for log in filter(Path.exists, logs):
        if found := re.search(f"^{steps.ERROR}.*", log.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL):
            logger.error(found[0].strip())


# Snakemake pastes this path into shell commands unquoted, so a space in it would stop every job.
if os.path.exists(sys.executable):
    sys.executable = shlex.quote(sys.executable)

os.environ[steps.LAUNCHER_PID] = str(os.getpid())
os.environ[steps.LAUNCHER_PREFIX] = sys.prefix

if not IS_MODULE:
    # Jobs must import the package whose sources are hashed here, even if another version is installed.
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [SCRIPTS, os.environ.get("PYTHONPATH")])))
    keep_records_with_results()
    if workflow.is_main_process and not workflow.output_settings.dryrun:
        with refusals():
            hold_folder()
