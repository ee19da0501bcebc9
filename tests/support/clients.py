"""Projects to run `setup` in, and a client that starts the server from the entry that it wrote."""

import os
import subprocess
from functools import cache

from mcp import StdioServerParameters

from tests.support.docs import write
from tests.support.mcp import connect

_WITHOUT_NETWORK = ["/usr/bin/unshare", "--user", "--map-current-user", "--net"]


def project(folder, page):
    """A project whose config indexes one page, as a source that is named after the folder."""
    config = f'[[sources]]\nname = "{folder.name}"\nfolder = "docs"\n'
    return write(folder, {"docdelta.toml": config, f"docs/{page}.md": f"# {page}\n\nAll about the {page}.\n"})


@cache
def _can_drop_the_network():
    found = os.path.exists(_WITHOUT_NETWORK[0])  # noqa: PTH110
    return found and subprocess.run([*_WITHOUT_NETWORK, "/bin/true"], capture_output=True).returncode == 0


def start(entry, cwd, **options):
    """The server gets only its entry's variables, and no network where the system can take that away."""
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), "http://127.0.0.1:9")
    # The SDK would pass these two on.
    bare = {"PATH": "", "HOME": os.environ["HOME"] + "/elsewhere"}
    command = [*(_WITHOUT_NETWORK if _can_drop_the_network() else []), entry["command"], *entry["args"]]
    environment = proxies | bare | entry["env"]
    return connect(
        StdioServerParameters(command=command[0], args=command[1:], env=environment, cwd=cwd), **options
    )


def sources(session):
    return session.tools()["search_docs"].description.partition("Indexed: ")[2].removesuffix(".")
