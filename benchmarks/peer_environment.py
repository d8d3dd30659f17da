"""Settings that keep Open WebUI on loopback. Without an Ollama address it probes other local ports."""

import os
import secrets

_ON = """BYPASS_MODEL_ACCESS_CONTROL OFFLINE_MODE HF_HUB_OFFLINE HF_HUB_DISABLE_TELEMETRY DO_NOT_TRACK
    SCARF_NO_ANALYTICS"""
_OFF = """ANONYMIZED_TELEMETRY ENABLE_VERSION_UPDATE_CHECK ENABLE_OTEL ENABLE_COMMUNITY_SHARING
    ENABLE_PIP_INSTALL_FRONTMATTER_REQUIREMENTS ENABLE_PROFILE_IMAGE_URL_FORWARDING ENABLE_OLLAMA_API
    RAG_EMBEDDING_MODEL_AUTO_UPDATE RAG_RERANKING_MODEL_AUTO_UPDATE"""
# Coppice's titles are off too, so each app makes one model call for each message.
_EXTRA_CALLS = "ENABLE_TITLE_GENERATION ENABLE_TAGS_GENERATION ENABLE_FOLLOW_UP_GENERATION"
_OPENAI_URLS = """OPENAI_API_BASE_URL OPENAI_API_BASE_URLS RAG_OPENAI_API_BASE_URL IMAGES_OPENAI_API_BASE_URL
    AUDIO_STT_OPENAI_API_BASE_URL AUDIO_TTS_OPENAI_API_BASE_URL"""


def peer_environment(folder: str, provider_url: str) -> dict[str, str]:
    return {
        **dict.fromkeys(_ON.split(), "true"),
        **dict.fromkeys(f"{_OFF} {_EXTRA_CALLS}".split(), "false"),
        **dict.fromkeys(_OPENAI_URLS.split(), f"{provider_url}/v1"),
        **dict.fromkeys(["OLLAMA_BASE_URL", "OLLAMA_BASE_URLS"], provider_url),
        **dict.fromkeys(["DATA_DIR", "HOME"], folder),
        "PATH": os.environ["PATH"],
        "WEBUI_SECRET_KEY": secrets.token_hex(32),
        "OPENAI_API_KEY": "fake-key",
        "RAG_EMBEDDING_ENGINE": "openai",
    }
