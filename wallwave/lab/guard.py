"""Keeping other web sites out: they can make a browser send requests to any local port."""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wallwave.lab.limits import MAX_UPLOAD_BYTES

# Vue compiles its templates in the browser, which takes eval.
_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"
_FORM_OVERHEAD_BYTES = 10_000


@dataclass(frozen=True)
class Guard:
    """Wraps the whole application, the websocket included."""

    app: ASGIApp
    host_names: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        reason = scope["type"] != "lifespan" and self._refusal(Headers(scope=scope))
        if not reason:
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(reason, status_code=403)(scope, receive, send)

    def _refusal(self, headers: Headers) -> str:
        host = headers.get("host", "")
        if not self._is_own(host):
            return "The lab is not served under this name; use the address that it printed."
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        follows_link = headers.get("sec-fetch-dest") == "document"
        origin = headers.get("origin", f"http://{host}")
        if origin.partition("://")[2] != host or (from_elsewhere and not follows_link):
            return "The lab answers only its own pages."
        size_bytes = int(headers.get("content-length", 0))
        if "transfer-encoding" in headers or size_bytes > MAX_UPLOAD_BYTES + _FORM_OVERHEAD_BYTES:
            return f"An upload must state its size, of at most {MAX_UPLOAD_BYTES:,} bytes."
        return ""

    def _is_own(self, host: str) -> bool:
        """A stranger's name can be pointed at this machine (DNS rebinding); a number cannot."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.host_names or bool(ipaddress.ip_address(name))
        return False
