"""The real settings, less the waits and the work that only matter in real use.

tests/serving/test_as_shipped.py checks the real value of each.
"""

from django.conf import global_settings

from tests.support.garbage import collect_garbage_seldom

collect_garbage_seldom()

from chatsite.settings import *  # noqa: E402, F403
from chatsite.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", *global_settings.PASSWORD_HASHERS]
FIRST_RETRY_PAUSE_SECONDS = 0.02
# Or a shared server would ask the fake for its models in the middle of another test.
LISTINGS_PAUSE_SECONDS = 3600
STATIC_MAX_AGE_SECONDS = 3600
# LiteLLM takes seconds to import. A test that calls through it still loads it, on that call.
WARMS_UP_PROVIDERS = False
# Waiting for the disk guards only against a power cut. A killed server loses nothing without it.
if "init_command" in (_options := DATABASES["default"]["OPTIONS"]):
    _options["init_command"] += "; PRAGMA synchronous=OFF"
