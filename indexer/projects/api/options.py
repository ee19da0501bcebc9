"""What a generator's configuration says about its API reference. Importing this loads no parser."""

import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class AutodocOptions:
    roots: tuple[str, ...] = ()
    """Packages are looked for in these folders first. They are from the root of the repository."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """These are the options that every directive starts with, as they would be written in one."""
    class_content: str = "class"
    """A class shows the docstring of the "class", of "init" or of "both"."""
    inherit_docstrings: bool = True
    constructor_is_member: bool = False
    """If so, every class shows its `__init__` and `__new__` as methods."""
    docstring_styles: tuple[str, ...] = ()
    """These are the styles that are read besides reStructuredText's own fields: "google" and "numpy"."""
    attributes_are_entries: bool = False
    """If so, the "Attributes" of a class's docstring become entries, as napoleon has it."""
    also_documented: tuple[str, ...] = ()
    """Members of these kinds, "init", "private" or "special", are shown if they have a docstring."""
    summaries_generate: bool = True
    """If so, an `autosummary` with `:toctree:` stands for the entries that it lists."""

    @classmethod
    def from_conf(cls, settings: Mapping[str, object], folder: str, sys_path: Iterable[str] = ()) -> Self:
        """`settings` are the literal values of the `conf.py` in `folder`. `sys_path` is relative to it."""
        extensions = strings(settings.get("extensions"))
        styles: tuple[str, ...] = ()
        has_napoleon = bool({"sphinx.ext.napoleon", "sphinxcontrib.napoleon"} & set(extensions))
        if has_napoleon:
            styles = tuple(s for s in ("google", "numpy") if settings.get(f"napoleon_{s}_docstring", True))
        elif {"numpydoc", "numpydoc.numpydoc"} & set(extensions):
            styles = ("numpy",)
        defaults = {"member-order": str(settings.get("autodoc_member_order", "alphabetical"))}
        defaults |= dict.fromkeys(strings(settings.get("autodoc_default_flags")), "")
        for name, value in mapping(settings.get("autodoc_default_options")).items():
            if value is not False:
                defaults[name] = value if isinstance(value, str) else ""
        return cls(
            roots=_roots(folder, sys_path),
            defaults=defaults,
            class_content=str(settings.get("autoclass_content", "class")),
            inherit_docstrings=bool(settings.get("autodoc_inherit_docstrings", True)),
            constructor_is_member=settings.get("autodoc_class_signature") == "separated",
            docstring_styles=styles,
            attributes_are_entries=has_napoleon and not settings.get("napoleon_use_ivar"),
            also_documented=tuple(
                kind
                for kind in ("init", "private", "special")
                if settings.get(f"napoleon_include_{kind}_with_doc")
            ),
            summaries_generate=bool(settings.get("autosummary_generate", True)),
        )


@dataclass(frozen=True, slots=True)
class MkdocstringsOptions:
    roots: tuple[str, ...] = ()
    """Packages are looked for in these folders first. They are from the root of the repository."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """These are the options of the Python handler, which those of a directive override."""
    handler: str = "python"
    """This is the language of a directive that names none."""

    @classmethod
    def from_plugin(cls, plugin: object, folder: str) -> Self:
        """`plugin` is what the `mkdocs.yml` in `folder` has under `mkdocstrings`, which may be nothing."""
        settings = mapping(plugin)
        python = mapping(mapping(settings.get("handlers")).get("python"))
        return cls(
            roots=_roots(folder, strings(python.get("paths"))),
            defaults=handler_options(python),
            handler=str(settings.get("default_handler", "python")),
        )


def handler_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `options` of mkdocstrings, which early versions split into `selection` and `rendering`."""
    keys = ("selection", "rendering", "options")
    return {name: value for key in keys for name, value in mapping(settings.get(key)).items()}


def mapping(value: object) -> dict[str, Any]:
    """Read a setting that should be a table. Anything else counts as an empty one."""
    return {str(key): item for key, item in value.items()} if isinstance(value, Mapping) else {}


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list | tuple) else []


def _roots(folder: str, paths: Iterable[str]) -> tuple[str, ...]:
    joined = [posixpath.normpath(posixpath.join(folder, path)) for path in (*paths, ".")]
    inside = [path for path in joined if path.split("/")[0] not in ("", "..")]
    return tuple(dict.fromkeys("" if path == "." else path for path in inside))
