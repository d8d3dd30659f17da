from tests.providers.conftest import _close_connections  # noqa: F401
