"""Everything that the command does, with the command's values."""

import doctest
import io
import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import regret_sim as regret
from polars.testing import assert_frame_equal

TABLES = ["summary", "curves", "trials", "arms", "pulls", "detail"]
KEYS = {
    "trials": 300,
    "horizon": 200,
    "seed": 2**63,
    "detail": True,
    "environment": {"name": "pair", "arms": [0.3, 0.5], "control": 0},
    "strategy": [{"kind": "thompson", "stop_at": 0.95, "stop_every": 50}, {"kind": "ucb1", "c": [0.5, 2]}],
}
TOML = """trials = 300
horizon = 200
seed = 9223372036854775808
detail = true
environment = { name = "pair", arms = [0.3, 0.5], control = 0 }
strategy = [{ kind = "thompson", stop_at = 0.95, stop_every = 50 }, { kind = "ucb1", c = [0.5, 2] }]
"""


def assert_same(these, those, tables=TABLES):
    for table in tables:
        assert_frame_equal(getattr(these, table), getattr(those, table), check_exact=True)


@pytest.fixture
def folder(shell, tmp_path):
    (tmp_path / "study.toml").write_text(TOML)
    shell("regret run study.toml --out out")
    return tmp_path / "out"


def test_every_form_of_a_spec_gives_the_commands_values(folder, tmp_path):
    with_numpy = KEYS | {
        "trials": np.int32(300),
        "horizon": np.float64(200),
        "detail": np.True_,
        "environment": [{"name": np.str_("pair"), "arms": np.array([0.3, 0.5]), "control": 0, "batch": None}],
        "strategy": (KEYS["strategy"][0], {"kind": "ucb1", "c": pd.Series([0.5, 2])}),
    }
    for spec in [KEYS, with_numpy, TOML, tmp_path / "study.toml", str(tmp_path / "study.toml")]:
        assert_same(regret.run(spec, threads=3), regret.open(folder))
    for table in TABLES:
        assert_frame_equal(
            getattr(regret.run(KEYS), table), pl.read_parquet(folder / f"{table}.parquet"), check_exact=True
        )


def test_a_folder_is_extended_and_verified(folder, tmp_path, capsys):
    regret.run(KEYS, tmp_path / "ours", trials=1e2)
    assert_same(regret.run(KEYS, tmp_path / "ours"), regret.open(folder))
    assert "Reusing 300 of 900 trials" in capsys.readouterr().err
    assert (tmp_path / "ours/report.html").exists()
    assert regret.verify(tmp_path / "ours") == 900
    assert regret.verify(regret.open(folder), sample=10) == 30


def test_what_is_read_of_a_run_is_the_same_in_memory_and_from_the_command(folder, shell):
    for results in [regret.run(KEYS), regret.open(folder)]:
        assert repr(results) in shell("regret run study.toml --out out")
        assert regret.compare(results, by="power", format="latex") == shell(
            "regret compare out --by power --format latex"
        )
        rows = pl.DataFrame(json.loads(shell("regret compare out --format json")), infer_schema_length=None)
        assert_frame_equal(regret.compare(results).drop("folder"), rows.drop("folder"))
        steps = pl.read_csv(
            io.StringIO(shell("regret replay out --trial 7 --strategy 'ucb1(c=2)' --from 190"))
        )
        assert results.replay(7, "ucb1(c=2)", first=190).rows() == steps.rows()
        assert (
            results.report().split("Reproduce it</h2>")[0]
            == (folder / "report.html").read_text().split("Reproduce it</h2>")[0].split("-->\n", 1)[-1]
        )
        assert "<svg" in results._repr_html_() and "ucb1(c=0.5)" in results._repr_html_()


def test_check_and_solve(shell, tmp_path):
    spec = "trials = 500\nhorizon = 900\nvariables.lift = 0.1\n"
    spec += "environment = { arms = [0.3, '0.3 + lift'], control = 0 }\n"
    spec += "strategy = { kind = 'uniform', stop_rule = 'z-test' }"
    (tmp_path / "study.toml").write_text(spec)
    checked = regret.check(spec)
    assert checked.text.split("Expected")[0] == shell("regret check study.toml").split("Expected")[0]
    assert checked.cells.height == 1 and checked.seconds > 0
    solved = json.loads(
        shell("regret solve study.toml --for lift --between 0 0.5 --so-that power=0.8 --json")
    )
    assert regret.solve(spec, "lift", np.array([0, 0.5]), {"power": 0.8}).to_dicts() == solved


def test_a_frame_is_read_as_its_file_is(tmp_path):
    rng = np.random.default_rng(1)
    log = pl.DataFrame(
        {
            "page": rng.choice(["a", "b", "é"], 500),
            "id": 2**60 + rng.integers(0, 2, 500),
            "bought": rng.random(500) < 0.3,
        }
    )
    log = log.with_columns(
        spent=pl.when("bought").then(pl.int_range(500) * 0.1), page=pl.col("page").cast(pl.Categorical)
    )
    log.write_parquet(tmp_path / "log.parquet")
    for keys in [{"arm": "page", "reward": "bought"}, {"arm": "id", "reward": "spent", "missing": "zero"}]:

        def run(keys=keys, **source):
            environment = {"name": "log", "kind": "log", **keys, **source}
            return regret.run(
                {"trials": 50, "horizon": 100, "environment": environment, "strategy": {"kind": "thompson"}}
            )

        for frame in [log, log.lazy(), log.to_pandas(), log.to_pandas().convert_dtypes()]:
            assert_same(run(data=frame), run(path=tmp_path / "log.parquet"), TABLES[:5])


