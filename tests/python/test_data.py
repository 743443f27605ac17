"""Tables and logs as pandas, polars, pyarrow and DuckDB write them."""

import datetime
import os
import re
import sqlite3
import subprocess
import uuid
import zipfile
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

TABLE = "kind = 'table'\nshuffle = true"
LOG = "kind = 'log'\narm = 'arm'\nreward = 'paid'\nmeans = 'observed'\nhorizon = 1"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("REGRET", str(Path(os.environ["REGRET"]).resolve()))
    monkeypatch.chdir(tmp_path)


def regret(*words):
    return subprocess.run([os.environ["REGRET"], *words], capture_output=True, text=True)


def run(path, keys):
    spec = f"trials = 1\n[strategy]\nkind = 'fixed'\n[environment]\npath = '{path}'\n{keys}"
    Path("study.toml").write_text(spec)
    return regret("run", "study.toml", "--out", "out")


def means(path, keys=LOG):
    done = run(path, keys)
    assert done.returncode == 0, done.stderr
    return dict(polars.read_parquet("out/arms.parquet").select("name", "mean").rows())


def refusal(path, keys=LOG):
    done = run(path, keys)
    assert done.returncode == 2 and "panicked" not in done.stderr, done.stderr
    return done.stderr


def write(path="data.parquet", store_schema=True, **columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), path, store_schema=store_schema)
    return path


@pytest.mark.parametrize("digits", [4, 18, 38])
def test_decimals_from_duckdb(digits):
    rows = "values ('a', 1.05), ('b', -0.5), ('c', 1.250)"
    query = f"select arm, paid::decimal({digits}, 3) as paid from ({rows}) t(arm, paid)"
    duckdb.sql(query).write_parquet("data.parquet")
    assert means("data.parquet") == {"a": 1.05, "b": -0.5, "c": 1.25}


@pytest.mark.parametrize("store_schema", [True, False])
@pytest.mark.parametrize(
    "paid",
    [
        pyarrow.array([Decimal("-0.5"), Decimal(3)], pyarrow.decimal256(60, 20)),
        pyarrow.array(numpy.array([-0.5, 3], numpy.float16)),
        pyarrow.array([-0.5, 3], pyarrow.float32()),
        pyarrow.array(["-0.5", "3"], pyarrow.large_string()),
        pyarrow.array([-0.5, 3]).dictionary_encode(),
    ],
    ids=lambda paid: str(paid.type),
)
def test_types_of_rewards(paid, store_schema):
    assert means(write(arm=["a", "b"], paid=paid, store_schema=store_schema)) == {"a": -0.5, "b": 3}


