"""Where the server listens, what it is called there, and the links that reach it."""

import re
import secrets
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address

import ifaddr

from snoot.records.errors import SnootError
from snoot.web.access import LOOPBACK_NAMES, Access

Address = IPv4Address | IPv6Address


@dataclass(frozen=True, slots=True)
class Listener:
    socket: socket.socket
    access: Access
    link: str
    """For a browser on this computer."""
    network_links: tuple[str, ...]
    """For other devices, the likeliest first."""


def listen(host: str, port: int, token: str | None = None) -> Listener:
    """Open the port. Any address but loopback gets a token, whether or not one is given."""
    try:
        address = ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise SnootError(f"--host takes an IP address of this computer, not {host!r}") from None
    if token is not None and not re.fullmatch(r"[\w-]{16,}", token, re.ASCII):
        raise SnootError("SNOOT_TOKEN must be 16 or more letters, digits, hyphens or underscores")
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        server = socket.create_server((str(address), port), family=family)
    except OSError as error:
        raise SnootError(
            f"cannot listen on port {port}: {error.strerror}; choose another --port or --host"
        ) from error
    # asyncio sets this only on its own sockets. Without it, each reply can stall for 40 ms.
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    local, outside, names = address, [], set(LOOPBACK_NAMES)
    if not address.is_loopback:
        token = token or secrets.token_urlsafe(16)
        outside = _own_addresses(address.version) if address.is_unspecified else [address]
        computer = socket.gethostname().lower()
        names |= {computer, f"{computer.partition('.')[0]}.local"}
    if address.is_unspecified:
        local = ip_address("::1" if address.version == 6 else "127.0.0.1")
    names.update(map(_in_url, (local, *outside)))

    def link(to: Address) -> str:
        query = f"?token={token}" if token else ""
        return f"http://{_in_url(to)}:{server.getsockname()[1]}/{query}"

    return Listener(server, Access(frozenset(names), token), link(local), tuple(map(link, outside)))


def _in_url(address: Address) -> str:
    return f"[{address}]" if address.version == 6 else str(address)


def _own_addresses(version: int) -> list[Address]:
    found = [
        ip_address(entry.ip if isinstance(entry.ip, str) else entry.ip[0])
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
    ]
    usable = [a for a in found if a.version == version and not (a.is_loopback or a.is_link_local)]
    # Home Wi-Fi is nearly always 192.168 or 10. Virtual machines and containers take 172, or
    # the first address of a network of their own.
    return sorted(usable, key=lambda a: (a.packed[-1] == 1, {192: 0, 10: 1}.get(a.packed[0], 2)))
