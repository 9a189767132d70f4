package org.spanwake.emitter.jaeger;

import io.opentracing.Scope;
import io.opentracing.ScopeManager;
import io.opentracing.Span;
import org.spanwake.emitter.internal.Sync;

/** Announces the span that another scope manager holds active. */
final class EmittingScopeManager implements ScopeManager {
    private final ScopeManager delegate;

    EmittingScopeManager(ScopeManager delegate) {
        this.delegate = delegate;
    }

    @Override
    public Scope activate(Span span) {
        Scope scope = delegate.activate(span);
        announce();
        return () -> {
            scope.close();
            announce();
        };
    }

    @Override
    public Span activeSpan() {
        return delegate.activeSpan();
    }

    private void announce() {
        if (Sync.isOn() && !JaegerEvents.attachActiveSpan(delegate)) {
            Sync.detach();
        }
    }
}
