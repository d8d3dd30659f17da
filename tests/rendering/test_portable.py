from random import Random

import pytest

from conversations.rendering.portable import portable_reply, portable_typed
from tests.rendering import samples
from tests.rendering.dom import exported, rendered, words_shown


@pytest.mark.parametrize("seed", range(20))
def test_an_exported_reply_has_the_words_and_blocks_of_the_page(seed):
    markdown = samples.reply(Random(seed))
    page, export = rendered(markdown), exported(portable_reply(markdown, 2))
    for tag in ("li", "td", "pre", "strong", "em", "del", "a", "details", "sub", "sup", "input"):
        assert len(export.all(tag)) == len(page.all(tag)), tag
    formulas = [span for span in export.all("span") if "data-math-style" in span.attributes]
    assert len(formulas) == len(page.all("math"))
    for formula in (*formulas, *page.all("math")):
        formula.children = []
    assert words_shown(export) == words_shown(page)


def test_headings_go_below_the_turns():
    assert portable_reply("# A\n\nB\n---\n\n##### C", 2) == "### A\n\n#### B\n\n###### C"


def test_ordinary_text_stays_easy_to_read():
    text = "A **bold** snake_case `x`, in C# (see [it](https://x.org/a)).\n\n1. One\n2. Two"
    assert portable_reply(text, 2) == text


def test_a_summary_keeps_its_markup():
    page = exported(portable_reply("<details><summary>On *this*</summary>Text</details>", 2))
    assert page.one("summary").one("em").text == "this"


def test_a_picture_from_elsewhere_is_only_linked():
    assert not exported(portable_reply("![a](https://x.org/a.png)", 2)).all("img")


def test_typed_lines_indents_code_and_addresses_are_kept():
    page = exported(portable_typed("a\n  b https://x.org/~c\n```py\n# d\n```"))
    assert page.one("p").text == "a\n\N{NO-BREAK SPACE}\N{NO-BREAK SPACE}b https://x.org/~c"
    assert (len(page.all("br")), page.one("code").text) == (1, "# d\n")
