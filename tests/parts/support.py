from io import BytesIO

from PIL import Image

from tests.support.people import client_for
from tests.support.replies import articles

MODELS = ["openai/gpt-4o", "anthropic/claude-sonnet-4-5", "gemini/gemini-3-pro-preview"]


def drawing(colour):
    Image.new("RGB", (640, 400), colour).save(out := BytesIO(), "PNG")
    return out.getvalue()


def last_shown(user, url):
    return articles(user, url)[-1]


def links_in(article):
    return [(link.text, link["href"]) for link in article.select(".prose a")]


def pictures_in(article, user):
    """The bytes that each leads to."""
    answers = [client_for(user).get(image["src"]) for image in article.select(".made img")]
    assert all(answer.status_code == 200 for answer in answers)
    return [answer.content for answer in answers]


def reimported(api, turn, format_name, person, bring_in, folder):
    """Returns the address of the last turn of that person's copy."""
    exported = api.http.get(f"/turns/{turn['id']}/export", params={"format": format_name})
    assert exported.status_code == 200
    (path := folder / f"{format_name}.json").write_bytes(exported.content)
    bring_in(person, path)
    return person.conversations.get().turns.latest("sequence").get_absolute_url()
