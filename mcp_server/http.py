"""Streamable HTTP, for a team."""

import hmac
import signal
import socket
import sys

import anyio.to_thread
import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from indexer.errors import DocdeltaError, UsageError
from indexer.search.library import Library
from indexer.system.hosts import is_loopback
from mcp_server.server import DocsServer

MIN_TOKEN_CHARS = 16
MAX_BODY_BYTES = 200_000
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "cf-connecting-ip")
"""Proxies add headers whose names start with these."""


def serve_http(server: DocsServer, library: Library, host: str, port: int, token: str | None) -> None:
    local = is_loopback(host)
    if not local and not token:
        raise UsageError(f"serving on {host} needs a bearer token", "set DOCDELTA_TOKEN")
    if token and len(token) < MIN_TOKEN_CHARS:
        raise UsageError("DOCDELTA_TOKEN is too short", f"use at least {MIN_TOKEN_CHARS} random characters")
    # A line or a page may have been deleted because these callers should not see it.
    library.shows_deleted = False

    async def health(request: Request) -> Response:
        status = await anyio.to_thread.run_sync(lambda: library.status(verify=True, allow_empty=True))
        keys = ("index", "generation", "created", "age_seconds", "partial")
        indexes = [{key: getattr(index, key) for key in keys} for index in status.indexes]
        damaged = [fault.index for fault in status.damaged]
        report = {"status": "ok" if indexes else "no index", "indexes": indexes, "damaged": damaged}
        return JSONResponse(report, 200 if indexes else 503)

    server.custom_route("/health", ["GET"])(health)
    # No sessions are kept, so clients that vanish cost nothing. `_guarded` makes the checks, for every route.
    app = server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_BODY_BYTES,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    name = f"[{host}]" if ":" in host else host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise DocdeltaError(
            f"cannot listen on {name}:{port} ({error})", "choose another --host or --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"docdelta-mcp: serving http://{name}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
    # uvicorn raises the signal again once it has stopped. As an exception, it lets metrics be flushed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    config = uvicorn.Config(_guarded(app, name, token), log_level="warning", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])


def _is_proxied(request: Request) -> bool:
    """With its default settings nginx adds no header, but it speaks HTTP/1.0, which no MCP client does."""
    has_proxy_header = any(name.startswith(_PROXY_HEADERS) for name in request.headers)
    return has_proxy_header or request.scope["http_version"] == "1.0"


def _guarded(app: ASGIApp, own_name: str, token: str | None) -> ASGIApp:
    """A token makes the Host check needless, which lets a proxy or any DNS name stand in front."""
    hosts = [f"{name}{port}" for name in ("127.0.0.1", "localhost", "[::1]", own_name) for port in ("", ":*")]
    origins = [f"http://{host}" for host in hosts]
    checks = TransportSecurityMiddleware(
        TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins, validate_host=not token)
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None
        if scope["type"] == "http":
            request = Request(scope)
            scheme, _, offered = request.headers.get("authorization", "").partition(" ")
            refusal = await checks.validate_request(request)
            if token and not (
                scheme.lower() == "bearer" and hmac.compare_digest(offered.encode("latin-1"), token.encode())
            ):
                refusal = PlainTextResponse("a bearer token is needed", 401, {"WWW-Authenticate": "Bearer"})
            elif not token and _is_proxied(request):
                refusal = PlainTextResponse("serving through a proxy needs a token; set DOCDELTA_TOKEN", 403)
        await (refusal or app)(scope, receive, send)

    return guarded
