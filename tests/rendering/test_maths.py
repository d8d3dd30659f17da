import pytest

from tests.rendering.dom import rendered


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("$x^2$", None),
        (r"\(x^2\)", None),
        ("$$x^2$$", "block"),
        (r"so \[x^2\] holds", "block"),
        ("```math\nx^2\n```", "block"),
    ],
)
def test_each_delimiter(text, display):
    math = rendered(text).one("math")
    assert (math.one("msup").text, math.attributes.get("display")) == ("x2", display)


def test_prices_beside_a_formula_stay_text():
    page = rendered("From $4.50 to $9, or $x^2$")
    assert (page.text, page.one("math").text) == ("From $4.50 to $9, or x2", "x2")


@pytest.mark.parametrize(
    "text",
    [
        "$$\na\n=\n- b\n+ c\n$$",
        "\\[\na\n=\n- b\n+ c\n\\]",
        "$$a\n=\n- b\n+ c$$",
        "So: $$\na\n=\n- b\n+ c\n$$",
        "1. So:\n   $$\n   a\n   =\n   - b\n   + c\n   $$",
        "> $$\n> a\n> =\n> - b\n> + c\n> $$",
    ],
)
def test_lines_of_a_formula_do_not_start_blocks(text):
    assert rendered(text).one("math").text == "a=\N{MINUS SIGN}b+c"


@pytest.mark.parametrize("text", ["$$\na\n$$\n- one\n- two\n$$\nb\n$$", "- Cafe: $$\n- Bistro: $$\n"])
def test_a_list_between_double_dollars_stays_a_list(text):
    assert len(rendered(text).all("li")) == 2


@pytest.mark.parametrize("environment", ["aligned", "align", "cases", "pmatrix", "split"])
def test_environments_become_tables(environment):
    math = rendered(rf"$$\begin{{{environment}}} a & b \\ c & d \end{{{environment}}}$$").one("math")
    assert [[cell.text for cell in row.all("mtd")] for row in math.all("mtr")] == [["a", "b"], ["c", "d"]]


def test_a_bare_line_break_stacks_the_lines():
    assert [row.text for row in rendered(r"$$a \\ b$$").all("mtr")] == ["a", "b"]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\mathbf{ab}", "\N{MATHEMATICAL BOLD SMALL A}\N{MATHEMATICAL BOLD SMALL B}"),
        (r"\boldsymbol{\theta}", "\N{MATHEMATICAL BOLD ITALIC SMALL THETA}"),
        (r"a \\[4pt] b", "ab"),
        (r"50% x", "50%x"),
        (r"\text{<b>\&}", "<b>&"),
        (r"a \not= b", "a\N{NOT EQUAL TO}b"),
        (r"a \not< b", "a\N{NOT LESS-THAN}b"),
        (r"a \not\le b", "a\N{NEITHER LESS-THAN NOR EQUAL TO}b"),
    ],
)
def test_characters(latex, text):
    assert rendered(f"${latex}$").one("math").text == text


@pytest.mark.parametrize("latex", [r"\cancel{x}", r"\bcancel{x}", r"\xcancel{x}", r"a \not\implies b"])
def test_what_is_struck_out_looks_it(latex):
    rows = rendered(f"${latex}$").all("mrow")
    assert [row.attributes.get("class") for row in rows].count("prose__cancelled") == 1


@pytest.mark.parametrize("latex", [r"\frac{a", r"\frac{a}", "x^", r"\nosuchcommand x", r"\left( x", "a & b"])
def test_bad_latex_shows_as_its_source(latex):
    page = rendered(f"${latex}$")
    assert (page.one("code").text, page.all("math")) == (latex, [])
