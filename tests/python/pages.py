"""Fixtures for the tests that open pages in headless Chromium. REGRET names the binary."""

import csv
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HOSTILE = '</script><img src=x onerror=alert(1)> $x$ & "q"'
SPEC = f"""
trials = 200
horizon = 120
record = "all"

[[environment]]
name = "slots"
arms = [0.2, {{ mean = 0.4, name = '{HOSTILE}' }}, 0.6]

[[environment]]
name = "late"
arms = [0.2, 0.4, 0.6]
batch = 20
delay = 5

[[environment]]
name = "far"
kind = "gaussian"
arms = [{{ normal = [1e6, 1], count = 20 }}]

[[strategy]]
kind = "thompson"
environments = ["slots", "late"]

[[strategy]]
name = '{HOSTILE}'
kind = "epsilon-greedy"
epsilon = 0.5  # far behind thompson, whatever the seed
"""
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 800}, "has_touch": True}


def regret(folder, *words):
    command = [Path(os.environ["REGRET"]).resolve(), *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def table(folder, *words):
    return list(csv.DictReader(regret(folder, *words).splitlines()))


def run(folder, spec, name="out"):
    (folder / "study.toml").write_text(spec)
    regret(folder, "run", "study.toml", "--out", name)
    return folder / name


@contextmanager
def checked_page(browser, **options):
    """A page that must raise no error, fetch nothing, run no name as code, and fit its window."""
    page = browser.new_page(offline=True, **options)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda sent: sent.url.startswith(("file:", "blob:")) or problems.append(sent.url))
    yield page
    assert problems == []
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.close()


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    return run(tmp_path_factory.mktemp("pages"), SPEC)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def page(browser, request):
    with checked_page(browser, **request.param) as page:
        yield page
