package org.spanwake.emitter.otel;

import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import org.spanwake.emitter.internal.Sync;

/** The parts that make an OpenTelemetry SDK emit sync events. */
public final class OtelEmitter {
    private OtelEmitter() {}

    /**
     * A processor for one tracer provider. This also wraps the context storage, to learn which span is current on each
     * thread; OpenTelemetry allows that only before the first use of a context.
     */
    public static SpanProcessor spanProcessor() {
        EmittingContextStorage.install();
        Sync.isOn();
        return new EmittingSpanProcessor();
    }

    /**
     * The SDK hides unsampled spans from processors. With the option {@code spanwake.unsampled}, the result records
     * them, still unsampled and so not exported. Without it, the result is {@code sampler}.
     */
    public static Sampler sampler(Sampler sampler) {
        return Sync.emits(false) ? new RecordingSampler(sampler) : sampler;
    }
}
