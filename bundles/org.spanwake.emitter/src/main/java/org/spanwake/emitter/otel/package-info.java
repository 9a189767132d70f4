/** Sync events from OpenTelemetry's SDK. {@link org.spanwake.emitter.otel.OtelEmitter} is the entry point. */
@NullMarked
package org.spanwake.emitter.otel;

import org.jspecify.annotations.NullMarked;
