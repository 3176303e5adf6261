# Finds the package, reads the config, and names what the rules use.

import sys
from importlib.metadata import version
from pathlib import Path

sys.path.insert(0, str(Path(str(workflow.current_basedir)).resolve().parents[1] / "scripts"))

from lbaflow.config.experiments import EXPERIMENTS
from lbaflow.report.names import MODEL_FILES, STUDY_FILES, shown_files
from lbaflow.sources import source_hash
from lbaflow.workflow import launch
from lbaflow.workflow.arms import Arms
from lbaflow.workflow.code import code_hash
from lbaflow.workflow.inputs import Inputs, check_before_any_job
from lbaflow.workflow.resources import Needs, scaled
from lbaflow.workflow.settings import load_settings
from lbaflow.workflow.studies import Studies, plain

launch.launch(workflow)
SETTINGS = load_settings(workflow, config)
STUDIES = Studies(SETTINGS)
INPUTS = Inputs(STUDIES, launch.is_module(workflow))
ARMS = Arms(STUDIES)
NEEDS = Needs(workflow, STUDIES)

STUDY = "results/{study}"
TASK = "results/{study}/{task}"
MODEL = "results/{study}/{task}/{model}"
EXPERIMENT = "results/{study}/{experiment}"
