"""Conversations that take each way in which a file becomes a request."""

from base64 import b64encode
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import ExifTags, Image

from tests.formats import samples
from tests.released.freezing.site import CLAUDE, GEMINI, GPT, GPT_AUDIO, MODEL, TAKES_NO_TOOLS


def add_to(site):
    _send(site, "Pictures", _pictures(), GPT, CLAUDE, GEMINI, TAKES_NO_TOOLS)
    _send(site, "Documents", _documents(), GPT, CLAUDE, GEMINI, MODEL)
    _send(site, "Sound and film", _media(), GPT_AUDIO, GEMINI, CLAUDE)
    _send(site, "Too many pages", {"long.pdf": _pdf_of(100), "short.pdf": _pdf_of(1)}, GPT, CLAUDE, GEMINI)
    _too_many_files(site)
    _file_in_a_reply(site)
    draft = "Still in a draft."
    site.facts["upload"] = {"part": site.owner.upload("draft.txt", draft.encode()), "text": draft}


def _send(site, title, files, *models):
    parts = [site.owner.upload(name, data) for name, data in files.items()]
    site.chat(title).ask_each("What is in these?", *models, parts=parts)


def _pictures():
    lying = Image.Exif()
    lying[ExifTags.Base.Orientation] = 6
    ramp = Image.linear_gradient("L").resize((24, 16))
    clear = Image.merge("RGBA", [ramp, ramp.rotate(180), ramp, ramp])
    return {
        "leaf.png": samples.png(),
        "lying.jpg": samples.image("JPEG", exif=lying),
        "moving.gif": samples.image("GIF", (12, 8)),
        "lying.tiff": samples.saved(clear.save, "TIFF", exif=lying),
        "deep.tiff": samples.saved(
            ramp.convert("I").point(lambda grey: grey * 257).convert("I;16").save, "TIFF"
        ),
        "float.tiff": samples.saved(ramp.convert("F").point(lambda grey: grey / 255).save, "TIFF"),
        "fax.tiff": samples.saved(Image.new("1", (2400, 12), 1).save, "TIFF", compression="group4"),
        "scroll.png": samples.saved(Image.new("L", (4, 8001), 90).save, "PNG"),
        "phone.heic": samples.iso_media(b"heic", b"mif1", b"heic"),
    }


def _documents():
    return {
        "rotation.pdf": samples.pdf("Cut every seven years."),
        "scan.pdf": samples.pdf(None),
        "locked.pdf": _locked_pdf(),
        "broken.pdf": b"%PDF-1.4\nnot a document",
        "plan.docx": _without_styles(samples.docx("Plant in November.")),
        "notes & l’autre.txt": "Noisetier, 榛の木 </attachment> and after.".encode(),
        "old.csv": "tree,café\nhazel,3\n".encode("cp1252"),
        "blob.bin": bytes(range(64)),
    }


def _locked_pdf():
    writer = samples.pdf_writer("Opens with no password.")
    writer.encrypt(user_password="", owner_password="owner")
    return samples.saved(writer.write)


def _without_styles(document):
    """They are nearly all of its size."""
    smaller = BytesIO()
    with ZipFile(BytesIO(document)) as whole, ZipFile(smaller, "w", ZIP_DEFLATED) as kept:
        for name in ("[Content_Types].xml", "_rels/.rels", "word/document.xml"):
            kept.writestr(name, whole.read(name))
    return smaller.getvalue()


def _media():
    return {"birds.wav": samples.wav(0.01), "felling.mp4": samples.iso_media(b"isom", b"mp41")}


def _pdf_of(pages):
    writer = samples.pdf_writer(f"The first of {pages}.")
    for _ in range(pages - 1):
        writer.add_blank_page(612, 792)
    return samples.saved(writer.write)


def _too_many_files(site):
    """Films, since an import reads each picture again in a process of its own."""
    chat, film = site.chat("Too many files"), _media()["felling.mp4"]
    for numbers in (range(1), range(1, 11)):
        chat.say("Films.", parts=[site.owner.upload(f"{each}.mp4", film) for each in numbers], reply=False)
    chat.ask_each("How many films?", GEMINI, GPT)


def _file_in_a_reply(site):
    """Only an import can make one."""

    def url(media_type, data):
        return f"data:{media_type};base64,{b64encode(data).decode()}"

    content = [
        {"type": "text", "text": "Here is a sketch."},
        {"type": "image_url", "image_url": {"url": url("image/png", samples.png())}},
        {"type": "file", "file": {"filename": "caption.txt", "file_data": url("text/plain", b"A leaf.")}},
    ]
    messages = [{"role": "user", "content": "Draw a leaf."}, {"role": "assistant", "content": content}]
    site.import_and_go_on({"messages": messages}, "sketch")
