"""Files as people save them. Every fixture is made here, from simulated trials."""

import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from lbaflow.config.load import load_config, validate
from lbaflow.config.reading import Reading
from lbaflow.csv_files import read_csv, write_csv
from lbaflow.errors import InputError
from lbaflow.trials import formats, gather
from lbaflow.trials import preprocess as preprocessing
from lbaflow.trials.preprocess import preprocess
from lbaflow.trials.store import read_trials, write_prepared
from lbaflow.trials.survey import survey

CUE = {"factors": {"cue": ["fast", "café"]}}


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "subject": np.repeat(["p1", "p2"], 40),
            "cue": np.resize(["fast", "café"], 80),
            "correct": (rng.random(80) < 0.8).astype(int),
            "rt": (0.35 + rng.gamma(3, 0.12, 80)).round(3),
        }
    )


@pytest.fixture
def read(tmp_path):
    def read_them(files, groups=("all",), **settings):
        files = files if isinstance(files, dict) else {"trials.csv": files}
        for name, content in files.items():
            if isinstance(content, pd.DataFrame):
                content = content.to_csv(index=False)
            if content is not None:
                (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return preprocess([tmp_path / name for name in files], validate(Reading, settings), groups, tmp_path)

    return read_them


def assert_same(prepared, clean, censored=0, **left_out):
    def rows(table):
        return sorted(table[list(clean.columns)].round({"rt": 9}).itertuples(index=False, name=None))

    assert rows(prepared.trials.dropna(subset="rt")) == rows(clean)
    assert prepared.trials["rt"].isna().sum() == censored
    assert prepared.exclusions.groupby("reason")["count"].sum().to_dict() == left_out


def in_ms(table):
    return table.assign(rt=(1000 * table["rt"]).round().astype(int))


SAVED = {
    "tabs": lambda t: t.to_csv(sep="\t", index=False),
    "semicolons and decimal commas": lambda t: t.to_csv(sep=";", decimal=",", index=False),
    "a sep line, Windows text and trailing rows": lambda t: (
        "sep=;\r\n" + t.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n") + ";;;\r\n;;;\r\n"
    ).encode("cp1252"),
    "a BOM": lambda t: t.to_csv(index=False).encode("utf-8-sig"),
    "CR line ends": lambda t: t.to_csv(index=False, lineterminator="\r"),
    "a title and empty rows": lambda t: "Study 1, spring\n\n" + t.to_csv(index=False).replace("\np2", "\n\np2", 1),
    "upper case": lambda t: t.assign(cue=t["cue"].str.upper()).rename(columns=str.upper).to_csv(index=False),
    "spaces after commas": lambda t: t.to_csv(index=False).replace(",", ", "),
    "R's write.csv": lambda t: t.assign(correct=np.where(t["correct"], "TRUE", "FALSE")).to_csv(quoting=2),
    "R's write.table": lambda t: t.to_csv(sep=" ", quoting=2, index_label=False),
    "files joined with their headers": lambda t: t[:40].to_csv(index=False) + t[40:].to_csv(index=False),
    "shuffled": lambda t: t.sample(frac=1, random_state=1).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED)
def test_text_as_it_is_saved(read, clean, form):
    prepared = read(SAVED[form](clean), **CUE)
    assert_same(prepared, clean)
    pd.testing.assert_frame_equal(prepared.trials, read(clean, **CUE).trials)


WRITERS = {
    "csv.gz": lambda t, path: path.write_bytes(gzip.compress(t.to_csv(index=False).encode())),
    "xlsx": lambda t, path: t.to_excel(path, index=False, startrow=2),
    "sav": lambda t, path: pyreadstat.write_sav(
        t.assign(cue=(t["cue"] == "fast") * 1.0), str(path), variable_value_labels={"cue": {1: "fast", 0: "café"}}
    ),
    "parquet": lambda t, path: t.assign(correct=t["correct"] == 1).to_parquet(path),
    "rds": lambda t, path: rdata.write_rds(path, t.astype({"subject": object, "cue": "category", "correct": bool})),
    "rda": lambda t, path: rdata.write_rda(path, {"trials": t.astype({"subject": object, "cue": object}), "n": 80}),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_other_formats(read, clean, tmp_path, suffix):
    WRITERS[suffix](clean, tmp_path / f"trials.{suffix}")
    assert_same(read({f"trials.{suffix}": None}, **CUE), clean)
    with pytest.raises(InputError, match=rf"damaged\.{suffix}: cannot be read"):
        read({f"damaged.{suffix}": b"PK\x03\x04 not a table"})


def test_a_workbooks_other_sheets_are_passed_over_unless_they_look_like_trials(read, clean, tmp_path):
    def write(**sheets):
        with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
            for name, table in sheets.items():
                table.to_excel(book, sheet_name=name, index=False)

    write(notes=pd.DataFrame({"subject": ["p1"], "remark": ["tired"]}), main=clean)
    assert_same(read({"book.xlsx": None}, **CUE), clean)
    write(pilot=clean[:9], main=clean)
    with pytest.raises(InputError, match="pilot, main; choose one"):
        read({"book.xlsx": None})
    assert_same(read({"book.xlsx": None}, file={"table": "main"}, **CUE), clean)


def test_psychopy(read, clean):
    files = {}
    for subject, own in clean.groupby("subject"):
        rows = own.drop(columns="subject").rename(columns={"rt": "key_resp.rt", "correct": "key_resp.corr"})
        extra = [{"welcome.started": 1.5}, {"cue": "fast", "practice.rt": 0.9}, {"cue": "fast", "key_resp.corr": 0}]
        wide = pd.concat([pd.DataFrame(extra), rows]).assign(**{f"{subject}.{k}": k for k in range(90)})
        files[f"{subject}_stroop_2026-03-01.csv"] = wide.to_csv(index=False).encode("utf-8-sig")
    columns = {"rt": "key_resp.rt", "correct": "key_resp.corr"}
    prepared = read(files, file_name="{subject}_stroop_*.csv", columns=columns, **CUE)
    assert_same(prepared, clean, not_a_trial=4, censored=2)
    assert set(prepared.trials["window_high"]) == {clean["rt"].max()}
    assert "slowest RT" in prepared.notes[0]


def test_another_blocks_rows_are_not_time_outs(read, clean):
    other = pd.DataFrame({"subject": "p1", "cue": "fast", "second.rt": np.linspace(0.4, 1, 50), "second.corr": 1})
    assert_same(read(pd.concat([clean, other]), **CUE), clean, not_a_trial=50)


def test_a_copied_file_is_refused(read, clean):
    with pytest.raises(InputError, match=r"b\.csv is a copy of .*a\.csv"):
        read({"a.csv": clean, "b.csv": clean})


@pytest.mark.parametrize(
    ("change", "settings", "note"),
    [
        (lambda t: t, {"drop": {"cue": "practise"}}, "drop.cue matches no row; found are fast, café"),
        (lambda t: t.assign(group=np.resize(["a", "b"], 80)), {}, "in two groups, and each is fitted as one person"),
        (lambda t: t.assign(correct=t["correct"] * (t["subject"] == "p1")), {}, "their keys: p2"),
    ],
)
def test_what_may_be_a_mistake_is_noted(read, clean, change, settings, note):
    (found,) = read(change(clean), **settings).notes
    assert note in found


def test_instruction_rows_alone_do_not_suggest_a_deadline(read, clean):
    rows = pd.concat([pd.DataFrame({"subject": ["p1", "p2"]}), clean.assign(thisN=1, word="red", keys="a")])
    prepared = read(rows)
    assert_same(prepared, clean.drop(columns="cue"), not_a_trial=2)
    assert np.isinf(prepared.trials["window_high"]).all()


def test_opensesame(read, clean):
    time_outs = pd.DataFrame({"subject": "p1", "cue": "fast", "correct": 0, "rt": [2001, 2003], "response": "None"})
    other = pd.DataFrame([{"subject": "p1", "cue": "NA", "correct": "undefined", "rt": "NA", "response": "NA"}])
    rows = pd.concat([other, in_ms(clean).assign(response="z"), time_outs])
    text = rows.rename(columns={"subject": "subject_nr", "rt": "response_time"}).to_csv(index=False, quoting=1)
    prepared = read(text, columns={"subject": "subject_nr", "rt": "response_time"}, rt_unit="ms", **CUE)
    assert_same(prepared, clean, not_a_trial=1, censored=2)


def test_jspsych(read, clean):
    events = pd.DataFrame({"stimulus": ['<p style="a;b">Hi,\nthere</p>', "+", "x"], "rt": [5210, "null", "null"]})
    events = events.assign(correct=["", "", "false"], cue=["", "", "fast"])
    files = {
        f"{subject}.csv": pd.concat(
            [events, in_ms(own).assign(correct=np.where(own["correct"], "true", "false"))]
        ).drop(columns="subject")
        for subject, own in clean.groupby("subject")
    }
    with pytest.raises(InputError, match=r"p1\.csv: has no column 'subject'.*file_name"):
        read(files, rt_unit="ms")
    assert_same(read(files, file_name="{subject}.csv", rt_unit="ms", **CUE), clean, not_a_trial=4, censored=2)


@pytest.mark.parametrize(
    ("above", "line_end", "encoding"),
    [
        ("C:\\My Experiments\\stroop.emrg2\r\n", "\r\n", "utf-16"),
        ("STRING\tSTRING\tINTEGER\tINTEGER\rSUBJECT\tVARIABLE\tVARIABLE\tVARIABLE\r1\t1\t1\t1\r", "\r", "cp1252"),
    ],
)
def test_eprime(read, clean, above, line_end, encoding):
    others = pd.DataFrame({"subject": "p2", "cue": ["NULL", "fast"], "correct": ["NULL", 0], "rt": ["NULL", 0]})
    rows = pd.concat([in_ms(clean), others]).set_axis(["Subject", "Cue", "Stim.ACC", "Stim.RT"], axis=1)
    content = (above + rows.to_csv(sep="\t", index=False, lineterminator=line_end)).encode(encoding)
    prepared = read({"merged.txt": content}, columns={"rt": "Stim.RT", "correct": "Stim.ACC"}, rt_unit="ms", **CUE)
    assert_same(prepared, clean, not_a_trial=1, censored=1)


def test_gorilla(read, clean):
    responses = in_ms(clean).assign(zone="response_keyboard")
    rows = pd.concat([responses.assign(zone="fixation", rt=499.9, correct=0), responses]).sort_index(kind="stable")
    names = {"subject": "Participant Public ID", "rt": "Reaction Time"}
    rows.insert(0, "Event Index", range(len(rows)))
    text = rows.rename(columns=names | {"zone": "Zone Type"}).to_csv(index=False) + "END OF FILE\n"
    prepared = read(text, columns=names, keep={"Zone Type": "response_keyboard"}, rt_unit="ms", **CUE)
    assert_same(prepared, clean, filtered=81)


def test_psytoolkit(read, clean):
    def lines(own):
        return (
            "".join(f"{cue}  {2 - correct} {rt}\n" for _, cue, correct, rt in in_ms(own).to_numpy()) + "fast  3 3000\n"
        )

    files = {f"{subject}.txt": lines(own) for subject, own in clean.groupby("subject")}
    settings = {"file_name": "{subject}.txt", "rt_unit": "ms", "columns": {"correct": "status"}, **CUE}
    with pytest.raises(InputError, match="no header line"):
        read(files, **settings)
    settings |= {"file": {"header": ["cue", "status", "rt"]}, "accuracy_codes": {"correct": 1, "error": 2}}
    with pytest.raises(InputError, match=r"p1\.txt, row 41: the accuracy code '3'.*no_response"):
        read(files, **settings)
    assert_same(read(files, **settings, no_response={"status": 3}), clean, censored=2)


@pytest.mark.parametrize(("rt", "correct"), [("#N/A", 0), ("#NULL!", 0), ("", 0), (0, 0), (-1, 0), ("", "")])
def test_a_missing_zero_or_negative_rt_is_no_response(read, clean, rt, correct):
    rows = pd.concat([clean, pd.DataFrame([{"subject": "p1", "cue": "fast", "correct": correct, "rt": rt}])])
    assert_same(read(rows, **CUE), clean, censored=1)


def test_digits_grouped_in_thousands(read, clean):
    rows = in_ms(clean)
    assert (rows["rt"] > 1000).any()
    for mark in ",.":
        grouped = rows.assign(rt=[f"{rt:,}".replace(",", mark) for rt in rows["rt"]])
        assert_same(read(grouped, rt_unit="ms", **CUE), clean)


def test_levels_and_labels_keep_their_spelling_through_yaml_and_our_own_files(tmp_path, clean):
    levels = ["0.10", "010", "on", "off", "no"]
    subjects = ["10", "2", "007", "NA", "=1+1", "'@a", "-5", "10"]
    trials = clean.assign(subject=np.repeat(subjects, 10), cue=np.resize(levels, 80))
    pd.concat([trials, trials[:1].assign(cue="10")]).to_csv(tmp_path / "t.csv", index=False)
    task = "{trials: t.csv, factors: {cue: [0.10, 010, on, off, no]}, models: {m: {B: cue}}}"
    (tmp_path / "config.yaml").write_text(f"studies: {{s: {{tasks: {{t: {task}}}}}}}")
    (found,) = survey(load_config(tmp_path / "config.yaml"), tmp_path)
    assert_same(found.prepared, trials, other_level=1)
    assert found.designs["m"].parameter_names[1:6] == [f"B[{level}]" for level in levels]
    write_prepared(found.prepared, tmp_path, simulated=True)
    pd.testing.assert_frame_equal(read_trials(tmp_path / "trials.csv"), found.prepared.trials)
    assert "\n=" not in (tmp_path / "trials.csv").read_text()


def test_our_csv_files_keep_every_digit(tmp_path):
    table = pd.DataFrame({"x": np.random.default_rng(0).random(1000)})
    write_csv(table, tmp_path / "x.csv")
    np.testing.assert_array_equal(read_csv(tmp_path / "x.csv", ["x"])["x"], table["x"])


def test_groups_from_a_table_of_people_that_the_glob_also_matches(read, clean):
    files = {"trials.csv": clean, "people.csv": "ID;Group\nP2;old\nP1;young\n"}
    prepared = read(files, ("young", "old"), people="people.csv", people_id="ID")
    assert set(map(tuple, prepared.trials[["subject", "group"]].to_numpy())) == {("p1", "young"), ("p2", "old")}
    with pytest.raises(InputError, match="subject p1 is not in the people table"):
        read(
            files | {"people.csv": "ID;Group\nP2;old\nP3;young\n"},
            ("young", "old"),
            people="people.csv",
            people_id="ID",
        )


def test_a_nested_factor_is_refused_until_its_blanks_have_a_level(read, clean):
    rows = clean.assign(frequency=np.resize(["high", "low", "", "NA"], 80))
    with pytest.raises(InputError, match=r'row 4: frequency is blank.*relabel: \{frequency: \{"": NAME'):
        read(rows, factors={"frequency": ["high", "low"]})
    prepared = read(rows, factors={"frequency": ["high", "low", "nonword"]}, relabel={"frequency": {"": "nonword"}})
    assert prepared.trials["frequency"].value_counts()["nonword"] == 40


def test_personal_deadlines_and_both_ends_of_the_window(read, clean):
    rows = clean.assign(deadline=np.repeat([600, 1500], 40))
    rows.loc[:2, "rt"] = [0.3, 0.6, 0.299]
    prepared = read(rows, rt_window=[0.3, "deadline"])
    kept = rows[rows["rt"].between(0.3, rows["deadline"] / 1000)].drop(columns=["cue", "deadline"])
    assert_same(prepared, kept, too_fast=1, too_slow=79 - len(kept))
    assert prepared.trials.groupby("subject")["window_high"].max().tolist() == [0.6, 1.5]
    assert "lose most of their trials: p1" in prepared.notes[-1]


def test_stimulus_and_response_with_an_invalid_key(read, clean):
    rows = clean.assign(stimulus="left", response=np.where(clean["correct"], "LEFT", "right")).drop(columns="correct")
    rows.loc[::2, ["stimulus", "response"]] = rows.loc[::2, ["stimulus", "response"]].replace(
        {"left": "right", "LEFT": "right", "right": "left"}
    )
    assert_same(read(pd.concat([rows, rows[:1].assign(response="escape")]), **CUE), clean, invalid_response=1)


def test_an_empty_cell_is_noted(read, clean):
    assert read(clean.query("subject == 'p1' or cue == 'fast'"), **CUE).notes == [
        "These subjects have no trial in a cell that others in their group have: p2."
    ]


def piled(table, deadlines):
    rows = [
        {"subject": subject, "cue": "fast", "correct": 0, "rt": rt + k / 1000}
        for subject, rt in deadlines.items()
        for k in range(5)
    ]
    return pd.concat([table, pd.DataFrame(rows)])


def test_the_window_that_a_pile_asks_for_deals_with_it(read, clean):
    with pytest.raises(InputError, match=r"10 RTs pile up at 2\.002 s.*rt_window: \[auto, 1\.96\]"):
        read(piled(clean, {"p1": 2, "p2": 2}))
    assert_same(read(piled(clean, {"p1": 2, "p2": 2}), rt_window=[0.3, 1.96], **CUE), clean, too_slow=10)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (in_ms, {}, "median RT is 6.*cannot be in s. Set `rt_unit: ms`"),
        (lambda t: t, {"rt_unit": "ms"}, "cannot be in ms. Set `rt_unit: s`"),
        (lambda t: pd.concat([t[:40], in_ms(t[40:])]), {}, "subject p2's median RT.*one unit"),
        (lambda t: t.rename(columns={"rt": "RTs"}), {}, "no column 'rt'. Did you mean 'RTs'"),
        (lambda t: "", {}, r"trials\.csv: is empty"),
        (lambda t: t[:0], {}, "no trials"),
        (lambda t: t, {"factors": {"cue": ["fast", "slow"]}}, "slow matches no row; found are café, fast"),
        (lambda t: t.astype({"rt": object}).replace({"rt": {t["rt"][4]: "0.5o"}}), {}, "row 6: the RT '0.5o'"),
        (lambda t: t.to_csv(index=False).replace(".", ","), {}, "more fields than the header"),
        (lambda t: t.assign(group=np.resize(["a", "b"], 80)), {"groups": ("a", "b")}, "p1 is in the groups a, b"),
        (
            lambda t: piled(t, {"p1": 1.8}).pipe(lambda u: pd.concat([u, t[-1:].assign(rt=3.0)])),
            {},
            "subject p1's RTs pile",
        ),
        (lambda t: t.assign(correct=t["correct"] + 1), {}, "accuracy code '2'.*accuracy_codes"),
        (lambda t: t.drop(columns="correct").assign(stimulus="left", response="z"), {}, "labelled differently"),
        (
            lambda t: t.assign(stimulus=np.resize([1, 2, 3], 80), response=np.resize([1, 2, 3], 80)),
            {},
            "`choices` is 2",
        ),
        (lambda t: t, {"keep": {"cue": "slow"}}, "keep.cue: matches no row"),
        (lambda t: t, {"rt_window": [10, None]}, r"no trial is left \(80 too_fast\)"),
        (lambda t: t, {"factors": {"cue": list(range(5000))}}, "5,000 levels; the limit"),
    ],
)
def test_what_cannot_be_read_right_is_refused_with_its_cause(read, clean, change, settings, message):
    with pytest.raises(InputError, match=message):
        read(change(clean), **settings)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (preprocessing, "MAX_PEOPLE", "2 subjects"),
        (gather, "MAX_TRIALS", "80 rows"),
        (formats, "MAX_TRIALS", "too large"),
    ],
)
def test_input_past_a_limit_is_refused(read, clean, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match=message):
        read(clean)


def test_rows_that_were_pasted_twice_are_pointed_out(read, clean):
    assert read(clean, **CUE).notes == []
    (note,) = read(pd.concat([clean, clean[50:75]]), **CUE).notes
    assert "twice" in note
    assert ": p2." in note
