package org.spanwake.emitter.jaeger;

import io.jaegertracing.internal.JaegerSpan;
import io.jaegertracing.internal.JaegerTracer;
import io.opentracing.ScopeManager;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.Probe;

/** Emits sync events for a Jaeger tracer that the Java agent has instrumented. Not for applications. */
public final class JaegerProbe implements Probe {
    private final List<WeakReference<ScopeManager>> managers = new CopyOnWriteArrayList<>();

    /**
     * Whether an object comes from the emitter library, and so emits by itself. The library's classes are another copy
     * of ours, so they can only be recognised by name.
     */
    private static boolean isFromLibrary(Object object, String name) {
        return object.getClass().getName().endsWith(name);
    }

    private static boolean isPlain(Object span) {
        return span.getClass() == JaegerSpan.class || !isFromLibrary(span, ".jaeger.EmittingSpan");
    }

    @Override
    public void install(Object tracer) {
        ScopeManager scopes = ((JaegerTracer) tracer).scopeManager();
        managers.removeIf(reference -> reference.get() == null);
        if (!isFromLibrary(scopes, ".jaeger.EmittingScopeManager")) {
            managers.add(0, new WeakReference<>(scopes));
        }
    }

    @Override
    public void started(Object span) {
        if (isPlain(span)) {
            JaegerEvents.start((JaegerSpan) span);
        }
    }

    @Override
    public void finishing(Object span, long micros) {
        if (isPlain(span) && !((JaegerSpan) span).isFinished()) {
            JaegerEvents.end((JaegerSpan) span, 1000 * micros);
        }
    }

    @Override
    public void logged(Object span, @Nullable String event, @Nullable Map<?, ?> fields) {
        if (isPlain(span)) {
            JaegerEvents.log((JaegerSpan) span, event, fields);
        }
    }

    @Override
    public boolean announceActiveSpan() {
        for (WeakReference<ScopeManager> reference : managers) {
            ScopeManager scopes = reference.get();
            if (scopes != null && JaegerEvents.attachActiveSpan(scopes)) {
                return true;
            }
        }
        return false;
    }
}
