"""What a user should be told about their trials, though the trials can be fitted."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from lbaflow.config.messages import listing
from lbaflow.config.reading import Range, Reading
from lbaflow.spec.model import AUTO
from lbaflow.trials.cut import NEXT_TO_NOTHING
from lbaflow.trials.gather import UNUSED_GROUP, given
from lbaflow.trials.outcomes import matches
from lbaflow.trials.piles import has_pile
from lbaflow.trials.text import is_among, is_missing, labels

_LOSSES = ["no_response", "invalid_response", "too_fast", "too_slow"]
# So many RTs in a row do not come twice by chance.
_REPEATED_RUN = 20
_WORTH_A_NOTE = 3
_NO_ERRORS = (
    "No trial is an error. If errors were removed, by `keep`, `drop` or beforehand, put them back: the model needs "
    "them, and its estimates are wrong without them."
)
_UNUSED = ". Trials that are cut cannot inform the estimates; `auto` in its place keeps nearly all."
_PILED = ". They include RTs that pile up at the end, as time-outs do, and those are rightly left out."


def notes_on_rows(rows: pd.DataFrame, reading: Reading) -> list[str]:
    notes = [
        f"drop.{name} matches no row; found are {listing(labels(rows[given(str(name))]).unique())}."
        for name, met in matches(rows, reading.drop).items()
        if not met.any()
    ]
    for name, wanted in reading.drop.items():
        column = labels(rows[given(name)].drop_duplicates())
        values = () if isinstance(wanted, Range) else wanted
        absent = [value for value in values if not is_among(column, [value]).any()]
        if 0 < len(absent) < len(values):
            notes.append(f"drop.{name}: no row has {listing(absent)}; found are {listing(column)}.")
    if (repeating := _with_repeated_runs(rows)).size:
        notes.append(
            f"These subjects have the same {_REPEATED_RUN} or more RTs in a row twice, and both copies are fitted: "
            f"{listing(repeating)}. If rows were pasted twice, remove one copy."
        )
    if UNUSED_GROUP in rows:
        people = rows.loc[rows[UNUSED_GROUP] != "", ["subject", UNUSED_GROUP]].drop_duplicates()["subject"]
        if (twice := people[people.duplicated()].unique()).size:
            notes.append(
                f"These subjects are in two groups, and each is fitted as one person: {listing(twice)}. If ids "
                "restart in each group, set `columns: {subject: [group, subject]}`."
            )
    return notes


def _with_repeated_runs(rows: pd.DataFrame) -> pd.Index:
    rt, (subject, names) = pd.factorize(rows["rt"])[0], pd.factorize(rows["subject"])
    timed = np.flatnonzero(~is_missing(rows["rt"]))
    timed = timed[np.diff(rt[timed], prepend=-1) != 0]
    starts = max(len(timed) - _REPEATED_RUN + 1, 0)
    owner, codes = subject[timed[:starts]], rt[timed]
    hashes = owner.copy()
    for offset in range(_REPEATED_RUN):
        hashes = hashes * 1_000_000_007 + codes[offset : offset + starts]
    return names[np.unique(owner[pd.Index(hashes).duplicated()])]


def notes_on_cuts(responses: pd.DataFrame, reading: Reading, censors: bool) -> list[str]:
    """What each stated limit costs, where that is more than next to nothing."""
    cell = [name for name in ("group", *reading.factors) if responses[name].nunique() > 1]
    cuts = {"lower": responses["rt"] < responses["window_low"], "upper": responses["rt"] > responses["window_high"]}
    notes = []
    for (end, cut), limit in zip(cuts.items(), reading.rt_window, strict=True):
        if limit in (AUTO, None) or not cut.any():
            continue
        if end == "upper" and censors:
            notes.append(f"{cut.sum():,} responses came after the upper limit of rt_window, and count as time-outs.")
            continue
        outcome = np.where(responses["correct"], "correct responses", "errors")
        shares = cut.groupby([outcome, *(responses[name].to_numpy() for name in cell)]).agg(["mean", "sum"])
        shares = shares[(shares["mean"] > NEXT_TO_NOTHING) & (shares["sum"] >= _WORTH_A_NOTE)]
        if len(shares):
            worst = shares["mean"].idxmax()
            kind, *levels = worst if cell else [worst]
            errors, right = (cut[responses["correct"] == value].mean() for value in (0, 1))
            notes.append(
                f"The {end} limit that rt_window states left out {np.nan_to_num(errors):.1%} of errors and "
                f"{right:.1%} of correct responses"
                + f", and {shares['mean'].max():.1%} of the {kind} in {', '.join(levels)}" * bool(levels)
                + (_PILED if end == "upper" and has_pile(responses, reading) else _UNUSED)
            )
    return notes


def notes_on(trials: pd.DataFrame, counts: pd.DataFrame, reading: Reading) -> list[str]:
    notes = [_NO_ERRORS] if trials["correct"].all() else []
    lost = counts[_LOSSES].sum(axis=1)
    for subjects, what in [
        (counts.index[(lost > 0) & (counts["kept"] == 0)], "have no trial left, and are not fitted"),
        (counts.index[(lost > counts["kept"]) & (counts["kept"] > 0)], "lose most of their trials"),
        (_with_empty_cells(trials, reading), "have no trial in a cell that others in their group have"),
        (_below_chance(trials, reading), "are well below chance; check `choices`, the accuracy codes and their keys"),
        (_alike_but_for_case(trials), "differ only by case or leading zeros, and are fitted as different people"),
    ]:
        if subjects.size:
            notes.append(f"These subjects {what}: {listing(subjects)}.")
    return notes


def _with_empty_cells(trials: pd.DataFrame, reading: Reading) -> pd.Series:
    cells = trials[["subject", "group", *reading.factors]].drop_duplicates()
    of_group = cells.drop(columns="subject").drop_duplicates()["group"].value_counts()
    own = cells.groupby(["subject", "group"], sort=False).size().reset_index(name="cells")
    return own["subject"][own["cells"] < own["group"].map(of_group)]


def _below_chance(trials: pd.DataFrame, reading: Reading) -> pd.Index:
    people = trials.groupby("subject", sort=False)["correct"].agg(["sum", "size"])
    return people.index[bdtr(people["sum"], people["size"], 1 / reading.choices) < 1e-4]


def _alike_but_for_case(trials: pd.DataFrame) -> pd.Series:
    subjects = trials["subject"].drop_duplicates()
    return subjects[subjects.str.lower().str.lstrip("0").duplicated(keep=False)]
