"""Opens the port, says where the server is, and runs it until it is told to stop."""

import os
import signal
import socket
import sys

import uvicorn
from pydantic import ValidationError

from descentlab.api.addresses import own_url, room_urls
from descentlab.api.log import CONFIGURATION
from descentlab.api.settings import Settings, settings
from descentlab.messages import say
from descentlab.messages.errors import InputError
from descentlab.runtime.limits import limits

_KEEP_ALIVE_SECONDS = 75  # Longer than a proxy's 60, so that the proxy is the one to close.
_LAST_ANSWER_SECONDS = 3  # After the drain, for the answers to be written and sent.
_OPEN_FILES = 10_240  # The most that every macOS allows. Its default of 256 is used up by 40 pages.
# On Windows, asyncio's own loop stops listening for good once a client resets a connection that wasn't yet
# accepted (CPython issue 93821), and its selector loop takes only 512 sockets.
_LOOP = "winloop:new_event_loop" if sys.platform == "win32" else "uvloop"


def _checked_settings() -> Settings:
    try:
        limits()
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"DESCENTLAB_{str(fault['loc'][0]).upper()}"
        raise InputError("server.bad_setting", name=name, reason=fault["msg"]) from None


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))


def _listen(host: str, port: int) -> socket.socket:
    """Opened before the slow imports, so that an early client waits and a taken port shows at once."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = (error.strerror or "").partition(" (while")[0]
        raise InputError("server.cannot_listen", host=host, port=port, reason=reason) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def greeting(chosen: Settings) -> list[str]:
    lines = [say("server.serving", url=own_url(chosen))]
    if chosen.classroom:
        urls = room_urls(chosen)
        lines.append(say("server.hand_out", url=urls[0]) if urls else say("server.address_unknown"))
        if urls[1:]:
            lines.append(say("server.other_addresses", urls=", ".join(urls[1:])))
    if chosen.class_code:
        lines.append(say("server.code_is_needed"))
    return lines


def serve() -> int:
    wanted = _checked_settings()
    allow_many_connections()
    listener = _listen(wanted.listen_host, wanted.port)
    os.environ["DESCENTLAB_PORT"] = str(listener.getsockname()[1])
    print(*greeting(settings()), sep="\n", flush=True)

    config = uvicorn.Config(
        "descentlab.api.app:create_app",
        factory=True,
        workers=1,  # Of its own. Ours are in `api/workers`.
        loop=_LOOP,
        http="descentlab.api.connections:ImpatientProtocol",
        ws="none",
        lifespan="on",
        log_config=CONFIGURATION,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=int(wanted.drain_seconds) + _LAST_ANSWER_SECONDS,
    )
    # Uvicorn raises the signal again once it has drained, which would count as a failure.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))
    server = uvicorn.Server(config)
    server.run([listener])
    return 0 if server.started else 1
