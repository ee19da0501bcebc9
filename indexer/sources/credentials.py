"""A source's secrets, from its URL and from the variables that its settings name."""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from indexer.bindings import Agrees, bind, check_name, never
from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError
from indexer.sources.locations import SECRET_PARAMETER
from indexer.text.addresses import is_web

REDACTED = "REDACTED"

# Hosts that take a token in place of the user's name ask for one of these as the password.
_PLACEHOLDER_PASSWORDS = ("", "x", "x-oauth-basic")
# Every parser of URLs finds the same host in what this matches.
_ORIGIN = re.compile(
    r"(https?)://(?:[^/?#\\[\]]*@)?([\w.-]+(?::\d+)?|\[[\da-f:]+\](?::\d+)?)(?:/|[?#][^/@]*(?:/|\Z)|\Z)", re.I
)


def authorize(configs: Iterable[SourceConfig], agrees: Agrees = never) -> None:
    """Raise `DocdeltaError` if a source would send a variable where its owner has not said that it may go.

    At a variable's first use, the user is asked about the origins of all the sources that name it.
    """
    origins: dict[str, set[str]] = {}
    for config in configs:
        for variable in filter(None, (config.token_env, *config.headers_env.values())):
            origin = _origin(config)
            is_free = check_name(variable, origin)
            if is_free and origin and os.environ.get(variable, "").strip():
                origins.setdefault(variable, set()).add(origin)
    if origins:
        bind(origins, agrees)


@dataclass(frozen=True, slots=True, repr=False)
class Credentials:
    token: str | None
    login: tuple[str, str] | None
    headers: dict[str, str]
    query: str
    """The parameters of the URL that look like tokens."""

    @classmethod
    def of(cls, config: SourceConfig) -> "Credentials":
        authorize([config])
        location = config.location.removeprefix("git+")
        try:
            url = urlsplit(location if is_web(location) else "")
        except ValueError:
            raise _malformed(config) from None
        for name in config.headers_env:
            if not re.fullmatch(r"[\w-]+", name, re.ASCII):
                raise DocdeltaError(f"{name!r} in `headers_env` is not the name of a header", "correct it")
        return cls(
            token=_variable(config.token_env) if config.token_env else None,
            login=(unquote(url.username or ""), unquote(url.password or "")) if "@" in url.netloc else None,
            headers={name: _variable(variable) for name, variable in config.headers_env.items()},
            query="&".join(filter(SECRET_PARAMETER.match, url.query.split("&"))),
        )

    def redact(self, data: bytes) -> bytes:
        """Remove the secrets that a server echoes. Values that could be ordinary words are left."""
        for secret in sorted(self._secrets(), key=lambda secret: (-len(secret), secret)):
            data = data.replace(secret.encode(), REDACTED.encode())
        # However plain its value, a parameter of the URL gives itself away by its name.
        for parameter in filter(None, self.query.split("&")):
            blanked = f"{parameter.partition('=')[0]}={REDACTED}".encode()
            echo = rb"(?<=[?&;])" + re.escape(parameter.encode()) + rb"(?![\w%-])"
            data = re.sub(echo, blanked.replace(b"\\", b"\\\\"), data)
        return data

    def _secrets(self) -> set[str]:
        values = [self.token or ""]
        for parameter in self.query.split("&"):
            value = parameter.partition("=")[2]
            values += [value, unquote(value)]
        for header in self.headers.values():
            for part in re.split(r"[;\s]+", header):
                values += [part, part.partition("=")[2]]
        if self.login:
            user, password = self.login
            values.append(b64encode(f"{user}:{password}".encode()).decode())
            if password not in _PLACEHOLDER_PASSWORDS:
                values.append(password)
            elif re.search(r"[^\W_]{16}", user) and re.search(r"\d", user):
                values.append(user)
        secrets = set(filter(looks_secret, values))
        return secrets | {quote(secret, safe="") for secret in secrets}


def looks_secret(value: str) -> bool:
    """Whether a value is too long or too odd to turn up in a page as an ordinary word."""
    has_digit = any(character.isdigit() for character in value)
    has_letter = any(character.isalpha() for character in value)
    if has_digit and has_letter:
        return len(value) >= 8
    return len(value) >= (16 if value.isalpha() else 12)


def _origin(config: SourceConfig) -> str | None:
    """Where a source's variables are sent. Folders and git over SSH send them nowhere."""
    location = config.location.removeprefix("git+")
    if config.kind != "site" and not is_web(location):
        return None
    match = _ORIGIN.match(location)
    if match is None:
        raise _malformed(config)
    scheme, host = match[1].lower(), match[2].lower()
    return f"{scheme}://" + host.removesuffix(":443" if scheme == "https" else ":80")


def _malformed(config: SourceConfig) -> DocdeltaError:
    return DocdeltaError(f"the URL of the source {config.name} is malformed", "check it")


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not value:
        raise DocdeltaError(f"the variable {name} is not set", "set it, or remove it from the config")
    if not (value.isascii() and value.isprintable()):
        raise DocdeltaError(f"the variable {name} holds characters that a header cannot", "check its value")
    return value
