from random import Random

import pytest

from conversations.rendering.passages import Passage, passage_between, shown_words, written_passage
from tests.rendering import samples
from tests.rendering.dom import rendered, words_shown

TABLE = "| City | Cost |\n|---|---|\n| Porto | 12 |\n| Faro | 9 |"


@pytest.mark.parametrize(
    ("markdown", "selected", "source"),
    [
        ("It is $10^3$ metres long", "103 metres", "$10^3$ metres"),
        ("It is 10<sup>3</sup> metres long", "103 metres", "10<sup>3</sup> metres"),
        (r"So \(\frac{a}{b}\) holds", "b", r"\(\frac{a}{b}\)"),
        (TABLE, "CityCostPorto12", TABLE.rpartition("\n")[0]),
        (TABLE, "12Faro", "| Porto | 12 |\n| Faro | 9 |"),
        (TABLE, "Porto", "Porto"),
        (
            "So:\n\n- First item\n- Second item\n- Third",
            "First itemSecond item",
            "- First item\n- Second item",
        ),
        ("1. 1 egg\n2. 2 figs", "1 egg2 figs", "1. 1 egg\n2. 2 figs"),
        ("Only **green hazel** bends", "hazel", "hazel"),
        ("Only **green hazel** bends", "hazel bends", "**green hazel** bends"),
        ("é 2*3*4 &copy; a \\* b", "2*3*4 © a *", "2*3*4 &copy; a \\*"),
        ("So &amp; is **not** &", "&amp; is not", "&amp; is **not**"),
        ("```python\nif a:\n    b\n    c\n```", "b c", "    b\n    c"),
        ("Run:\n\n```sh\nls\n```", "Run: ls", "Run:\n\n```sh\nls\n```"),
    ],
)
def test_a_selection_is_quoted_as_its_source(markdown, selected, source):
    assert written_passage([markdown], Passage(selected)).quote == source


def test_the_same_words_are_told_apart_across_a_tool_call():
    texts = ["[Is](https://x.org/23) it 23?", "No, $2^3$."]
    passage = written_passage(texts, Passage("23", 1))
    assert (passage, shown_words(texts, [passage])) == (Passage("$2^3$", 1), ["23"])


def test_quotes_that_were_stored_as_shown_are_still_underlined():
    assert shown_words([TABLE], [Passage("CityCost"), Passage("[redacted]")]) == ["CityCost", "[redacted]"]


def test_words_that_the_reply_lacks_are_quoted_as_they_came():
    assert written_passage(["Hazel"], Passage("Oak", 3)) == Passage("Oak", 3)


@pytest.mark.parametrize("seed", range(15))
def test_any_selection_is_part_of_the_reply_and_is_underlined_where_it_was(seed):
    random = Random(seed)
    markdown = samples.reply(random, blocks=3)
    page = words_shown(rendered(markdown))
    for _ in range(8):
        start = random.randrange(len(page))
        stop = min(start + random.choice([2, 15, 90]), len(page))
        passage = passage_between([markdown], start, stop)
        assert passage.quote in markdown
        [words] = shown_words([markdown], [passage])
        at = [index for index in range(len(page)) if page.startswith(words, index)][passage.occurrence]
        assert at <= start < stop <= at + len(words), passage
