package org.spanwake.emitter.jaeger;

import io.opentracing.Tracer;
import io.opentracing.contrib.tracerresolver.TracerFactory;
import javax.annotation.Priority;

/** Gives OpenTracing's tracer resolver a tracer that emits sync events, configured by the JAEGER_* variables. */
@Priority(0)
public final class EmittingTracerFactory implements TracerFactory {
    @Override
    public Tracer getTracer() {
        return JaegerEmitter.configurationFromEnv().getTracer();
    }
}
