"""The examples, and the Python in the docs."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parents[3]


def test_the_notebook_runs_to_a_figure(tmp_path):
    notebook = nbformat.read(ROOT / "examples/new_algorithm.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {
        kind
        for cell in notebook.cells
        for output in cell.get("outputs", [])
        for kind in output.get("data", {})
    }
    assert {"text/html", "image/png"} <= shown and (tmp_path / "regret.pdf").exists()


def test_rivers_policy_runs():
    assert "RiverUCB" in subprocess.check_output(
        [sys.executable, ROOT / "examples/river_policy.py"], text=True
    )


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/contexts.md", "docs/your-algorithm.md"]
)
def test_a_pages_python_runs_from_top_to_bottom(page, shell, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
