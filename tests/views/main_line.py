"""Steps for tests that start from the `main` fixture."""


def ask(api, reply):
    added = api.ok("POST", f"/turns/{reply['id']}/ask", quote="Answer", text="Why?")
    return added["turn"], added["replies"][0]


def marked(api, main):
    """The turn at which both marks show."""
    labels = api.ok("GET", f"/conversations/{main.id}")["labels"]
    assert labels["names"] == ({labels["main_line"]: "plan"} if labels["main_line"] else {})
    return labels["main_line"]


def ids(*turns):
    return [turn["id"] for turn in turns]


def columns(main, *turns):
    return f"{main.url}compare/?turns={','.join(ids(*turns))}"
