"""Who may ask: the Host, the site that a browser's request comes from, and the class code."""

from hmac import compare_digest
from urllib.parse import unquote

from descentlab.api.addresses import host_name, is_loopback, is_this_machine
from descentlab.api.errors import Refusal
from descentlab.api.settings import PREFIX, Settings

CODE_HEADER = "x-class-code"
OPEN_PATHS = {f"{PREFIX}/{name}" for name in ("health", "messages", "classroom", "docs", "openapi.json")}
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def has_class_code(settings: Settings, header: str) -> bool:
    """The header is percent-encoded, since a code may be in any script. Case doesn't count."""
    given, wanted = (text.strip().casefold().encode() for text in (unquote(header), settings.class_code))
    return not wanted or compare_digest(given, wanted)


def _knows_host(settings: Settings, host: str) -> bool:
    """A site can point its own name at 127.0.0.1, and would then count as the same origin."""
    if not settings.allowed_hosts and not is_loopback(settings.listen_host):
        return True
    name = host_name(host)
    public = settings.public_url.host if settings.public_url else None
    return is_this_machine(name) or name in settings.allowed_hosts or name == public


def _from_another_site(settings: Settings, headers: dict[str, str]) -> bool:
    """Browsers send Sec-Fetch-Site to HTTPS and loopback only, and Origin with every POST."""
    origin = headers.get("origin", "").lower()
    if origin in settings.cors_origins or "*" in settings.cors_origins:
        return False
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    return bool(origin) and origin.partition("://")[2] != headers.get("host", "").lower()


def check_access(settings: Settings, method: str, path: str, headers: dict[str, str]) -> None:
    if not _knows_host(settings, headers.get("host", "")):
        raise Refusal(403, "server.foreign_host", ("header", "host"))
    if method not in _SAFE_METHODS and _from_another_site(settings, headers):
        raise Refusal(403, "server.cross_site", ("header", "origin"))
    guarded = settings.class_code and path.startswith(PREFIX) and path not in OPEN_PATHS
    if guarded and not has_class_code(settings, headers.get(CODE_HEADER, "")):
        raise Refusal(401, "server.class_code", ("header", CODE_HEADER))
