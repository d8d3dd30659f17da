import pytest

from conversations.formats.facts import MAX_TEXT_CHARACTERS
from conversations.formats.files import FileFacts, examine


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    for text in ["plain\n", "name,city\nZoë,São Paulo\n", "£10,£20\n", "Temp 20°C ±1\n", "“€5” naïve\n"]:
        facts = examine(text.replace("\n", newline).encode(encoding))
        assert (facts.kind, facts.media_type, facts.text) == ("text", "text/plain", text)
        assert bool(facts.notice) == (encoding == "cp1252" and not text.isascii())


@pytest.mark.parametrize(
    "text",
    [
        "日本語 한국어 🙂",
        '<svg xmlns="http://www.w3.org/2000/svg"/>',
        '<html><meta charset="windows-1252">café</html>',
        "BMI,age\n22,40\n",
        "II* is a footnote\n",
        "ID3,title\n1,a\n",
        "MZ,Mozambique\n",
        "\x1b[31mred\x1b[0m\n",
        "RIFF is a container\n",
        "GIF89a is a format\n",
        "A PDF starts with %PDF-1.7\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_text_that_looks_like_something_else_is_text(text, encoding):
    assert examine(text.encode(encoding)) == FileFacts("text", "text/plain", text)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file_is_read(encoding):
    text = "x,y\n" * 100_000 + "café,1\n"
    assert examine(text.encode(encoding)).text.endswith("café,1\n")


def test_a_stray_nul_is_made_storable():
    assert examine(b"words " * 100 + b"\0.").text.endswith("words \ufffd.")


def test_long_text_is_cut_with_a_notice():
    facts = examine(b"x" * (MAX_TEXT_CHARACTERS + 1))
    assert len(facts.text) == MAX_TEXT_CHARACTERS
    assert "2,000,000" in facts.notice