IDS = [uuid.UUID(int=1), uuid.UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")]


@pytest.mark.parametrize(
    ("arm", "names"),
    [
        (pyarrow.array([each.bytes for each in IDS], pyarrow.uuid()), [str(each) for each in IDS]),
        (pyarrow.array(["a", "b"]).dictionary_encode(), ["a", "b"]),
        (pyarrow.array([False, True]), ["false", "true"]),
        (pyarrow.array([-128, 127], pyarrow.int8()), ["'-128", "127"]),
        (pyarrow.array([0, 65535], pyarrow.uint16()), ["0", "65535"]),
        (pyarrow.array([0, 2**64 - 1], pyarrow.uint64()), ["0", str(2**64 - 1)]),
        (pyarrow.array([0.1, 1], pyarrow.float32()), ["0.1", "1.0"]),
        (pyarrow.array([datetime.date(2024, 1, day) for day in (9, 10)]), ["2024-01-09", "2024-01-10"]),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_types_of_labels(arm, names):
    assert list(means(write(arm=arm, paid=[0, 1])).values()) == [0, 1]
    exported = polars.read_csv(regret("export", "out", "arms").stdout.encode(), infer_schema=False)
    assert exported["name"].to_list() == names


def test_uuids_and_enums_from_duckdb_and_polars():
    duckdb.sql(f"select '{IDS[1]}'::uuid as arm, 1.0 as paid").write_parquet("uuid.parquet")
    assert means("uuid.parquet") == {str(IDS[1]): 1}
    for dtype in [polars.Enum(["b", "a"]), polars.Categorical]:
        frame = polars.DataFrame({"arm": polars.Series(["b", "a"], dtype=dtype), "paid": [0, 1]})
        frame.write_parquet("enum.parquet")
        assert means("enum.parquet") == {"a": 1, "b": 0}


UNUSABLE = {
    "list": pyarrow.array([[1], [2, 3]]),
    "struct": pyarrow.array([{"x": 1}, {"x": 2}]),
    "map": pyarrow.array([[("x", 1)], []], pyarrow.map_(pyarrow.string(), pyarrow.int64())),
    "bytes": pyarrow.array([b"\xff", b"1"]),
    "date": pyarrow.array([1, 2], pyarrow.date32()),
    "time": pyarrow.array([1, 2], pyarrow.time64("us")),
    "timestamp": pyarrow.array([1, 2], pyarrow.timestamp("ns", "Europe/Paris")),
    "duration": pyarrow.array([1, 2], pyarrow.duration("s")),
    "null": pyarrow.nulls(2),
}


def test_unused_columns_may_have_any_type():
    views = pyarrow.array([[1], []], pyarrow.list_view(pyarrow.int8()))
    path = write(arm=["a", "b"], paid=[0, 1], propensities=[[0.5], [0.1]], views=views, **UNUSABLE)
    assert means(path) == {"a": 0, "b": 1}
    others = (
        "interval 1 day as i, {'a': [1]} as s, '1'::json as j, 1::variant as v, 'POINT(1 2)'::geometry as g"
    )
    duckdb.sql(f"select 'a' as arm, 1 as paid, {others}").write_parquet("duck.parquet")
    assert means("duck.parquet") == {"a": 1}


@pytest.mark.parametrize("kind", UNUSABLE)
def test_other_types_are_no_rewards(kind):
    assert 'column "paid": ' in refusal(write(arm=["a", "b"], paid=UNUSABLE[kind]))


def test_a_panic_in_the_decoder_is_an_error_and_no_crash_report():
    beyond_the_calendar = pyarrow.array([2**31 - 1], pyarrow.date32())
    assert "it cannot be decoded" in refusal(write(arm=beyond_the_calendar, paid=[1]))


def test_a_pandas_index_is_no_arm():
    pandas.DataFrame({"A": [1, 0], "B": [1, 1]}, index=pandas.to_datetime(["2024", "2020"])).to_parquet("t")
    assert means("t", TABLE) == {"A": 0.5, "B": 1}


VISITS = pyarrow.table(
    {"arm": ["a/b é", "a/b é", "c", "c", "c"], "day": [1, 2, 1, 2, None], "paid": [1, 3, 10, 20, 60]}
)
PARTITIONERS = {
    "pyarrow": lambda: pyarrow.parquet.write_to_dataset(VISITS, "visits", ["day", "arm"]),
    "duckdb": lambda: duckdb.from_arrow(VISITS).write_parquet("visits", partition_by=["day", "arm"]),
    "polars": lambda: polars.DataFrame(VISITS).write_parquet("visits", partition_by=["day", "arm"]),
}


@pytest.mark.parametrize("writer", PARTITIONERS)
def test_a_partitioned_folder_is_one_log(writer):
    PARTITIONERS[writer]()
    for marker in ["_SUCCESS", ".part.crc"]:
        Path("visits", marker).write_text("no data")
    assert means("visits") == {"a/b é": 2, "c": 30}
    assert means("visits", LOG + "\nwhere = { day = 2 }") == {"a/b é": 3, "c": 20}
    assert means("visits", LOG.replace("'paid'", "'day'") + "\nmissing = 'zero'") == {"a/b é": 1.5, "c": 1}


def test_a_partitioned_table_is_in_numeric_order_and_its_partitions_are_no_arms():
    pyarrow.parquet.write_to_dataset(pyarrow.table({"day": [10, 2], "A": [5, 7]}), "days", ["day"])
    assert means("days", "kind = 'table'\nhorizon = 1") == {"A": 7}


def test_a_folder_names_the_file_that_is_wrong():
    Path("parts").mkdir()
    assert "the folder has no files" in refusal("parts")
    write("parts/1", arm=["a"], paid=[1])
    write("parts/2", arm=["a", "a"], paid=[0.5, None])
    assert '"2", row 2, column "paid": the cell is empty' in refusal("parts")
    assert means("parts", LOG + "\nmissing = 'skip'") == {"a": 0.75}
    write("parts/3", paid=[1])
    assert '"3": no column is named "arm"' in refusal("parts")
    assert '"3": its columns are "paid", and not "arm", "paid"' in refusal("parts", TABLE)
    Path("parts/3").write_text("arm,paid\na,1\n")
    assert '"3": this is not Parquet' in refusal("parts")
    Path("parts/_delta_log").mkdir()
    assert "Delta Lake" in refusal("parts")


FRAME = pandas.DataFrame({"arm": ["a", "b"], "paid": [0.5, 1]})


def test_gzip_is_read_and_labelled_like_the_file_within():
    FRAME.to_csv("visits.csv.gz")
    assert means("visits.csv.gz") == {"a": 0.5, "b": 1}
    assert polars.read_parquet("out/summary.parquet")["environment"][0].startswith("visits(")


def write_workbook(path):
    with zipfile.ZipFile(path, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")


@pytest.mark.parametrize(
    ("path", "save", "name"),
    [
        ("data.xlsx", write_workbook, "Excel workbook"),
        ("data.csv.xz", FRAME.to_csv, "compressed with xz"),
        ("data.csv.bz2", FRAME.to_csv, "compressed with bzip2"),
        ("data.feather", FRAME.to_feather, "Feather"),
        ("data.json", lambda path: FRAME.to_json(path, orient="records", indent=2), "JSON"),
        ("data.jsonl", lambda path: FRAME.to_json(path, orient="records", lines=True), "JSON"),
        ("data.pkl", FRAME.to_pickle, "pickle"),
        ("data.dta", lambda path: FRAME.to_stata(path, version=118), "Stata"),
        ("data.npy", lambda path: numpy.save(path, [1]), "NumPy"),
        ("data.db", lambda path: FRAME.to_sql("log", sqlite3.connect(path)), "SQLite"),
    ],
)
def test_other_formats_are_named(path, save, name):
    save(path)
    assert re.search(f"this is .*{name}.*; save the data as CSV or Parquet", refusal(path))


def test_export_writes_what_polars_would():
    Path("study.toml").write_text(
        "trials = 70000\nhorizon = 3\n[[strategy]]\nkind = 'uniform'\nname = 'a, \"b\"'\n"
        "[environment]\nkind = 'gaussian'\nsd = [1e-7, 1e12]\narms = [0, { mean = 1e-9, name = 'é' }]"
    )
    assert regret("run", "study.toml", "--out", "out").returncode == 0
    for table in Path("out").glob("*.parquet"):
        same = regret("export", "out", table.stem).stdout == polars.read_parquet(table).write_csv()
        assert same, table.name
