"""The examples at the end of each `--help`. Each is a purpose and the arguments that serve it."""

EXAMPLES: dict[str, tuple[tuple[str, str], ...]] = {
    "": (
        ("Index a folder, a site, a repository or a package", "update https://www.python-httpx.org/"),
        ("Ask a question", "search 'limit idle connections'"),
        ("Let your coding agent search too", "setup"),
        ("See a command's options and examples", "update --help"),
    ),
    "update": (
        ("Index a folder, without its drafts", "update ./handbook --exclude drafts/"),
        ("Index the docs of this project's dependencies", "update pyproject.toml"),
        ("Index one version of a package", "update pypi:httpx@0.28"),
        ("Index each release of a repository", "update https://github.com/owner/sdk --tags 'v*'"),
        ("Refresh every index", "update --all"),
        ("Keep a folder's index current while you write", "update ./handbook --watch"),
    ),
    "search": (
        ("Ask in your own words", "search 'cancel a request after a timeout'"),
        ("Look up a name in one source", "search AsyncClient.stream --source httpx"),
        ("Look up something that starts with a dash", "search -- --dry-run"),
    ),
    "read": (
        ("Read a page that a search found", "read guide/pool.md"),
        ("Read one section of it", "read 'guide/pool.md#sizing'"),
    ),
    "status": (
        ("Show the indexes that answer in this folder", "status"),
        ("Show one index, for a script", "status --index handbook --json"),
    ),
    "changes": (
        ("Show what the last update changed", "changes"),
        ("Compare two versions on one subject", "changes proxy --source httpx --from 0.27 --to 0.28"),
    ),
    "setup": (
        ("Choose among the clients that are installed", "setup"),
        ("Connect two clients", "setup claude-code cursor"),
        ("Tell agents in AGENTS.md when to search", "setup --agents-md"),
        ("Disconnect a client", "setup codex --remove"),
    ),
    "remove": (
        ("Take a source out of an index", "remove httpx --index myproject"),
        ("Take out only one version", "remove sdk --version 1.0"),
    ),
    "delete": (
        ("Delete an index", "delete handbook"),
        ("Delete one that is kept in a folder, without being asked", "delete ./build/index --yes"),
    ),
    "preview": (
        ("See how a page would be cut into chunks", "preview guide/pool.md"),
        ("Try a selector on a site's page", "preview https://example.org/guide/ --content article"),
    ),
    "eval": (("Score the search against a file of labelled queries", "eval queries.jsonl"),),
    "sql": (("Count the pages of each source", "sql 'SELECT source, count(*) FROM pages GROUP BY source'"),),
    "publish": (
        ("Publish to a private dataset on the Hugging Face Hub", "publish owner/handbook"),
        ("Publish one index to a shared folder", "publish /mnt/team/docs --index handbook"),
    ),
    "download": (
        ("Fetch an index that someone has published", "download owner/handbook"),
        ("Refresh every index that was downloaded", "download"),
    ),
    "rollback": (("Undo the last update or download", "rollback --index handbook"),),
    "gc": (
        ("Keep only the active generation", "gc --keep 1 --index handbook"),
        ("Delete the package downloads", "gc --packages"),
    ),
    "verify": (("Check an index for damage", "verify --index handbook"),),
    "completion": (
        ('Print the script for zsh; ~/.zshrc runs it with eval "$(...)"', "completion zsh"),
        ("Print the script for fish; config.fish pipes it to `source`", "completion fish"),
    ),
}


def epilog(command: str) -> str | None:
    pairs = [f"  # {purpose}\n  docdelta {arguments}" for purpose, arguments in EXAMPLES.get(command, ())]
    return "examples:\n" + "\n\n".join(pairs) if pairs else None
