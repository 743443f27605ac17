"""The commands, specs, Python and links of the README and docs/, as those pages show them."""

import re
import shlex
import sys

import duckdb
import pandas
import polars
import pytest
from conftest import ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# What the pages take the reader to have already.
START = """
regret init study.toml
regret run study.toml
regret run experiments/five-machines.toml
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    typed = [line for block in blocks(page, "sh") for line in block.splitlines()]
    typed += [
        line for block in blocks(page, "console") for line in re.findall(r"^\$ (.*)", block, re.MULTILINE)
    ]
    lines = [line.replace("cargo run --release -- ", "regret ") for line in typed]
    # The Slurm tests submit real jobs.
    lines = [line.replace("regret submit ", "regret submit --dry-run ") for line in lines]
    return [line for line in lines if re.search(r"(^|\s)regret [a-z]", line.split("#")[0])]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_succeed(shell, page):
    if not any("regret init" in command for command in commands(page)):
        shell(START)
    for command in commands(page):
        shell(command)


@pytest.mark.parametrize("page", ["README.md", "changes.md", "formulas.md", "your-algorithm.md"])
def test_a_pages_specs_run(shell, tmp_path, page):
    assert blocks(page, "toml")
    for spec in blocks(page, "toml"):
        start = "" if "trials" in spec else "trials = 4\nhorizon = 50\nenvironment.arms = [0.3, 0.5]\n"
        (tmp_path / "page.toml").write_text(start + spec)
        assert "mean regret" in shell("regret run page.toml --trials 4")


def test_the_specs_with_contexts_run(shell, tmp_path):
    *studies, classes = blocks("contexts.md", "toml")
    for spec in [*studies, f"trials = 4\nhorizon = 50\nstrategy.kind = 'lin-ucb'\n{classes}"]:
        (tmp_path / "page.toml").write_text(spec)
        assert "rank" in shell("regret run page.toml --trials 4")


def test_the_python_opens_the_tables(shell):
    [snippet] = blocks("results.md", "python")
    shell(START)
    snippet += "print(curves['round'].max(), trials.height)"
    shown = shell(shlex.join([sys.executable, "-c", snippet]))
    assert "thompson" in shown
    assert shown.splitlines()[-1] == "10000 4000"


def test_pandas_polars_and_duckdb_read_the_same_values(shell, tmp_path):
    shell("regret run experiments/reference.toml --out out")
    tables = list((tmp_path / "out").glob("*.parquet"))
    assert len(tables) == 6
    for table in tables:
        ours = polars.read_parquet(table)
        assert polars.from_pandas(pandas.read_parquet(table)).rows() == ours.rows(), table.name
        assert duckdb.read_parquet(str(table)).fetchall() == ours.rows(), table.name


@pytest.mark.parametrize("page", PAGES)
def test_the_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`.*?`", "", PAGES[page].read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
