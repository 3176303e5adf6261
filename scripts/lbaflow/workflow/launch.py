"""Starting and ending a run: holding the folder, refusing bad input, and showing errors."""

import fcntl
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from snakemake.logging import logger
from snakemake.script import PythonScript
from snakemake_interface_executor_plugins.executors.real import RealExecutor

from lbaflow import steps
from lbaflow.config.schema import Config
from lbaflow.errors import BAD_INPUT, InputError
from lbaflow.files import require_writable
from lbaflow.workflow.code import SCRIPTS
from lbaflow.workflow.provenance import keep_records_with_results
from lbaflow.workflow.superseded import set_aside


def refuse(message: str) -> NoReturn:
    """Ends the run with this message alone. Snakemake would wrap an exception in a traceback."""
    logger.error(f"{steps.ERROR}{message}")
    sys.exit(BAD_INPUT)


@contextmanager
def refusals(where: str = "") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        refuse(f"{where}{error}")


def is_module(workflow: Any) -> bool:
    """Known only while the Snakefile is being read."""
    return not workflow.modifier.is_main_snakefile()


def launch(workflow: Any) -> None:
    _quote_interpreter()
    os.environ[steps.LAUNCHER_PID] = str(os.getpid())
    os.environ[steps.LAUNCHER_PREFIX] = sys.prefix
    if is_module(workflow):
        return
    # Jobs must import the package whose sources are hashed here, even if another version is installed.
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [str(SCRIPTS), os.environ.get("PYTHONPATH")])))
    keep_records_with_results()
    if workflow.is_main_process and not workflow.output_settings.dryrun:
        with refusals():
            _hold_folder()


@cache
def _quote_interpreter() -> None:
    """Snakemake pastes Python's path into shell commands unquoted, so a space in it would stop every job."""
    if shlex.quote(sys.executable) == sys.executable:
        return

    def quoting(path_of: Callable[[Any], str]) -> Callable[[Any], str]:
        return lambda executor: shlex.quote(path) if (path := path_of(executor)) == sys.executable else path

    execute = PythonScript._execute_cmd
    PythonScript._execute_cmd = lambda self, cmd, **given: execute(
        self, cmd.replace("{py_exec}", "{py_exec:q}"), **given
    )  # type: ignore[method-assign]
    executors = RealExecutor.__subclasses__()
    for executor in executors:
        executors += executor.__subclasses__()
        executor.get_python_executable = quoting(executor.get_python_executable)


def _hold_folder() -> None:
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


def set_aside_old_results(workflow: Any, config: Config) -> None:
    if folder := set_aside(workflow.dag, config):
        logger.warning(f"Results that are no longer current were moved to {folder}")


def point_to_report(workflow: Any) -> None:
    if any(job.rule.name == "all" for job in workflow.dag.jobs):
        logger.info(f"Open the report: {Path('results/report.html').absolute()}")


def show_job_errors(workflow: Any) -> None:
    """Repeats each failed job's message at the end of the console's output, where Snakemake's own does not bury it."""
    logs = sorted(Path(log) for job in workflow.scheduler.failed for log in job.log)
    for log in filter(Path.exists, logs):
        if found := re.search(f"^{steps.ERROR}.*", log.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL):
            logger.error(found[0].strip())
