"""Steps that run before docutils' own, to keep those from failing or growing faster than the page."""

from itertools import groupby

from docutils import nodes
from docutils.transforms import Transform
from docutils.transforms.references import PropagateTargets, Substitutions

from indexer.documents import Unreadable

MAX_NESTED = 1000
MAX_TARGETS = 100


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


class LimitTargets(Transform):
    """Keep only the last of a long run of targets. docutils hands each one all the names of those before."""

    default_priority = PropagateTargets.default_priority - 1

    def apply(self) -> None:
        parents = {id(target.parent): target.parent for target in self.document.findall(nodes.target)}
        for parent in parents.values():
            kept: list[nodes.Node] = []
            for is_label, run in groupby(parent.children, _is_label):
                children = list(run)
                kept += children[-MAX_TARGETS:] if is_label else children
            parent.children = kept


def _is_label(node: nodes.Node) -> bool:
    """Whether it is a target that names what follows it."""
    if not isinstance(node, nodes.target) or node.children:
        return False
    return not {"refid", "refname", "refuri"} & node.attributes.keys()
