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

/** Wraps OpenTelemetry's context storage, to emit an attach or detach event whenever the current span changes. */
final class EmittingContextStorage implements ContextStorage {
    private static final AtomicBoolean INSTALL_REQUESTED = new AtomicBoolean();
    private static volatile boolean inPlace;

    private final ContextStorage delegate;

    private EmittingContextStorage(ContextStorage delegate) {
        this.delegate = delegate;
    }

    static void install() {
        if (INSTALL_REQUESTED.compareAndSet(false, true)) {
            ContextStorage.addWrapper(storage -> {
                inPlace = true;
                return new EmittingContextStorage(storage);
            });
        }
    }

    /** Warns if the wrapper is not in use. OpenTelemetry ignores one that is added after the first use of a context. */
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
        emitCurrentSpan();
        // Wrap the scope even if no session is recording: one may begin before the scope is closed.
        return () -> {
            scope.close();
            emitCurrentSpan();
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

    private void emitCurrentSpan() {
        if (!Sync.isOn()) {
            return;
        }
        try {
            Context context = delegate.current();
            SpanContext ids = (context == null ? Span.getInvalid() : Span.fromContext(context)).getSpanContext();
            // A remote span belongs to the caller. It is made current here only to be the parent of new spans.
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
