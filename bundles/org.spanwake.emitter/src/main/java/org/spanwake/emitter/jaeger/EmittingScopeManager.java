package org.spanwake.emitter.jaeger;

import io.opentracing.Scope;
import io.opentracing.ScopeManager;
import io.opentracing.Span;
import org.spanwake.emitter.internal.Sync;

/** Wraps a scope manager, to emit an attach or detach event whenever the active span changes. */
final class EmittingScopeManager implements ScopeManager {
    private final ScopeManager delegate;

    EmittingScopeManager(ScopeManager delegate) {
        this.delegate = delegate;
    }

    @Override
    public Scope activate(Span span) {
        Scope scope = delegate.activate(span);
        emitActiveSpan();
        return () -> {
            scope.close();
            emitActiveSpan();
        };
    }

    @Override
    public Span activeSpan() {
        return delegate.activeSpan();
    }

    private void emitActiveSpan() {
        if (Sync.isOn() && !JaegerEvents.attachActiveSpan(delegate)) {
            Sync.detach();
        }
    }
}
