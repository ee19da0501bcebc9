"""Which sources an update reads, and with which settings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from indexer.config.settings import SourceConfig
from indexer.errors import DocdeltaError, NotFound, Refused, UsageError
from indexer.generations.index import Generation
from indexer.generations.manifest import SourceInfo, label
from indexer.generations.state import State
from indexer.sources import public_location
from indexer.text.versions import version_key
from indexer.update.freezing import freeze
from indexer.update.labelling import with_label
from indexer.update.recognising import find_held
from indexer.update.request import Request
from indexer.update.settings import (
    Target,
    add_exclusions,
    origin_of,
    package_of,
    restore,
    restore_followed,
    with_location,
    with_own_exclusions,
    with_settings,
)

_SHARED = ("preset", "content", "code")
"""Named for one version, these change every version of the source, and so does `exclude`."""


@dataclass(frozen=True)
class Plan:
    read: list[Target]
    keep: list[Target]
    """Sources that are not read, although their settings may change."""
    renamed: tuple[str, str] | None = None
    """A source's old name and its new one."""
    is_whole_config: bool = False
    notes: list[str] = field(default_factory=list)

    def supersedes(self, info: SourceInfo) -> bool:
        """Whether an unfinished source is read again, has another in its place, or has left its config."""
        names = {target.config.name for target in self.read} | set(self.renamed or ())
        return info.declared_name in names or (self.is_whole_config and info.from_config)


def make_plan(
    request: Request, parent: Generation | None, state: State, unfinished: Sequence[SourceInfo] = ()
) -> Plan:
    """The `unfinished` sources are those of a stopped run, which count only if the request resumes them."""
    if request.unattended and parent is None and not unfinished:
        raise NotFound("the index has been deleted", "to build it again, run `docdelta update`")
    held: dict[str, Target] = {}
    unreadable: dict[str, DocdeltaError] = {}
    for info in parent.manifest.sources if parent else ():
        try:
            held[info.declared] = restore(info, state)
        except DocdeltaError as error:
            unreadable[info.declared_name] = error
    held = _resumed(request, unfinished, state) | held
    held |= {name: restore_followed(name, state) for name in state.followed if name not in held}

    sources = request.project.config.sources if request.project else ()
    declared = [with_own_exclusions(source, state) for source in sources]

    if request.source is not None:
        held |= _declared_at(request.source, declared, held)
        request, given = with_label(request, request.source, list(held.values()), parent)
        plan = _for_source(request, given, held, parent, state)
        if error_there := unreadable.get(plan.read[0].config.name):
            raise error_there
        if given.kind != "dependencies":
            return plan
        taken = (plan.read[0].label, *(plan.renamed or ()))
        return _with_files(plan, [target for target in held.values() if target.label not in taken])
    if request.only is not None:
        return _for_some(request.only, declared, held)
    if declared:
        plan = _for_config(declared, held)
        return _with_files(plan, plan.keep)
    if unreadable:
        raise next(iter(unreadable.values()))
    return _for_recorded(held)


def _declared_at(
    given: SourceConfig, declared: list[SourceConfig], held: dict[str, Target]
) -> dict[str, Target]:
    """A source that is named on the command line keeps to its config's settings, as they are now."""
    targets = {}
    for config in declared:
        name = label(config.name, config.version)
        existing = held.get(name)
        if origin_of(config) == origin_of(given) and (existing is None or existing.from_config):
            targets[name] = _as_declared(config, existing)
    return targets


def _for_some(wanted: Sequence[Target], declared: list[SourceConfig], held: dict[str, Target]) -> Plan:
    """Pass over those that have been removed, frozen or taken out of the config meanwhile."""
    current = list(held.values())
    if declared:
        whole = _for_config(declared, held)
        current = [target for target in (*whole.read, *whole.keep) if target.label in held]
    keys = {(target.label, target.frozen) for target in wanted}
    read = [target for target in current if (target.label, target.frozen) in keys and target.config.location]
    has_file = any(target.config.dependencies for target in read)
    return _with_files(Plan(read, []), [each for each in current if has_file and each not in read])


