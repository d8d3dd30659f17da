"""The seam between a cut text and what a model adds, however the stream is divided."""

import pytest

from conversations.context.carrying_on import as_prefill, seam_after
from conversations.context.past import PastTurn
from conversations.core.cutting import reason_for_cut
from conversations.core.parts import Text
from conversations.core.requests import Capabilities, ModelRequest
from conversations.core.seams import join_cut
from conversations.providers.capabilities import capabilities_of
from conversations.providers.listing_entries import ollama_report_of, report_of
from conversations.providers.repeats import Joiner

ASKED = Capabilities(dialect="openai", origin="")
OLLAMA, CLAUDE = (ASKED.model_copy(update={"prefill": way}) for way in ("message", "trimmed"))
LLAMA = OLLAMA.model_copy(update={"repeats_prefill": True})
LONG = "It was late. The road ran on between the hedges, and nobody who took it that night came back"


def joiner_for(model, original):
    """`original` has a bar where it is cut."""
    kept = original.partition("|")[0]
    reason = reason_for_cut(original.replace("|", ""), len(kept))
    seam = seam_after([PastTurn("assistant", "complete", [Text(text=kept)], reason)], model, {})
    messages = [{"role": "assistant", "content": as_prefill(kept, model)}]
    return kept, Joiner(seam, ModelRequest("m", messages, capabilities=model, seam=seam))


@pytest.mark.parametrize(
    ("model", "original", "written", "whole"),
    [
        (LLAMA, "The oak| was", "The oak fell", "The oak fell"),
        (LLAMA, "The oak |was", " fell", "The oak fell"),
        (LLAMA, "The o|ak", "The owl", "The owl"),
        (LLAMA, "The oak.\n\nA.\n\n|Z", "The end.", "The oak.\n\nA.\n\nThe end."),
        (LLAMA, "Row, row\n|your", "\nRow, row", "Row, row\nRow, row"),
        (LLAMA, "Row, row\n|your", "Row, row\nRow, row", "Row, row\nRow, row"),
        (LLAMA, "The oak| was", "The oak", "The oak"),
        (OLLAMA, "ha|ha", "haha", "hahaha"),
        (OLLAMA, "- oak\n|- ash", "- elm", "- oak\n- elm"),
        (CLAUDE, "One.\n\n|Two.", " Three.", "One.\n\nThree."),
        (CLAUDE, "- oak\n|- ash", "\n\nSo.", "- oak\n\nSo."),
        (CLAUDE, "```\nif a:\n|  b", "\n  c\n```", "```\nif a:\n  c\n```"),
        (CLAUDE, "```\nif a:\n  |b", "\n  c\n```", "```\nif a:\n  c\n```"),
        (ASKED, "The oak| was", "The oak fell", "The oak fell"),
        (ASKED, "The oak| was", "…The oak, then", "The oak, then"),
        (ASKED, "The oak| was", "fell", "The oak fell"),
        (ASKED, "The oak| was", ", then", "The oak, then"),
        (ASKED, "The oak |was", " fell", "The oak fell"),
        (ASKED, "The o|ak", "wl", "The owl"),
        (ASKED, "The o|ak", "owl", "The owl"),
        (ASKED, "It was very| cold", "very hot", "It was very very hot"),
        (ASKED, "la la la| di", "la la la la la", "la la la la la"),
        (ASKED, "树很老|", "了", "树很老了"),
        (ASKED, f"{LONG}| at all", f"{LONG} whole", f"{LONG} whole"),
        (ASKED, f"{LONG}| at all", "came back whole", f"{LONG} whole"),
        (ASKED, f"{LONG}| at all", "It was a pity", f"{LONG} It was a pity"),
        (ASKED, "1. oak\n2. ash\n|3. elm", "2. ash\n3. fir", "1. oak\n2. ash\n3. fir"),
        (ASKED, "```py\nif a:\n|  b", "```py\nif a:\n  c\n```", "```py\nif a:\n  c\n```"),
        (ASKED, "```py\nif a:\n|  b", "  c\n```", "```py\nif a:\n  c\n```"),
    ],
)
def test_the_result_reads_as_one_text(model, original, written, whole):
    for pieces in ([written], list(written)):
        kept, joiner = joiner_for(model, original)
        assert join_cut(kept, "".join(map(joiner.feed, pieces)) + joiner.flush()) == whole


def test_new_words_are_not_held_back():
    _, joiner = joiner_for(LLAMA, "The oak| was")
    assert [joiner.feed(piece) for piece in ("The", " oak", " fell", " ")] == ["", "", " fell", " "]


@pytest.mark.parametrize(
    ("kind", "model", "way"),
    [
        ("anthropic", "claude-sonnet-4-5-20250929", "trimmed"),
        ("anthropic", "claude-opus-4-20250514", "trimmed"),
        ("anthropic", "claude-opus-4-6", ""),
        ("anthropic", "claude-next-7", ""),
        ("anthropic", "some-gguf", ""),
        ("openrouter", "anthropic/claude-haiku-4.5", "trimmed"),
        ("openrouter", "qwen/qwen3-32b", ""),
        ("litellm", "mistral/codestral-latest", "prefix"),
        ("litellm", "deepseek/deepseek-chat", ""),
        ("litellm", "hosted_vllm/qwen", "continue_final_message"),
        *((kind, "claude-haiku-4-5", "") for kind in ("openai", "gemini", "compatible", "ollama")),
    ],
)
def test_only_a_model_that_is_known_to_take_a_prefill_gets_one(kind, model, way):
    assert capabilities_of("c", kind, model).prefill == way


def test_a_listing_says_which_servers_and_templates_take_one():
    owners = ("llamacpp", "vllm", "organization_owner")
    assert ["takes_prefill" in report_of({"owned_by": owner}) for owner in owners] == [True, True, False]
    looks_for_last = "{{ range $i, $_ := .Messages }}{{ $last := eq (len (slice $.Messages $i)) 1 }}"
    shown = [
        {"template": "{{ .Prompt }}{{ .Response }}"},
        {"template": looks_for_last},
        {"template": looks_for_last, "capabilities": ["thinking"]},
        {"template": "{{ range .Messages }}"},
        {"template": "{{ .Prompt }}"},
    ]
    assert ["takes_prefill" in ollama_report_of(each) for each in shown] == [True, True, False, False, False]
