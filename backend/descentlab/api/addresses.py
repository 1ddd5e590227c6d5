"""Which names mean this machine alone, and under which address the room reaches it."""

import re
from functools import lru_cache
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlsplit

from descentlab.api.settings import Settings

# Linux and macOS give an interface a short name, and Windows the description of its driver.
_WIRELESS = re.compile(r"^wl|^en0$|wi-?fi|wireless|wlan|802\.11", re.IGNORECASE)
_WIRED = re.compile(r"^en|^eth|ethernet|gbe|gigabit", re.IGNORECASE)
_HOTSPOT = re.compile(r"wi-fi direct|hosted network", re.IGNORECASE)
# Bridges of containers and virtual machines, and tunnels: no student is behind them.
_VIRTUAL = re.compile(
    r"^(docker|podman|br-|bridge|virbr|lx[cd]|[vf]eth|vmnet|vbox|vnic|u?tun|tap|wg|ppp|ipsec|zt)"
    r"|virtual|vmware|hyper-v|vpn|tunnel|wintun|anyconnect|fortinet|tailscale|zerotier|loopback|bluetooth",
    re.IGNORECASE,
)
_EVERY_INTERFACE = ("0.0.0.0", "::")


def host_name(host_header: str) -> str:
    """Without port or brackets. Empty if it can't be read."""
    try:
        return urlsplit(f"//{host_header}").hostname or ""
    except ValueError:
        return ""


@lru_cache(maxsize=1024)
def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")


def is_this_machine(name: str) -> bool:
    return is_loopback(name) or name in _EVERY_INTERFACE


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def own_url(settings: Settings) -> str:
    """For a browser on the server's own machine."""
    host = settings.listen_host
    return url_of("localhost" if host in _EVERY_INTERFACE else host, settings.port)


def _unlikeliness(interface: str, address: IPv4Address) -> tuple[bool, ...]:
    """By name, since the default route leads into a VPN, and a room without internet may have none."""
    hotspot = bool(_HOTSPOT.search(interface))
    return (
        bool(_VIRTUAL.search(interface)) and not hotspot,
        address.is_link_local,
        not _WIRELESS.search(interface),
        hotspot,
        not _WIRED.search(interface),
        not address.is_private,
    )


def _interface_addresses() -> list[str]:
    import ifaddr

    found = [
        (adapter.nice_name, IPv4Address(entry.ip))
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if isinstance(entry.ip, str)
    ]
    found.sort(key=lambda item: _unlikeliness(*item))
    return [str(address) for _, address in found if not address.is_loopback]


def room_urls(settings: Settings) -> list[str]:
    """The addresses to hand out, the likeliest first. Empty where the server can't know."""
    if settings.public_url:
        return [str(settings.public_url).rstrip("/")]
    if settings.in_container or is_loopback(settings.listen_host):
        return []
    hosts = _interface_addresses() if settings.listen_host in _EVERY_INTERFACE else [settings.listen_host]
    return [url_of(host, settings.port) for host in hosts]
