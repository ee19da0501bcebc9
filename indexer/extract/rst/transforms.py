"""Steps that run before docutils' own, to keep those from failing or growing faster than the page."""

from collections.abc import Iterator

from docutils import nodes
from docutils.transforms import Transform
from docutils.transforms.references import PropagateTargets, Substitutions

from indexer.errors import Unreadable

MAX_NESTED = 1000


class MendSubstitutions(Transform):
    """docutils fails on a substitution that uses one defined elsewhere, such as Sphinx's `|version|`."""

    default_priority = Substitutions.default_priority - 2

    def apply(self) -> None:
        for definition in self.document.substitution_defs.values():
            for use in list(definition.findall(nodes.substitution_reference)):
                if use["refname"].lower() not in self.document.substitution_names:
                    use.parent.replace(use, nodes.Text(use.rawsource))
            # The `unicode` directive can name half of a surrogate pair, which cannot be stored.
            for text in list(definition.findall(nodes.Text)):
                text.parent.replace(text, nodes.Text(text.encode(errors="replace").decode()))


class CheckSubstitutions(Transform):
    """Twenty substitutions, each of which uses the last one twice, would make a million nodes."""

    default_priority = Substitutions.default_priority - 1

    def apply(self) -> None:
        uses = {
            name.lower(): [use["refname"].lower() for use in node.findall(nodes.substitution_reference)]
            for name, node in self.document.substitution_defs.items()
        }
        counts: dict[str, int] = {}

        def nested(name: str) -> int:
            if name not in counts:
                counts[name] = 0  # This ends a circle, which docutils reports itself.
                counts[name] = sum(1 + nested(inner) for inner in uses.get(name, ()))
            return counts[name]

        if any(nested(name) > MAX_NESTED for name in uses):
            raise Unreadable(
                f"a substitution in it holds over {MAX_NESTED:,} others; simplify it, or exclude the page"
            )


class AttachLabels(Transform):
    """Give each label, `.. _name:`, to what follows it. docutils does the same in quadratic time."""

    default_priority = PropagateTargets.default_priority - 1

    def apply(self) -> None:
        waiting: list[nodes.Element] = []
        for node in _blocks_in(self.document):
            if _is_label(node):
                waiting.append(node)
            elif waiting and not _is_in_message(node):
                is_unseen = isinstance(node, nodes.Invisible | nodes.Targetable)
                can_hold = isinstance(node, nodes.target) or not is_unseen
                self._attach(waiting, node if can_hold else waiting.pop())
                waiting = []
        if waiting:
            self._attach(waiting, waiting.pop())

    def _attach(self, labels: list[nodes.Element], node: nodes.Element) -> None:
        for label in reversed(labels):
            node["ids"] += label["ids"]
            node["names"] += label["names"]
            self.document.ids.update(dict.fromkeys(label["ids"], node))
            label["refid"] = label["ids"][0]  # With this, docutils leaves it alone.
            label["ids"], label["names"] = [], []
            label.note_referenced_by(id=label["refid"])
            self.document.note_refid(label)


def _blocks_in(parent: nodes.Element) -> Iterator[nodes.Element]:
    """Yield the elements in order, but not the inline ones, which are most of a page and are no labels."""
    for node in parent.children:
        if isinstance(node, nodes.Element):
            yield node
            if not isinstance(node, nodes.TextElement):
                yield from _blocks_in(node)


def _is_label(node: nodes.Element) -> bool:
    if not isinstance(node, nodes.target):
        return False
    return not {"refid", "refname", "refuri"} & node.attributes.keys()


def _is_in_message(node: nodes.Element) -> bool:
    return isinstance(node, nodes.system_message) or isinstance(node.parent, nodes.system_message)
