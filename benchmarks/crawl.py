"""Crawl sites on loopback with no settings, and compare with reading the same files as a folder.

    python -m benchmarks.crawl [FOLDER]...

Without arguments it takes the four sites that Debian packages. Vectors are random. `benchmarks.extraction`
checks the folders' text against the truth, so pages with the same text here pass those checks too.
"""

import sys
import tempfile
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.common import Targets, open_library
from benchmarks.extraction import KINDS
from benchmarks.random_vectors import update_randomly
from indexer.text.addresses import address


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, code="-", size="-"):
        self.server.seen.append((self.path, int(code)))

    def log_message(self, *arguments):
        pass


def texts(index):
    (snapshot,) = open_library(index).shelf.snapshots()
    rows = snapshot.table.read(["id", "anchor", "text"]).sort_by("id").to_pylist()
    return {
        address(url): [(rows[row]["anchor"], rows[row]["text"]) for row in snapshot.rows_of(page)]
        for page, url in enumerate(snapshot.column("url"))
    }


def main():
    targets = Targets()
    for folder in sys.argv[1:] or [kind.folder for kind in KINDS.values() if kind.folder]:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        with server, tempfile.TemporaryDirectory() as scratch:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url, server.seen = f"http://127.0.0.1:{server.server_port}/", []
            first = update_randomly(url, Path(scratch) / "site", preset=None)
            server.seen.clear()
            second = update_randomly(url, Path(scratch) / "site", preset=None)
            server.shutdown()
            update_randomly(folder, Path(scratch) / "folder", preset=None)
            crawled, read = texts(Path(scratch) / "site"), texts(Path(scratch) / "folder")
        print(f"{folder}: {len(crawled)} pages crawled in {first.seconds:.1f} s, {len(read)} in the folder")
        print(f"recrawl: {second.seconds:.1f} s,", dict(Counter(code for _, code in server.seen)))
        targets.at_most(
            "pages sent again", sum(code == 200 and address(path) in crawled for path, code in server.seen), 0
        )
        targets.at_most("new generations", second.json["changed"], 0)
        differing = [page for page in crawled if crawled[page] != read.get(page)]
        targets.at_most(f"crawled pages that differ from the folder's {differing[:3]}", len(differing), 0)
    targets.exit()


if __name__ == "__main__":
    main()
