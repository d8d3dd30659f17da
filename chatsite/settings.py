from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext

from chatsite.databases import database_settings
from chatsite.environment import read_environment
from chatsite.paths import STATIC_DIR, TEMPLATES_DIR
from chatsite.secret_key import secret_key_in

django_stubs_ext.monkeypatch()
_env = read_environment()

# Coppice

DATA_DIR = _env.COPPICE_DATA_DIR.resolve()
MCP_FILE = _env.COPPICE_MCP_FILE or DATA_DIR / "mcp.json"
# COPPICE_PUBLIC_URL in two parts, since every address that `reverse` gives already starts with the second.
SITE_PATH = urlsplit(str(_env.COPPICE_PUBLIC_URL or "")).path.rstrip("/")
PUBLIC_URL = str(_env.COPPICE_PUBLIC_URL or "").rstrip("/").removesuffix(SITE_PATH)
DEFAULT_MODEL = _env.COPPICE_DEFAULT_MODEL
AUTO_TITLE = _env.COPPICE_AUTO_TITLE
OPEN_SIGNUP = _env.COPPICE_OPEN_SIGNUP
REVIEW = _env.COPPICE_REVIEW
REVIEW_REPORTED_ONLY = _env.COPPICE_REVIEW_REPORTED_ONLY
RETENTION_DAYS = _env.COPPICE_RETENTION_DAYS
OIDC_URL = str(_env.COPPICE_OIDC_URL or "").rstrip("/")
OIDC_NAME = _env.COPPICE_OIDC_NAME if OIDC_URL else ""
OIDC_SIGNUP = _env.COPPICE_OIDC_SIGNUP
ENVIRONMENT_CONNECTIONS = _env.connections()
MAX_MESSAGE_BYTES = _env.COPPICE_MAX_MESSAGE_BYTES
MAX_FILE_BYTES = _env.COPPICE_MAX_FILE_BYTES
MAX_FILES = _env.COPPICE_MAX_FILES
MAX_IMPORT_BYTES = _env.COPPICE_MAX_IMPORT_BYTES
MAX_DICTATION_SECONDS = _env.COPPICE_MAX_DICTATION_SECONDS
MAX_CYCLES = _env.COPPICE_MAX_CYCLES
TOOL_SECONDS = _env.COPPICE_TOOL_SECONDS
MAX_TURNS = _env.COPPICE_MAX_TURNS
MAX_RUNNING_REPLIES = _env.COPPICE_MAX_RUNNING_REPLIES
MAX_VARIANTS = _env.COPPICE_MAX_VARIANTS
PROVIDER_SILENCE_SECONDS = _env.COPPICE_PROVIDER_SILENCE_SECONDS
SHUTDOWN_GRACE_SECONDS = _env.COPPICE_SHUTDOWN_GRACE_SECONDS
IS_SECRET_KEY_GIVEN = bool(_env.COPPICE_SECRET_KEY)
METRICS_TOKEN = _env.COPPICE_METRICS_TOKEN
FIRST_RETRY_PAUSE_SECONDS = 0.5
LISTINGS_PAUSE_SECONDS = 1
WARMS_UP_PROVIDERS = True

# Django

DEBUG = False
SECRET_KEY = _env.COPPICE_SECRET_KEY or secret_key_in(DATA_DIR)
ROOT_URLCONF = "chatsite.urls"
ASGI_APPLICATION = "chatsite.asgi.application"
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "chatsite.formats"

INSTALLED_APPS = [
    "conversations",
    # It serves no page. Its table has the changes that admins made in earlier releases.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.humanize",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "ninja",
]

MIDDLEWARE = [
    "conversations.serving.middleware.ObservingMiddleware",
    "conversations.serving.middleware.ProbeMiddleware",
    "conversations.serving.site_path.CookiePathMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "conversations.serving.middleware.HostMiddleware",
    "conversations.api.middleware.JsonErrorsMiddleware",
    "conversations.serving.repeats.RepeatsMiddleware",
    "conversations.http.time_zones.TimeZoneMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "conversations.serving.admitting.AdmittingMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "conversations.serving.middleware.OutageMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "conversations.presenters.policy.site_policy",
            ]
        },
    }
]

STATIC_URL = f"{SITE_PATH}/static/"
STATICFILES_DIRS = [STATIC_DIR]
# File names carry no hash, so browsers must check for a newer copy after an upgrade.
STATIC_MAX_AGE_SECONDS = 0
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

# JSON can spend six bytes on one byte of a message.
DATA_UPLOAD_MAX_MEMORY_SIZE = 6 * MAX_MESSAGE_BYTES + 64 * 1024

_formatter = {"text": "chatsite.logs.TextFormatter", "json": "chatsite.logs.JsonFormatter"}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"fields": {"()": _formatter[_env.COPPICE_LOG_FORMAT]}},
    # Django also logs every 503 that Coppice gives on purpose.
    "filters": {"faults": {"()": "django.utils.log.CallbackFilter", "callback": lambda line: line.exc_info}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "fields"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "conversations": {"level": _env.COPPICE_LOG_LEVEL.upper()},
        "django.request": {"level": "ERROR", "filters": ["faults"]},
    },
}

# Storage

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": database_settings(_env.DATABASE_URL, DATA_DIR)}

RATE_LIMIT_TABLE = "rate_limits"
# It counts failed sign-ins. At Django's 300 entries, a burst of other names would end an account's lock.
_roomy = {"OPTIONS": {"MAX_ENTRIES": 100_000}}
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", **_roomy}}

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "conversations.layers.local.LocalLayer"}}
if _env.REDIS_URL:
    _redis = {"url": str(_env.REDIS_URL)}
    CHANNEL_LAYERS["default"] = {"BACKEND": "conversations.layers.relay.RelayLayer", "CONFIG": _redis}
    # Servers share their counts of failed sign-ins here, so that people can sign in while Redis is down.
    CACHES["default"] |= {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": RATE_LIMIT_TABLE,
    }

# Security

# Django's list cannot say "any IP address", so with no public name `serving/hosts.py` decides.
ALLOWED_HOSTS = ["*"]
LOCAL_HOST_NAMES = [".localhost", "localhost.localdomain", "ip6-localhost"]
if _env.COPPICE_PUBLIC_URL:
    ALLOWED_HOSTS = [str(_env.COPPICE_PUBLIC_URL.host), "localhost", "127.0.0.1", "[::1]"]
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
# Cookies are shared by every port of a host, so Django's usual names would clash with other apps.
# An install under a path is also sent those of one above it.
SESSION_COOKIE_NAME = "coppice_session" + SITE_PATH.replace("/", "_")
CSRF_COOKIE_NAME = "coppice_csrf" + SITE_PATH.replace("/", "_")
CSRF_FAILURE_VIEW = "conversations.http.guards.csrf_failure"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # For pictures that a reply holds, and the icons of the API's docs.
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

# Accounts

AUTH_USER_MODEL = "conversations.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "conversations.views.accounts.AccountAdapter"
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ALLAUTH_TRUSTED_PROXY_COUNT = _env.COPPICE_TRUSTED_PROXIES
ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https" if PUBLIC_URL.startswith("https:") else "http"
SOCIALACCOUNT_ADAPTER = "conversations.views.oidc.OidcAdapter"
_oidc_client = {
    "provider_id": "sso",
    "name": OIDC_NAME,
    "client_id": _env.COPPICE_OIDC_CLIENT_ID,
    "secret": _env.COPPICE_OIDC_CLIENT_SECRET,
    "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True, "scope": ["openid", "profile"]},
}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_oidc_client] if OIDC_URL else []}}