def _resumed(request: Request, unfinished: Sequence[SourceInfo], state: State) -> dict[str, Target]:
    targets = [restore(info, state) for info in unfinished]
    if request.source is not None:
        version = request.overrides.get("version")
        here = find_held(request.source, targets, None)
        targets = [target for target in here if version in (None, target.config.version)]
    elif request.project and request.project.config.sources:
        targets = []
    return {target.label: target for target in targets}


def _with_files(plan: Plan, others: list[Target]) -> Plan:
    """An index's files of dependencies are always read together."""
    files = [target for target in others if target.config.dependencies]
    return replace(plan, read=[*plan.read, *files], keep=[each for each in plan.keep if each not in files])


def _for_recorded(held: dict[str, Target]) -> Plan:
    if not held:
        raise UsageError("there is nothing to update", "name a SOURCE, or write a docdelta.toml")
    targets = freeze(list(held.values()), new=set())
    read = [target for target in targets if target.config.location and not target.frozen]
    elsewhere = [target.label for target in targets if not target.config.location and not target.frozen]
    if elsewhere and not read:
        raise DocdeltaError(f"the path of {elsewhere[0]} is not known here", "run `docdelta update PATH`")
    notes = [f"{name} stays as it is, since its path is not known here" for name in elsewhere]
    return Plan(read, [target for target in targets if target not in read], notes=notes)


def _for_config(sources: list[SourceConfig], held: dict[str, Target]) -> Plan:
    declared = [_as_declared(config, held.get(label(config.name, config.version))) for config in sources]
    labels = {target.label for target in declared}
    others = [target for target in held.values() if not target.from_config and target.label not in labels]
    targets = freeze([*declared, *others], new=labels - held.keys())
    read = [
        target for target in targets if target.from_config and not (target.frozen and target.label in held)
    ]
    return Plan(read, [target for target in targets if target not in read], is_whole_config=True)


def _as_declared(config: SourceConfig, existing: Target | None) -> Target:
    """Return a config's source, with what the index knows of it if its origin is still the same."""
    target = Target(config, from_config=True, ref=config.ref)
    if existing is None:
        return target
    is_same_place = _is_same_place(existing.config, config)
    if not existing.from_config and not is_same_place:
        raise _name_is_taken(existing)
    if is_same_place and existing.config.ref == config.ref:
        return replace(target, frozen=existing.frozen, ref=existing.ref)
    return target


def _for_source(
    request: Request, given: SourceConfig, held: dict[str, Target], parent: Generation | None, state: State
) -> Plan:
    """Refresh the source that has this origin or name, keeping the settings that were not named again."""
    implied: dict[str, Any] = {"ref": given.ref, "include": given.include}
    overrides = {key: value for key, value in implied.items() if value} | request.overrides
    here = find_held(given, list(held.values()), parent)
    former = {target.config.name for target in here}
    name = overrides.get("name") or (next(iter(former)) if len(former) == 1 else given.name)

    renamed = None
    if is_rename(overrides, here, list(held.values())) and not request.clear_exclude:
        renamed = (here[0].config.name, name)
    held, here = _relocated(held, here, given, renamed)

    family = [target for target in held.values() if target.config.name == name]
    here = [target for target in family if target in here or _is_same_place(target.config, given)]
    version = _version_meant(overrides, here)
    existing = held.get(label(name, version))
    if existing and existing not in here:
        raise _name_is_taken(existing)

    base = existing.config if existing else _inherited(family, given, version)
    base = with_own_exclusions(with_settings(base, {"name": name}), state)
    exclude = add_exclusions(() if request.clear_exclude else base.exclude, overrides.get("exclude", ()))
    config = with_settings(with_location(base, given), overrides | {"exclude": exclude})
    chosen = Target(config, ref=config.ref)
    if existing:
        chosen = replace(existing, config=config, ref=config.ref or existing.ref)
    siblings = [_sharing(target, request) for target in family if target is not existing]
    chosen, *siblings = freeze([chosen, *siblings], new=set() if existing else {chosen.label})
    return Plan([chosen], siblings, renamed)


