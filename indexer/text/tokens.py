"""Blank the access tokens that services mark with a well-known prefix, such as GitHub's `ghp_`.

The prefix stays, so a page still shows what kind of token goes there. Placeholders stay whole.
"""

import re
import string
from collections.abc import Callable, Iterator

VERSION = 1
"""Raise it when more tokens are found. Updates then look through the stored pages again."""
BLANK = "…"
_TELLING_CHARACTERS = 10

_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_HEX = "[0-9a-f]"

# Each row has a prefix, and the secret that follows it.
_KINDS = {
    "Age": ("AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    "Atlassian": ("ATATT3", "[A-Za-z0-9_=-]{100,}"),
    "AWS": ("A[KS]IA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
    "Databricks": ("dapi", f"{_HEX}{{32}}"),
    "DigitalOcean": ("do[opr]_v1_", f"{_HEX}{{64}}"),
    "Docker": ("dckr_[po]at_", f"{_URL_SAFE}{{27,}}"),
    "GitHub": ("gh[pousr]_", f"{_ALNUM}{{30,}}"),
    "GitHub, fine-grained": ("github_pat_", "[A-Za-z0-9_]{40,}"),
    "GitLab": ("gl(?:pat|dt|rt|ptt|cbt|oas)-", rf"{_URL_SAFE}{{20,}}(?:\.[a-z0-9]{{2}}\.[a-z0-9]{{9}})?"),
    "Google API key": ("AIza", f"{_URL_SAFE}{{35,}}"),
    "Google OAuth secret": ("GOCSPX-", f"{_URL_SAFE}{{28,}}"),
    "Google OAuth token": (r"ya29\.", rf"(?:[a-z]\.)?{_URL_SAFE}{{40,}}"),
    "Grafana": ("gl(?:sa|c)_", "[A-Za-z0-9_+/=]{40,}"),
    "Groq": ("gsk_", f"{_ALNUM}{{48,}}"),
    "HashiCorp Vault": (r"hv[sb]\.", f"{_URL_SAFE}{{24,}}"),
    "Hugging Face": ("hf_", f"{_ALNUM}{{30,}}"),
    "LangSmith": ("lsv2_(?:pt|sk)_", "[0-9a-f_]{40,}"),
    "Linear": ("lin_api_", f"{_ALNUM}{{40,}}"),
    "Notion": ("ntn_", f"{_ALNUM}{{40,}}"),
    "npm": ("npm_", f"{_ALNUM}{{36,}}"),
    "NVIDIA": ("nvapi-", f"{_URL_SAFE}{{60,}}"),
    "OpenAI, Anthropic and others": ("sk-(?:proj-|ant-)?", f"{_URL_SAFE}{{32,}}"),
    "Perplexity": ("pplx-", f"{_ALNUM}{{48,}}"),
    "Pinecone": ("pcsk_", "[A-Za-z0-9_]{50,}"),
    "PyPI": ("pypi-Ag", f"{_URL_SAFE}{{50,}}"),
    "Replicate": ("r8_", f"{_ALNUM}{{37,}}"),
    "RubyGems": ("rubygems_", f"{_HEX}{{48}}"),
    "SendGrid": (r"SG\.", rf"{_URL_SAFE}{{22}}\.{_URL_SAFE}{{43}}"),
    "Sentry": ("sntry[su]_", "[A-Za-z0-9_+/=]{60,}"),
    "Shopify": ("shp(?:at|ca|pa|ss)_", "[0-9a-fA-F]{32}"),
    "Slack": ("xox[abeprs]-", "[A-Za-z0-9-]{24,}"),
    "Slack app": ("xapp-", "[0-9]-[A-Za-z0-9-]{24,}"),
    "Slack webhook": (r"hooks\.slack\.com/services/", f"T[A-Z0-9]{{8,12}}/B[A-Z0-9]{{8,12}}/{_ALNUM}{{24}}"),
    "Stripe": ("sk_(?:live|test)_", f"{_ALNUM}{{24,}}"),
    "Stripe, restricted": ("rk_(?:live|test)_", f"{_ALNUM}{{24,}}"),
    "Stripe webhook": ("whsec_", f"{_ALNUM}{{32,}}"),
    "Supabase": ("sb(?:p|_secret)_", f"{_URL_SAFE}{{31,}}"),
    "Tailscale": ("tskey-", "[A-Za-z0-9-]{32,}"),
    "Tavily": ("tvly-(?:dev-|prod-)?", f"{_ALNUM}{{32,}}"),
    "xAI": ("xai-", f"{_ALNUM}{{60,}}"),
}
# A token starts a word, or follows an escape that ends in a letter or digit: `\n`, `%3D`, `\u003d`, a colour.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2})|(?<=[0-9\[]m))"
_CHOICES = "|".join(f"{prefix.replace('_', '__?')}({secret})" for prefix, secret in _KINDS.values())
_TOKEN = f"{_START}(?:{_CHOICES})"
"""This is compiled on first use, which a command that reads no page is spared."""

# Every token lies in a run of 20 or more of these characters. To look only there is several times quicker.
_RUN_CHARACTERS = (string.ascii_letters + string.digits + "_.+/=-").encode()
_AS_MASK = bytes(ord("x") if byte in _RUN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * 20 + b"x*")

_FILLER = re.compile(r"(.)\1{4,}")
_ALPHABET = "abcdef?g?h?i?j?k?l?m?n?o?p?q?r?s?t?u?v?w?x?y?z?"
_COUNTING = re.compile(f"0?1234567?8?9?0?|{_ALPHABET}|{_ALPHABET.upper()}")
_PLACEHOLDER_WORD = re.compile("EXAMPLE|[Ee]xample|YOUR[_-]|[Yy]our[_-]|(?i:placeholder|redacted)")
_WORDS = re.compile(r"(?:[a-z]++|[A-Z]++|[a-z]*+(?:[A-Z][a-z]{2,}+)++)[0-9]{0,2}|[a-z0-9]{1,8}|.{0,3}")
"""This matches one part of an identifier or a file's name, such as `pool`, `HTTP2` or `gpt4o`."""


def holds_token(text: str) -> bool:
    return any(find_secrets(text))


def blank_tokens(text: str) -> str:
    """Return the text with the same lines, and with `…` in place of each token's secret."""
    parts, position = [], 0
    for start, end in find_secrets(text):
        parts += [text[position:start], BLANK]
        position = end
    return "".join([*parts, text[position:]])


def blanker(text: str) -> Callable[[str], str] | None:
    """Return a function that blanks the tokens of `text` in what was made of it, or None if it has none.

    There a token may be cut short, or in lower case, as in an anchor.
    """
    starts = {re.escape(text[start : start + _TELLING_CHARACTERS]) for start, _ in find_secrets(text)}
    if not starts:
        return None
    remnant = re.compile(f"(?:{'|'.join(sorted(starts))}){_URL_SAFE}*", re.IGNORECASE)
    return lambda made: remnant.sub(BLANK, blank_tokens(made))


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each token's secret starts and ends."""
    text = text.replace("\\_", "__")  # Markdown may escape an underscore. This keeps every position.
    mask = text.encode("ascii", "replace").translate(_AS_MASK)
    for run in _LONG_RUN.finditer(mask):
        for token in re.compile(_TOKEN).finditer(text, *run.span()):
            assert token.lastindex, "each kind has one group"
            if not _is_placeholder(token[token.lastindex]):
                yield token.span(token.lastindex)


def _is_placeholder(secret: str) -> bool:
    """Tell made-up secrets (`xxxxxxxx`, `12345678`, `your-key`) and long identifiers from random ones."""
    if _PLACEHOLDER_WORD.search(secret):
        return True
    if len(_COUNTING.sub("", _FILLER.sub("", secret))) < 12:
        return True
    if secret.isalnum() and secret.isupper():
        return False  # The ID of an AWS key can be all capital letters, and is no word.
    return all(_WORDS.fullmatch(part) for part in re.split("[-_/.]", secret))
