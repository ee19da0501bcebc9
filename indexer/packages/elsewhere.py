"""The well-known packages whose guides are in a repository of their own, which has no tags for them."""

from dataclasses import dataclass, field

from indexer.packages.repositories import Address


@dataclass(frozen=True)
class Elsewhere:
    repository: str
    """This is its owner and name on GitHub."""
    folders: tuple[str, ...]
    """The guides are in these. One that the repository no longer has is passed over."""
    urls: dict[str, str] = field(default_factory=dict)
    """This says where the pages are published, if no generator's configuration does."""

    @property
    def address(self) -> Address:
        return Address(f"https://github.com/{self.repository}")


_REACT_URLS = {"src/content/*/index.md": "https://react.dev/*", "src/content/*.md": "https://react.dev/*"}
_NEST = Elsewhere("nestjs/docs.nestjs.com", ("content",))

ELSEWHERE = {
    "npm:@babel/core": Elsewhere("babel/website", ("docs",)),
    "npm:@nestjs/common": _NEST,
    "npm:@nestjs/core": _NEST,
    "npm:astro": Elsewhere("withastro/docs", ("src/content/docs/en",)),
    "npm:drizzle-orm": Elsewhere("drizzle-team/drizzle-orm-docs", ("src/content/docs",)),
    "npm:express": Elsewhere("expressjs/expressjs.com", ("src/content/docs/en", "en")),
    "npm:hono": Elsewhere("honojs/website", ("docs",)),
    "npm:preact": Elsewhere("preactjs/preact-www", ("content/en/guide",)),
    "npm:react": Elsewhere(
        "reactjs/react.dev",
        ("src/content/learn", "src/content/reference", "src/content/warnings"),
        _REACT_URLS,
    ),
    "npm:react-dom": Elsewhere("reactjs/react.dev", ("src/content/reference/react-dom",), _REACT_URLS),
    "npm:react-native": Elsewhere("facebook/react-native-website", ("docs",)),
    "npm:sequelize": Elsewhere("sequelize/website", ("docs",)),
    "npm:tailwindcss": Elsewhere(
        "tailwindlabs/tailwindcss.com", ("src/docs",), {"src/docs/*.mdx": "https://tailwindcss.com/docs/*"}
    ),
    "npm:typescript": Elsewhere(
        "microsoft/TypeScript-Website",
        ("packages/documentation/copy/en", "packages/tsconfig-reference/copy/en"),
    ),
    "npm:vue": Elsewhere("vuejs/docs", ("src/guide", "src/api", "src/glossary", "src/style-guide")),
    "npm:webpack": Elsewhere(
        "webpack/webpack.js.org",
        tuple(f"src/content/{name}" for name in ("api", "concepts", "configuration", "guides", "plugins")),
    ),
}
