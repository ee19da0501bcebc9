"""Read a package's API from files in memory, and extract its pages as an update would."""

from indexer.packages.api import python, typescript
from tests.support.api import Memory
from tests.support.extracting import extracted


class Read:
    def __init__(self, api):
        self.pages = api.pages
        self.unresolved = [(one.kind, one.target) for one in api.unresolved]
        self.sections = [
            section for key, text in api.pages.items() for section in extracted(text, key).sections
        ]
        self.names = [name for section in self.sections for name in section.names]
        self.all_text = "\n\n".join(block.text for section in self.sections for block in section.blocks)

    def section(self, name):
        """It is an error if no section has the name, or if several do."""
        (found,) = (section for section in self.sections if name in section.names)
        return found

    def text(self, name):
        return "\n\n".join(block.text for block in self.section(name).blocks[1:])


def read_python(files, name="kit", shown=()):
    return Read(python.read_api(name, Memory(files), shown))


def read_npm(files, name="kit", others=None, shown=()):
    """`others` has the files of other packages, by name. The result notes which were asked for."""
    asked = []

    def lookup(package):
        asked.append(package)
        return Memory(others[package]) if package in (others or {}) else None

    read = Read(typescript.read_api(name, Memory({"package.json": "{}", **files}), lookup, shown))
    read.asked = asked
    return read
