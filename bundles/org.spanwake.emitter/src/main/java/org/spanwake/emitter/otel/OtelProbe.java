package org.spanwake.emitter.otel;

import io.opentelemetry.sdk.trace.SdkTracerProviderBuilder;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.spanwake.emitter.internal.Probe;

/** Adds the emitter to an OpenTelemetry SDK that the Java agent has instrumented. Not for applications. */
public final class OtelProbe implements Probe {
    private final Set<Object> builders = Collections.newSetFromMap(new WeakHashMap<>());

    @Override
    public synchronized void install(Object builder) {
        if (builders.add(builder)) {
            ((SdkTracerProviderBuilder) builder).addSpanProcessor(OtelEmitter.spanProcessor());
        }
    }
}
