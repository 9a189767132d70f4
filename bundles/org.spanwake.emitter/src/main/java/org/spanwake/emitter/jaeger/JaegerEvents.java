package org.spanwake.emitter.jaeger;

import io.jaegertracing.internal.JaegerSpan;
import io.jaegertracing.internal.JaegerSpanContext;
import io.opentracing.ScopeManager;
import io.opentracing.Span;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.Notice;
import org.spanwake.emitter.internal.Sync;

/** Emits the sync events for a Jaeger span's start, logs, activation and end. Nothing here throws. */
final class JaegerEvents {
    /** Gets a span's tags. The public method copies them all, so the field is read where that is allowed. */
    private static final MethodHandle TAGS = findTags();

    private JaegerEvents() {}

    private static MethodHandle findTags() {
        try {
            try {
                Field tags = JaegerSpan.class.getDeclaredField("tags");
                tags.setAccessible(true);
                return MethodHandles.lookup()
                        .unreflectGetter(tags)
                        .asType(MethodType.methodType(Map.class, JaegerSpan.class));
            } catch (NoSuchFieldException | RuntimeException closed) {
                return MethodHandles.lookup().unreflect(JaegerSpan.class.getMethod("getTags"));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static @Nullable Object tag(JaegerSpan span, String key) throws Throwable {
        // Early clients guard the tags with the span's monitor.
        synchronized (span) {
            return ((Map<?, ?>) TAGS.invokeExact(span)).get(key);
        }
    }

    private static boolean emits(JaegerSpan span) {
        return Sync.isOn() && Sync.emits(span.context().isSampled());
    }

    static void start(JaegerSpan span) {
        try {
            if (emits(span)) {
                JaegerSpanContext ids = span.context();
                Sync.start(
                        traceId(ids),
                        spanId(ids),
                        hex(ids.getParentId()),
                        ids.isSampled(),
                        span.getServiceName(),
                        span.getOperationName());
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    static void end(JaegerSpan span, long nanos) {
        try {
            if (emits(span)) {
                JaegerSpanContext ids = span.context();
                Object error = tag(span, "error");
                Object kind = tag(span, "span.kind");
                boolean request = ids.getParentId() == 0 || "server".equals(kind) || "consumer".equals(kind);
                Sync.end(
                        traceId(ids),
                        spanId(ids),
                        Boolean.TRUE.equals(error) || "true".equals(error) ? Sync.ERROR : Sync.UNSET,
                        span.getOperationName(),
                        request ? nanos : 0);
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    static void log(JaegerSpan span, @Nullable String event, @Nullable Map<?, ?> fields) {
        try {
            if (emits(span) && (event != null || fields != null)) {
                StringJoiner text = new StringJoiner(" ");
                if (event != null) {
                    text.add(event);
                } else if (fields != null) {
                    fields.forEach((key, value) -> text.add("event".equals(key) ? "" + value : key + "=" + value));
                }
                Sync.log(traceId(span.context()), spanId(span.context()), text.toString());
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    /**
     * Emits an attach event for the active span. Returns false if there is none, or it does not emit. The span is
     * identified by its context, which is Jaeger's even if the span is a wrapper.
     */
    static boolean attachActiveSpan(ScopeManager scopes) {
        try {
            Span span = scopes.activeSpan();
            Object context = span == null ? null : span.context();
            if (context instanceof JaegerSpanContext && Sync.emits(((JaegerSpanContext) context).isSampled())) {
                JaegerSpanContext ids = (JaegerSpanContext) context;
                Sync.attach(traceId(ids), spanId(ids), ids.isSampled());
                return true;
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
        return false;
    }

    /** The span id as 16 hex digits. The context's own text is reused, unless an early client left it unpadded. */
    private static String spanId(JaegerSpanContext ids) {
        String text = ids.toSpanId();
        return text.length() == 16 ? text : hex(ids.getSpanId());
    }

    private static String traceId(JaegerSpanContext ids) {
        String text = ids.toTraceId();
        boolean padded = text.length() == 16 || text.length() == 32;
        return padded ? text : hex(ids.getTraceIdHigh()).concat(hex(ids.getTraceIdLow()));
    }

    private static String hex(long id) {
        char[] digits = new char[16];
        for (int i = 0; i < digits.length; i++) {
            digits[i] = "0123456789abcdef".charAt((int) (id >>> (60 - 4 * i)) & 15);
        }
        return new String(digits);
    }
}
