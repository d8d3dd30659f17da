"""Files that hold others: emails, notebooks and zips."""

import json
from email.message import EmailMessage
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from conversations.formats.files import examine
from tests.formats.chats.support import zipped
from tests.formats.samples import png


def email(body, subtype="plain", charset="utf-8"):
    message = EmailMessage()
    message["From"], message["Subject"] = "a@example.com", "Café"
    message.set_content(body, subtype, charset, cte="base64")
    return message


def test_an_email_gives_its_words_and_names_its_attachments():
    message = email("Привет", charset="koi8-r")
    message.add_attachment(png(), "image", "png", filename="plan é.png")
    message.add_attachment(email("Earlier"))
    facts = examine(message.as_bytes())
    head = "From: a@example.com\nSubject: Café\n\n"
    assert facts.text == (
        f"{head}Привет\n\n[Attachment, left out: plan é.png]\n\n[Forwarded message]\n{head}Earlier"
    )
    assert facts.notice == "Left out as attachments: plan é.png."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_email_in_html_reads_as_it_is_shown(encoding):
    message = email("See the HTML")
    html = (
        '<style>p{}</style><p>Dear <b>A</b>ll,\n5 m<sup>2</sup><br><a href="https://example.com/">Map</a></p>'
    )
    message.add_alternative(html, "html")
    text = examine(message.as_string().replace("\n", "\r\n").encode(encoding)).text
    assert text.endswith("Café\n\nDear All, 5 m<sup>2</sup>\nMap <https://example.com/>")


@pytest.mark.parametrize(
    "text",
    ["From: me\nTo: you\n\nA memo", "content-type: json\nport: 1\n", '{"cells": [{"cell_type": "T"}]}'],
)
def test_a_text_that_only_looks_like_one_stays_as_it_is(text):
    assert examine(text.encode()).text == text


@pytest.mark.parametrize("line_end", [b"\r", b" \r\n"])
def test_an_email_survives_an_editors_line_ends(line_end):
    assert examine(email("Words").as_bytes().replace(b"\n", line_end)).text.endswith("\n\nWords")


def notebook():
    outputs = [
        {"output_type": "stream", "text": ["1\n", "2\n"]},
        {"output_type": "display_data", "data": {"image/png": "QUJD" * 50_000, "text/plain": ["<Figure>"]}},
        {"output_type": "error", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'a'"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": "# Café"},
        {"cell_type": "code", "execution_count": 1, "source": ["a = 1\n", "plot(a)"], "outputs": outputs},
    ]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1).encode()


def test_a_notebook_gives_its_cells_and_text_outputs():
    facts = examine(notebook())
    assert facts.text == (
        "[Cell 1, markdown]\n# Café\n\n[Cell 2, code]\na = 1\nplot(a)\n"
        "[Output]\n1\n2\n[A picture, left out]\nKeyError: 'a'"
    )
    assert facts.notice == "Left out: 1 of its pictures and rich outputs."
    assert "damaged" in examine(notebook()[:5000]).fault


def test_a_zip_gives_its_text_files_and_names_the_rest():
    members = {
        "app/main.py": b"print(1)\r\n",
        "app/__init__.py": b"",
        "app/logo.png": png(),
        "app/old.zip": zipped({"a.txt": b"inner"}),
        "app/.env": b"KEY=1",
        "app/.git/HEAD": b"ref",
        "app/.git/config": b"url",
    }
    facts = examine(zipped(members))
    assert facts.text.split("\n\n") == [
        "[File app/__init__.py]",
        "[File app/main.py]\nprint(1)",
        "[Left out as a tool’s own folder]\napp/.git/",
        "[Left out as an archive inside this one]\napp/old.zip",
        "[Left out as likely to hold secrets]\napp/.env",
        "[Left out as not text]\napp/logo.png",
    ]
    assert facts.notice == "Left out: app/.env, app/.git/, app/logo.png and 1 more."


def test_a_zip_keeps_back_the_files_that_usually_hold_secrets():
    secret = "prod.env .env.local .envrc .npmrc .pypirc .git-credentials .aws/credentials id_rsa secrets.yml"
    harmless = ".env.example env.py secrets.py id_rsa.pub environment.yml"
    members = {f"example/{name}": b"hush" for name in secret.split()}
    text = examine(zipped(members | {f"example/{name}": b"open" for name in harmless.split()})).text
    assert (text.count("hush"), text.count("open")) == (0, 5)
    assert all(name in text for name in members)


def test_a_zip_that_unpacks_to_far_more_is_read_only_as_far_as_there_is_room():
    output = BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("a.csv", "b.csv"):
            archive.writestr(name, b"1,2\n" * 5_000_000)
        archive.writestr("z.py", "print(1)")
    facts = examine(output.getvalue())
    assert facts.notice == "Only the start of a.csv was kept. Left out: b.csv."
    assert facts.text.endswith(
        "[The rest of this file was left out.]\n\n[File z.py]\nprint(1)\n\n"
        "[Left out as over the limit on size]\nb.csv"
    )


def test_a_zip_with_a_password_says_so():
    data = bytearray(zipped({"a.txt": b"words"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "needs a password" in examine(bytes(data)).fault
