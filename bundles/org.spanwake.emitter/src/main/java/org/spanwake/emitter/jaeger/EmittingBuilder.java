package org.spanwake.emitter.jaeger;

import io.jaegertracing.internal.JaegerObjectFactory;
import io.jaegertracing.internal.JaegerSpan;
import io.jaegertracing.internal.JaegerSpanContext;
import io.jaegertracing.internal.JaegerTracer;
import io.jaegertracing.internal.Reference;
import io.opentracing.ScopeManager;
import io.opentracing.util.ThreadLocalScopeManager;
import java.util.List;
import java.util.Map;

/** Builds a Jaeger tracer whose spans and scopes emit sync events. */
final class EmittingBuilder extends JaegerTracer.Builder {
    EmittingBuilder(String service) {
        super(service, new Factory());
        withScopeManager(new ThreadLocalScopeManager());
    }

    @Override
    public JaegerTracer.Builder withScopeManager(ScopeManager manager) {
        return super.withScopeManager(new EmittingScopeManager(manager));
    }

    private static final class Factory extends JaegerObjectFactory {
        @Override
        public JaegerSpan createSpan(
                JaegerTracer tracer,
                String operation,
                JaegerSpanContext context,
                long startMicros,
                long startTicks,
                boolean timedByTicks,
                Map<String, Object> tags,
                List<Reference> references) {
            return new EmittingSpan(
                    tracer, operation, context, startMicros, startTicks, timedByTicks, tags, references);
        }
    }
}
