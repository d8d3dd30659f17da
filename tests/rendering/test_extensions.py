"""What models write beyond GitHub's basic markdown."""

import pytest

from conversations.rendering.typed import render_typed
from tests.rendering.dom import parse, rendered, streamed


def shown(text):
    page = rendered(text)
    assert streamed(text, size=3) == page
    return page


def test_footnotes_keep_their_labels_and_an_uncited_one_stays():
    page = shown(
        "Hazel[^2] regrows.[^source]\n\nMore\n\nAgain\n\n[^2]: A tree\n[^source]: https://x.org\n[^9]: Idle"
    )
    assert [mark.text for mark in page.all("sup")] == ["[2]", "[source]", "[2]", "[source]", "[9]"]
    assert page.children[-1].text == "[2] A tree[source] https://x.org[9] Idle"


def test_an_alert_has_its_kind_and_title():
    alert = shown("> [!WARNING]\n> It is **hot**").one("blockquote")
    assert alert.attributes["class"] == "prose__alert prose__alert--warning"
    assert [paragraph.text for paragraph in alert.children] == ["Warning", "It is hot"]


@pytest.mark.parametrize("tag", ["sub", "sup", "kbd"])
def test_inline_tags_work_but_not_in_code(tag):
    page = shown(f"a<{tag}>*b*</{tag}> `<{tag}>c</{tag}>`")
    assert (page.one(tag).one("em").text, page.one("code").text) == ("b", f"<{tag}>c</{tag}>")


@pytest.mark.parametrize(
    "text",
    [
        "<details>\n<summary><b>Why</b></summary>\n\n- Because\n</details>\nAfter",
        "<details><summary>Why</summary>Because</details>\n\nAfter",
        "<details>\n  <summary>Why</summary>\nBecause</details>\n\nAfter",
    ],
)
def test_details_fold_only_what_they_hold(text):
    box, after = shown(text).children
    assert (box.tag, "open" in box.attributes, after.text) == ("details", False, "After")
    assert (box.one("summary").text, box.text) == ("Why", "WhyBecause")


def test_details_that_never_end_stay_open():
    assert "open" in shown("<details>\n\nThe answer").one("details").attributes


@pytest.mark.parametrize("opening", ["", "So:\n", "- So:\n  "])
def test_a_bare_environment_is_a_formula(opening):
    lines = [r"\begin{align}", r"a &= b \\", "- c &= d", r"\end{align}"]
    math = shown(opening + ("\n  " if "-" in opening else "\n").join(lines)).one("math")
    assert [row.text for row in math.all("mtr")] == ["a=b", "\N{MINUS SIGN}c=d"]


def test_a_bare_environment_in_code_is_untouched():
    source = "\\begin{align}\na \\\\\n\\end{align}\n"
    assert shown(f"```latex\n{source}```").one("code").text == source


@pytest.mark.parametrize(
    ("text", "characters", "scripts"),
    [
        (r"\ce{H2O}", "H2O", ["msub"]),
        (r"$\ce{SO4^2-}$", "SO42\N{MINUS SIGN}", ["msubsup"]),
        (r"$\ce{2Na+ + Cl2 -> X(aq)}$", "2Na++Cl2\N{LONG RIGHTWARDS ARROW}X(aq)", ["msup", "msub"]),
        (r"\(\ce{^{14}C}\)", "14C", ["msup"]),
        (r"$\ce{CuSO4.5H2O}$", "CuSO4\N{MIDDLE DOT}5H2O", ["msub", "msub"]),
    ],
)
def test_chemistry(text, characters, scripts):
    math = shown(text).one("math")
    assert (math.text, [each.tag for each in math.descendants() if each.tag.startswith("msu")]) == (
        characters,
        scripts,
    )


def test_chemistry_that_is_not_understood_is_shown_as_written():
    assert shown(r"$\ce{A <=>> B}$").one("code").text == r"\ce{A <=>> B}"


def test_an_embedded_picture_is_shown():
    picture = shown("![A dot](data:image/png;base64,AA+/==)").one("img")
    assert picture.attributes == {"src": "data:image/png;base64,AA+/==", "alt": "A dot"}


@pytest.mark.parametrize("indent", ["", "> "])
def test_a_markdown_fence_holds_fences_of_its_own_length(indent):
    source = "# Use\n```bash\n" + "make all\n" * 40 + "```\nThen:\n```c\nx\n```\n"
    block = "".join(indent + line for line in f"```markdown\n{source}```\n".splitlines(keepends=True))
    page = shown(f"{block}\nBetween\n\n{block}\nAfter")
    assert [code.text for code in page.all("code")] == [source, source]
    assert [paragraph.text for paragraph in page.all("p")] == ["Between", "After"]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("www.example.com。続き", ["www.example.com"]),
        ("https://a.org/x、https://b.org/y」と", ["https://a.org/x", "https://b.org/y"]),
        ("https://example.comを見て", ["https://example.com"]),
        ("https://ja.wikipedia.org/wiki/東京。", ["https://ja.wikipedia.org/wiki/東京"]),
        ("https://a.org، ثم", ["https://a.org"]),
    ],
)
def test_a_bare_link_ends_at_punctuation_of_any_script(text, links):
    page = shown(text)
    assert (page.text, [link.text for link in page.all("a")]) == (text, links)


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Git هو نظام جيد.", "rtl"),
        ("שלום is how you greet", "ltr"),
        ("- Git\n- نظام جيد", "rtl"),
        ("`git commit --all -m` يحفظ", "rtl"),
        ("Plain", "auto"),
    ],
)
def test_direction_is_that_of_most_words(text, direction):
    assert shown(text).children[0].attributes["dir"] == direction


def test_typed_text_has_a_direction_too():
    assert parse(render_typed("Git هو نظام جيد.")).one("div").attributes["dir"] == "rtl"


def test_typed_code_is_a_block_and_the_rest_stays_as_typed():
    before, code, after = parse(render_typed("# Why *so*?\n```python\nif a<b: pass\n```\n  `x` <b>")).children
    assert (before.text, after.text) == ("# Why *so*?", "  `x` <b>")
    assert (code.attributes["class"], code.one("code").text) == ("code", "if a<b: pass\n")


@pytest.mark.parametrize("text", ["```\nnever closed", "~~~\nwaves\n~~~", "a ```b``` c", "> ```\n> a\n> ```"])
def test_other_typed_fences_stay(text):
    assert parse(render_typed(text)).text == text
