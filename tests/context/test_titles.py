import pytest

from conversations.context.titles import read_title


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        ('"A week in Portugal."\n', "A week in Portugal"),
        ("**Title:** Learning C#", "Learning C#"),
        ("Sure! Here are some:\n1. One", ""),
        ("word " * 30, ""),
        (".NET basics", ".NET basics"),
        ('Meaning of "hygge"', 'Meaning of "hygge"'),
        ('"Hygge" and "lagom"', '"Hygge" and "lagom"'),
        ("#include and A*", "#include and A*"),
        ("Life in the U.S.", "Life in the U.S."),
        ('## **Title: "Hazel".**', "Hazel"),
        ("", ""),
    ],
)
def test_reading_a_title(answer, title):
    assert read_title(answer) == title
