"""Which of a listing's models can hold a conversation."""

import re
from typing import Any

from conversations.providers.catalogue import listed_facts
from conversations.providers.listing_entries import at

_OTHER_TYPES = ("embedding", "embeddings", "rerank", "moderation", "image", "audio", "transcribe")
# OpenAI's audio models refuse a request that has only text, though LiteLLM lists them for chat.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|whisper|transcribe|dall-e|stable-diffusion|realtime|computer-use"
    r"|^(davinci|babbage)-|\b(tts|imagen|sora|veo|lyria|bge)\b|gpt-3\.5-turbo-instruct"
    r"|\b(chat)?gpt-(4o-(mini-)?)?(audio|image|live)\b|\bgemini\b.*\b(live|native-audio)\b",
    re.I,
)


def is_for_chat(provider: str, model_id: str, entry: Any) -> bool:
    """The server's word counts first, then LiteLLM's, and only then the look of the name."""
    if (
        entry.get("active") is False
        or entry.get("lifecycle") == "retired"
        or entry.get("type") in _OTHER_TYPES
        or "generateContent" not in entry.get("supportedGenerationMethods", ["generateContent"])
    ):
        return False
    if isinstance(said := at(entry, "capabilities.completion_chat"), bool):
        return said
    if outputs := at(entry, "architecture.output_modalities"):
        return "text" in outputs
    mode = listed_facts(provider, model_id).get("mode", "chat")
    # Gemini's models that draw do so in a conversation.
    chats = mode in ("chat", "responses") or (provider, mode) == ("gemini", "image_generation")
    return chats and not _NOT_FOR_CHAT.search(model_id)
