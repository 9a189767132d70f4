"""Keeps the recorder informed of which span each thread works for.

OpenTelemetry's attach and detach tell that while a thread stays in one `contextvars.Context`. `_schedulers` reports
the switches between them. Where those cannot be seen, spans are flagged, and their time counts as unknown.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from sys import get_asyncgen_hooks
from time import monotonic_ns
from typing import Any, TypeVar

import opentelemetry.context
from opentelemetry.trace import INVALID_SPAN, set_span_in_context

from spanwake._hooks import failed, say_once, unpatched
from spanwake._ring import ATTACH, DETACH, WANTED, compiled, ring

UNFOLLOWED = 2
_LATE = 8

_Function = TypeVar("_Function", bound=Callable[..., None])

_SPAN_KEY = next(iter(set_span_in_context(INVALID_SPAN, opentelemetry.context.Context())))
_Local = unpatched("_thread", "_local")
_get_native_id = unpatched("_thread", "get_native_id")
opentelemetry.context.get_current()  # Older versions choose their storage only now.
_storage: Any = opentelemetry.context._RUNTIME_CONTEXT
# The usual storage has a ContextVar, which is quicker to ask directly.
current_context = _storage._current_context.get if hasattr(_storage, "_current_context") else _storage.get_current

followed_loops: tuple[type, ...] = ()
"""The event loops whose switches are reported."""

_threads: Any = None
"""Has each real thread's `Thread`. It is dropped whenever nothing records, since switches then go unnoticed."""


def with_shortcut(function: _Function) -> _Function:
    """Lets `_compiled.c` take a function's plain case. It reads this module's globals, and the fields of `Thread`."""
    return compiled.shortcut(function.__name__, function, globals()) if compiled else function


class Thread:
    __slots__ = ("due", "entered_from", "entry", "id", "overlapped", "span")

    def __init__(self) -> None:
        self.id = _get_native_id()
        self.span: Any = None
        """The span in its last attach record."""
        self.due = 0
        """When the timer was due that causes the next switch, or 0."""
        self.entry: object = None
        """The token of an attach in a context that the thread had entered unseen, and so may leave unseen."""
        self.entered_from: Any = None
        """The span that it worked for until then."""
        self.overlapped = False
        """Whether it was caught leaving a span unseen."""

    def flags(self) -> int:
        """`UNFOLLOWED` if the thread may switch unseen. Every scheduler of coroutines sets a hook for generators."""
        hook = get_asyncgen_hooks()[0]
        followed = hook is None or isinstance(getattr(hook, "__self__", None), followed_loops)
        return 0 if followed and not self.overlapped else UNFOLLOWED

    def work_for(self, span: Any, late: int = 0) -> None:
        """Makes a span current, or none. `late` is how long ago the timer was due that resumes it."""
        if span is self.span:
            return
        self.span = span
        if span is None:
            ring.write(DETACH, 0, self.id, b"")
            return
        ids, sampled = span._spanwake
        flags = self.flags()
        if flags:
            say_once(
                "unfollowed",
                "the switches of this event loop cannot be seen, so the time of its spans will be unknown."
                " asyncio's own loop, gevent and eventlet are followed.",
            )
        elif late > 0:
            flags = _LATE
            ids += late.to_bytes(8, "little")
        ring.write(ATTACH, flags | sampled, self.id, ids)

    def check_for_unseen_switch(self, expected: Any, found: Any, token: object) -> None:
        if found is expected:
            return
        if expected is None or (found is not None and found._spanwake[0][:16] == expected._spanwake[0][:16]):
            self.entry, self.entered_from = token, expected
        elif get_asyncgen_hooks()[0] is None and not self.overlapped:
            self.overlapped = True
            self.span = None
            self.work_for(expected)


def _if_open(span: Any) -> Any:
    return span if span is not None and span._end_time is None else None


def span_of(context: Mapping[str, Any]) -> Any:
    """A context's span, if its start was written and it has not ended. A context often outlives its span."""
    span: Any = context.get(_SPAN_KEY)
    return span if hasattr(span, "_spanwake") and span._end_time is None else None


def this_thread() -> Thread:
    """Call it before each write, and only while the ring is wanted."""
    global _threads
    if not ring.unforked[0]:
        after_fork()
    threads = _threads
    if threads is None:
        threads = _threads = _Local()
    try:
        thread: Thread = threads.thread
    except AttributeError:
        thread = threads.thread = Thread()
    return thread


def after_fork() -> None:
    _forget()
    try:
        ring.open()
    except Exception as error:
        failed(error)


@with_shortcut
def attached(before: Mapping[str, Any], after: Mapping[str, Any], token: object) -> None:
    thread = this_thread()
    if before.get(_SPAN_KEY) is not thread.span:
        thread.check_for_unseen_switch(_if_open(thread.span), span_of(before), token)
    thread.work_for(span_of(after))


@with_shortcut
def detached(token: object) -> None:
    thread = this_thread()
    thread.work_for(_if_open(thread.entered_from) if token is thread.entry else span_of(current_context()))


@with_shortcut
def switch_to(context: Mapping[str, Any], due: int = 0) -> None:
    """Reports that the calling thread now runs in a context. `due` is when a timer asked for that, if one did."""
    try:
        thread = this_thread()
        due, thread.due = due or thread.due, 0
        thread.work_for(span_of(context), due and monotonic_ns() - due)
    except Exception as error:
        failed(error)


class _GreenletTracer:
    """Reports a thread's switches between greenlets. It is set only while a recorder is present."""

    def __init__(self, greenlet: Any) -> None:
        self._greenlet = greenlet
        self._previous = greenlet.gettrace()

    @classmethod
    def ensure(cls, greenlet: Any) -> None:
        if type(greenlet.gettrace()) is not cls:
            greenlet.settrace(cls(greenlet))

    def __call__(self, event: str, greenlets: object) -> None:
        """This runs in the target, and so in its context."""
        if ring.memory[WANTED]:
            switch_to(current_context())
        elif self._greenlet.gettrace() is self:
            _forget()
            self._greenlet.settrace(self._previous)
        if self._previous is not None:
            self._previous(event, greenlets)


def _forget() -> None:
    global _threads
    _threads = None


def follow_contexts() -> None:
    """Wraps the context storage that is in use, whichever that is."""
    plain_attach, plain_detach = _storage.attach, _storage.detach

    def attach(context: Mapping[str, Any]) -> object:
        if not ring.memory[WANTED]:
            _forget()
            return plain_attach(context)
        before = current_context()
        token = plain_attach(context)
        try:
            attached(before, context, token)
            if "greenlet" in sys.modules:
                _GreenletTracer.ensure(sys.modules["greenlet"])
        except Exception as error:
            failed(error)
        return token

    def detach(token: object) -> None:
        plain_detach(token)
        if not ring.memory[WANTED]:
            _forget()
            return
        try:
            detached(token)
        except Exception as error:
            failed(error)

    _storage.attach, _storage.detach = attach, detach
