import ssl

import httpx

# Every client would otherwise read the whole certificate store, though no test speaks TLS.
_TRUSTS_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
CLIENT_DEFAULTS = {"verify": _TRUSTS_NOBODY, "trust_env": False, "timeout": 120}


def http_client(base_url, **options):
    return httpx.Client(base_url=base_url, **CLIENT_DEFAULTS, **options)
