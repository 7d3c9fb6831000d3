"""Who may ask, and what a browser may do with the answer."""

import re
import secrets
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewface.web.accounts import is_own_account
from fewface.web.failures import problem

API = "/api"
HOST = re.compile(r"(?:\[(?P<bracketed>[\da-f:.]+)\]|(?P<plain>[\w.-]+))(?::\d+)?")
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
OWN_ACCOUNT_ONLY = (
    "This server answers only the account that started it. To let others in, start it with a "
    "token in FEWFACE_TOKEN."
)
PROTECTIVE_HEADERS = {
    # A cached face would outlive its removal from the gallery.
    "Cache-Control": "no-store",
    "Content-Security-Policy": CONTENT_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Decided without a look-up: another site can point its own name at this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    """Refuses other sites always, and other machines and accounts unless they hold the token.

    The token travels in a header, never a cookie, which every port of the host would be sent.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(PROTECTIVE_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_protected)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        # The page's own files hold nothing of the gallery, and must load to ask for the token.
        is_private = scope["path"].removeprefix(scope.get("root_path", "")).startswith(API)
        if not self._token and not _is_local(scope, headers):
            return problem(403, "This server answers only to localhost and 127.0.0.1.")
        if _is_from_another_site(headers, is_private):
            return problem(403, "Another site may not use this gallery.")
        if not self._token and is_private and not is_own_account(scope["client"], scope["server"]):
            return problem(403, OWN_ACCOUNT_ONLY)
        if self._token and is_private and not _bears(headers, self._token):
            response = problem(401, "Send this server's token as 'Authorization: Bearer TOKEN'.")
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        return None


def _is_local(scope: Scope, headers: Headers) -> bool:
    host = HOST.fullmatch(headers.get("host", "").lower())
    client, _ = scope.get("client") or ("", 0)
    # Servers put what these headers claim in place of the client's real address.
    if "x-forwarded-for" in headers or "forwarded" in headers:
        return False
    return bool(host and is_loopback(host["bracketed"] or host["plain"]) and is_loopback(client))


def _is_from_another_site(headers: Headers, is_private: bool) -> bool:
    host, origin = headers.get("host", "").lower(), headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return True
    # Pictures and scripts are fetched with no Origin.
    return is_private and headers.get("sec-fetch-site", "none") not in ("none", "same-origin")


def _bears(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), token.encode())