def test_a_bad_spec_has_the_commands_message(tmp_path):
    path = tmp_path / "bad.toml"
    path.write_text(TOML.replace("ucb1", "ucb"))
    with pytest.raises(regret.InputError) as raised:
        regret.run(path)
    command = subprocess.run(
        [Path(sys.executable).with_name("regret"), "run", path], capture_output=True, text=True
    )
    assert (command.returncode, command.stderr) == (2, f"error: {raised.value}\n")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"strategy": {"kind": "thomson"}}, "did you mean `thompson`"),
        ({"strategy": ["thompson"]}, "a list of dicts"),
        ({"strategy": {"policy": 3}}, "must be a class"),
        ({"horizon": {1, 2}}, "`horizon` cannot be set"),
        ({"horizon": 10**40}, "`horizon` must be"),
        ({"environment": {"arms": [0.3, np.nan]}}, "from 0 to 1"),
        ({"environment": {"kind": "log", "data": [1]}}, "polars or pandas frame"),
    ],
)
def test_a_bad_dict_is_named(change, words):
    with pytest.raises(ValueError, match=words):
        regret.run(KEYS | change)


def test_each_figure_has_the_reports_series():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    names = ["_costs $1 or $2", "b"]
    keys = {
        "trials": 50,
        "horizon": 99,
        "variables": {"gap": [0.1, 0.2]},
        "environment": {"name": "e", "arms": [0.3, "0.3 + gap"]},
    }
    results = regret.run(
        keys
        | {
            "strategy": [
                {"kind": kind, "name": name} for kind, name in zip(["ucb1", "moss"], names, strict=True)
            ]
        }
    )
    of_the_sweep = {"regret against gap", "average regret", "worst-case regret"}
    assert {"regret", "shares", *of_the_sweep} <= set(results.figures())
    for name in results.figures():
        ax = results.plot(name, environment="e" if name in of_the_sweep else "e(gap=0.2)", strategy="b")
        ax.figure.savefig(io.BytesIO())
        assert ax.has_data()
        pyplot.close(ax.figure)
    ax = results.plot("regret", pyplot.subplots()[1], environment="e(gap=0.2)")
    assert [line.get_ydata()[-1] for line in ax.lines[:2]] == results.summary["regret_mean"][2:].to_list()
    assert [text.get_text().replace("\\", "") for text in ax.get_legend().texts][:2] == names
    with pytest.raises(regret.InputError, match="say which environment"):
        results.plot()


@pytest.mark.parametrize("strategy", ["{'kind': 'moss'}", "{'policy': Slow}"])
def test_ctrl_c_ends_a_run_that_would_take_days(strategy):
    script = f"""if True:
        import threading, time, regret_sim as regret
        class Slow(regret.Policy):
            def choose(self):
                time.sleep(0.05)
                return 0
        threading.Timer(0.3, print, ["running"], dict(flush=True)).start()
        regret.run(dict(trials=1000, horizon=1e12, environment=dict(arms=[0.3, 0.5]), strategy={strategy}))
    """
    child = subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    # Only a run that has released the interpreter lets the timer print.
    assert child.stdout.readline() == "running\n"
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=60)[1].rstrip().endswith("KeyboardInterrupt")


def test_a_watched_run_shows_progress(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    monkeypatch.setattr("regret_sim._progress.SECONDS_BEFORE_BAR", 0)

    class Slow(regret.Policy):
        def choose(self):
            time.sleep(0.1)
            return 0

    regret.run({"trials": 1, "horizon": 5, "environment": {"arms": [0.5]}, "strategy": {"policy": Slow}})
    assert "s so far" in capsys.readouterr().err and threading.active_count() == 1


def test_the_example_in_the_docstring():
    assert doctest.testmod(regret) == (0, 3)


def test_importing_loads_neither_numpy_nor_matplotlib():
    script = (
        "import sys, polars; before = set(sys.modules); import regret_sim; print(*set(sys.modules) - before)"
    )
    assert not {"numpy", "matplotlib"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


def test_a_papers_table_and_figure_are_the_commands(shell, tmp_path):
    spec = "trials = 50\nhorizon = 100\nvariables.gap = [0.1, 0.3]\nenvironment.arms = [0.5, '0.5 - gap']\n"
    spec += "strategy = [{ kind = 'phe' }, { kind = 'ucb1', name = 'ucb', restart = 'glr' }]"
    results = regret.run(spec, tmp_path / "out")
    assert regret.table(results, at=[10, 1e2], over="gap", reduce="max", format="latex") == shell(
        "regret table out --at 10,100 --over gap --reduce max --format latex"
    )
    final = results.across("gap").filter(round=100)["regret"]
    assert final.to_list() == pytest.approx(regret.table(results, over="gap")["value"].to_list())
    results.save_plot("regret", tmp_path / "ours.pdf", size=(5, 2), band="sd", strategies="ucb")
    shell("regret plot out regret -o theirs.pdf --size 5 2 --band sd --strategy ucb")
    assert (tmp_path / "ours.pdf").read_bytes() == (tmp_path / "theirs.pdf").read_bytes()
    assert "worst-case regret" in results.figures()
    with pytest.raises(regret.InputError, match="colour"):
        results.save_plot("regret", tmp_path / "ours.pdf", colour="red")
