"""The report and its figures, in headless Chromium and through poppler."""

import re
import struct
import subprocess

import pytest
from conftest import ROOT
from pages import DESKTOP, HOSTILE, PHONE, SPEC, checked_page, regret, run, table
from playwright.sync_api import expect

# The first strategy does well, and the sweep's values worse and worse.
SWEEP = """trials = 50
    horizon = 1000
    environment = { name = "αβγ", arms = [0.2, 0.8] }
    strategy = [{ kind = "thompson" }, { name = "ε", kind = "epsilon-greedy", epsilon = [0.1, 0.2, 0.9] }]"""


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    return run(tmp_path_factory.mktemp("sweep"), SWEEP)


@pytest.fixture(scope="module")
def ab_test(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ab-test")
    regret(folder, "run", ROOT / "experiments/ab-test.toml", "--trials", "100", "--out", "out")
    return folder / "out"


def open_report(page, folder):
    page.goto((folder / "report.html").as_uri())


def figure(page, title):
    return page.locator("figure", has=page.locator("figcaption").get_by_text(title, exact=True)).first


def hide(figure, name):
    figure.get_by_role("button", name=name, exact=True).click()


def poppler(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_the_report_opens_with_the_answer(page, results):
    open_report(page, results)
    expect(page.locator("#answer")).to_be_in_viewport()
    expect(page.locator("#answer")).to_contain_text("beyond noise")
    expect(page.locator("#answer")).to_contain_text(HOSTILE)
    expect(page.get_by_text("Click a name in a legend")).to_be_visible()
    assert page.locator("#spec").text_content().strip() == SPEC.strip()


def test_the_contents_lead_to_the_sweeps_first(page, sweep):
    open_report(page, sweep)
    links = page.locator("nav a")
    assert links.all_text_contents() == page.locator("h2").all_text_contents()
    links.first.click()
    expect(page.locator("figure").first).to_contain_text("Regret against epsilon")
    expect(page.locator("figure").first).to_be_in_viewport()


def test_every_column_is_explained_under_its_table(page, ab_test):
    open_report(page, ab_test)
    pairs = page.locator("table").evaluate_all("""tables => tables.map((table) =>
        [[table, "thead th:not(.name)"], [table.nextElementSibling, "dt"]].map(([parent, selector]) =>
            [...parent.querySelectorAll(selector)].map((element) => element.textContent)))""")
    assert len(pairs) == 4 * 6 and all(headings == terms for headings, terms in pairs)
    for heading in ["power", "false positives", "days", "conversions gained", "overstated by"]:
        expect(page.locator("dt", has_text=heading).first).to_be_visible()
    expect(page.locator(".stopping").first).to_contain_text("sequential test looks every day")


def test_no_cell_is_out_of_sight(page, ab_test):
    open_report(page, ab_test)
    rights = page.locator("td").evaluate_all("cells => cells.map((td) => td.getBoundingClientRect().right)")
    assert max(rights) <= page.viewport_size["width"]
    # A cell is under its heading, or else has its own.
    label = page.locator("td").first.evaluate("td => getComputedStyle(td, '::before').content")
    heading = page.locator("thead th:not(.name)").first
    assert heading.is_visible() != (label == f'"{heading.text_content()}"')


def test_hovering_shows_the_stored_values(page, results):
    open_report(page, results)
    plot = figure(page, "Conversions lost").locator(".plot")
    plot.hover(position={"x": plot.bounding_box()["width"] - 3, "y": 60})
    expect(page.locator(".tip b")).to_have_text("Round 120")
    stored = float(table(results, "export", ".", "summary")[0]["regret_mean"])
    expect(page.locator(".tip")).to_contain_text(f"thompson: {stored:.4g} (")
    expect(page.locator(".tip")).to_contain_text(HOSTILE)


def test_a_finger_opens_and_closes_the_tooltip(browser, results):
    with checked_page(browser, **PHONE) as page:
        open_report(page, results)
        chart = figure(page, "Conversions lost")
        for closer in [page.get_by_role("button", name="Close"), page.locator("h2").first]:
            chart.locator(".plot").tap()
            expect(page.locator(".tip")).to_be_visible()
            closer.tap()
            expect(page.locator(".tip")).to_have_count(0)


def test_a_strategy_has_one_colour_throughout(page, results):
    open_report(page, results)
    colours = [
        [
            line.get_attribute("stroke")
            for line in figure(page, title).locator(".series > :nth-child(2)").all()
        ]
        for title in ["Conversions lost", "Reward in each round"]
    ]
    assert colours[0] == colours[1] and len(set(colours[0])) == 2


def test_hiding_a_strategy_hides_it_everywhere(page, sweep):
    open_report(page, sweep)
    name, dots = (
        "ε(epsilon=0.9)",
        figure(page, "Regret against epsilon").locator(".series > :nth-child(3)").first,
    )
    own = page.locator("figure[data-strategy], tr", has_text=name).filter(visible=True)
    for count, points in [(0, 2), (4, 3)]:
        hide(figure(page, "Regret"), name)
        expect(own).to_have_count(count)
        assert dots.get_attribute("d").count("M") == points
        assert figure(page, "Reward in each round").locator(".series").nth(3).is_visible() == (count > 0)

    hide(figure(page, "Regret against epsilon"), "ε")
    expect(page.locator("#hidden")).to_contain_text("3 strategies are hidden")
    page.get_by_role("button", name="Show all").click()
    expect(own).to_have_count(4)


def coordinates(paths):
    found = []
    for command, numbers in re.findall(r"([MLl])([^A-Za-z]+)", "".join(paths)):
        for number in re.findall(r"-?[\d.]+", numbers):
            found.append(float(number) + (found[-2] if command == "l" else 0))
    return found


def test_the_axes_rescale_as_if_the_hidden_strategy_had_not_run(browser, sweep, tmp_path):
    """The page's script must lay a figure out as the command does."""
    shapes = """figure => [
        [...figure.querySelectorAll(".x-ticks text, .y-ticks text")].map((text) => text.textContent),
        [...figure.querySelectorAll(".series:not([display=none]) > *")].map((path) => path.getAttribute("d")),
    ]"""
    titles = ["Regret", "Spread of final regret", "Regret, on log-log axes", "Reward in each round"]
    with checked_page(browser, **DESKTOP) as page:
        open_report(page, run(tmp_path, SWEEP.replace(", 0.9]", "]")))
        expected = [figure(page, title).evaluate(shapes) for title in titles]
        open_report(page, sweep)
        assert figure(page, "Regret").evaluate(shapes)[0] != expected[0][0]
        hide(figure(page, "Regret"), "ε(epsilon=0.9)")
        for title, (ticks, paths) in zip(titles, expected, strict=True):
            our_ticks, our_paths = figure(page, title).evaluate(shapes)
            assert our_ticks == ticks, title
            # The page has four digits of each value, and both have tenths of a pixel.
            assert coordinates(our_paths) == pytest.approx(coordinates(paths), abs=0.5), title


def save(page, title, kind):
    with page.expect_download() as download:
        figure(page, title).get_by_role("button", name=f"Save as {kind}").click()
    return download.value


def test_a_figure_is_saved_with_its_title_and_legend(page, sweep):
    open_report(page, sweep)
    stored = (sweep / "figures/1-regret.svg").read_text()
    texts = re.compile(r">([^<]+)</text>").findall
    saved = save(page, "Regret", "SVG")
    assert saved.suggested_filename == "1-regret.svg"
    assert texts(saved.path().read_text()) == texts(stored)
    assert {"Regret", "thompson", "ε(epsilon=0.9)"} <= set(texts(stored))

    hide(figure(page, "Regret"), "thompson")
    assert "thompson" not in save(page, "Regret", "SVG").path().read_text()
    image = save(page, "Regret", "PNG").path().read_bytes()
    assert image.startswith(b"\x89PNG") and struct.unpack(">I", image[16:20]) == (1920,)


def test_each_figure_is_well_formed(browser, results):
    page = browser.new_page()
    texts = [path.read_text() for path in (results / "figures").glob("*.svg")]
    parse = "text => new DOMParser().parseFromString(text, 'image/svg+xml').querySelector('parsererror')"
    assert texts and all(page.evaluate(parse, text) is None for text in texts)


def test_a_pdf_figure_is_one_page_with_its_text_and_fonts(sweep):
    regret(sweep, "report", ".", "--format", "pdf")
    path = sweep / "figures/1-regret.pdf"
    text = poppler("pdftotext", path, "-")
    assert text.count("\f") == 1 and "αβγ: mean" in text and "ε(epsilon=0.9)" in text
    assert re.findall(r"\+(\S+) .* yes +yes +yes", poppler("pdffonts", path)) == [
        "DejaVuSans",
        "DejaVuSans-Bold",
    ]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_printing_cuts_no_column_and_leaves_no_empty_section(browser, ab_test, tmp_path, paper):
    with checked_page(browser, color_scheme="dark", **DESKTOP) as page:
        open_report(page, ab_test)
        page.pdf(path=tmp_path / "report.pdf", format=paper)
        rows = page.locator("tbody tr").evaluate_all("rows => rows.map((row) => row.textContent)")
    text = poppler("pdftotext", "-raw", tmp_path / "report.pdf", "-")
    letters = "".join(text.split())
    assert [row for row in rows if "".join(row.split()) not in letters] == []
    assert "Where the traffic went" in text and "How much trials differ" not in text
    assert text.count("\f") <= 14


def test_the_dark_theme_has_light_text_and_lines(browser, sweep):
    lightness = """async png => {
        const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
        const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
        canvas.drawImage(image, 0, 0);
        const { data } = canvas.getImageData(0, 0, image.width, image.height);
        const greens = data.filter((_, at) => at % 4 === 1);
        return [greens.sort()[greens.length >> 1], greens.at(-1)];
    }"""
    with checked_page(browser, color_scheme="dark", **DESKTOP) as page:
        open_report(page, sweep)
        for part in [".plot", "table"]:
            usual, lightest = page.evaluate(lightness, list(page.locator(part).first.screenshot()))
            assert usual < 50 and lightest > 200, part