def is_rename(overrides: dict[str, Any], here: list[Target], held: list[Target]) -> bool:
    """Whether a new name, and nothing else that is new, is given to the source at this origin."""
    name = overrides.get("name")
    if not name or any(target.config.name == name for target in held):
        return False
    if len({target.config.name for target in here}) != 1 or any(target.from_config for target in here):
        return False
    others = {key: value for key, value in overrides.items() if key != "name"}
    return any(all(getattr(target.config, key) == value for key, value in others.items()) for target in here)


def _relocated(
    held: dict[str, Target], here: list[Target], given: SourceConfig, renamed: tuple[str, str] | None
) -> tuple[dict[str, Target], list[Target]]:
    """The held sources and those of them that are `here`, after a rename or a move."""
    all_after, here_after = {}, []
    for before in held.values():
        config = with_location(before.config, given) if before in here else before.config
        if renamed and config.name == renamed[0]:
            config = with_settings(config, {"name": renamed[1]})
        after = replace(before, config=config)
        all_after[after.label] = after
        if before in here:
            here_after.append(after)
    return all_after, here_after


def _version_meant(overrides: dict[str, Any], here: list[Target]) -> str:
    """With no version named, it is the one that this origin holds now."""
    if "version" in overrides or "tags" in overrides:
        return str(overrides.get("version", ""))
    if "ref" in overrides:
        here = [target for target in here if target.ref == overrides["ref"] or not target.config.version]
    live = [target.config.version for target in freeze(here, new=set()) if not target.frozen]
    if here and not live:
        raise Refused(f"{here[0].label} is frozen, since its origin has moved on", "name a --version")
    return "" if "" in live else max(live, key=version_key, default="")


def _inherited(family: list[Target], given: SourceConfig, version: str) -> SourceConfig:
    """A new version has its source's settings, but its own address and ref."""
    if not family:
        return with_settings(given, {"version": version})
    latest = max(family, key=lambda target: (not target.frozen, version_key(target.config.version))).config
    settings: dict[str, Any] = {"version": version, "ref": None, "tags": None, "keep_tags": None}
    if given.kind == "site":
        settings |= {"code": False, "base_url": None, "urls": {}}
    elif latest.version and version:
        spellings = {latest.version: version, f"v{latest.version}": f"v{version}"}

        def moved(url: str) -> str:
            return "/".join(spellings.get(part, part) for part in url.split("/"))

        settings["base_url"] = latest.base_url and moved(latest.base_url)
        settings["urls"] = {pattern: moved(url) for pattern, url in latest.urls.items()}
    if public_location(latest).split("/")[:3] != public_location(given).split("/")[:3]:
        settings |= {"token_env": None, "headers_env": {}}  # They were meant for the other host.
    return with_settings(latest, settings)


def _sharing(sibling: Target, request: Request) -> Target:
    """Another version of the source, with the settings that were just named for it."""
    settings = {key: value for key, value in request.overrides.items() if key in _SHARED}
    if sibling.config.kind == "site":
        settings.pop("code", None)
    before = () if request.clear_exclude else sibling.config.exclude
    settings["exclude"] = add_exclusions(before, request.overrides.get("exclude", ()))
    return replace(sibling, config=with_settings(sibling.config, settings))


def _is_same_place(held: SourceConfig, given: SourceConfig) -> bool:
    """A local source that came by download has no path, and adopts the one given."""
    adopts = not held.location and held.kind == given.kind and not public_location(given)
    if held.package and given.package:
        return package_of(held) == package_of(given) and held.version == given.version
    return adopts or origin_of(held) == origin_of(given)


def _name_is_taken(existing: Target) -> Refused:
    return Refused(
        f"the index has another source called {existing.label}",
        f"choose another name with --name, or run `docdelta remove {existing.config.name}`",
    )
