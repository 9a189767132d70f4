package org.spanwake.emitter.otel;

import io.opentelemetry.sdk.autoconfigure.spi.AutoConfigurationCustomizer;
import io.opentelemetry.sdk.autoconfigure.spi.AutoConfigurationCustomizerProvider;

/** Adds the emitter to an autoconfigured SDK, such as the one in OpenTelemetry's Java agent. */
public final class EmitterCustomizer implements AutoConfigurationCustomizerProvider {
    @Override
    public void customize(AutoConfigurationCustomizer sdk) {
        EmittingContextStorage.install();
        sdk.addSamplerCustomizer((sampler, settings) -> OtelEmitter.sampler(sampler))
                .addTracerProviderCustomizer(
                        (builder, settings) -> builder.addSpanProcessor(OtelEmitter.spanProcessor()));
    }
}
