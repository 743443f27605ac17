"""The replay page, in headless Chromium."""

from collections import Counter

import pytest
from pages import HOSTILE, regret, run, table
from playwright.sync_api import expect


def open_replay(page, folder, *flags):
    regret(folder, "replay", ".", *flags, "--html", "trial.html")
    page.goto((folder / "trial.html").as_uri())


@pytest.mark.parametrize(("environment", "start", "learnt"), [("slots", 1, 70), ("late", 50, 55)])
def test_the_slider_shows_the_trial_as_it_stood(page, results, environment, start, learnt):
    flags = ["--trial", "3", "--environment", environment, "--strategy", "thompson"]
    steps = table(results, "replay", ".", *flags)
    open_replay(page, results, *flags, "--from", str(start))
    page.locator("#round").fill("70")

    expect(page.locator("#status")).to_contain_text("Round 70")
    pulls = Counter(step["arm"] for step in steps[:70])
    expect(page.locator(".pulls")).to_have_text([str(pulls[arm]) for arm in "012"])
    seen = Counter((step["arm"], step["reward"]) for step in steps[:learnt])
    beliefs = [f"Beta({1 + seen[arm, '1']}, {1 + seen[arm, '0']})" for arm in "012"]
    expect(page.locator(".belief")).to_have_text(beliefs)


def test_the_slider_is_in_step_after_going_back(page, results):
    open_replay(page, results, "--trial", "3", "--environment", "slots", "--strategy", "thompson")
    page.locator("#round").fill("70")
    page.goto((results / "report.html").as_uri())
    page.go_back()
    expect(page.locator("#status")).to_contain_text(f"Round {page.locator('#round').input_value()}:")


def test_a_long_arm_name_is_shown_whole(page, results):
    open_replay(page, results, "--trial", "3", "--environment", "slots", "--strategy", "thompson")
    for figure in ["#choices", "#histogram", "#beliefs"]:
        name = page.locator(figure).get_by_text(HOSTILE, exact=True)
        assert name.evaluate("name => name.scrollWidth <= name.clientWidth")


def test_a_gaussian_trial_with_many_arms_plays(page, results):
    open_replay(page, results, "--trial", "0", "--environment", "far")
    expect(page.locator("#histogram")).to_contain_text("the other 4")
    assert sum(map(int, page.locator(".pulls").all_text_contents())) == 120
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#status")).not_to_contain_text("Round 120")


def test_an_arm_with_one_reward_looks_the_least_certain(page, tmp_path):
    spec = """trials = 1
        horizon = 101
        environment = { kind = "gaussian", arms = [0, 20] }
        strategy = [{ kind = "epsilon-greedy", epsilon = 0 }]"""
    open_replay(page, run(tmp_path, spec), "--trial", "0")
    expect(page.locator(".pulls")).to_have_text(["1", "100"])
    width_at_half_height = """curve => Array.from({ length: 10000 }, (_, step) => new DOMPoint(step / 10, 25))
        .filter((point) => curve.isPointInFill(point)).length"""
    once, often = (curve.evaluate(width_at_half_height) for curve in page.locator(".density").all())
    assert 8 < once / often < 12
