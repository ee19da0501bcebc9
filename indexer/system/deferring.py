"""Import a library without the parts of it that we never use. They load when someone does use them.

`importlib.util.LazyLoader` cannot do this, as it loads a module at the first `from module import name`.
Here such a statement gets a stand-in, so the library still works whole for a program that imports it too.
"""

import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, cast


@contextmanager
def deferring(modules: Collection[str]) -> Iterator[None]:
    """Import a library within this block, and the code of these modules is left unrun."""
    finder = _Finder(modules)
    # The list is replaced and not changed, since another thread may be going through it.
    sys.meta_path = [finder, *sys.meta_path]
    try:
        yield
        for name in modules:
            import_module(name)
    finally:
        finder.thread = None
        sys.meta_path = [each for each in sys.meta_path if each is not finder]


class _Finder:
    def __init__(self, modules: Collection[str]) -> None:
        self.thread: int | None = threading.get_ident()
        self._modules = modules

    @property
    def is_deferring(self) -> bool:
        return self.thread == threading.get_ident()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._modules or not self.is_deferring:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader:
            spec.loader = cast(Any, _Deferred(spec, spec.loader, self))
        return spec


class _Deferred:
    """Runs a module's code when one of its attributes is first needed."""

    def __init__(self, spec: ModuleSpec, loader: Any, finder: _Finder) -> None:
        self._spec, self._loader, self._finder = spec, loader, finder
        self._lock = threading.RLock()
        self._begun = False
        self._stand_ins: dict[str, _StandIn] = {}
        self._importers: dict[int, dict[str, Any]] = {}
        """These are the globals of the modules that were given a stand-in."""

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes the usual empty module."""

    def exec_module(self, module: ModuleType) -> None:
        self._module = module
        self._spec.loader = module.__loader__ = self._loader
        vars(module)["__getattr__"] = self._attribute

    def _attribute(self, name: str) -> Any:
        # Tools that look through every module ask for such names, and must not load this one.
        if not _is_special(name) or name == "__all__":
            importer = sys._getframe(1).f_globals
            if not self._begun and (self._finder.is_deferring or self._is_own(importer)):
                self._importers[id(importer)] = importer
                return self._stand_ins.setdefault(name, _StandIn(self._module, name))
            self._run()
        if name in vars(self._module):
            return vars(self._module)[name]
        raise AttributeError(f"module {self._spec.name!r} has no attribute {name!r}")

    def _is_own(self, importer: dict[str, Any]) -> bool:
        """A library's functions may import its modules long after the library was imported."""
        return str(importer.get("__name__")).partition(".")[0] == self._spec.name.partition(".")[0]

    def _run(self) -> None:
        with self._lock:
            if not self._begun:
                self._begun = True
                self._loader.exec_module(self._module)
                self._replace_stand_ins()

    def _replace_stand_ins(self) -> None:
        for names in self._importers.values():
            for name, value in list(names.items()):
                if any(value is stand_in for stand_in in self._stand_ins.values()):
                    names[name] = value.resolve()


class _StandIn:
    """A class or function of a deferred module. It can be called, inherited from and tested against."""

    def __init__(self, module: ModuleType, name: str) -> None:
        self._module, self._name = module, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.resolve()(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        # While the library is being imported, there is nothing behind a stand-in.
        if _is_special(name) or self.resolve() is self:
            raise AttributeError(name)
        return getattr(self.resolve(), name)

    def __instancecheck__(self, instance: object) -> bool:
        # A class that has not been made yet has no instances.
        return self._name in vars(self._module) and isinstance(instance, self.resolve())

    def __subclasscheck__(self, subclass: type) -> bool:
        return issubclass(subclass, self.resolve())

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type]:
        return (self.resolve(),)

    def __or__(self, other: Any) -> Any:
        return self.resolve() | other

    def __ror__(self, other: Any) -> Any:
        return other | self.resolve()

    def resolve(self) -> Any:
        return getattr(self._module, self._name)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
