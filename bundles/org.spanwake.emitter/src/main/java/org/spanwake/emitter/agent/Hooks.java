package org.spanwake.emitter.agent;

import java.lang.ref.WeakReference;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.InjectingClassLoader;
import org.spanwake.emitter.internal.Notice;
import org.spanwake.emitter.internal.Probe;
import org.spanwake.emitter.internal.Sync;

/** The methods that the code inserted by {@link Weaver} calls. They never throw into the application. */
public final class Hooks {
    private static final List<WeakReference<Probe>> ALL_PROBES = new CopyOnWriteArrayList<>();

    /** A probe for each instrumented class, so that each class loader with a tracing library has its own. */
    private static final ClassValue<Probe> PROBES = new ClassValue<Probe>() {
        @Override
        protected Probe computeValue(Class<?> type) {
            boolean jaeger = type.getName().startsWith("io.jaegertracing.");
            String name = jaeger ? "org.spanwake.emitter.jaeger.JaegerProbe" : "org.spanwake.emitter.otel.OtelProbe";
            try {
                Probe probe = (Probe) new InjectingClassLoader(
                                new URL[0], type.getClassLoader(), name.substring(0, name.lastIndexOf('.') + 1))
                        .loadClass(name)
                        .getConstructor()
                        .newInstance();
                ALL_PROBES.add(new WeakReference<>(probe));
                return probe;
            } catch (ReflectiveOperationException | LinkageError e) {
                Notice.failed(e);
                return tracer -> {};
            }
        }
    };

    /** Set once there is a Jaeger tracer. Other OpenTracing tracers have scopes too, and must not connect to LTTng. */
    private static volatile boolean hasTracer;

    private Hooks() {}

    public static void builtTracer(Class<?> type, Object tracer) {
        install(type, tracer);
        hasTracer = true;
    }

    public static void install(Class<?> type, Object tracerOrBuilder) {
        try {
            Sync.isOn();
            PROBES.get(type).install(tracerOrBuilder);
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    public static void started(Class<?> type, Object span) {
        try {
            if (Sync.isOn()) {
                PROBES.get(type).started(span);
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    public static void finishing(Class<?> type, Object span, long micros) {
        try {
            if (Sync.isOn()) {
                PROBES.get(type).finishing(span, micros);
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    public static void logged(Class<?> type, Object span, @Nullable String event, @Nullable Map<?, ?> fields) {
        try {
            if (Sync.isOn()) {
                PROBES.get(type).logged(span, event, fields);
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    public static void scopeChanged() {
        try {
            if (hasTracer && Sync.isOn()) {
                for (WeakReference<Probe> reference : ALL_PROBES) {
                    Probe probe = reference.get();
                    if (probe != null && probe.announceActiveSpan()) {
                        return;
                    }
                }
                Sync.detach();
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }
}
