"""Turns the HTTP reply for one URL into a `Response`. Nothing here makes a request."""

from dataclasses import dataclass
from urllib.parse import unquote

from msgspec.structs import replace

from indexer.content.formats import extension_of, format_of, format_of_media_type
from indexer.content.pages import Format, content_hash
from indexer.sources.site.fetching import Reply
from indexer.sources.site.markup import Markup
from indexer.sources.site.refusals import recognise
from indexer.sources.site.responses import Response, Traits
from indexer.sources.site.urls import path_of, resolve, resolve_all
from indexer.sources.site.verdicts import PAGE, REDIRECT, Cause, Verdict, failed, skipped
from indexer.sources.specs import MEDIA_TYPE, may_be_spec

PROBE = "docdelta-no-such-page"
"""Each crawl asks for this path, to learn how the site answers for one that does not exist."""

_MAX_TEMPLATE_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class UnknownPathPage:
    """A site's page for unknown paths, when it quotes the path and so differs for each of them."""

    probe: Response

    def matches(self, url: str, text: str) -> bool:
        root = unquote(path_of(self.probe.url)).removesuffix(PROBE)
        return text == self.probe.path_template.replace(PROBE, unquote(path_of(url)).removeprefix(root))


def conditions(before: Response | None) -> dict[str, str]:
    """The headers that ask for a body only if it has changed."""
    if before and before.etag:
        return {"If-None-Match": before.etag}
    if before and before.last_modified:
        return {"If-Modified-Since": before.last_modified}
    return {}


def from_status(url: str, reply: Reply, before: Response | None) -> Response | None:
    """The response, if the status settles it. Otherwise the body has to be read."""
    if reply.status == 304 and before and conditions(before):
        return replace(before, status=304)
    if reply.location and (target := resolve(url, reply.location)):
        return Response(url, REDIRECT, reply.status, target=target)
    if reply.status in (404, 410):
        return Response(url, skipped("not found", Cause.NOT_FOUND), reply.status)
    if reply.status not in (200, 203):
        return Response(url, failed(reply.reason), reply.status)
    return None


def with_validators(response: Response, reply: Reply) -> Response:
    """Let the next crawl ask whether this response still holds."""
    etag = reply.headers.get("etag", "")
    return replace(response, etag=etag, last_modified="" if etag else reply.headers.get("last-modified", ""))


def page_format(url: str, reply: Reply) -> Format | None:
    """The format of a reply's body, or None if it is not a page."""
    path = path_of(url)
    if MEDIA_TYPE.fullmatch(reply.media_type):
        # A notebook is served as JSON too. Whether anything else is a spec shows only in its body.
        return "notebook" if format_of(path, code=False) == "notebook" else "openapi"
    if reply.media_type not in ("", "text/plain", "application/octet-stream"):
        return format_of_media_type(reply.media_type)
    if may_be_spec(path):
        return "openapi"
    if extension_of(path) or reply.media_type == "application/octet-stream":
        return format_of(path, code=False)
    return "text" if reply.media_type else "html"


def as_file(body: bytes) -> Markup:
    """Describe a file that has no links to follow, and that is a copy of another only if its bytes are."""
    return Markup(content_hash(body), size=len(body), has_code=True)


def refresh_target(url: str, markup: Markup) -> str | None:
    """Where a page's `<meta>` refresh leads, if that is another page."""
    target = resolve(_base(url, markup), markup.refresh) if markup.refresh else None
    return None if target == url else target


def with_content(
    response: Response, markup: Markup, body: bytes, unknown: UnknownPathPage | None, routes: bool = False
) -> Response:
    """Add what a page's body says. With `routes`, a fragment such as `#/guide` names a page."""
    url, base = response.url, _base(response.url, markup)
    text = "\n".join((*markup.titles, markup.text))
    face_value = _face_value(markup)
    path_template, echoes_path = "", False
    if face_value == PAGE and url.endswith(PROBE):
        if PROBE in text and len(text) < _MAX_TEMPLATE_CHARACTERS:
            path_template = text.encode(errors="replace").decode()
    elif face_value == PAGE and unknown:
        echoes_path = unknown.matches(url, text)
    reads_like, is_certain = recognise(url, markup.titles, markup.content, markup.asks_password)
    traits = Traits(
        text_hash=_hash(text),
        titles_hash=_hash("\n".join(markup.titles)),
        heading_hash=_hash(markup.titles[-1] if markup.titles else "")[:8],
        size=markup.size,
        has_code=markup.has_code,
        mentions_signing_in=markup.mentions_signing_in,
        reads_like=reads_like,
        is_brief_refusal=reads_like is not None and markup.is_brief,
        is_certain_refusal=is_certain,
        echoes_path=echoes_path,
    )
    return replace(
        response,
        face_value=face_value,
        body_hash=content_hash(f"{response.format} {response.charset} ".encode() + body),
        traits=traits,
        links=tuple(link for link in resolve_all(base, markup.hrefs, routes) if link != url),
        canonical=_resolve_if_given(base, markup.canonical),
        twin=_resolve_if_given(base, markup.twin),
        path_template=path_template,
        load_body=lambda: body,
    )


def _face_value(markup: Markup) -> Verdict:
    if markup.titles and markup.titles[0].startswith(("Index of /", "Directory listing for /")):
        return Verdict("page", "directory index", Cause.DIRECTORY_INDEX)
    return PAGE if markup.text.strip() else skipped("empty")


def _base(url: str, markup: Markup) -> str:
    return resolve(url, markup.base) or url


def _resolve_if_given(base: str, href: str) -> str:
    return (resolve(base, href) or "") if href else ""


def _hash(text: str) -> str:
    return content_hash(text.encode(errors="replace"))[:16]
