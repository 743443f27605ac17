"""A paper's table and figure, as pdflatex and poppler see them."""

import re

NAMES = [
    "ε-greedy (λ₁ ≤ Δ²)",
    "αβγδζηθικμνξοπρςστυφχψω",
    "ΑΓΘΛΞΠΣΦΨΩ έ",
    "é ñ ø ß ą 中",
    r"\input{x} 5% & [a]_#",
]


def test_a_table_and_a_figure_go_into_a_paper(shell, tmp_path):
    spec = "trials = 30\nhorizon = 50\n[environment]\nname = '[μ] *'\narms = [0.2, 0.8]\n"
    spec += "".join(
        f"[[strategy]]\nkind = 'ucb1'\nc = {c}\nname = '{name}'\n" for c, name in enumerate(NAMES)
    )
    spec += "[[strategy]]\nkind = 'moss'\nlatex = '$\\sqrt{KT}$-optimal'\n"
    (tmp_path / "study.toml").write_text(spec)
    shell("""
        regret run study.toml --out out
        regret table out --format latex --transpose > a.tex
        regret table out --format latex > b.tex
        regret compare out --format latex > c.tex
        regret plot out regret -o f.pdf --size 3.3 2.5
    """)
    body = r"\input{a}\par\input{b}\par\input{c}\includegraphics{f.pdf}"
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    shell("pdflatex -halt-on-error -interaction=nonstopmode paper.tex >&2")

    text = shell("pdftotext paper.pdf -")
    assert all(part in text for part in ["ε-greedy", "αβγδ", "input{x} 5% &", "[U+4E2D]", "KT"]), text
    assert "237.6 x 180 pts" in shell("pdfinfo f.pdf")
    fonts = shell("pdffonts f.pdf").splitlines()[2:]
    assert fonts and all(re.search(r"yes +yes +yes", font) for font in fonts)
