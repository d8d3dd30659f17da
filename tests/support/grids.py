"""Experiments for the tests of their page."""

PROMPTS = ["I want a refund.", "It arrived broken.", "How long will it take?"]
VARIANTS = [
    {"name": name, "model": model, "setup": {"system_prompt": f"You are a support agent. {manner}"}}
    for name, manner in [("Warm", "Apologise once."), ("Terse", "Use two sentences.")]
    for model in ["openai/model-a", "openai/model-b"]
]


def column_of(request):
    """Among `VARIANTS`."""
    return 2 * ("Use two" in request.messages[0][1]) + request.model.endswith("b")


def start_grid(api, fake, respond=None, *, prompts=PROMPTS, variants=VARIANTS, wait=True, **options):
    """`respond` is given a row and a column, and may leave the reply to the fake. Returns the experiment."""
    conversation, turns = api.chat(*prompts, **options)
    usual = fake.respond

    def answer(request):
        row = sum(role == "user" for role, _ in request.messages) - 1
        return (respond and respond(row, column_of(request))) or usual(request)

    fake.respond = answer
    started = api.ok("POST", f"/turns/{turns[-1]['id']}/experiment", variants=variants, wait=wait)
    return started | {"conversation": conversation, "page": f"/experiments/{started['id']}/"}
