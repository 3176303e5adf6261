"""A first config for a table of trials: each setting with the reason that it was chosen."""

import math
from typing import Any

import pandas as pd
import yaml

from lbaflow.analysis.caveats import origin
from lbaflow.cli import guess_columns as columns
from lbaflow.cli import guess_design as design
from lbaflow.cli.draft_models import drafted_models
from lbaflow.config.messages import listing
from lbaflow.config.reading import LONGEST_TYPICAL_RT
from lbaflow.errors import InputError
from lbaflow.spec.model import AUTO
from lbaflow.trials.designs import level_of_errors
from lbaflow.trials.outcomes import CORRECT_CODES, ERROR_CODES
from lbaflow.trials.store import ORIGIN
from lbaflow.trials.text import filled, is_among, is_missing, levels_of, numbers

FILTER_REASONS = {
    "keep": "Only these rows are responses.",
    "drop": "These look like practice trials.",
    "no_response": "These mark time-outs.",
}


class Draft:
    """`study` and `task` map a key to its value and its reason. `table` is text, indexed by file and row."""

    def __init__(self, table: pd.DataFrame, task: dict[str, tuple[Any, str]]) -> None:
        self.study: dict[str, tuple[Any, str]] = {}
        self.task, self.theirs = task, {"rt": columns.rt_column(table)}
        self.ids: list[str] = []
        self.task["columns"] = ({}, "")
        trials = self._filter(table)
        trials = self._outcomes(trials)
        self._unit(trials)
        self._design(trials, self._subjects(trials))
        self.task["rt_window"] = (
            [AUTO, AUTO],
            "The lowest and highest RT to keep, in seconds. `auto` finds deadlines, even where they differ by "
            "condition.",
        )
        self.set_models(fast_errors=False)
        if ORIGIN in table and (table[ORIGIN] == origin(simulated=True)).all():
            self.task["simulated"] = (True, "The files say so.")
        named = {ours: name for ours, name in self.theirs.items() if name != ours}
        reason = "Our name, then yours. Those that agree need no entry."
        reason += f" Subject ids repeat across {self.ids[0]}, so the two are joined." if self.ids else ""
        if others := [name for name in columns.named(table, columns.RT) if name != self.theirs["rt"]]:
            reason += f" Other columns look like RTs too, and are not used: {listing(others, 5)}."
        self.task["columns"] = (named | ({"subject": self.ids} if self.ids else {}), reason)

    def _filter(self, table: pd.DataFrame) -> pd.DataFrame:
        timed = table[numbers(table[self.theirs["rt"]]) > 0]
        for key, conditions in design.row_filters(table).items():
            if conditions:
                self.task[key] = (conditions, FILTER_REASONS[key])
            for name, values in conditions.items():
                timed = timed[timed[name].isin(values) == (key == "keep")]
        if timed.empty:
            raise InputError(f"no row has a response time in the column {self.theirs['rt']}")
        return timed

    def _outcomes(self, timed: pd.DataFrame) -> pd.DataFrame:
        correct = columns.correct_column(timed, self.theirs["rt"])
        trials = timed[~is_missing(timed[correct])] if correct else timed
        stimulus, response = columns.response_columns(trials, self.theirs["rt"], correct)
        if not correct and not stimulus:
            raise InputError(
                f"no column looks like accuracy, and no two like the right and the given response; found are "
                f"{listing(timed.columns)}. Write config.yaml by hand, with `columns` and `accuracy_codes`"
            )
        found = {"correct": correct, "stimulus": stimulus, "response": response}
        self.theirs |= {ours: name for ours, name in found.items() if name}
        if correct and not is_among(trials[correct], CORRECT_CODES + ERROR_CODES).all():
            self._accuracy_codes(trials[correct], correct)
        shares = filled(trials[stimulus or response]).value_counts(normalize=True) if response else pd.Series()
        reason = f"The number of values of {stimulus or response}." if response else "No column shows it: CHECK THIS."
        self.task["choices"] = (max(int((shares > 0.01).sum()), 2), reason)
        return trials

    def _accuracy_codes(self, codes: pd.Series, name: str) -> None:
        right, *others = codes.value_counts().index
        if set(codes) <= {"1", "2", "3"}:
            right, others = "1", ["2"]
            if "3" in set(codes):
                marks = self.task.get("no_response", ({},))[0] | {name: ["3"]}
                self.task["no_response"] = (marks, FILTER_REASONS["no_response"])
        elif len(others) != 1:
            return
        self.task["accuracy_codes"] = (
            {"correct": [right], "error": others},
            "Which code is which is a guess: CHECK THIS.",
        )

    def _unit(self, trials: pd.DataFrame) -> None:
        rt = numbers(trials[self.theirs["rt"]], milliseconds=True)
        in_milliseconds = rt.median() > LONGEST_TYPICAL_RT
        rt = rt if in_milliseconds else numbers(trials[self.theirs["rt"]])
        self.task["rt_unit"] = ("ms" if in_milliseconds else "s", f"The median RT is {rt.median():g}.")

    def _subjects(self, trials: pd.DataFrame) -> pd.Series:
        name = columns.subject_column(trials)
        if name is None or "file_name" in self.task:
            self.task["file_name"] = ("{subject}.*", "No column names the person, so each file is taken to be one.")
            return pd.Series(trials.index.get_level_values(0), trials.index)
        self.theirs["subject"] = name
        if across := design.reused_ids(trials, name):
            self.ids = [across, name]
            return trials[across] + "_" + trials[name]
        return trials[name]

    def _is_condition(self, trials: pd.DataFrame, name: str) -> bool:
        """Feedback, for one, is not: it follows from the response."""
        if "correct" in self.theirs:
            codes = self.task["accuracy_codes"][0]["correct"] if "accuracy_codes" in self.task else CORRECT_CODES
            correct = is_among(trials[self.theirs["correct"]], codes)
        else:
            correct = trials[self.theirs["stimulus"]].str.lower() == trials[self.theirs["response"]].str.lower()
        return level_of_errors(correct, [trials[name]]) is None

    def _design(self, trials: pd.DataFrame, subject: pd.Series) -> None:
        unused = trials.drop(columns=[name for name in self.theirs.values() if name in trials])
        between, within = design.split_by_scope(unused, subject)
        within = [name for name in within if self._is_condition(trials, name)]
        if group := design.group_column(trials, between):
            self.theirs["group"] = group
            self.study["groups"] = (design.group_levels(trials[group]), f"Each person has one value of {group}.")
        chosen = {design.factor_name(name): name for name in design.factor_columns(trials, within, group)}
        self.theirs |= {factor: name for factor, name in chosen.items() if factor != name}
        blank = [factor for factor, name in chosen.items() if is_missing(trials[name]).any()]
        if blank:
            self.task["relabel"] = (
                {factor: {"": "other"} for factor in blank},
                "Blank in some trials, which get a level.",
            )
        levels = {factor: levels_of(trials[name]) + ["other"] * (factor in blank) for factor, name in chosen.items()}
        reason = "These vary within people." if chosen else "No column looks like a condition."
        if pooled := [name for name in within if name not in chosen.values()]:
            reason += f" Not used, so pooled over: {listing(pooled, 10)}."
        self.task["factors"] = (levels, reason)
        if between and not group:
            advice = f"To compare groups, list them here, and name one of {listing(between, 10)} as the `group` column."
            self.study["groups"] = (None, advice)

    @property
    def factors(self) -> list[str]:
        return list(self.task["factors"][0])

    def set_models(self, fast_errors: bool) -> None:
        self.task["models"] = drafted_models(self.factors, fast_errors)

    def text(self) -> str:
        lines = [
            "# Written by `lbaflow init`. Check its guesses; docs/config.md lists every key.",
            "studies:",
            "  study:",
        ]
        return "\n".join([*lines, *_lines(self.study, 4), "    tasks:", "      main:", *_lines(self.task, 8), ""])

    def guesses(self) -> list[str]:
        entries = (self.study | self.task).items()
        shown = ((key, list(value) if key == "models" else value, reason) for key, (value, reason) in entries)
        return [f"{key}: {_flow(value)}\n    {reason}" for key, value, reason in shown if reason]


def _flow(value: object) -> str:
    return (
        yaml.safe_dump([value], default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
        .strip()[1:-1]
        .replace("{? '' : ", "{'': ")
    )


def _lines(settings: dict[str, tuple[Any, str]], indent: int) -> list[str]:
    lines = []
    for key, (value, reason) in settings.items():
        lines += [f"# {''.join(c if c.isprintable() else ' ' for c in reason)}"] if reason else []
        if key == "models":
            lines += ["models:", *(f"  {name}: {_flow(model)}" for name, model in value.items())]
        else:
            lines.append(f"{key}: {_flow(value)}")
    return [" " * indent + line for line in lines]
