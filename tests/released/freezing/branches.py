"""What people do with a tree: marks, notes, replays, links, the trash and review."""

from tests.fake_provider import Reply
from tests.released.freezing.site import CLAUDE

REVIEW = "/admin/conversations/conversation/"


def add_to(site):
    for add in (_tree, _replays, _shares, _trash, _review, _preset_and_receipt):
        add(site)


def _tree(site):
    chat, api = site.chat("A tree with marks"), site.owner
    root, trunk = chat.say("Name a tree.", Reply("Hazel, or hornbeam."))
    prompt, main = chat.say("Where does it grow?", Reply("In hedges."))
    take = api.regenerate(main, model=CLAUDE)
    _, edited = api.edit(prompt, "What is its wood for?")
    api.edit(root, "Name a shrub.")
    chat.end = trunk
    aside = chat.do("ask", Reply("A hard, pale wood."), quote="hornbeam", text="What is that?")
    site.fake.script(Reply("Hornbeam is hard."))
    note = api.ok("POST", f"/turns/{main['id']}/draft-note", sources=[aside["id"], edited["id"]])
    chat.end = main
    chat.do("bring-back", sources=[aside["id"], edited["id"]], **note)
    api.ok("PUT", f"/conversations/{chat.id}/main-line", turn=chat.end["id"])
    api.ok("PUT", f"/turns/{chat.end['id']}/name", name="Hedges")
    chat.say("So which is best?")
    api.ok("PUT", f"/turns/{edited['id']}/name", name="Bois d’œuvre")
    api.ok("POST", f"/turns/{trunk['id']}/star")
    api.ok("PUT", f"/turns/{main['id']}/rating", rating="good")
    api.ok("PUT", f"/turns/{take['id']}/rating", rating="bad")
    api.ok("POST", f"/turns/{chat.end['id']}/split")
    site.pages["owner"].read(edited["url"])
    site.facts["branch"] = {
        "conversation": chat.id,
        "turns": [{"id": each["id"], "text": each["text"]} for each in (root, trunk, prompt, main)],
    }


def _replays(site):
    chat, api = site.chat("Replays"), site.owner
    first, _ = chat.say("Plan a hedge.")
    chat.say("How long will it take?")
    done = api.ok("POST", f"/turns/{chat.end['id']}/replay", onto=None, model="stored/model-b")
    site.fake.script(Reply(status=400))
    halted = api.ok(
        "POST", f"/turns/{first['id']}/edit-and-replay", text="Plan a copse.", last=chat.end["id"]
    )
    assert (done["status"], halted["status"]) == ("done", "halted")
    site.replays += [done["id"], halted["id"]]
    site.facts["halted_replay"] = {"id": halted["id"], "prompts": ["Plan a copse.", "How long will it take?"]}


def _shares(site):
    chat, api = site.chat("Shared", system_prompt="Private instructions."), site.owner
    prompt, _ = chat.say(
        "What is a hurdle?", Reply("A woven panel."), parts=[api.upload("panel.txt", b"Six feet.")]
    )
    api.edit(prompt, "What is a spar?")
    links = [
        api.ok("POST", f"/turns/{chat.end['id']}/share", title=title, whole_tree=whole_tree)["token"]
        for title, whole_tree in (("One branch", False), ("The whole tree", True))
    ]
    member = site.pages["member"]
    member.submit(f"/s/{links[0]}/{chat.end['id']}/continue/")
    chat.say("Said after sharing.")
    site.facts["shares"] = {
        "paths": [f"/s/{token}/" for token in links],
        "look_for": ["A woven panel.", "Six feet.", "What is a spar?", "Said after", "Private instructions."],
    }


def _trash(site):
    chat, api = site.chat("Pruned"), site.owner
    _, fork = chat.say("Which stems go?")
    pruned, end = chat.say("The crooked ones.", parts=[api.upload("crooked.txt", b"Three of them.")])
    api.ok("PUT", f"/turns/{end['id']}/name", name="Crooked")
    api.ok("DELETE", f"/turns/{pruned['id']}")
    chat.end = fork
    chat.say("The dead ones.")
    deleted = site.chat("Deleted")
    deleted.say("Throw this away.")
    erased = site.chat("Erased")
    erased.say("Only the ledger remembers this.")
    for path in (
        f"/conversations/{deleted.id}",
        f"/conversations/{erased.id}",
        f"/trash/conversations/{erased.id}",
    ):
        api.http.delete(path).raise_for_status()


def _review(site):
    chat, api, reviewer = site.chat("Redacted"), site.owner, site.pages["reviewer"]
    secret, _ = chat.say("The gate's code is quickthorn-7731.", Reply("I have noted quickthorn-7731."))
    _, reported = chat.say("Is that safe?")
    api.http.post(f"/turns/{reported['id']}/report", json={"reason": "It repeats a code."}).raise_for_status()
    reviewer.read(f"{REVIEW}?q=hornbeam")
    reviewer.read(f"{REVIEW}{chat.id}/")
    reviewer.submit(f"{REVIEW}turns/{secret['id']}/flag/", reason="A code was pasted.")
    link = reviewer.read("/admin/conversations/flag/").find("a", string="A code was pasted.")["href"]
    reviewer.submit(f"{REVIEW}flags/{link.rpartition('=')[2]}/", note="Redacting it.", status="escalated")
    reviewer.submit(f"{REVIEW}turns/{secret['id']}/redact/", words="quickthorn-7731")
    chat.say("What do you still know?")
    site.facts["redacted"] = {"conversation": chat.id, "word": "quickthorn-7731"}
    site.facts["review_pages"] = {
        "/admin/conversations/flag/": ["It repeats a code.", "A code was pasted."],
        link: ["Redacting it."],
        "/admin/conversations/auditentry/": ["hornbeam", "Redacted"],
    }


def _preset_and_receipt(site):
    options = {"temperature": 0.3, "max_tokens": 200, "tools": ["calculator"], "overflow": "refuse"}
    chat = site.chat("Sent once", system_prompt="Answer in one word.", **options)
    site.owner.ok("POST", f"/conversations/{chat.id}/preset", name="Terse")
    request = {
        "url": f"/conversations/{chat.id}/turns",
        "content": '{"parent": null, "text": "Say this once."}',
        "headers": {"Idempotency-Key": "frozen-key"},
    }
    added = site.owner.http.post(**request).raise_for_status().json()
    site.facts["receipt"] = {"request": request, "turn": added["turn"]["id"]}
