"""Spanwake's emitter: writes OpenTelemetry's spans, and the threads that work for them, to `spanwake record`."""

from __future__ import annotations

import sys

from spanwake._hooks import when_imported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

__all__ = ["instrument"]


def instrument(provider: TracerProvider | None = None) -> None:
    """Adds the emitter to the global tracer provider, to those that are built later, and to `provider`.

    `opentelemetry-instrument` and `spanwake record` call this themselves. It may be called again, and before the SDK is
    imported. It never raises, and does nothing on other systems than Linux.
    """

    def install(_sdk: object) -> None:
        from spanwake import _processor

        _processor.install(provider)

    if sys.platform == "linux":
        when_imported("opentelemetry.sdk.trace", install)
