"""A listening socket with the application behind it."""

import re
import secrets
import socket
from collections.abc import Iterable
from os import PathLike

import uvicorn

from fewface.errors import GalleryError, InputError
from fewface.gallery import Gallery
from fewface.web.access import is_loopback
from fewface.web.accounts import LOOPBACK, tells_accounts
from fewface.web.app import create_app

TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{16,}")
SECONDS_TO_FINISH = 10


def token_for(address: str, given: str | None) -> str | None:
    """The token that a server on `address` demands: none if it can tell its owner without."""
    if given is None:
        return None if is_loopback(address) and tells_accounts() else secrets.token_urlsafe(24)
    if not TOKEN.fullmatch(given):
        raise InputError("A token needs 16 characters or more: letters, digits and . _ ~ + / = -")
    return given


class Server:
    """Holds its port from construction, and answers from `run` until `stop` or a signal.

    Port 0 takes any that is free; `url` says which. See `create_app` for `folders`.
    """

    def __init__(
        self,
        gallery: Gallery,
        host: str = LOOPBACK,
        port: int = 0,
        token: str | None = None,
        folders: Iterable[str | PathLike[str]] = (),
    ) -> None:
        if not gallery.exists() and not gallery.path.parent.is_dir():
            raise GalleryError(f"There is no folder {gallery.path.parent} to keep a gallery in.")
        self.token = token_for(host, token)
        app = create_app(gallery, self.token, folders)
        self._socket = _listen(host, port)
        self.url = url_of(*self._socket.getsockname()[:2])
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(
                app,
                log_level="warning",
                access_log=False,  # Queries hold people's names.
                proxy_headers=False,
                ws="none",
                timeout_graceful_shutdown=SECONDS_TO_FINISH,
            )
        )

    @property
    def link(self) -> str:
        """The address to open. The token is in its fragment, which a browser never sends."""
        return f"{self.url}/#token={self.token}" if self.token else self.url

    def run(self) -> None:
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def url_of(address: str, port: int) -> str:
    if address in ("0.0.0.0", "::"):
        address = socket.gethostname()
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another; "
            "0 takes any that is free.",
            "port-taken",
        ) from error
    # asyncio sets this only on sockets that it made; without it, answers wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
