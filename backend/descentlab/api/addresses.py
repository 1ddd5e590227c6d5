"""Which names mean this machine alone, and under which address the room reaches it."""

from functools import lru_cache
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlsplit

from descentlab.api.settings import Settings

# Bridges of containers and virtual machines, and tunnels: no student is behind them.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "virtualbox", "hyper-v", "tun", "utun", "wg")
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


def _interface_addresses() -> list[str]:
    import ifaddr

    found = [
        (adapter.nice_name.lower().startswith(_VIRTUAL), IPv4Address(entry.ip))
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if isinstance(entry.ip, str)
    ]
    found.sort(key=lambda item: (item[0], item[1].is_link_local, not item[1].is_private))
    return [str(address) for _, address in found if not address.is_loopback]


def room_urls(settings: Settings) -> list[str]:
    """The addresses to hand out, the likeliest first. Empty where the server can't know."""
    if settings.public_url:
        return [str(settings.public_url).rstrip("/")]
    if settings.in_container or is_loopback(settings.listen_host):
        return []
    hosts = _interface_addresses() if settings.listen_host in _EVERY_INTERFACE else [settings.listen_host]
    return [url_of(host, settings.port) for host in hosts]
