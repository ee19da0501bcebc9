"""What a site said for one URL, and that together with the verdict on it. Neither is ever changed."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from indexer.content.pages import Format
from indexer.sources.site.refusals import Refusal
from indexer.sources.site.verdicts import Kind, Verdict


class Traits(Struct, frozen=True, omit_defaults=True):
    """What tells a page from its copies, and from a wall or an error page."""

    text_hash: str = ""
    """This covers all that a reader sees, so the copies of a page share it."""
    titles_hash: str = ""
    """This covers the title and the main heading."""
    heading_hash: str = ""
    """This covers the main heading, or the title of a page that has none."""
    size: int = 0
    """The main text has this many characters. Counting stops at a few thousand."""
    has_code: bool = False
    mentions_signing_in: bool = False
    reads_like: Refusal | None = None
    """The page's wording is that of this refusal. It may also be a page on that subject."""
    is_brief_refusal: bool = False
    """It reads like a refusal, and has too little else to be plainly a page on that subject."""
    is_certain_refusal: bool = False
    """It reads like a refusal in words that a brief page of a manual would hardly use."""
    echoes_path: bool = False
    """It is the site's page for unknown paths, with this URL's path in it."""

    @property
    def is_wall(self) -> bool:
        """Whether it seems to be a sign-in or error page, which says nothing of the page behind it."""
        return self.is_brief_refusal and self.reads_like is not Refusal.NOT_FOUND


class Response(Struct, frozen=True, omit_defaults=True):
    """After a 304, this is the response of the last crawl, restored from its memo."""

    url: str
    face_value: Verdict
    """This is the verdict that the response gives by itself, before it is set beside others."""
    status: int = 0
    etag: str = ""
    last_modified: str = ""
    format: Format = "html"
    charset: str | None = None
    body_hash: str = ""
    traits: Traits = Traits()
    is_shell: bool = False
    links: tuple[str, ...] = ()
    rejected_links: int = 0
    """This many links were taken out of `links`, since they lead out of the scope."""
    sitemaps: tuple[str, ...] = ()
    target: str = ""
    """A redirect leads here."""
    canonical: str = ""
    twin: str = ""
    """The page offers its Markdown version here."""
    path_template: str = ""
    """On the response for a path that does not exist, this is its text if that quotes the path."""
    load_body: Callable[[], bytes] | None = None

    @property
    def is_unchanged(self) -> bool:
        return self.status == 304

    @property
    def is_temporary_redirect(self) -> bool:
        return self.status in (302, 303, 307)

    @property
    def is_permanent_redirect(self) -> bool:
        return self.status in (301, 308)


@dataclass(frozen=True, slots=True)
class Finding:
    """A response, and the verdict that the crawl has reached on it so far."""

    response: Response
    verdict: Verdict

    @classmethod
    def at_face_value(cls, response: Response) -> "Finding":
        return cls(response, response.face_value)

    @classmethod
    def unasked(cls, url: str, verdict: Verdict) -> "Finding":
        """The finding for a URL that is settled without a request."""
        return cls(Response(url, verdict), verdict)

    @property
    def url(self) -> str:
        return self.response.url

    @property
    def kind(self) -> Kind:
        return self.verdict.kind

    @property
    def traits(self) -> Traits:
        return self.response.traits

    def overruled(self, verdict: Verdict) -> "Finding":
        """Give another verdict. The validators go, so that the next crawl sees the body and judges anew."""
        return Finding(replace(self.response, etag="", last_modified=""), verdict)

    def unmasked(self, verdict: Verdict) -> "Finding":
        """Overrule a response that was not the page that was asked for, and so forget where it leads."""
        return Finding(replace(self.response, links=(), twin=""), self.verdict).overruled(verdict)
