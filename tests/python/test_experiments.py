"""Every spec in experiments/, at a small size."""

import json

import pytest
from conftest import ROOT

SPECS = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("experiments/**/*.toml"))


@pytest.mark.parametrize("spec", SPECS)
def test_a_spec_runs_and_verifies(shell, spec):
    summary = json.loads(shell(f"regret run {spec} --trials 4 --out out --json"))["summary"]
    assert summary and all(cell["trials"] == 4 and cell["regret_mean"] >= 0 for cell in summary)
    shell("regret verify out")


def test_the_reference_study_has_every_kind_and_leaps(shell):
    summary = json.loads(shell("regret run experiments/reference.toml --json"))["summary"]
    headings = [
        line for line in shell("regret strategies --markdown").splitlines() if line.startswith("## `")
    ]
    assert {cell["kind"] for cell in summary} == {heading.strip("# `") for heading in headings}
    assert {cell["environment"] for cell in summary if cell["leap_share"] > 0.5} >= {"long", "batches"}
