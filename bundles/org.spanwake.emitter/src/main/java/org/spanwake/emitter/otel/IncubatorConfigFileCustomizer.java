package org.spanwake.emitter.otel;

import io.opentelemetry.sdk.extension.incubator.fileconfig.DeclarativeConfigurationCustomizer;
import io.opentelemetry.sdk.extension.incubator.fileconfig.DeclarativeConfigurationCustomizerProvider;

/** Does the job of {@link ConfigFileCustomizer} for older SDKs, which have the same hook in another package. */
public final class IncubatorConfigFileCustomizer implements DeclarativeConfigurationCustomizerProvider {
    @Override
    public void customize(DeclarativeConfigurationCustomizer sdk) {
        EmittingContextStorage.install();
        sdk.addModelCustomizer(ConfigFileModel::addEmitter);
    }
}
