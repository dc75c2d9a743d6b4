"""Who may use the server: its own pages and programs, and on a network only with the token."""

import secrets
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from snoot.web.rendering import refusal

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "[::1]"})

_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self';"
    " frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-resource-policy", b"same-origin"),
    # Under "no-referrer", browsers send a form's Origin as null.
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    # Under "no-store", going back to a page would lose the results in it.
    (b"cache-control", b"private, no-cache"),
]


@dataclass(frozen=True, slots=True)
class Access:
    hosts: frozenset[str] = LOOPBACK_NAMES
    """This machine's names. Another name in `Host` is a web site that has pointed itself at us."""
    token: str | None = None


class Guard:
    """Refuse foreign hosts, foreign origins and missing tokens, before any body is read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        request = Request(scope)
        answer = self._check_site(request) or self._check_token(request) or self._app
        await answer(scope, receive, send_with_headers)

    def _check_site(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdecimal() else host) not in self._access.hosts:
            return refusal(request, 403, "the Host header is not a name of this computer")
        if request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return refusal(request, 403, "pages from other sites may not use this server")
        return None

    def _check_token(self, request: Request) -> Response | None:
        token = self._access.token
        # The sign-in message needs its style sheet, which holds nothing private.
        if token is None or request.scope["path"].startswith("/static/"):
            return None

        def is_token(text: str) -> bool:
            return secrets.compare_digest(text.encode(), token.encode())

        # Browsers share cookies between ports.
        cookie = f"snoot-{request.url.port}"
        if is_token(request.query_params.get("token", "")):
            if request.scope["path"] != "/":
                return None
            # Move the token out of the address bar, and so out of bookmarks and screenshots.
            redirect = RedirectResponse("/", 303)
            redirect.set_cookie(cookie, token, httponly=True, samesite="lax")
            return redirect
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if is_token(bearer if scheme.lower() == "bearer" else request.cookies.get(cookie, "")):
            return None
        message = "this server needs its token: open the link, or scan the code, that it printed"
        return refusal(request, 401, message, {"WWW-Authenticate": "Bearer"})
