"""A character disappears only as markup that its writer plainly meant."""

from random import Random

import pytest

from conversations.rendering.growing import GrowingMarkdown
from conversations.rendering.portable import portable_reply, portable_typed
from conversations.rendering.preview import preview, preview_of
from conversations.rendering.typed import render_typed
from tests.rendering import samples
from tests.rendering.dom import Element, exported, parse, rendered, streamed, words_shown


def squeezed(lines):
    return "".join("".join(lines).split())


@pytest.mark.parametrize("seed", range(10))
def test_a_reply_keeps_every_character_finished_streamed_and_exported(seed):
    random = Random(seed)
    for _ in range(10):
        markdown, lines = samples.literal_reply(random)
        page = rendered(markdown)
        assert words_shown(page) == squeezed(lines), markdown
        assert streamed(markdown, size=random.choice([3, 11, 40])) == page, markdown
        assert words_shown(exported(portable_reply(markdown, 2))) == squeezed(lines), markdown
        assert preview(markdown, 1_000) == " ".join(lines)


@pytest.mark.parametrize("seed", range(10))
def test_a_line_keeps_every_character_after_each_word_that_streams(seed):
    random = Random(seed)
    for _ in range(10):
        stream, page, written = GrowingMarkdown(), Element("root"), ""
        for word in samples.literal_line(random).split():
            written += f"{word} "
            page.apply(stream.feed(f"{word} "))
            assert page.text.strip() == written.strip()


@pytest.mark.parametrize("marks", ["*", "**", "_", "~~"])
def test_emphasis_around_a_line_takes_nothing_from_it(marks):
    random = Random(marks)
    for _ in range(200):
        line = samples.literal_line(random)
        assert line in rendered(marks + line + marks).text


@pytest.mark.parametrize("seed", range(10))
def test_typed_text_is_never_markup(seed):
    random = Random(seed)
    for _ in range(10):
        text = samples.literal_reply(random)[0] + "\n" + samples.lines(random, 2) + "\n1. a\n---\n    <style>"
        assert parse(render_typed(text)).text == text
        assert preview_of("user", text, 2_000) == " ".join(text.split())
        export = exported(portable_typed(text))
        assert words_shown(export) == squeezed(text), text
        assert {element.tag for element in export.descendants()} <= {"p", "br", "a"}


@pytest.mark.parametrize(
    "text",
    [
        "Take 1~2 tablets every 4~6 hours.",
        "2*3*4",
        "Budget: $-$$",
        "PHP $a+$b",
        r"C:\a\.b",
        r"C:\Program Files\_app",
        r"a \\ b, and grep a\|b",
        "Cafe $$, bistro $$",
        "长*宽*高",
        "Card 4111-****-****-1111",
        "Skip **/node_modules/** and /*this*/",
        "The <sub> and </sub> tags",
        "gr[^ae]y, [^abc] and [^0-9]+",
        "[x](file:///etc/hosts)",
        ">5 mg",
        ">>> print(1)",
        "+ 12.50",
        "Send _id and _rev, then class_ and type_ as fields.",
        "Names like _private and from_ are fine.",
        "Exclude *_test.go and *.min.* files.",
        "Pass **kwargs to it, or x** in C",
        "Pass *args and **kwargs to f(*args, **kwargs) and g(**opts).",
        "* * * * * /bin/job",
        "# of users: 5",
        r"C:\Users\me\(old)\*.txt",
        "Pay $10k; 5$/h",
        "About $10-15$ each",
        r"C:\Users\me\_new\[1]\*.txt",
        "Write < as &lt; and & as &amp;, so &lt;b&gt; or &#39; is safe",
        "Use &nbsp; between them",
        "&nbsp; is a space",
        r"¯\_(ツ)_/¯",
        "+ 5 degrees",
        "* = required",
        r"sed 's/\(foo\)/\1/'",
        r"Match \(\d{3}\) first",
        "test_*_spec and foo_bar_",
        "> 140 mg/dL: see a doctor",
        "It`s fine, and that`s that, isn`t it",
    ],
)
def test_what_only_looks_like_markup_is_shown_as_written(text):
    assert rendered(text).text == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Total:\n100\n- 20\n= 80", "Total:100-20=80"),
        ("1200\n-  350\n- 50\n* 2", "1200-350-50*2"),
        ("> Most agree\n>=3 items", "Mostagree>=3items"),
        ("Result\n=\n5", "Result=5"),
        ("- > 90%: good\n- - 5 degrees", ">90%:good-5degrees"),
        ("1. > 100 ms is slow", ">100msisslow"),
        ("Primes:\n- 2\n- 3", "Primes:23"),
        ("+ 5 degrees\n- 3 degrees", "+5degrees-3degrees"),
        ("Verdict:\n- slow\n- dear\n- big\n+ safe\n+ new\n- rare", "Verdict:-slow-dear-big+safe+new-rare"),
        ("- fruit\n  + 2 apples\n  + pears\n- nuts", "fruit2applespearsnuts"),
        ("  100\n+  20\n-----\n  120", "100+20-----120"),
        ("12\nx 3\n====\n36", "12x3====36"),
        ("> 18 adult\n< 18 minor", ">18adult<18minor"),
        ("< 5 low\n> 5 high", "<5low>5high"),
        ("> 1984: a novel", "1984:anovel"),
        ("Plan for 2025\n---\nGo", "Planfor2025Go"),
    ],
)
def test_a_sign_at_the_start_of_a_later_line_is_kept(text, shown):
    assert words_shown(rendered(text)) == shown
    assert streamed(text, size=1) == rendered(text)


