"""An editable documentation site on loopback."""

import hashlib
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from indexer.config.settings import SourceConfig
from indexer.content.pages import Note, Page, Workspace
from indexer.sources.site import SiteSource


@dataclass
class Answer:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)
    fault: str | None = None
    """One of "stall", "drop" and "truncate"."""
    etag: bool = True


@dataclass
class Request:
    path: str
    headers: Message
    method: str = "GET"
    body: bytes = b""
    status: int = 0


Route = str | Answer | Callable[[Request], "str | Answer"]


def page(title, *links, text=None, head="", footer=""):
    """A small page with a menu of links."""
    menu = " ".join(f'<a href="{link}">link</a>' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav>{menu}</nav>"
        f"<main><h1>{title}</h1><p>{text or f'All about {title}.'}</p></main>"
        f"<footer>{footer}</footer></body></html>"
    )


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


def sitemap(*urls, index=False):
    root, item = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    items = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
    return Answer(f'<?xml version="1.0"?><{root}>{items}</{root}>', type="application/xml")


class Site:
    """`with Site({"/docs/": page("Home")}) as site`, then `site.url("/docs/")`.

    `routes` can be changed at any time, `fallback` answers all other paths, and `requests` is the log.
    Answers carry an ETag and honour `If-None-Match`.
    """

    def __init__(self, routes=None):
        self.routes: dict[str, Route] = dict(routes or {})
        self.fallback: Route = Answer("<h1>Not found</h1>", 404)
        self.requests: list[Request] = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path=""):
        return f"http://127.0.0.1:{self._server.server_port}{path}"

    def paths(self):
        return [request.path for request in self.requests]

    def answer(self, request):
        route = self.routes.get(request.path) or self.routes.get(
            request.path.partition("?")[0], self.fallback
        )
        answer = route(request) if callable(route) else route
        return Answer(answer) if isinstance(answer, str) else answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, self.command, sent)
        site.requests.append(request)
        answer = site.answer(request)
        self.close_connection = answer.fault is not None
        if answer.fault == "stall":
            site.closing.wait(60)
        if answer.fault in ("stall", "drop"):
            return
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        request.status, headers = answer.status, dict(answer.headers)
        if answer.type:
            headers["Content-Type"] = answer.type
        if answer.status == 200 and answer.etag and not answer.fault:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:12]}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                request.status, body = 304, b""
        self.send_response(request.status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if answer.fault else body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def scan(url, known=None, workspace=None, allow_shrink=False, **settings):
    """One scan of a site, as the event for each key. A new page has its text in place of `load`."""
    source = SiteSource(
        SourceConfig(name="docs", site=url, **settings), workspace or Workspace(), allow_shrink
    )
    found = {}
    for event in source.scan(known or {}):
        if isinstance(event, Page):
            held = known and event.key in known and known[event.key].hash == event.hash
            found[event.key] = replace(event, load=None if held else event.load().decode())
        elif not isinstance(event, Note):
            found[event.key] = event
    return found
