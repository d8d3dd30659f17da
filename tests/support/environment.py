import os
from pathlib import Path

PROJECT_DIR = Path(__file__).resolve().parents[2]


def isolated_environment(data_dir, provider=None):
    """None of the developer's own settings or keys, and no connection but to the given fake."""
    own = ("COPPICE_", "DATABASE_URL", "REDIS_URL", "OPENAI_", "ANTHROPIC_", "GEMINI_", "OLLAMA_")
    # Or each of hundreds of child processes would compile the whole project again.
    own += ("PYTHONDONTWRITEBYTECODE",)
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(own) and not name.endswith("_API_KEY")
    }
    environment |= {
        "DJANGO_SETTINGS_MODULE": "chatsite.settings",
        "COPPICE_ENV_FILE": os.devnull,
        "COPPICE_DATA_DIR": str(data_dir),
        "COPPICE_SHUTDOWN_GRACE_SECONDS": "0",
    }
    if provider:
        environment |= {
            "COPPICE_AUTO_TITLE": "false",
            "COPPICE_DEFAULT_MODEL": "openai/model-a",
            "OPENAI_BASE_URL": provider.openai_url,
            "ANTHROPIC_BASE_URL": provider.anthropic_url,
            "GEMINI_BASE_URL": provider.gemini_url,
        } | {f"{name}_API_KEY": provider.key for name in ("OPENAI", "ANTHROPIC", "GEMINI")}
    return environment
