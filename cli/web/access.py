"""Who may use the console, and from where."""

from collections.abc import Callable, Collection
from secrets import compare_digest, token_urlsafe
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

LOOPBACK = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'none'; form-action 'self'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
SIGN_IN = "Open the address that `unstuck console` printed when it started."
_COOKIE = "unstuck-console"

Identify = Callable[[Request], str | None]


def check_source(request: Request, hosts: Collection[str]) -> None:
    """`Host` keeps out a foreign name that resolves to this machine, and `Origin` foreign forms."""
    host = request.headers.get("host", "").lower()
    try:
        name, origin = urlsplit(f"//{host}").hostname, urlsplit(request.headers.get("origin", ""))
    except ValueError:
        raise HTTPException(400, "The request's Host or Origin is malformed.") from None
    if name not in hosts:
        raise HTTPException(400, f"This console does not answer to the name {host!r}.")
    if request.method == "POST" and origin.netloc.lower() != host:
        raise HTTPException(403, "That form was not sent from this console. Nothing was changed.")


class TokenSession:
    """The token is traded for a cookie, so that it stays out of the addresses that people pass on.

    A browser sends a cookie to every port of a host. So the console lives under a random `path`,
    and the cookie is sent there alone, and not to whatever else listens on this machine.
    """

    def __init__(self, user: str) -> None:
        self.token, self.path, self._user = token_urlsafe(24), f"/{token_urlsafe(9)}", user

    def sign_in(self, request: Request) -> Response:
        if not self._is_token(request.query_params.get("token", "")):
            return PlainTextResponse(SIGN_IN, 403, HEADERS)
        response = RedirectResponse(f"{self.path}/", 303, HEADERS)
        response.set_cookie(_COOKIE, self.token, path=self.path, httponly=True, samesite="lax")
        return response

    def user(self, request: Request) -> str:
        if not self._is_token(request.cookies.get(_COOKIE, "")):
            raise HTTPException(403, SIGN_IN)
        return self._user

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode(errors="replace"), self.token.encode())
