import pytest

from conversations.core.requests import Sampling
from conversations.providers.capabilities import THINKING_BUDGETS, capabilities_of, settings_for
from conversations.providers.facts import facts_of
from conversations.providers.kinds import STARTER_MODEL
from conversations.providers.litellm.setup import load_litellm
from conversations.providers.prices import price_in


@pytest.mark.parametrize(
    ("kind", "model_id", "media", "window"),
    [
        ("openai", "gpt-4o", {"image", "application"}, 128_000),
        ("openai", "gpt-audio", {"audio"}, 128_000),
        ("openai", "unlisted", {"image"}, None),
        ("anthropic", "claude-sonnet-latest", {"image", "application"}, 1_000_000),
        ("gemini", "models/gemini-flash-latest", {"image", "application", "audio", "video"}, 1_048_576),
        ("litellm", "openai/gpt-4o", {"image", "application"}, 128_000),
        ("compatible", "gpt-4o", set(), None),
        ("openrouter", "unlisted", set(), None),
        ("local", STARTER_MODEL, set(), 8192),
    ],
)
def test_what_a_model_takes(kind, model_id, media, window):
    found = capabilities_of("work", kind, model_id)
    assert {media_type.partition("/")[0] for media_type in found.media_types} == media
    assert (found.window, found.tools) == (window, kind != "local")


def test_an_admin_knows_better():
    facts = facts_of("ollama", "llava", corrected={"window": 99, "images": True, "tools": False})
    found = capabilities_of("work", "ollama", "llava", facts)
    assert (found.window, "image/png" in found.media_types, found.tools) == (99, True, False)


@pytest.mark.parametrize(
    ("model_id", "binds"),
    [
        ("claude-haiku-4-5", False),
        ("claude-opus-5-20260901", False),
        ("claude-sonnet-5-5", True),
        ("claude-opus-latest", True),
    ],
)
def test_claude_binds_its_reasoning_from_5_1(model_id, binds):
    assert capabilities_of("work", "anthropic", model_id).binds_reasoning == binds


@pytest.mark.parametrize(
    ("model", "wanted", "sent", "notices"),
    [
        ("openai gpt-4o", {}, {}, 0),
        ("openai gpt-4o", {"temperature": 0}, {"temperature": 0}, 0),
        ("openai gpt-4o", {"reasoning_effort": "low", "max_tokens": 10**6}, {"max_tokens": 16_384}, 2),
        ("openai gpt-5", {"temperature": 0.2}, {}, 1),
        ("anthropic unlisted", {"temperature": 1.5}, {"temperature": 1, "max_tokens": 16_000}, 1),
        (
            "anthropic claude-haiku-4-5",
            {"temperature": 0.5, "max_tokens": 100, "reasoning_effort": "high"},
            {"max_tokens": 4196, "reasoning_effort": "high"},
            2,
        ),
        ("local any", {"temperature": 0.5}, {"temperature": 0.5, "max_tokens": 1024}, 0),
    ],
)
def test_settings_are_made_valid(model, wanted, sent, notices):
    settings, said = settings_for(capabilities_of("work", *model.split()), Sampling(**wanted))
    assert (settings, len(said)) == (sent, notices)


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini", "openrouter"])
def test_litellm_passes_on_every_setting_that_we_offer(kind):
    load_litellm()
    import litellm

    listed = [
        name.removeprefix(f"{kind}/")
        for name, row in litellm.model_cost.items()
        if row.get("litellm_provider") == kind and row.get("mode") == "chat"
    ]
    refused = []
    for model_id in [*listed, "unlisted", "gpt-9", "claude-new-7", "gemini-9-pro", "gemma-9"]:
        capabilities = capabilities_of("work", kind, model_id)
        for effort in (None, *THINKING_BUDGETS):
            settings, _ = settings_for(capabilities, Sampling(temperature=0.5, reasoning_effort=effort))
            try:
                sent = litellm.get_optional_params(model=model_id, custom_llm_provider=kind, **settings)
            except litellm.BadRequestError:
                refused.append(model_id)
                continue
            if budget := kind == "anthropic" and sent.get("thinking", {}).get("budget_tokens"):
                assert (capabilities.thinking_budget, budget) == (True, THINKING_BUDGETS[effort])
    assert listed
    assert not refused, " ".join(sorted(set(refused)))


@pytest.mark.parametrize(
    ("kind", "model_id"),
    [("gemini", "models/gemini-flash-latest"), ("litellm", "gemini/gemini-flash-latest")],
)
def test_each_spelling_of_a_model_has_its_price(kind, model_id):
    assert (
        price_in(facts_of(kind, model_id)) == price_in(facts_of("gemini", "gemini-flash-latest")) is not None
    )
