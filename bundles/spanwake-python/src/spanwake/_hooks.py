"""Ways to meet the application without harming it. Nothing here imports a module that gevent or eventlet patch."""

from __future__ import annotations

import sys

# Each Python that the recorder starts runs this file, so it avoids typing, which is slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_said: set[str] = set()
_awaited: dict[str, list[Callable[[Any], None]]] = {}


def say_once(topic: str, message: str) -> None:
    """Tells the user something on stderr. A log handler might start spans, or send them elsewhere."""
    if topic not in _said:
        _said.add(topic)
        try:
            sys.stderr.write(f"spanwake: {message}\n")
        except Exception:
            pass


def failed(error: Exception) -> None:
    say_once("failure", f"the emitter failed, so a recording may lack events. The application runs on. ({error!r})")


def unpatched(module: str, name: str) -> Any:
    """A member of a standard module, as it was before gevent or eventlet replaced it."""
    if "gevent.monkey" in sys.modules and sys.modules["gevent.monkey"].is_anything_patched():
        return sys.modules["gevent.monkey"].get_original(module, name)
    if getattr(sys.modules.get("eventlet.patcher"), "already_patched", None):
        return getattr(sys.modules["eventlet.patcher"].original(module), name)
    return getattr(__import__(module), name)


def when_imported(name: str, hook: Callable[[Any], None]) -> None:
    """Calls a hook with a module, now or once the application has imported it."""
    if name in sys.modules:
        _call(hook, sys.modules[name])
    else:
        _awaited.setdefault(name, []).append(hook)
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)


def _call(hook: Callable[[Any], None], module: ModuleType) -> None:
    try:
        hook(module)
    except Exception as error:
        failed(error)


class _Loader:
    """Stands in for a module's loader until the module runs, and calls the hooks afterwards."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for hook in _awaited.pop(self._spec.name, ()):
            _call(hook, module)


class _Finder:
    """Lets the other finders find an awaited module."""

    def __init__(self) -> None:
        # Other finders of this kind ask all the rest in turn, this one included.
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _awaited or name in self._finding:
            return None
        self._finding.add(name)
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        finally:
            self._finding.discard(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec)  # type: ignore[assignment]
        return spec


_FINDER = _Finder()
