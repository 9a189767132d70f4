package org.spanwake.emitter.otel;

import io.opentelemetry.sdk.autoconfigure.declarativeconfig.DeclarativeConfigurationCustomizer;
import io.opentelemetry.sdk.autoconfigure.declarativeconfig.DeclarativeConfigurationCustomizerProvider;

/** Adds the emitter to an SDK that is configured by a YAML file. Such an SDK never loads {@link EmitterCustomizer}. */
public final class ConfigFileCustomizer implements DeclarativeConfigurationCustomizerProvider {
    @Override
    public void customize(DeclarativeConfigurationCustomizer sdk) {
        EmittingContextStorage.install();
        sdk.addModelCustomizer(ConfigFileModel::addEmitter);
    }
}
