"""The names that the site answers to.

Any other site can point its own name at a private address. Its pages could then read this site's, through
a visitor's browser, and only the Host header would show it.
"""

import functools
import socket
from ipaddress import ip_address

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def is_our_host(header: str) -> bool:
    name, _port = split_domain_port(header)
    if settings.PUBLIC_URL:
        return validate_host(name, settings.ALLOWED_HOSTS)
    return _is_address(name) or validate_host(name, settings.LOCAL_HOST_NAMES) or _names_this_machine(name)


def _is_address(name: str) -> bool:
    try:
        ip_address(name.strip("[]"))
    except ValueError:
        return False
    return True


def _names_this_machine(name: str) -> bool:
    given = socket.gethostname().lower()
    short = given.partition(".")[0]
    return name in (given, short, f"{short}.local") or (name.startswith(f"{short}.") and name == _full_name())


@functools.cache
def _full_name() -> str:
    """Only when it might match, since it can wait for DNS."""
    return socket.getfqdn().lower()
