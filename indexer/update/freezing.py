"""Which versions may be read again. A folder or a branch holds one version at a time: the latest."""

from dataclasses import replace

from indexer.text.versions import version_key
from indexer.update.settings import Target, origin_of


def freeze(targets: list[Target], new: set[str]) -> list[Target]:
    """Freeze each version that shares its origin and ref with a later one. `new` are those just added."""
    settled = []
    for target in targets:
        rivals = [other for other in targets if other is not target and _share_origin(target, other)]
        if target.from_config and not rivals:
            frozen = False  # Its config has given it an origin of its own.
        else:
            frozen = target.frozen or any(
                not other.frozen and _is_later(other, target, new) for other in rivals
            )
        settled.append(replace(target, frozen=frozen))
    return settled


def _share_origin(first: Target, second: Target) -> bool:
    one, other = first.config, second.config
    if one.name != other.name or one.tags or other.tags or not one.location or one.package:
        return False
    # Versions that live side by side, such as `v1/` and `v2/`, are told apart by what they include.
    side_by_side = one.include and other.include and set(one.include).isdisjoint(other.include)
    return origin_of(one) == origin_of(other) and first.ref == second.ref and not side_by_side


def _is_later(first: Target, second: Target, new: set[str]) -> bool:
    """Numbers say which is later. Of labels such as `beta` and `main`, it is the one that was just added."""
    one, other = version_key(first.config.version), version_key(second.config.version)
    are_numbered = one[0] and other[0]
    if not are_numbered and (first.label in new) != (second.label in new):
        return first.label in new
    return one > other
