"""Which addresses a fetch may reach: public ones, and the hosts that the user has allowed by name."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import anyio
import httpx2

from tinyjuice import InputError
from tinyjuice_mcp.web.document import FetchError

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


def is_public(address: Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global and not address.teredo


async def checked_addresses(url: httpx2.URL, allowed: Sequence[str]) -> list[Address]:
    """The addresses of the URL's host, or none if it does not resolve. Raises FetchError if one may not be reached."""
    host = _host(url)
    port = url.port or (443 if url.scheme == "https" else 80)
    is_allowed = any(_names(entry, host, port) for entry in allowed)
    literal = _literal(host)
    addresses = [literal] if literal else await _resolve(url.raw_host.decode(), port)
    # A proxy would take these names for itself, whatever they resolve to here.
    is_local_name = host.rpartition(".")[2] == "localhost"
    if not is_allowed and (is_local_name or not all(map(is_public, addresses))):
        name = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise FetchError(
            f"Refused: {name} is a loopback, private or link-local address. "
            f"The user can allow it with --allow-host {name}."
        )
    return addresses


def _host(url: httpx2.URL) -> str:
    return url.raw_host.decode().lower().rstrip(".")


def _names(entry: str, host: str, port: int) -> bool:
    entry = entry.strip()
    authority = f"[{entry}]" if entry.count(":") > 1 and "[" not in entry else entry
    try:
        # With a scheme that has no default port, ":80" is kept.
        named = httpx2.URL(f"host://{authority}")
    except (httpx2.InvalidURL, ValueError):
        named = None
    if named is None or not named.raw_host or "/" in entry:
        raise InputError(f"--allow-host takes HOST or HOST:PORT, not {entry}.")
    return _host(named) == host and named.port in (None, port)


def _literal(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # also reads 127.1, 0x7f000001 and 2130706433
    return None


async def _resolve(host: str, port: int) -> list[Address]:
    def look_up() -> list[Address]:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            return []
        return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))

    # A lookup cannot be interrupted, so at the deadline it is left behind.
    return await anyio.to_thread.run_sync(look_up, abandon_on_cancel=True)
