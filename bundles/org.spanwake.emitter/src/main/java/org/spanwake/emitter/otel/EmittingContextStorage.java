package org.spanwake.emitter.otel;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.Scope;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.Notice;
import org.spanwake.emitter.internal.Sync;

/** Announces the span of the context that another storage holds current. */
final class EmittingContextStorage implements ContextStorage {
    private static final AtomicBoolean ASKED = new AtomicBoolean();
    private static volatile boolean inPlace;

    private final ContextStorage delegate;

    private EmittingContextStorage(ContextStorage delegate) {
        this.delegate = delegate;
    }

    static void install() {
        if (ASKED.compareAndSet(false, true)) {
            ContextStorage.addWrapper(storage -> {
                inPlace = true;
                return new EmittingContextStorage(storage);
            });
        }
    }

    /** OpenTelemetry ignores a wrapper that comes too late. */
    static void checkInPlace() {
        ContextStorage.get();
        if (!inPlace) {
            Notice.once(
                    "storage",
                    "OpenTelemetry's context was in use before the emitter was set up, so spans cannot be followed"
                            + " across threads. Build the tracer provider before the first use of a context.");
        }
    }

    @Override
    public Scope attach(Context context) {
        Scope scope = delegate.attach(context);
        announce();
        // Wrapped even with no session: one may begin before the scope is closed.
        return () -> {
            scope.close();
            announce();
        };
    }

    @Override
    public @Nullable Context current() {
        return delegate.current();
    }

    @Override
    public Context root() {
        return delegate.root();
    }

    private void announce() {
        if (!Sync.isOn()) {
            return;
        }
        try {
            Context context = delegate.current();
            SpanContext ids = (context == null ? Span.getInvalid() : Span.fromContext(context)).getSpanContext();
            // A remote span is the caller's, and current here only so that it becomes a parent.
            if (ids.isValid() && !ids.isRemote() && Sync.emits(ids.isSampled())) {
                Sync.attach(ids.getTraceId(), ids.getSpanId(), ids.isSampled());
            } else {
                Sync.detach();
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }
}
