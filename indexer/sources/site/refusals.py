"""Recognising a sign-in wall or an error page that is served as if it were the page."""

import re
from enum import Enum
from urllib.parse import unquote


class Refusal(Enum):
    """Memos store these values, so they stay as they are however a message words them."""

    NOT_FOUND = "not found"
    SIGN_IN = "sign-in page"
    ERROR = "error page"

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {Refusal.NOT_FOUND: "not found", Refusal.SIGN_IN: "sign-in page", Refusal.ERROR: "error page"}
_SIGN_IN = r"(please )?((sign|log)[ -]?(in|on)|single sign-on|sso)( (required|page|(to|with) .*))?"
# Each refusal has two patterns: a page of a manual might have the first as its title, but hardly the second.
_TITLES: dict[Refusal, tuple[str, str]] = {
    Refusal.NOT_FOUND: (
        "404( error)?|error 404",
        r"(error )?(404 )?(page |file |document )?not found( 404)?"
        r"|(this |that )?page (could not be found|does ?n.t exist)",
    ),
    Refusal.SIGN_IN: (
        _SIGN_IN,
        r"(40[13] )?(access denied|forbidden|unauthori[sz]ed|(authentication|authorization|login) required)"
        r"|(your )?session (has )?expired|just a moment|attention required|checking your browser.*",
    ),
    Refusal.ERROR: (
        r"(an? )?error( \d{3})?|oops|5\d\d( error)?|(site |scheduled )?maintenance( mode)?",
        r"(error )?(5\d\d |429 )?((service |site )?(temporarily |currently )?unavailable|bad gateway"
        r"|gateway time-?out|(internal server|internal|server|application|database|unexpected) error"
        r"|too many requests|(oops )?something went wrong|an error (has )?occurred)( 5\d\d)?"
        r"|rate limit exceeded"
        r"|(.* )?(down for|under|undergoing) maintenance|we.ll be (right )?back( soon| shortly)?",
    ),
}
_SENTENCES: dict[Refusal, str] = {
    Refusal.SIGN_IN: r"(sign|log)(g?ed)? ?in to (continue|view|see|read|access)|session has expired",
    Refusal.ERROR: r"try again (later|in a few|shortly)|temporarily unavailable|down for maintenance",
}
_WALL_URL = re.compile(
    r"[/._-](log-?[io]n|sign[_-]?in|sso|saml2?|oauth2?|auth|authorize|authenticate|maintenance|unavailable)\b",
    re.I,
)
_ACCOUNT_URL = re.compile(
    r"/(log-?(in|out)|sign[_-]?(in|up|out)|register|accounts?|profile|dashboard|admin|settings|edit)\b", re.I
)


def recognise(url: str, titles: list[str], content: str, asks_password: bool) -> tuple[Refusal | None, bool]:
    """Which refusal a page reads like, and whether that is beyond doubt if the page is brief."""
    phrases = _phrases(titles, content)
    if asks_password:
        return Refusal.SIGN_IN, any(re.fullmatch(_SIGN_IN, phrase) for phrase in phrases)
    for refusal, (_, unmistakable) in _TITLES.items():
        for phrase in phrases:
            if re.fullmatch(unmistakable, phrase):
                return refusal, not _is_subject(phrase, url)
    for refusal, (ambiguous, _) in _TITLES.items():
        if any(re.fullmatch(ambiguous, phrase) for phrase in phrases):
            return refusal, False
    if len(content) < 300:
        for refusal, sentence in _SENTENCES.items():
            if re.search(sentence, content, re.I):
                return refusal, False
    return None, False


def _phrases(titles: list[str], content: str) -> list[str]:
    """Each title and each of its parts, as lower-case words. A page of a few words counts as a title."""
    titles = [title[:300] for title in titles]
    if len(content) < 60:
        titles.append(content)
    parts = [part for title in titles for part in (title, *re.split(r" [-|–—·•»] |: ", title))]
    return [" ".join(re.findall(r"[\w'’-]+", part.lower())) for part in parts]


def _is_subject(phrase: str, url: str) -> bool:
    """Whether the URL names the phrase. At /status/503, "503 Service Unavailable" is what the page is on."""
    path = re.sub(r"[\W_]", "", unquote(url).lower().split("/", 3)[-1])
    return any(word in path for word in re.findall(r"\w{4,}|\d{3}", phrase) if word != "page")


def leads_to_wall(url: str) -> bool:
    """Whether a redirect's target is named like a sign-in or maintenance page."""
    return bool(_WALL_URL.search(url.partition("?")[0]))


def is_account_page(url: str) -> bool:
    """Whether a URL is one where a sign-in form is to be expected, and hides no documentation."""
    return bool(_ACCOUNT_URL.search(url, len("https://")))
