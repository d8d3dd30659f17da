import pytest

from conversations.context.titles import read_title


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        ('"A week in Portugal."\n', "A week in Portugal"),
        ("**Title:** Learning C#", "Learning C#"),
        ("Sure! Here are some:\n1. One", ""),
        ("word " * 30, ""),
        ("", ""),
    ],
)
def test_reading_a_title(answer, title):
    assert read_title(answer) == title
