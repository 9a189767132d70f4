"""Writes the start, the end and the events of each span, and adds itself to tracer providers."""

from __future__ import annotations

import functools
import os
import struct
from time import monotonic_ns, time_ns
from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import Event, ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import Decision, Sampler, SamplingResult

from spanwake import _gil, _schedulers, _threads
from spanwake._hooks import failed
from spanwake._ring import END, LOG, RUNTIME_LOCK, SECOND, START, WANTED, ring, text
from spanwake._threads import this_thread, with_shortcut

_HAS_AGE = 1
_NO_PARENT = bytes(8)
_UNSAMPLED_TOO = os.environ.get("SPANWAKE_UNSAMPLED", "").lower() == "true"
_ERROR = trace.StatusCode.ERROR
_OK = trace.StatusCode.OK

_operation = functools.lru_cache(maxsize=1024)(text)


def _line(event: Event) -> str:
    attributes = event.attributes or {}
    if event.name == "exception":
        return f"exception {attributes.get('exception.type', '')}: {attributes.get('exception.message', '')}"
    return " ".join([event.name, *(f"{key}={value!s}" for key, value in attributes.items())])


def _write_logs(span: ReadableSpan, ids: bytes, thread: int) -> None:
    for event in span.events:
        age = max(0, int(time_ns() - event.timestamp))
        ring.write(LOG, _HAS_AGE, thread, ids + text(_line(event)) + age.to_bytes(8, "little"))
    if span.status.description:
        ring.write(LOG, 0, thread, ids + text(f"error: {span.status.description}"))


class _Processor(SpanProcessor):
    """It reads the SDK's fields and not its properties, whose calls would cost more than all the rest.

    A `SpanContext` is a tuple of the trace's id, the span's id, whether it is remote, and the flags.
    """

    def __init__(self, service: object, gil: tuple[int, int] | None) -> None:
        # The analysis names a service after its process if the SDK made the name up.
        self._service = text("" if str(service).startswith("unknown_service") else service, 300)
        self._gil = struct.pack("<QQ", *gil) + text("the GIL") if gil else b""
        self._announce_at = 0
        self._announced_in: object = None
        vars(self).update(on_start=with_shortcut(self.on_start), on_end=with_shortcut(self.on_end))

    def on_start(self, span: Any, parent_context: Context | None = None) -> None:
        if ring.deadline:
            ring.await_recorder()
        if not ring.memory[WANTED]:
            return
        try:
            context, parent = span._context, span._parent
            sampled = context[3] & 1
            if sampled or _UNSAMPLED_TOO:
                thread = this_thread()
                if monotonic_ns() >= self._announce_at or self._announced_in is not ring.memory:
                    self._announce_gil(thread.id)
                ids = (context[0] << 64 | context[1]).to_bytes(24, "big")
                parent_id = _NO_PARENT if parent is None else parent[1].to_bytes(8, "big")
                body = ids + parent_id + self._service + _operation(span._name)
                ring.write(START, sampled | thread.flags(), thread.id, body)
                span._spanwake = ids, sampled
        except Exception as error:
            failed(error)

    def _announce_gil(self, thread: int) -> None:
        """This is repeated, for a recorder that comes later and for each snapshot."""
        self._announce_at, self._announced_in = monotonic_ns() + SECOND // 4, ring.memory
        if self._gil:
            ring.write(RUNTIME_LOCK, 0, thread, self._gil)

    def on_end(self, span: Any) -> None:
        if not ring.memory[WANTED]:
            return
        try:
            context, parent = span._context, span._parent
            if context[3] & 1 or _UNSAMPLED_TOO:
                thread = this_thread().id
                ids = (context[0] << 64 | context[1]).to_bytes(24, "big")
                code = span._status._status_code
                if code is _ERROR or len(span._events):
                    _write_logs(span, ids, thread)
                duration = max(0, span._end_time - span._start_time) if parent is None or parent[2] else 0
                flags = 2 if code is _ERROR else 1 if code is _OK else 0
                ring.write(END, flags, thread, ids + int(duration).to_bytes(8, "little") + _operation(span._name))
        except Exception as error:
            failed(error)

    def force_flush(self, timeout_millis: int = 30000) -> bool:
        """The SDK stops at the first processor that returns no true value."""
        return True


class _RecordingSampler(Sampler):
    """While a recorder is present, records the spans that another sampler drops. They are still not exported."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler

    def should_sample(self, *args: Any, **kwargs: Any) -> SamplingResult:
        result = self._sampler.should_sample(*args, **kwargs)
        if result.decision is Decision.DROP:
            if ring.deadline:
                ring.await_recorder()
            if ring.memory[WANTED]:
                return SamplingResult(Decision.RECORD_ONLY, result.attributes, result.trace_state)
        return result

    def get_description(self) -> str:
        return self._sampler.get_description()


@functools.cache
def _set_up() -> tuple[int, int] | None:
    """Runs once there is a provider, so that a process which only imports the SDK has no ring. Returns the GIL."""
    ring.open()
    os.register_at_fork(after_in_child=_threads.after_fork)
    _threads.follow_contexts()
    _schedulers.follow()
    return _gil.find()


def _add_to(provider: object) -> None:
    try:
        if isinstance(provider, TracerProvider) and vars(provider).setdefault("_spanwake", mine := object()) is mine:
            provider.add_span_processor(_Processor(provider.resource.attributes.get("service.name", ""), _set_up()))
            if _UNSAMPLED_TOO:
                provider.sampler = _RecordingSampler(provider.sampler)
    except Exception as error:
        failed(error)


@functools.cache
def _add_to_later_providers() -> None:
    plain_init = TracerProvider.__init__

    @functools.wraps(plain_init)
    def init(provider: TracerProvider, *args: Any, **kwargs: Any) -> None:
        plain_init(provider, *args, **kwargs)
        _add_to(provider)

    TracerProvider.__init__ = init  # type: ignore[method-assign, assignment]


def install(provider: TracerProvider | None) -> None:
    _add_to_later_providers()
    # get_tracer_provider() would build the one that OTEL_PYTHON_TRACER_PROVIDER names, in the middle of an import.
    _add_to(getattr(trace, "_TRACER_PROVIDER", None))
    _add_to(provider)
