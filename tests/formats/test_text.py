import pytest

from conversations.formats.facts import MAX_TEXT_CHARACTERS
from conversations.formats.files import FileFacts, examine


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    for text in [
        "plain\n",
        "name,city\nZoë,São Paulo\n",
        "Tea,£10\nCake,£20\n",
        "Temp 20°C ±1\n",
        "“€5” naïve\n",
    ]:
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


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Имя;Город\n" + "Иван;Москва\n"),
        ("cp1251", '<html><meta charset="windows-1251"><p>Ещё</p></html>'),
        ("shift_jis", "名前,都市\n田中,東京\n"),
        ("gbk", "姓名,城市\n张三,北京\n李四,上海\n"),
        ("cp1252", "Item,Price\nTea,£3.50\nCake,£4\n"),
        ("cp1252", "Name;Betrag\nMüller;12,50 €\n"),
    ],
)
def test_an_older_encoding_is_read_and_named(encoding, text):
    facts = examine(text.encode(encoding))
    assert facts.text == text
    assert "not UTF-8" in facts.notice


@pytest.mark.parametrize("text", ["é", "ещё", "½", "π≈3", "🙂", "1 +AGE- 2"])
def test_a_short_text_in_utf_8_is_not_taken_for_another(text):
    assert examine(text.encode()) == FileFacts("text", "text/plain", text)


@pytest.mark.xfail(strict=True, reason="chardet has too little to go by")
@pytest.mark.parametrize(("text", "encoding"), [("£10,£20\r\n", "cp1252"), ("GIF89a is a format\n", "ascii")])
def test_a_text_that_looks_like_something_else(text, encoding):
    assert examine(text.encode(encoding)).text == text.replace("\r", "")


def test_a_log_cut_in_mid_character_loses_only_that():
    assert examine("Привет, ещё".encode()[:-1]).text == "Привет, ещ\ufffd"


def test_a_stray_nul_is_made_storable():
    assert examine(b"words " * 100 + b"\0.").text.endswith("words \ufffd.")


def test_long_text_is_cut_with_a_notice():
    facts = examine(b"x" * (MAX_TEXT_CHARACTERS + 1))
    assert len(facts.text) == MAX_TEXT_CHARACTERS
    assert "2,000,000" in facts.notice
