"""Which way a request goes: straight to this machine, and elsewhere as the environment's proxy says."""

import socket
import urllib.request
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_network
from urllib.parse import urlsplit


def proxy_for(url: str) -> str | None:
    """A proxy cannot reach this machine's loopback, and must not see the keys and prompts meant for it."""
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    address = _address_of(host)
    if host.rpartition(".")[2] == "localhost" or (
        address and (address.is_loopback or address.is_unspecified)
    ):
        return None
    proxies = urllib.request.getproxies()
    # ALL_PROXY is often a SOCKS proxy that is meant for other programs. These clients speak only HTTP.
    general = "" if proxies.get("all", "").startswith("socks") else proxies.get("all")
    proxy = proxies.get(parts.scheme) or general
    if not proxy or urllib.request.proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    if address and _is_in_any(address, proxies.get("no", "")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _address_of(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # It reads short forms too, such as 127.1.
    with suppress(ValueError):
        address = IPv6Address(host)
        return address.ipv4_mapped or address
    return None


def _is_in_any(address: IPv4Address | IPv6Address, no_proxy: str) -> bool:
    """urllib knows the names in NO_PROXY, but not its ranges, such as 10.0.0.0/8."""
    for entry in no_proxy.split(","):
        with suppress(ValueError):
            if address in ip_network(entry.strip(), strict=False):
                return True
    return False
