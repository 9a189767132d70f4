package org.spanwake.emitter.otel;

import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import org.spanwake.emitter.internal.Sync;

/** Provides the span processor and the sampler that make an OpenTelemetry SDK emit sync events. */
public final class OtelEmitter {
    private OtelEmitter() {}

    /**
     * Creates a span processor for one tracer provider. This also wraps the context storage, to learn which span is
     * current on each thread; OpenTelemetry allows that only before the first use of a context.
     */
    public static SpanProcessor spanProcessor() {
        EmittingContextStorage.install();
        Sync.isOn();
        return new EmittingSpanProcessor();
    }

    /**
     * Wraps a sampler so that unsampled spans emit too, if the option {@code spanwake.unsampled} is set; otherwise
     * returns {@code sampler} itself. The SDK hides dropped spans from processors, so the wrapper has them recorded.
     * They stay unsampled, and so are not exported.
     */
    public static Sampler sampler(Sampler sampler) {
        return Sync.emits(false) ? new RecordingSampler(sampler) : sampler;
    }
}
