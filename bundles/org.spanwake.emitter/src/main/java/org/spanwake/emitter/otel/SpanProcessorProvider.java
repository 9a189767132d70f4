package org.spanwake.emitter.otel;

import io.opentelemetry.api.incubator.config.DeclarativeConfigProperties;
import io.opentelemetry.sdk.autoconfigure.spi.internal.ComponentProvider;
import io.opentelemetry.sdk.trace.SpanProcessor;

/** Creates the span processor that {@link ConfigFileModel} adds, by its name, to the SDK's configuration. */
public final class SpanProcessorProvider implements ComponentProvider {
    static final String NAME = "spanwake";

    @Override
    public Class<SpanProcessor> getType() {
        return SpanProcessor.class;
    }

    @Override
    public String getName() {
        return NAME;
    }

    @Override
    public SpanProcessor create(DeclarativeConfigProperties settings) {
        return OtelEmitter.spanProcessor();
    }
}
