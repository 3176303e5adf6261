"""The settings that turn a task's files into its kept trials."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from lbaflow.config.names import Label, Labels, check_distinct
from lbaflow.settings import Positive, Settings
from lbaflow.spec.formula import ACCUMULATOR
from lbaflow.spec.model import AUTO
from lbaflow.spec.observation import TimeOuts

FREE = "free"
LABEL_COLUMNS = ("subject", "group", "stimulus", "response")
OUTCOME_COLUMNS = ("correct", "rt")
NOT_FACTORS = ("subject", "group", "response", *OUTCOME_COLUMNS, "window_low", "window_high", "data", ACCUMULATOR, FREE)
MAX_LEVELS = 500
MAX_CHOICES = 100
LONGEST_TYPICAL_RT = 60
"""Seconds. A typical RT beyond this is milliseconds read as seconds."""


def number_or_text(value: Any) -> Any:
    try:
        return float(value) if isinstance(value, str) and re.search(r"\d|^\.?inf$", value) else value
    except ValueError:
        return value


def _factor_name(name: str) -> str:
    if name == "group":
        raise ValueError("groups of people are not a factor: list them under the study's `groups`")
    if name in NOT_FACTORS or not name or re.search(r"[+:]", name) or not isinstance(number_or_text(name), str):
        raise ValueError(
            f"a factor cannot be named {name!r}: not a number, no + or :, and none of {', '.join(NOT_FACTORS)}. "
            "Choose another name, and give the file's under `columns`"
        )
    return name


def _levels(levels: tuple[str, ...]) -> tuple[str, ...]:
    if len(levels) > MAX_LEVELS:
        raise ValueError(f"{len(levels):,} levels; the limit is {MAX_LEVELS}. Is this a trial counter?")
    if "" in levels:
        raise ValueError('a level cannot be blank; name it with `relabel: {FACTOR: {"": NAME}}`')
    return check_distinct(levels)


def _no_limit(value: Any) -> Any:
    return None if value in (float("inf"), ".inf", "inf", "Inf") else number_or_text(value)


Limit = Annotated[float | str | None, BeforeValidator(_no_limit)]
ByLevel = Annotated[dict[Label, dict[Label, Positive | None]], Field(min_length=1, max_length=1)]
Factors = dict[Annotated[Label, AfterValidator(_factor_name)], Annotated[Labels, AfterValidator(_levels)]]


class FileFormat(Settings):
    """What cannot be told from a file itself. Most files need none of this."""

    header: Annotated[Labels, AfterValidator(check_distinct)] | None = None
    """The columns' names, for a file that has no header line."""
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    """The character between fields. A space stands for any run of spaces."""
    encoding: str | None = None
    """The text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""
    skip_lines: int | None = Field(default=None, ge=0)
    """The number of lines above the header."""
    thousands: Literal[",", ".", " ", "'"] | None = None
    """The mark that groups digits, as in 1,250 ms."""
    table: Label | None = None
    """The sheet of a workbook, or the data frame of an .rda file, where it holds several."""

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding; examples are utf-8, cp1250 and shift_jis") from None


class AccuracyCodes(Settings):
    """The values of the `correct` column."""

    correct: Labels
    """Those that mean a correct response."""
    error: Labels
    """Those that mean an error."""

    @model_validator(mode="after")
    def _codes_differ(self) -> Self:
        check_distinct((*self.correct, *self.error))
        return self


class Range(Settings):
    """Numbers between two limits, both included."""

    min: float | None = None
    """The lowest."""
    max: float | None = None
    """The highest."""


RowFilter = dict[Label, Range | Labels]


class Reading(Settings):
    file: FileFormat = FileFormat()
    """How the files are laid out."""
    file_name: str | None = None
    """Columns to take from each file's name, such as `"{group}_{subject}_*.csv"`. `*` matches anything."""
    people: str | None = None
    """A table with a row for each person. Its columns, such as the group, are added to that person's trials."""
    people_id: Label | None = None
    """The column of `people` that holds the ids, where it is not named as in the trials."""
    columns: dict[Label, Labels] = {}
    """`ours: theirs`, where the names differ. A list of label columns is joined with `_`."""
    rt_unit: Literal["s", "ms"] = "s"
    """The unit of the RT column."""
    accuracy_codes: AccuracyCodes | None = None
    """Needed unless the codes are 1 and 0, true and false, yes and no, or correct and incorrect."""
    no_response: RowFilter = {}
    """Values that mark a time-out, by column, such as `{status: 3}`. A missing, zero or negative RT always does."""
    keep: RowFilter = {}
    """Only rows with one of these values in each of these columns are used."""
    drop: RowFilter = {}
    """Rows with any of these values are left out. `""` stands for an empty or missing value."""
    relabel: dict[Label, dict[Label, Label]] = {}
    """`{column: {old: new}}` for a factor, subject, group, stimulus or response. `""` stands for a missing value."""
    choices: int = Field(default=2, ge=2, le=MAX_CHOICES)
    """The number of responses to choose from, and so of accumulators."""
    factors: Factors = {}
    """Each factor's levels, in order. Rows with other levels are left out, and counted."""
    rt_window: tuple[Limit, Limit | ByLevel] = (AUTO, AUTO)
    """The RTs that are kept, in seconds, both ends included. A limit may also be `auto`, null or a column's name, and the upper one `{factor: {level: seconds}}`."""  # noqa: E501

    time_outs: TimeOuts | Literal["auto"] = AUTO
    """`censored` counts a time-out as a decision that had not ended. `auto` does so wherever some are recorded."""

    @field_validator("rt_window")
    @classmethod
    def _window_can_hold_trials(cls, window: tuple[Any, Any]) -> tuple[Any, Any]:
        low, high = (limit if isinstance(limit, float) else None for limit in window)
        if low is not None and not 0 <= low < LONGEST_TYPICAL_RT:
            raise ValueError(f"the lower limit cannot be {low:g}: it is in seconds, whatever rt_unit is, such as 0.3")
        if high is not None and high <= (low or 0):
            raise ValueError("must be [low, high] with low below high")
        return window

    @field_validator("file_name")
    @classmethod
    def _pattern_names_columns(cls, pattern: str | None) -> str | None:
        if pattern is not None and not check_distinct(tuple(re.findall(r"\{([^{}]+)\}", pattern))):
            raise ValueError('needs a column in braces, such as "{subject}.csv"')
        return pattern

    @model_validator(mode="after")
    def _columns_are_ours(self) -> Self:
        labels = list(dict.fromkeys((*LABEL_COLUMNS, *self.factors)))
        for key, known in (("columns", [*labels, *OUTCOME_COLUMNS]), ("relabel", labels)):
            for name in getattr(self, key):
                if name not in known:
                    raise ValueError(
                        f"{key}.{name}: the left side must be one of {', '.join(known)}, or be added to `factors`"
                    )
        for name in OUTCOME_COLUMNS:
            if len(self.source_columns(name)) > 1:
                raise ValueError(f"columns.{name}: name one column, not a list")
        return self

    @model_validator(mode="after")
    def _deadlines_are_of_levels(self) -> Self:
        for name, deadlines in self.rt_window[1].items() if isinstance(self.rt_window[1], dict) else ():
            if name not in self.factors or set(deadlines) != set(self.factors[name]):
                raise ValueError(f"rt_window: {name} must be one of `factors`, with a limit or null for each level")
        return self

    @property
    def window_columns(self) -> list[str]:
        return [limit for limit in self.rt_window if isinstance(limit, str) and limit != AUTO]

    def source_columns(self, ours: str) -> tuple[str, ...]:
        """The file's name, or names, for one of our columns."""
        return self.columns.get(ours, (ours,))
