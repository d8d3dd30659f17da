"""The settings that an operator gives in the environment, or in `.env`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, HttpUrl, RedisDsn, ValidationError

from chatsite.env_file import load_variables
from chatsite.paths import DEFAULT_DATA_DIR, default_env_file


def _expanded(path: Path | str) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise ImproperlyConfigured(f"The path {path} names a user who has no home folder.") from None


def _site_address(url: HttpUrl) -> HttpUrl:
    # The path is also part of routes and of cookies' names, where other signs have meanings.
    if not re.fullmatch(r"(/[\w.~-]+)*/?", url.path or "") or url.query or url.fragment or url.username:
        raise ValueError("not a site's address")
    return url


def _supported_database(url: str) -> str:
    parsed = dj_database_url.parse(url)
    if not parsed["ENGINE"].endswith(("postgresql", "sqlite3")) or parsed["NAME"] in ("", ":memory:"):
        raise ValueError("not a supported database")
    return url


def _setting(default: Any, expected: str, **rules: Any) -> Any:
    return Field(default, description=expected, **rules)


def _limit(default: int) -> Any:
    return _setting(default, "a whole number above 0", gt=0)


_Path = Annotated[Path, AfterValidator(_expanded)]
_ANY_CASE = BeforeValidator(str.lower)
_KEY = "an API key, with no spaces or unusual characters"
_KEY_PATTERN = r"^[!-~]+$"
_URL = "an address that starts with http:// or https://"


class Environment(BaseModel):
    COPPICE_DATA_DIR: _Path = _setting(DEFAULT_DATA_DIR, "a folder")
    COPPICE_MCP_FILE: _Path | None = _setting(None, "the path of a JSON file")
    COPPICE_SECRET_KEY: str = _setting("", "at least 16 random characters", min_length=16)
    COPPICE_PUBLIC_URL: Annotated[HttpUrl, AfterValidator(_site_address)] | None = _setting(
        None,
        "an address such as https://chat.example.com or https://example.com/chat, "
        "with only a-z, A-Z, 0-9 and -._~ in its path",
    )
    COPPICE_DEFAULT_MODEL: str = _setting("", "<connection>/<model id>", pattern=r"^[^/\s]+/\S.*$")
    COPPICE_AUTO_TITLE: bool = _setting(True, "true or false")
    COPPICE_OPEN_SIGNUP: bool = _setting(False, "true or false")
    COPPICE_REVIEW: bool = _setting(True, "true or false")
    COPPICE_REVIEW_REPORTED_ONLY: bool = _setting(False, "true or false")
    COPPICE_RETENTION_DAYS: int | None = _setting(None, "a number of days from 1 to 36500", gt=0, le=36_500)
    COPPICE_OIDC_URL: HttpUrl | None = _setting(None, _URL)
    COPPICE_OIDC_CLIENT_ID: str = _setting("", "the id that the provider gave this site")
    COPPICE_OIDC_CLIENT_SECRET: str = _setting("", "the secret that the provider gave this site")
    COPPICE_OIDC_NAME: str = _setting("single sign-on", "the provider's name, for the sign-in button")
    COPPICE_OIDC_SIGNUP: bool = _setting(False, "true or false")
    COPPICE_TRUSTED_PROXIES: int = _setting(0, "the number of proxies in front of Coppice", ge=0)
    COPPICE_SHUTDOWN_GRACE_SECONDS: int = _setting(8, "a whole number of seconds", ge=0)
    COPPICE_METRICS_TOKEN: str = _setting("", "at least 16 letters and digits", pattern=r"^[!-~]{16,}$")
    COPPICE_LOG_FORMAT: Annotated[Literal["text", "json"], _ANY_CASE] = _setting("text", "text or json")
    COPPICE_LOG_LEVEL: Annotated[Literal["info", "warning", "error"], _ANY_CASE] = _setting(
        "warning", "info, warning or error"
    )
    COPPICE_MAX_MESSAGE_BYTES: int = _limit(1024 * 1024)
    COPPICE_MAX_FILE_BYTES: int = _limit(25 * 1024 * 1024)
    COPPICE_MAX_FILES: int = _limit(20)
    COPPICE_MAX_IMPORT_BYTES: int = _limit(2 * 1024**3)
    COPPICE_MAX_DICTATION_SECONDS: int = _limit(300)
    COPPICE_MAX_CYCLES: int = _limit(12)
    COPPICE_TOOL_SECONDS: int = _limit(60)
    COPPICE_MAX_TURNS: int = _limit(100_000)
    COPPICE_MAX_RUNNING_REPLIES: int = _limit(16)
    COPPICE_MAX_VARIANTS: int = _limit(16)
    COPPICE_PROVIDER_SILENCE_SECONDS: int = _limit(180)
    DATABASE_URL: Annotated[str, AfterValidator(_supported_database)] = _setting(
        "", "postgres://USER:PASSWORD@HOST/NAME or sqlite:////PATH"
    )
    REDIS_URL: RedisDsn | None = _setting(None, "redis://HOST:PORT/NUMBER")
    OPENAI_API_KEY: str = _setting("", _KEY, pattern=_KEY_PATTERN)
    OPENAI_BASE_URL: HttpUrl | None = _setting(None, _URL)
    ANTHROPIC_API_KEY: str = _setting("", _KEY, pattern=_KEY_PATTERN)
    ANTHROPIC_BASE_URL: HttpUrl | None = _setting(None, _URL)
    GEMINI_API_KEY: str = _setting("", _KEY, pattern=_KEY_PATTERN)
    GEMINI_BASE_URL: HttpUrl | None = _setting(None, _URL)
    OLLAMA_BASE_URL: HttpUrl | None = _setting(None, _URL)

    def connections(self) -> dict[str, dict[str, str]]:
        given = {
            "openai": (self.OPENAI_API_KEY, self.OPENAI_BASE_URL),
            "anthropic": (self.ANTHROPIC_API_KEY, self.ANTHROPIC_BASE_URL),
            "gemini": (self.GEMINI_API_KEY, self.GEMINI_BASE_URL),
            "ollama": ("", self.OLLAMA_BASE_URL),
        }
        return {
            name: {"api_key": key, "base_url": str(url or "").rstrip("/")}
            for name, (key, url) in given.items()
            if key or (name == "ollama" and url)
        }


def _env_file() -> Path:
    if not (named := os.environ.get("COPPICE_ENV_FILE")):
        usual = default_env_file(_expanded(os.environ.get("COPPICE_DATA_DIR") or DEFAULT_DATA_DIR))
        # Some people give that name to a virtual environment.
        return Path(os.devnull) if os.path.isdir(usual) else usual  # noqa: PTH112 (it never raises)
    if not _expanded(named).exists():
        raise ImproperlyConfigured(f"COPPICE_ENV_FILE names {named}, which does not exist.")
    return _expanded(named)


def read_environment() -> Environment:
    variables = load_variables(_env_file(), Environment.model_fields)
    given = {name: variables[name] for name in Environment.model_fields if name in variables}
    if ("COPPICE_OIDC_URL" in given) != ("COPPICE_OIDC_CLIENT_ID" in given):
        raise ImproperlyConfigured("Set both COPPICE_OIDC_URL and COPPICE_OIDC_CLIENT_ID, or neither.")
    try:
        return Environment.model_validate(given)
    except ValidationError as error:
        # The value is left out of the message, as it may hold a password.
        name = str(error.errors()[0]["loc"][0])
        expected = Environment.model_fields[name].description
        raise ImproperlyConfigured(f"{name} is not valid: set it to {expected}, or unset it.") from None
