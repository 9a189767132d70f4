package org.spanwake.emitter.jaeger;

import io.opentracing.Tracer;
import io.opentracing.contrib.tracerresolver.TracerFactory;
import javax.annotation.Priority;

/** For the tracer resolver: the tracer that the JAEGER_* variables describe, with sync events. */
@Priority(0)
public final class EmittingTracerFactory implements TracerFactory {
    @Override
    public Tracer getTracer() {
        return JaegerEmitter.configurationFromEnv().getTracer();
    }
}
