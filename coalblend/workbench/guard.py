"""Keeps other web sites away from the workbench."""

from typing import Any

from starlette.responses import PlainTextResponse

_HEADERS = [
    (b"x-frame-options", b"DENY"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class SameComputerOnly:
    """A foreign Host is a DNS rebinding attack, and a foreign Origin is another site's script."""

    def __init__(self, app: Any, port: int) -> None:
        self.app = app
        self.hosts = {f"{name}:{port}".removesuffix(":80").encode() for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_with_headers(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        headers = dict(scope.get("headers", ()))
        host = headers.get(b"host", b"").lower()
        own = host in self.hosts and headers.get(b"origin", b"http://" + host).lower() == b"http://" + host
        if own or scope["type"] == "lifespan":
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("The workbench answers only its own pages on this computer.", 403)(
                scope, receive, send
            )
