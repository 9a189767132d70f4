package org.spanwake.emitter.jaeger;

import io.jaegertracing.internal.JaegerSpan;
import io.jaegertracing.internal.JaegerSpanContext;
import io.jaegertracing.internal.JaegerTracer;
import io.jaegertracing.internal.Reference;
import java.util.List;
import java.util.Map;
import org.spanwake.emitter.internal.Sync;

/** A Jaeger span that emits its start, its logs and its end. */
final class EmittingSpan extends JaegerSpan {
    /** The start by {@code System.nanoTime()}, or 0 if no session was recording when the span started. */
    private final long startNanos = Sync.isOn() ? System.nanoTime() : 0;

    private boolean ended;

    EmittingSpan(
            JaegerTracer tracer,
            String operation,
            JaegerSpanContext context,
            long startMicros,
            long startTicks,
            boolean timedByTicks,
            Map<String, Object> tags,
            List<Reference> references) {
        super(tracer, operation, context, startMicros, startTicks, timedByTicks, tags, references);
        JaegerEvents.start(this);
    }

    @Override
    public void finish() {
        end();
        super.finish();
    }

    @Override
    public void finish(long micros) {
        end();
        super.finish(micros);
    }

    private void end() {
        if (Sync.isOn() && !isFinished() && isFirstEnd()) {
            JaegerEvents.end(this, startNanos == 0 ? 0 : System.nanoTime() - startNanos);
        }
    }

    private synchronized boolean isFirstEnd() {
        boolean first = !ended;
        ended = true;
        return first;
    }

    @Override
    public JaegerSpan log(Map<String, ?> fields) {
        JaegerEvents.log(this, null, fields);
        return super.log(fields);
    }

    @Override
    public JaegerSpan log(long micros, Map<String, ?> fields) {
        JaegerEvents.log(this, null, fields);
        return super.log(micros, fields);
    }

    @Override
    public JaegerSpan log(String event) {
        JaegerEvents.log(this, event, null);
        return super.log(event);
    }

    @Override
    public JaegerSpan log(long micros, String event) {
        JaegerEvents.log(this, event, null);
        return super.log(micros, event);
    }
}
