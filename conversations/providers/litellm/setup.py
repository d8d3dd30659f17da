"""Imports LiteLLM with everything that it would do unasked turned off."""

import functools
import importlib
import logging
import os
import sys
import warnings

_SWITCHES = {
    "LITELLM_MODE": "PRODUCTION",  # or it loads a .env file
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "MAX_IMAGE_URL_DOWNLOAD_SIZE_MB": "0",
    "USE_LITELLM_PROXY": "False",
}
# What the first call would otherwise import on the event loop.
_LATE_IMPORTS = ("openai.resources", "conversations.providers.litellm.stream")


@functools.cache
def load_litellm() -> None:
    os.environ.update(_SWITCHES)
    # Pydantic remarks on LiteLLM's types as each is first used.
    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier", module="pydantic")
    import litellm

    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    litellm.turn_off_message_logging = True
    # A model may well repeat itself, in a table for one.
    litellm.REPEATED_STREAMING_CHUNK_LIMIT = sys.maxsize  # type: ignore[attr-defined]
    # A stream's finalizer sets context variables in whichever thread collects it, which can crash Python 3.11
    # (gh-148891). We close every stream, and that does the same tidying.
    litellm.CustomStreamWrapper.__del__ = lambda self: None
    # Its log lines quote requests and providers' errors, and either can hold a key.
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL + 1)
    from conversations.providers.litellm.clients import replace_clients

    replace_clients()
    for name in _LATE_IMPORTS:
        importlib.import_module(name)
