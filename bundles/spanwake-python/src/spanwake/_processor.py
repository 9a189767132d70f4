"""Writes the start, the end and the events of each span, and adds itself to tracer providers."""

from __future__ import annotations

import functools
import os
import struct
from time import monotonic_ns, time_ns
from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import Event, ReadableSpan, Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import Decision, Sampler, SamplingResult

from spanwake import _gil, _schedulers, _threads
from spanwake._hooks import failed
from spanwake._ring import END, LOG, RUNTIME_LOCK, SECOND, START, WANTED, ring, text
from spanwake._threads import this_thread

_HAS_AGE = 1
_NO_PARENT = bytes(8)
_UNSAMPLED_TOO = os.environ.get("SPANWAKE_UNSAMPLED", "").lower() == "true"
_ERROR = trace.StatusCode.ERROR
_OK = trace.StatusCode.OK


def _ids(context: trace.SpanContext) -> bytes:
    return (context.trace_id << 64 | context.span_id).to_bytes(24, "big")


def _line(event: Event) -> str:
    attributes = event.attributes or {}
    if event.name == "exception":
        return f"exception {attributes.get('exception.type', '')}: {attributes.get('exception.message', '')}"
    return " ".join([event.name, *(f"{key}={value!s}" for key, value in attributes.items())])


class _Processor(SpanProcessor):
    def __init__(self, service: object, gil: tuple[int, int] | None) -> None:
        # The analysis names a service after its process if the SDK made the name up.
        self._service = text("" if str(service).startswith("unknown_service") else service, 300)
        self._gil = struct.pack("<QQ", *gil) + text("the GIL") if gil else b""
        self._announce_at = 0
        self._announced_in: object = None

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if ring.deadline:
            ring.await_recorder()
        if not ring.memory[WANTED]:
            return
        try:
            context = span.get_span_context()
            sampled = context.trace_flags & 1
            if sampled or _UNSAMPLED_TOO:
                thread = this_thread()
                self._announce_gil(thread.id)
                ids = _ids(context)
                parent = span.parent
                parent_id = _NO_PARENT if parent is None else parent.span_id.to_bytes(8, "big")
                ring.write(
                    START, sampled | thread.flags(), thread.id, ids + parent_id + self._service + text(span.name)
                )
                span._spanwake = ids, sampled  # type: ignore[attr-defined]
        except Exception as error:
            failed(error)

    def _announce_gil(self, thread: int) -> None:
        """This is repeated, for a recorder that comes later and for each snapshot."""
        now = monotonic_ns()
        if self._gil and (now >= self._announce_at or self._announced_in is not ring.memory):
            self._announce_at, self._announced_in = now + SECOND // 4, ring.memory
            ring.write(RUNTIME_LOCK, 0, thread, self._gil)

    def on_end(self, span: ReadableSpan) -> None:
        if not ring.memory[WANTED]:
            return
        try:
            context = span.context
            if context.trace_flags & 1 or _UNSAMPLED_TOO:
                thread = this_thread().id
                ids = _ids(context)
                for event in span.events:
                    line = text(_line(event))
                    ring.write(
                        LOG, _HAS_AGE, thread, ids + line + struct.pack("<Q", max(0, time_ns() - event.timestamp))
                    )
                status = span.status
                code = status.status_code
                if code is _ERROR and status.description:
                    ring.write(LOG, 0, thread, ids + text(f"error: {status.description}"))
                parent = span.parent
                is_request = parent is None or parent.is_remote
                duration = max(0, (span.end_time or 0) - (span.start_time or 0)) if is_request else 0
                flags = 2 if code is _ERROR else 1 if code is _OK else 0
                ring.write(END, flags, thread, ids + duration.to_bytes(8, "little") + text(span.name))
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