@pytest.mark.parametrize(
    ("text", "tag", "inside"),
    [
        ("~~gone~~ in 1~2 days", "del", "gone"),
        ("*about 2*3 apples*", "em", "about 2*3 apples"),
        ("an _aside_.", "em", "aside"),
        ("you _must not_ go", "em", "must not"),
        ("the **kwargs** are", "strong", "kwargs"),
        ("__two words__", "strong", "two words"),
        ("**R**ed", "strong", "R"),
        ("un**believ**able", "strong", "believ"),
        ("**Price:**$5", "strong", "Price:"),
        ("Use **.NET**", "strong", ".NET"),
        ("**on**/off", "strong", "on"),
        ("这是**重点**内容", "strong", "重点"),
        ("*강조*는", "em", "강조"),
        ("Cheap ($) or **mid** ($$)", "strong", "mid"),
        ("$5 (`$x`)", "code", "$x"),
        ("$a+$b and $x^2$", "math", "x2"),
        (r"$f:\pi$", "math", "f:\N{GREEK SMALL LETTER PI}"),
        ("*...and then*", "em", "...and then"),
        ("the $n$th", "math", "n"),
        ("$Na^+$ions", "math", "Na+"),
        ("$f'$ and", "math", "f\N{PRIME}"),
        ("设$x$为", "math", "x"),
        ("**3*4 is 12**", "strong", "3*4 is 12"),
        ("**Use *.py or 2**8**", "strong", "Use *.py or 2**8"),
        ("$(0, 1)$", "math", "(0,1)"),
    ],
)
def test_markup_that_was_meant_still_works(text, tag, inside):
    assert rendered(text).one(tag).text == inside


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"\*a\* costs \$5, or 10\%", "*a* costs $5, or 10%"),
        (r"my\_long\_name", "my_long_name"),
        (r"\(\alpha\)-\(x\) $\alpha$-$x$", "\N{GREEK SMALL LETTER ALPHA}-x \N{GREEK SMALL LETTER ALPHA}-x"),
        ("*this*/*that*...*so*", "this/that...so"),
        (r"1984\. A year", "1984. A year"),
        (r"See \[1\]", "See [1]"),
        ("cd C:\\a\\\nmake \\\nall\\\ndone", "cd C:\\a\\\nmake \\\nall\ndone"),
    ],
)
def test_a_backslash_goes_only_where_it_escapes(text, shown):
    assert "\n".join(run.text for run in rendered(text).one("p").children) == shown


def test_an_entity_for_a_symbol_a_gap_or_an_address_still_works():
    page = rendered("&copy; 5&nbsp;kg &#124; [a](https://x.org/?a=1&amp;b=2) `&lt;`")
    assert page.text == "© 5\N{NO-BREAK SPACE}kg | a &lt;"
    assert page.one("a").attributes["href"] == "https://x.org/?a=1&b=2"


@pytest.mark.parametrize("cell", ["x|y", "a||b", "P(A|B) or yes|no"])
def test_a_bar_inside_a_cell_moves_no_other_cell(cell):
    text = f"| A | B | C |\n|---|---|---|\n| 1 | {cell} | 3 |\n|4|5|6|"
    assert [each.text for each in rendered(text).all("td")] == ["1", cell, "3", "4", "5", "6"]
    assert streamed(text, size=1) == rendered(text)


def test_nothing_is_lost_where_the_parser_misplaces_its_nodes():
    assert (
        rendered("[a]: https://x.org\nIt is 2*3*4, or 1~2 to 3~4\n\n[a]").text
        == "It is 2*3*4, or 1~2 to 3~4a"
    )


@pytest.mark.parametrize(("numbers", "values"), [("321", [None, "2", "1"]), ("111", [None] * 3)])
def test_a_list_keeps_its_numbers(numbers, values):
    page = rendered("".join(f"{number}. a\n" for number in numbers))
    assert [item.attributes.get("value") for item in page.all("li")] == values
